# A mock tests the wiring: you give the answer, and no filter runs.
mock_provider "aws" {}

mock_provider "ec2capacity" {
  mock_data "ec2capacity_offerings" {
    defaults = {
      selected = {
        instance_type = "m7i.xlarge"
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
