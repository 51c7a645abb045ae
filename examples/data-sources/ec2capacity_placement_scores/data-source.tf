data "ec2capacity_placement_scores" "batch" {
  instance_types  = ["c6i.4xlarge", "c6a.4xlarge", "m6i.4xlarge"]
  target_capacity = 32
}

output "likeliest_regions" {
  value = data.ec2capacity_placement_scores.batch.scores[*].region
}
