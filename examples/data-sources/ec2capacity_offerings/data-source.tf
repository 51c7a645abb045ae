data "ec2capacity_offerings" "web" {
  min_vcpus      = 4
  min_memory_gib = 16
}

output "cheapest" {
  value = data.ec2capacity_offerings.web.instance_types
}
