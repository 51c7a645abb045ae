locals {
  name_prefix     = "${var.name}-"
  root_volume_gib = 100

  # A replacement starts with as many nodes as the group that it replaces, or
  # the pods would be evicted to nowhere. The first group starts empty.
  desired_size = try(data.ec2capacity_offerings.this.deployed.desired_size, 0)
}

# Ten spot types that leave enough memory for pods, after what the
# hypervisor and the kubelet take.
data "ec2capacity_offerings" "this" {
  subnet_ids     = var.subnet_ids
  capacity_types = ["spot"]

  # Pay up to 10% more than for the cheapest ten, to be interrupted less.
  spot_premium_percent = 10

  # The cluster autoscaler expects a group's nodes to be of about one size.
  max_memory_gib = 2 * var.min_allocatable_memory_gib

  kubernetes {
    managed_node_group         = true
    min_allocatable_memory_gib = var.min_allocatable_memory_gib
    root_volume_gib            = local.root_volume_gib
  }

  # Any change to instance_types replaces the node group, even a change of order.
  keep {
    # A reference to the group would be a cycle. The * matches only the suffix
    # that node_group_name_prefix adds.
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
  disk_size              = local.root_volume_gib
  labels                 = var.labels

  instance_types = data.ec2capacity_offerings.this.instance_types
  capacity_type  = data.ec2capacity_offerings.this.selected.eks_capacity_type
  ami_type       = data.ec2capacity_offerings.this.node.eks_ami_type

  dynamic "taint" {
    for_each = var.taints

    content {
      key    = taint.value.key
      value  = taint.value.value
      effect = taint.value.effect
    }
  }

  scaling_config {
    min_size     = 0
    desired_size = local.desired_size
    max_size     = 10
  }

  lifecycle {
    # Pods need somewhere to go when a switch replaces the group.
    create_before_destroy = true
    # The cluster autoscaler sets the size.
    ignore_changes = [scaling_config[0].desired_size]
  }
}

# These tell the cluster autoscaler what a node would be like while there is
# none. A node group's own tags do not reach its Auto Scaling group. The keys do
# not depend on the node group, so for_each works on the first plan.
resource "aws_autoscaling_group_tag" "scale_from_zero" {
  for_each = provider::ec2capacity::autoscaler_tags(var.labels, var.taints, data.ec2capacity_offerings.this.node.allocatable)

  autoscaling_group_name = aws_eks_node_group.this.resources[0].autoscaling_groups[0].name

  tag {
    key                 = each.key
    value               = each.value
    propagate_at_launch = false
  }
}

output "node_group_name" {
  value = aws_eks_node_group.this.node_group_name
}
