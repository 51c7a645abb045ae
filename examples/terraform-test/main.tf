data "ec2capacity_offerings" "this" {
  min_vcpus      = 4
  min_memory_gib = var.min_memory_gib

  # A block that names nothing is ignored.
  keep {
    launch_template_name      = var.hold ? var.name : null
    switch_at_savings_percent = var.switch_at_savings_percent
  }
}

resource "aws_launch_template" "this" {
  name          = var.name
  instance_type = data.ec2capacity_offerings.this.selected.instance_type
}
