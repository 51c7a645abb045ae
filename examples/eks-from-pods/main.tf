locals {
  name_prefix = "${var.name}-"
}

# The on-demand types whose whole nodes hold the pods most cheaply.
data "ec2capacity_offerings" "this" {
  subnet_ids = var.subnet_ids

  kubernetes {
    dynamic "pod" {
      for_each = var.pods

      content {
        cpu    = pod.value.cpu
        memory = pod.value.memory
        count  = pod.value.count
      }
    }

    # This allows for aws-node, kube-proxy and a log shipper. Without it, only the first two are counted.
    daemonset {
      cpu    = "100m"
      memory = "256Mi"
      count  = 3
    }
  }

  # Any change to instance_types replaces the node group. With keep, more pods
  # add nodes of the same types.
  keep {
    cluster_name              = var.cluster_name
    node_group_name           = "${local.name_prefix}*"
    switch_at_savings_percent = var.switch_at_savings_percent
  }
}

resource "aws_eks_node_group" "this" {
  cluster_name           = var.cluster_name
  node_group_name_prefix = local.name_prefix
  node_role_arn          = var.node_role_arn
  subnet_ids             = var.subnet_ids

  instance_types = data.ec2capacity_offerings.this.instance_types
  capacity_type  = data.ec2capacity_offerings.this.selected.eks_capacity_type
  ami_type       = data.ec2capacity_offerings.this.node.eks_ami_type

  # No autoscaler runs this group, so the pods above set its size.
  scaling_config {
    min_size     = data.ec2capacity_offerings.this.node_count
    desired_size = data.ec2capacity_offerings.this.node_count
    max_size     = data.ec2capacity_offerings.this.node_count
  }

  lifecycle {
    # Pods need somewhere to go when a switch replaces the group.
    create_before_destroy = true
  }
}

output "node_count" {
  value = data.ec2capacity_offerings.this.node_count
}
