data "ec2capacity_instance_types" "web" {
  min_vcpus      = 4
  min_memory_gib = 16
}

output "matching" {
  value = data.ec2capacity_instance_types.web.instance_types
}
