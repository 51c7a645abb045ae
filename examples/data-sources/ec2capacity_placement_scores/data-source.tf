data "ec2capacity_placement_scores" "batch" {
  instance_types           = ["c6i.4xlarge", "c6a.4xlarge", "m6i.4xlarge"]
  capacity_unit            = "vcpu"
  target_capacity          = 512
  regions                  = ["us-east-2", "us-west-2"]
  single_availability_zone = true
}

output "likely_zones" {
  value = [for s in data.ec2capacity_placement_scores.batch.scores : s.availability_zone if s.score >= 7]
}
