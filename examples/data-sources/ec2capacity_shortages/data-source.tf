data "ec2capacity_shortages" "web" {
  autoscaling_group_names = ["web-*"]
  lookback                = "30m"
}

output "shortages" {
  value = [
    for s in data.ec2capacity_shortages.web.shortages :
    "${s.code}: ${coalesce(s.instance_type, "every type")} in ${coalesce(s.availability_zone, s.subnet_id, "every zone")}"
  ]
}
