data "ec2capacity_capacity_blocks" "training" {
  accelerator_names = ["h100"]
  min_gpus          = 8
  instance_count    = 2
  duration          = "7d"
  regions           = ["us-*"]
}

output "blocks_for_sale" {
  value = data.ec2capacity_capacity_blocks.training.summary
}
