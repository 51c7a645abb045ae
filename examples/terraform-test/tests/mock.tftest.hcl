# A mock tests the wiring: you give the answer, and no filter runs.
mock_provider "aws" {}

mock_provider "ec2capacity" {
  mock_data "ec2capacity_offerings" {
    defaults = {
      selected = {
        instance_type = "m7i.xlarge"

        # Terraform lets you leave out the other fields, but OpenTofu wants them all.
        architecture             = null
        availability_zone        = null
        availability_zone_id     = null
        available_instance_count = null
        capacity_reservation_id  = null
        capacity_type            = null
        effective_price_per_hour = null
        eks_capacity_type        = null
        end_date                 = null
        market_type              = null
        price_per_hour           = null
        price_per_unit           = null
        subnet_id                = null
      }
    }
  }
}

run "launches_the_selected_type" {
  command = plan

  assert {
    condition     = aws_launch_template.this.instance_type == "m7i.xlarge"
    error_message = "The template does not use the selected type."
  }
}
