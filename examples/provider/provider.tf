terraform {
  required_providers {
    ec2capacity = { source = "ec2capacity/ec2capacity" }
  }
}

provider "ec2capacity" {
  region = "us-east-1"
}

data "ec2capacity_offerings" "web" {
  like = "m5.xlarge"
}

output "cheapest" {
  value = data.ec2capacity_offerings.web.summary
}
