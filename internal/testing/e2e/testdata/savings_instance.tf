locals {
  instance_type = "m5.xlarge"
}

# The image is one of moto's own, since moto calls an instance of any other paravirtual.
resource "aws_instance" "this" {
  ami           = "ami-1e749f67"
  instance_type = local.instance_type
  subnet_id     = var.subnet_ids[0]
  tags          = { Name = "build \"$${box}\"" }
}
