terraform {
  required_providers {
    ec2capacity = {
      source = "ec2capacity/ec2capacity"
    }
  }
}

# Offline, the provider answers from its built-in catalog and needs no account.
# Remove `offline` to read your own account, with today's prices and zone names.
provider "ec2capacity" {
  region  = "us-east-1"
  offline = true
}

# The five cheapest on-demand types with 4 to 16 vCPUs and at least 16 GiB.
data "ec2capacity_offerings" "web" {
  min_vcpus      = 4
  max_vcpus      = 16
  min_memory_gib = 16
  limit          = 5
}

output "cheapest" {
  value = data.ec2capacity_offerings.web.summary
}

output "launch_template" {
  value = {
    instance_type        = data.ec2capacity_offerings.web.selected.instance_type
    availability_zone_id = data.ec2capacity_offerings.web.selected.availability_zone_id
    monthly_cost         = data.ec2capacity_offerings.web.selected.price_per_hour * 730
  }
}
