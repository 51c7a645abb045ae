# Credentials are found as hashicorp/aws finds them.
provider "ec2capacity" {
  region = "us-east-1"
}

data "ec2capacity_offerings" "web" {
  min_vcpus      = 4
  min_memory_gib = 16
}

output "instance_types" {
  value = data.ec2capacity_offerings.web.instance_types
}
