data "ec2capacity_shortages" "web" {
  autoscaling_group_names = ["web"]
}

output "shortages" {
  value = data.ec2capacity_shortages.web.shortages
}
