# A reservation is already paid for, so one that has room comes first. Without
# one, this is on-demand: at first the cheapest type, and later a stand-in.
data "ec2capacity_offerings" "this" {
  image_id                  = var.image_id
  subnet_ids                = var.subnet_ids
  accelerator_manufacturers = ["nvidia"]
  min_gpu_memory_gib        = var.min_gpu_memory_gib
  capacity_types            = ["reserved", "on-demand"]
  target_capacity           = var.instance_count

  # A Capacity Block that is scheduled to begin by this time counts today. Once
  # the time has passed it means now, so it can stay here.
  launch_time = var.launch_time

  # Targeted reservations and Capacity Blocks count only when they are selected.
  dynamic "reservation_selector" {
    for_each = var.reservation_ids

    content {
      id = reservation_selector.value
    }
  }

  # With keep, the template's own instances count as room, so filling the
  # reservation does not move the template off it. The template does move when
  # its reservation ends, and when one becomes usable while it is on-demand.
  keep {
    # Not aws_launch_template.this.name: that reference would be a cycle.
    launch_template_name      = var.name
    switch_at_savings_percent = var.switch_at_savings_percent
  }
}

locals {
  selected = data.ec2capacity_offerings.this.selected
}

resource "aws_launch_template" "this" {
  name                   = var.name
  image_id               = var.image_id
  instance_type          = local.selected.instance_type
  update_default_version = true

  # A reservation is in one zone, so the subnet is part of the choice.
  network_interfaces {
    subnet_id = local.selected.subnet_id
  }

  dynamic "capacity_reservation_specification" {
    for_each = local.selected.capacity_reservation_id[*]

    content {
      capacity_reservation_target {
        capacity_reservation_id = capacity_reservation_specification.value
      }
    }
  }

  # A Capacity Block needs its market type. An ordinary reservation has none.
  dynamic "instance_market_options" {
    for_each = local.selected.market_type[*]

    content {
      market_type = instance_market_options.value
    }
  }

  metadata_options {
    http_tokens = "required"
  }
}

output "launch_template_id" {
  value = aws_launch_template.this.id
}
