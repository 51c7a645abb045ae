check "little_to_save" {
  data "ec2capacity_savings" "all" {}

  assert {
    condition     = try(data.ec2capacity_savings.all.saving_per_month < 100, false)
    error_message = data.ec2capacity_savings.all.summary
  }
}
