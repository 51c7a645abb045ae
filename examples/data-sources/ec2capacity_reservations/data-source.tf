data "ec2capacity_reservations" "web" {
  reservation_selector {
    tags = { team = "web" }
  }
}

locals {
  nearly_full = [
    for r in data.ec2capacity_reservations.web.reservations : r.id
    if r.available_instance_count * 10 < r.total_instance_count
  ]
}

check "reservations_have_room" {
  assert {
    condition     = length(local.nearly_full) == 0
    error_message = "Under 10% is free in ${join(", ", local.nearly_full)}."
  }
}

output "free_by_zone" {
  value = data.ec2capacity_reservations.web.available_by_availability_zone
}
