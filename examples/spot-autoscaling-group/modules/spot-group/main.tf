locals {
  name_prefix = "${var.name}-"
}

# Ten spot types that every zone sells. A null argument is unset,
# so optional variables pass straight through.
data "ec2capacity_offerings" "this" {
  image_id       = var.image_id
  min_vcpus      = var.min_vcpus
  max_vcpus      = var.max_vcpus
  min_memory_gib = var.min_memory_gib
  capacity_types = ["spot"]

  # Pay up to 10% more than for the cheapest ten, to be interrupted less.
  spot_premium_percent = 10

  # Zones, not subnet_ids: an argument that is unknown at plan makes the types unknown too.
  availability_zones = keys(var.subnet_ids_by_zone)

  keep {
    # A reference to the group would be a cycle. The * matches only the suffix
    # that name_prefix adds, so "web-*" never adopts the group of "web-api".
    # If the account has other groups of this name, tell them apart with tags.
    autoscaling_group_name    = "${local.name_prefix}*"
    switch_at_savings_percent = var.switch_at_savings_percent
  }
}

resource "aws_launch_template" "this" {
  name_prefix            = local.name_prefix
  image_id               = var.image_id
  vpc_security_group_ids = var.security_group_ids

  metadata_options {
    http_tokens = "required"
  }
}

resource "aws_autoscaling_group" "this" {
  name_prefix         = local.name_prefix
  min_size            = var.min_size
  max_size            = var.max_size
  vpc_zone_identifier = values(var.subnet_ids_by_zone)
  capacity_rebalance  = true

  mixed_instances_policy {
    instances_distribution {
      on_demand_percentage_above_base_capacity = 0
      spot_allocation_strategy                 = "price-capacity-optimized"
    }

    launch_template {
      launch_template_specification {
        launch_template_id = aws_launch_template.this.id
        version            = aws_launch_template.this.latest_version
      }

      dynamic "override" {
        for_each = data.ec2capacity_offerings.this.overrides

        content {
          instance_type     = override.value.instance_type
          weighted_capacity = override.value.weighted_capacity
        }
      }
    }
  }

  lifecycle {
    create_before_destroy = true
  }
}

output "autoscaling_group_name" {
  value = aws_autoscaling_group.this.name
}
