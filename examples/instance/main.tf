# hashicorp/aws takes a want of capacity for a passing error, and by default tries
# the same launch 25 times, ever more slowly. A create timeout does not stop that.
provider "aws" {
  max_retries = 5
}

# For an instance that already runs, set like to its type: the first plan is then empty.
# A new one gets the cheapest stand-in, in any of the subnets. So does one whose launch
# has failed, since there is then no instance to keep.
data "ec2capacity_offerings" "this" {
  like       = var.like
  image_id   = var.image_id
  subnet_ids = var.subnet_ids

  avoid_shortages {
    cloudtrail = true
  }

  keep {
    instance_name             = var.name
    switch_at_savings_percent = var.switch_at_savings_percent
  }
}

# It stays in its subnet, so a new type only stops and starts it. That erases its instance store.
resource "aws_instance" "this" {
  ami           = var.image_id
  instance_type = data.ec2capacity_offerings.this.selected.instance_type
  subnet_id     = data.ec2capacity_offerings.this.selected.subnet_id
  tags          = { Name = var.name }

  metadata_options {
    http_tokens = "required"
  }
}
