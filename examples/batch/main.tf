# Ten spot types that are interrupted least, for at most 10% more a vCPU than the cheapest ten.
data "ec2capacity_offerings" "fresh" {
  subnet_ids              = var.subnet_ids
  min_vcpus               = 4
  max_vcpus               = 32
  min_memory_gib_per_vcpu = var.min_memory_gib_per_vcpu
  capacity_types          = ["spot"]
  spot_premium_percent    = 10
  capacity_unit           = "vcpu"
}

# The list is stored in state, and chosen again only when you change a trigger.
resource "terraform_data" "types" {
  input            = data.ec2capacity_offerings.fresh.instance_types
  triggers_replace = [var.revision, var.min_memory_gib_per_vcpu]

  lifecycle {
    ignore_changes = [input]
  }
}

# The same question, about the stored list. Inside the check block, it would show in every plan.
data "ec2capacity_offerings" "stored" {
  subnet_ids              = var.subnet_ids
  min_vcpus               = 4
  max_vcpus               = 32
  min_memory_gib_per_vcpu = var.min_memory_gib_per_vcpu
  capacity_types          = ["spot"]
  spot_premium_percent    = 10
  capacity_unit           = "vcpu"

  keep {
    instance_types = terraform_data.types.input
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

resource "aws_batch_compute_environment" "this" {
  name_prefix = "${var.name}-"
  type        = "MANAGED"

  compute_resources {
    type                = "SPOT"
    allocation_strategy = "SPOT_PRICE_CAPACITY_OPTIMIZED"
    instance_type       = terraform_data.types.input
    min_vcpus           = 0
    max_vcpus           = 256
    instance_role       = var.instance_profile_arn
    subnets             = var.subnet_ids
    security_group_ids  = var.security_group_ids
  }

  # Batch does not delete an environment that a job queue still uses.
  lifecycle {
    create_before_destroy = true
  }
}
