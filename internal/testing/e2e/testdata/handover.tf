# No argument here speaks of weights, spot, Graviton or Bottlerocket.

variable "adopt" {
  default = true
}

data "ec2capacity_offerings" "web" {
  min_vcpus  = 2
  subnet_ids = var.subnet_ids

  keep {
    autoscaling_group_name = "weighted-*"
    tags                   = { env = "production" }
    adopt                  = var.adopt
  }
}

data "ec2capacity_offerings" "nodes" {
  min_vcpus  = 4
  subnet_ids = var.subnet_ids

  kubernetes {
    managed_node_group = true
  }

  keep {
    cluster_name    = var.cluster_name
    node_group_name = "graviton-*"
    adopt           = var.adopt
  }
}
