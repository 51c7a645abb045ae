# hashicorp/aws takes a want of capacity for a passing error, and by default tries
# the same launch 25 times, ever more slowly. A create timeout does not stop that.
provider "aws" {
  max_retries = 5
}

# The cheapest stand-in for m6i.xlarge, in any of the subnets. After a failed
# launch there is no instance to keep, so it is like that says what is needed.
data "ec2capacity_offerings" "this" {
  like       = "m6i.xlarge"
  image_id   = var.image_id
  subnet_ids = var.subnet_ids

  avoid_shortages {
    cloudtrail = true
  }

  keep {
    instance_name = var.name
  }
}

resource "aws_instance" "this" {
  ami           = var.image_id
  instance_type = data.ec2capacity_offerings.this.selected.instance_type
  subnet_id     = data.ec2capacity_offerings.this.selected.subnet_id
  tags          = { Name = var.name }

  metadata_options {
    http_tokens = "required"
  }
}
