data "ec2capacity_node_group" "batch" {
  cluster_name    = "main"
  node_group_name = "batch"

  kubernetes {
    prefix_delegation = true
  }
}

output "batch" {
  value = {
    autoscaling_groups = data.ec2capacity_node_group.batch.autoscaling_group_names
    tags               = data.ec2capacity_node_group.batch.autoscaler_tags
    health_issues      = data.ec2capacity_node_group.batch.health_issues
  }
}
