# The group that moto names does not exist.
resource "aws_autoscaling_group_tag" "scale_from_zero" {
  autoscaling_group_name = "stand-in"
}
