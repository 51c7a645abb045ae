# Ten spot types, whatever their size, that supply the vCPUs with the fewest
# interruptions for at most 10% more than the cheapest ten.
data "ec2capacity_offerings" "fresh" {
  image_id                = var.image_id
  subnet_ids              = var.subnet_ids
  min_vcpus               = 4
  max_vcpus               = 32
  min_memory_gib_per_vcpu = var.min_memory_gib_per_vcpu
  capacity_types          = ["spot"]
  spot_premium_percent    = 10
  capacity_unit           = "vcpu"
  target_capacity         = var.total_vcpus
}

# A fleet has no name for keep to look up, so the choice is stored in state.
# It is made again only when you change one of the triggers.
resource "terraform_data" "overrides" {
  input            = data.ec2capacity_offerings.fresh.fleet_overrides
  triggers_replace = [var.revision, var.min_memory_gib_per_vcpu, toset(var.subnet_ids)]

  lifecycle {
    ignore_changes = [input]
  }
}

# The same question, about the stored types. Inside the check block, it would show in every plan.
data "ec2capacity_offerings" "stored" {
  image_id                = var.image_id
  subnet_ids              = var.subnet_ids
  min_vcpus               = 4
  max_vcpus               = 32
  min_memory_gib_per_vcpu = var.min_memory_gib_per_vcpu
  capacity_types          = ["spot"]
  spot_premium_percent    = 10
  capacity_unit           = "vcpu"
  target_capacity         = var.total_vcpus

  keep {
    instance_types = distinct(terraform_data.overrides.input[*].instance_type)
    adopt          = false
    on_repair      = "warn"
  }
}

# The saving is null if a stored type is no longer sold, or no longer fits.
check "stored_types" {
  assert {
    condition     = coalesce(data.ec2capacity_offerings.stored.potential_savings_percent, 100) < 10
    error_message = "The stored types are dear, unsold or unfit. Raise var.revision to choose again."
  }
}

resource "aws_launch_template" "this" {
  name     = var.name
  image_id = var.image_id

  metadata_options {
    http_tokens = "required"
  }
}

resource "aws_ec2_fleet" "this" {
  type                = "maintain"
  terminate_instances = true
  tags                = { Name = var.name }

  # Each weight is the type's vCPUs, so the target is in vCPUs too.
  target_capacity_specification {
    default_target_capacity_type = "spot"
    total_target_capacity        = var.total_vcpus
  }

  # EC2 prefers pools that have stock, and follows the priorities where it can.
  spot_options {
    allocation_strategy = "capacity-optimized-prioritized"
  }

  launch_template_config {
    launch_template_specification {
      launch_template_id = aws_launch_template.this.id
      version            = aws_launch_template.this.latest_version
    }

    dynamic "override" {
      for_each = terraform_data.overrides.input

      content {
        instance_type     = override.value.instance_type
        subnet_id         = override.value.subnet_id
        weighted_capacity = override.value.weighted_capacity
        priority          = override.value.priority
      }
    }
  }

  lifecycle {
    # hashicorp/aws defaults this to 1, reads it back as 0 under this strategy,
    # and would replace the fleet on every plan (terraform-provider-aws#43176).
    ignore_changes = [spot_options[0].instance_pools_to_use_count]
  }
}

output "fleet_id" {
  value = aws_ec2_fleet.this.id
}
