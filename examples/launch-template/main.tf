# The cheapest on-demand type that can boot the image. The image settles the
# architecture, the boot mode and which platform's prices apply.
data "ec2capacity_offerings" "this" {
  image_id       = var.image_id
  min_vcpus      = var.min_vcpus
  min_memory_gib = var.min_memory_gib

  # The template names no zone, so any zone will do. If it must launch in
  # certain subnets, add subnet_ids, and the type will be sold in all of them.

  keep {
    # Not aws_launch_template.this.name: that reference would be a cycle.
    launch_template_name      = var.name
    switch_at_savings_percent = var.switch_at_savings_percent
  }
}

resource "aws_launch_template" "this" {
  name                   = var.name
  image_id               = var.image_id
  instance_type          = data.ec2capacity_offerings.this.selected.instance_type
  update_default_version = true

  metadata_options {
    http_tokens = "required"
  }
}

# No output carries a price, since it would show in a plan whenever prices move.
output "launch_template_id" {
  value = aws_launch_template.this.id
}
