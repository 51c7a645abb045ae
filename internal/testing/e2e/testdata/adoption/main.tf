# Two groups as a team would have written them without this provider.

terraform {
  required_providers {
    ec2capacity = { source = "ec2capacity/ec2capacity" }
  }
}

variable "cluster_name" {}
variable "node_role_arn" {}
variable "subnet_ids" {}
variable "image_id" {}

locals {
  web_overrides = [
    { instance_type = "m5.large", weighted_capacity = 1 },
    { instance_type = "m5.xlarge", weighted_capacity = 2 },
    { instance_type = "m5.2xlarge", weighted_capacity = 4 },
    { instance_type = "m5.4xlarge", weighted_capacity = 8 },
  ]
  node_types         = ["m7g.xlarge", "m6g.xlarge"]
  node_capacity_type = "SPOT"
  node_ami_type      = "BOTTLEROCKET_ARM_64"
}

resource "aws_launch_template" "web" {
  name_prefix = "weighted-"
  image_id    = var.image_id
}

resource "aws_autoscaling_group" "web" {
  name_prefix         = "weighted-"
  min_size            = 0
  max_size            = 32
  vpc_zone_identifier = var.subnet_ids

  tag {
    key                 = "env"
    value               = "production"
    propagate_at_launch = false
  }

  mixed_instances_policy {
    launch_template {
      launch_template_specification {
        launch_template_id = aws_launch_template.web.id
      }

      dynamic "override" {
        for_each = local.web_overrides

        content {
          instance_type     = override.value.instance_type
          weighted_capacity = override.value.weighted_capacity
        }
      }
    }
  }
}

resource "aws_eks_node_group" "this" {
  cluster_name           = var.cluster_name
  node_group_name_prefix = "graviton-"
  node_role_arn          = var.node_role_arn
  subnet_ids             = var.subnet_ids
  instance_types         = local.node_types
  capacity_type          = local.node_capacity_type
  ami_type               = local.node_ami_type

  scaling_config {
    min_size     = 0
    desired_size = 2
    max_size     = 10
  }
}
