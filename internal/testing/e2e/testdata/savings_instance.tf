locals {
  instance_type = "m5.xlarge"
}

resource "aws_instance" "this" {
  ami           = var.image_id
  instance_type = local.instance_type
  subnet_id     = var.subnet_ids[0]
  tags          = { Name = "build \"$${box}\"" }
}
