resource "aws_ec2_fleet" "this" {
  lifecycle {
    ignore_changes = [
      # This list replaces the example's own.
      spot_options[0].instance_pools_to_use_count,
      # moto invents these, which would replace the fleet.
      on_demand_options, terminate_instances_with_expiration, valid_from,
    ]
  }
}
