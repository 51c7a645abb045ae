# moto invents remote_access, which would replace the group.
resource "aws_eks_node_group" "this" {
  lifecycle {
    ignore_changes = [remote_access]
  }
}

# The group that moto names does not exist.
resource "aws_autoscaling_group_tag" "scale_from_zero" {
  autoscaling_group_name = "stand-in"
}
