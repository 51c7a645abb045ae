# The ten cheapest types of a size, in three subnets.

variable "subnet_ids" {
  type = list(string)
}

variable "capacity_types" {
  type    = list(string)
  default = ["spot"]
}

data "ec2capacity_offerings" "web" {
  min_vcpus      = 4
  max_vcpus      = 16
  min_memory_gib = 16
  subnet_ids     = var.subnet_ids
  capacity_types = var.capacity_types
}

output "answer" {
  value = data.ec2capacity_offerings.web.instance_types
}
