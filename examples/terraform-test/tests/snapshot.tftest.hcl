# A snapshot tests the choice: the real filters and ranking run on recorded
# prices, so the answer never changes. This file is a few types cut from the
# built-in catalog. Record your own with:
#
#   terraform-provider-ec2capacity snapshot --region us-east-1 --out tests/snapshot.json
mock_provider "aws" {}

provider "ec2capacity" {
  region        = "us-east-1"
  offline       = true
  snapshot_file = "tests/snapshot.json"
}

variables {
  hold = false
}

run "takes_the_cheapest_type" {
  command = plan

  assert {
    condition     = aws_launch_template.this.instance_type == "m6a.xlarge"
    error_message = "The template does not use the cheapest type with 16 GiB."
  }
}

run "follows_the_memory" {
  command = plan

  variables {
    min_memory_gib = 32
  }

  assert {
    condition     = aws_launch_template.this.instance_type == "r6a.xlarge"
    error_message = "The template does not use the cheapest type with 32 GiB."
  }

  assert {
    condition     = data.ec2capacity_offerings.this.selected.price_per_hour * 730 < 200
    error_message = "An instance costs over 200 USD a month."
  }
}
