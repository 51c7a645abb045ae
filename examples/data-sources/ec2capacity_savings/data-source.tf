check "nothing_much_to_save" {
  data "ec2capacity_savings" "team" {
    regions = ["us-east-1"]
    tags    = { team = "search" }
  }

  assert {
    condition     = data.ec2capacity_savings.team.saving_per_month < 100
    error_message = data.ec2capacity_savings.team.summary
  }
}
