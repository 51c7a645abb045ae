# The instance example's resource, as a team would have written it without this provider.

resource "aws_instance" "this" {
  ami           = var.image_id
  instance_type = "r5.xlarge"
  subnet_id     = var.subnet_ids[1]
  tags          = { Name = var.name }

  metadata_options {
    http_tokens = "required"
  }
}
