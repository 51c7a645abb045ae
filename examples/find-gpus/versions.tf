terraform {
  required_providers {
    ec2capacity = {
      source = "ec2capacity/ec2capacity"
    }
  }
}
