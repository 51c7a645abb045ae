data "ec2capacity_regions" "training" {
  accelerator_names = ["h100"]
  min_gpus          = 8
}

output "cheapest_regions" {
  value = data.ec2capacity_regions.training.summary
}
