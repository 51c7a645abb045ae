locals {
  web_overrides      = data.ec2capacity_offerings.web.overrides
  node_types         = data.ec2capacity_offerings.nodes.instance_types
  node_capacity_type = data.ec2capacity_offerings.nodes.selected.eks_capacity_type
  node_ami_type      = data.ec2capacity_offerings.nodes.node.eks_ami_type
}
