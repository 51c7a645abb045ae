# moto invents remote_access, which would replace the group.
resource "aws_eks_node_group" "this" {
  lifecycle {
    ignore_changes = [remote_access]
  }
}
