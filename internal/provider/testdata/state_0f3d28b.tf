data "ec2capacity_offerings" "web" {
  allowed_instance_types = ["m5.large", "m6i.xlarge"]
  availability_zones     = ["use1-az1"]
  capacity_unit          = "vcpu"
  limit                  = 2

  kubernetes {
    kubelet_max_pods = 20

    # The upgrade step that keeps the figures of this state.
    estimate = "karpenter"
  }

  keep {
    instance_types = ["m6i.xlarge", "m5.large"]
  }
}

resource "terraform_data" "group" {
  input = [data.ec2capacity_offerings.web.overrides, data.ec2capacity_offerings.web.node.allocatable]
}
