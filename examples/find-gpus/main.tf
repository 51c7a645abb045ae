# Where are these GPUs sold, and at what price? `terraform plan` prints the
# answer. It makes and buys nothing.
data "ec2capacity_regions" "this" {
  accelerator_names       = [var.gpu]
  min_gpus                = var.gpus_per_instance
  capacity_types          = ["on-demand", "spot"]
  target_capacity         = var.instance_count
  regions                 = var.regions
  skip_unreadable_regions = true
}

locals {
  ranking = data.ec2capacity_regions.this.ranking
}

# How likely is a spot request to succeed there? AWS scores only a few
# different requests a day. One model has so few types that this one seldom changes.
data "ec2capacity_placement_scores" "this" {
  count = length(local.ranking) > 0 ? 1 : 0

  instance_types  = local.ranking[*].instance_type
  target_capacity = var.instance_count
  regions         = local.ranking[*].region
}

# What can be reserved ahead? Some regions sell a type only this way.
data "ec2capacity_capacity_blocks" "this" {
  accelerator_names       = [var.gpu]
  min_gpus                = var.gpus_per_instance
  instance_count          = var.instance_count
  duration                = var.block_duration
  regions                 = var.regions
  skip_unreadable_regions = true
}

locals {
  scores   = { for s in flatten(data.ec2capacity_placement_scores.this[*].scores) : s.region => s.score }
  left_out = { for region, reason in data.ec2capacity_regions.this.rejected_regions : reason => region... }
  line     = "%-16s%-18s%-11s%-10s%s\n"
}

output "regions" {
  value = join("", concat(
    [format(local.line, "REGION", "TYPE", "CAPACITY", "${data.ec2capacity_regions.this.currency}/HOUR", "SPOT SCORE")],
    [for r in local.ranking : format(
      local.line, r.region, r.instance_type, r.capacity_type, format("%.2f", r.cost_per_hour), lookup(local.scores, r.region, "unknown")
    )],
    ["Left out:\n"],
    [for reason, regions in local.left_out : "  ${join(", ", regions)}: ${reason}\n"],
  ))
}

output "capacity_blocks" {
  value = data.ec2capacity_capacity_blocks.this.summary
}
