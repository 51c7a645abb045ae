# A fleet has no name for keep to look up, so the deployed types are stored in a
# parameter. A look-up by path is empty, not an error, before the first apply.
# It must not refer to the parameter's resource: that would be a cycle.
data "aws_ssm_parameters_by_path" "deployed" {
  path = local.parameter_path
}

locals {
  parameter_path = "/fleets/${var.name}"
  parameter_name = "${local.parameter_path}/instance-types"

  parameters     = zipmap(data.aws_ssm_parameters_by_path.deployed.names, nonsensitive(data.aws_ssm_parameters_by_path.deployed.values))
  deployed_types = try(split(",", local.parameters[local.parameter_name]), null)
}

# The ten spot types that supply the vCPUs most cheaply, whatever their size.
data "ec2capacity_offerings" "this" {
  image_id                = var.image_id
  subnet_ids              = var.subnet_ids
  min_vcpus               = 4
  max_vcpus               = 32
  min_memory_gib_per_vcpu = var.min_memory_gib_per_vcpu
  capacity_types          = ["spot"]
  capacity_unit           = "vcpu"
  target_capacity         = var.total_vcpus

  # While the list is null, the block is ignored and the choice is fresh.
  keep {
    instance_types            = local.deployed_types
    switch_at_savings_percent = var.switch_at_savings_percent
  }
}

resource "aws_ssm_parameter" "instance_types" {
  name           = local.parameter_name
  type           = "StringList"
  insecure_value = join(",", data.ec2capacity_offerings.this.instance_types)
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
      for_each = data.ec2capacity_offerings.this.fleet_overrides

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
