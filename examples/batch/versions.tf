terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.0"
    }
    ec2capacity = {
      source = "ec2capacity/ec2capacity"
    }
  }
}
