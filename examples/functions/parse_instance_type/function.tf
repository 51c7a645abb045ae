# { family = "m7gd", size = "2xlarge", category = "m", generation = 7 }
output "parts" {
  value = provider::ec2capacity::parse_instance_type("m7gd.2xlarge")
}
