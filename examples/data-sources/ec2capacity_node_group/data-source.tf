data "ec2capacity_node_group" "batch" {
  cluster_name    = "main"
  node_group_name = "batch"
}

output "tags" {
  value = data.ec2capacity_node_group.batch.autoscaler_tags
}
