resource "aws_vpc" "this" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "this" {
  for_each = toset(var.availability_zones)

  vpc_id            = aws_vpc.this.id
  availability_zone = each.key
  cidr_block        = cidrsubnet(aws_vpc.this.cidr_block, 4, index(var.availability_zones, each.key))
}

# Do not add depends_on here. It would put the module's data source off until
# apply, and the plan would show no instance types.
module "group" {
  source = "./modules/spot-group"

  name     = var.name
  image_id = var.image_id

  # The IDs are unknown until the subnets exist, but the keys are known at plan.
  subnet_ids_by_zone = { for zone, subnet in aws_subnet.this : zone => subnet.id }

  min_vcpus      = 4
  max_vcpus      = 8
  min_memory_gib = 16
  min_size       = 2
  max_size       = 10

  switch_at_savings_percent = var.switch_at_savings_percent
}

output "autoscaling_group_name" {
  value = module.group.autoscaling_group_name
}
