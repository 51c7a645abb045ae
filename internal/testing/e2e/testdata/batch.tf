resource "aws_batch_compute_environment" "this" {
  # moto has no service-linked role to fall back on.
  service_role = "arn:aws:iam::123456789012:role/nodes"
}
