variable "subnet_ids" {
  type = list(string)
}

# The ten cheapest spot types that every subnet's zone sells. Once the group
# exists, the answer is its own types, until a fresh choice would save 5%.
data "ec2capacity_offerings" "web" {
  min_vcpus      = 4
  max_vcpus      = 16
  min_memory_gib = 16
  subnet_ids     = var.subnet_ids
  capacity_types = ["spot"]

  keep {
    autoscaling_group_name    = "web"
    switch_at_savings_percent = 5
  }
}

output "overrides" {
  value = data.ec2capacity_offerings.web.overrides
}

output "instance_types" {
  value = data.ec2capacity_offerings.web.instance_types
}
