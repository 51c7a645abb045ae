data "ec2capacity_capacity_blocks" "training" {
  accelerator_names = ["h100"]
  duration          = "7d"
}

output "blocks_for_sale" {
  value = data.ec2capacity_capacity_blocks.training.summary
}
