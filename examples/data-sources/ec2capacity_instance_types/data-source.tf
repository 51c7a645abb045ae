# Graviton types with local SSDs and at least 4 GiB for each vCPU.
data "ec2capacity_instance_types" "cache" {
  architectures           = ["arm64"]
  min_vcpus               = 2
  max_vcpus               = 8
  min_memory_gib_per_vcpu = 4
  local_storage_types     = ["ssd"]

  explain = ["c7gd.large"]
}

output "local_storage_gb" {
  value = { for name, facts in data.ec2capacity_instance_types.cache.details : name => facts.local_storage_gb }
}

output "why_not" {
  value = data.ec2capacity_instance_types.cache.explanations
}
