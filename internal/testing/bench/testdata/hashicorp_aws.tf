# The job of ec2capacity.tf, done with hashicorp/aws alone.

variable "subnet_ids" {
  type = set(string)
}

data "aws_subnet" "place" {
  for_each = var.subnet_ids
  id       = each.value
}

locals {
  zones = toset(values(data.aws_subnet.place)[*].availability_zone)

  # EC2's filters have no "at least", so one listing finds the types with the
  # right vCPUs, and a second those among them with too little memory.
  right_vcpus = {
    "vcpu-info.default-vcpus"               = range(4, 16 + 1)
    "processor-info.supported-architecture" = ["x86_64"]
    "bare-metal"                            = [false]
    "burstable-performance-supported"       = [false]
    "supported-usage-class"                 = ["spot"]
  }
  listings = {
    right_vcpus   = local.right_vcpus
    little_memory = merge(local.right_vcpus, { "memory-info.size-in-mib" = range(256, 16 * 1024, 256) })
  }
}

data "aws_ec2_instance_types" "listing" {
  for_each = local.listings

  dynamic "filter" {
    for_each = each.value
    content {
      name   = filter.key
      values = filter.value
    }
  }
}

data "aws_ec2_instance_type_offerings" "in_zone" {
  for_each      = local.zones
  location_type = "availability-zone"

  filter {
    name   = "location"
    values = [each.value]
  }
}

locals {
  right_size = setsubtract(
    data.aws_ec2_instance_types.listing["right_vcpus"].instance_types,
    data.aws_ec2_instance_types.listing["little_memory"].instance_types,
  )
  in_every_zone = setintersection(local.right_size, values(data.aws_ec2_instance_type_offerings.in_zone)[*].instance_types...)

  # No filter says "without an accelerator" or "not legacy", so names must do.
  unwanted   = "^(dl|f|g|inf|p|trn|vt|c[1-4]|m[1-4]|r3|d2|i2)"
  candidates = [for name in local.in_every_zone : name if length(regexall(local.unwanted, name)) == 0]
}

data "aws_ec2_spot_price" "of" {
  for_each = merge([
    for zone in local.zones : { for name in local.candidates : "${name} ${zone}" => { name = name, zone = zone } }
  ]...)
  instance_type     = each.value.name
  availability_zone = each.value.zone

  filter {
    name   = "product-description"
    values = ["Linux/UNIX"]
  }
}

locals {
  # sort() takes only text, so each name follows its price at a fixed width.
  by_price = sort([
    for name in local.candidates :
    format("%014.8f %s", sum([for zone in local.zones : data.aws_ec2_spot_price.of["${name} ${zone}"].spot_price]), name)
  ])
}

output "answer" {
  value = [for line in slice(local.by_price, 0, 10) : split(" ", line)[1]]
}
