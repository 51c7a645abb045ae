data "ec2capacity_reservations" "all" {}

output "free_by_type" {
  value = data.ec2capacity_reservations.all.available_by_instance_type
}
