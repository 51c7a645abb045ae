terraform {
  required_providers {
    ec2capacity = {
      source = "ec2capacity/ec2capacity"
    }
  }
}

# Credentials are found as hashicorp/aws finds them.
provider "ec2capacity" {
  region = "us-east-1"
}

# The ten cheapest on-demand types with at least 4 vCPUs and 16 GiB.
data "ec2capacity_offerings" "web" {
  min_vcpus      = 4
  min_memory_gib = 16
}

output "instance_types" {
  value = data.ec2capacity_offerings.web.instance_types
}
