package provider_test

import (
	"fmt"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const nodeTemplateTag = "k8s.io/cluster-autoscaler/node-template/"

type liveNodeGroup struct {
	Labels       map[string]string
	Taints       []capacity.Taint
	Types        []string `json:"instance_types"`
	CapacityType string   `json:"capacity_type"`
	SubnetIDs    []string `json:"subnet_ids"`
	Groups       []string `json:"autoscaling_group_names"`
	Issues       []struct {
		Code        string
		ResourceIDs []string `json:"resource_ids"`
	} `json:"health_issues"`
	Node *acctest.Node
	Tags map[string]string `json:"autoscaler_tags"`
}

func liveNodeGroups(r *awsfake.Region) {
	r.Templates = []awsfake.LaunchTemplate{{ID: "lt-1", Name: "gpu", Versions: []capacity.TemplateVersion{
		{InstanceType: "g5.xlarge", Volumes: map[string]int64{"/dev/xvda": 100}, Launch: capacity.LaunchSettings{CoreCount: 2, ThreadsPerCore: 1}}, {InstanceType: "m5.large"},
	}}}
	r.NodeGroups = []capacity.NodeGroup{
		{
			Cluster: "main", Name: "batch", InstanceTypes: []string{"t3.medium", "m5.large"}, CapacityType: "SPOT", AMIType: "AL2023_x86_64_STANDARD", DiskSizeGiB: 50,
			SubnetIDs: []string{"subnet-2", "subnet-1"}, AutoScalingGroups: []string{"eks-batch"}, Labels: map[string]string{"workload": "batch"},
			Taints:       []capacity.Taint{{Key: "spot", Effect: "PREFER_NO_SCHEDULE"}, {Key: "dedicated", Value: "batch", Effect: "NO_SCHEDULE"}},
			HealthIssues: []capacity.HealthIssue{{Code: "AsgInstanceLaunchFailures", Message: "None left.", ResourceIDs: []string{"eks-batch"}}},
		},
		{Cluster: "other", Name: "batch", AMIType: "AL2023_x86_64_NVIDIA", Template: capacity.TemplateRef{ID: "lt-1", Version: "1"}},
		{Cluster: "main", Name: "retired", InstanceTypes: []string{"m1.small"}, AMIType: "AL2_x86_64"},
	}
}

func nodeGroupNamed(cluster, name string) string {
	return fmt.Sprintf("cluster_name = %q\nnode_group_name = %q\n", cluster, name)
}

func TestAccNodeGroup_asKubernetesSeesIt(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, "m5.large t3.medium g5.xlarge", liveNodeGroups)
	run := workspace.Apply(accountExample("data-sources/ec2capacity_node_group/data-source.tf")+accountBlocks("node_group", map[string]string{
		"plain":    nodeGroupNamed(" main", "batch "),
		"prefixes": nodeGroupNamed("main", "batch") + accountBlock("kubernetes", "prefix_delegation = true"),
		"uncapped": nodeGroupNamed("main", "batch") + accountBlock("kubernetes", "prefix_delegation = true; kubelet_max_pods = 200; managed_node_group = false"),
		"template": nodeGroupNamed("other", "batch"),
		"retired":  nodeGroupNamed("main", "retired"),
	})).Succeeded().Warned("node_group.retired", "m1.small is not an instance type of us-east-1")
	read := func(name string) liveNodeGroup {
		return acctest.Data[liveNodeGroup](run, "ec2capacity_node_group."+name)
	}

	plain := read("plain")
	acctest.Equal(t, "labels", plain.Labels, map[string]string{"workload": "batch", "eks.amazonaws.com/nodegroup": "batch", "eks.amazonaws.com/capacityType": "SPOT"})
	acctest.Equal(t, "taints", plain.Taints, []capacity.Taint{{Key: "dedicated", Value: "batch", Effect: "NoSchedule"}, {Key: "spot", Effect: "PreferNoSchedule"}})
	acctest.Equal(t, "the rest", fmt.Sprint(plain.Types, plain.SubnetIDs, plain.Groups, plain.Issues, " ", plain.CapacityType),
		"[t3.medium m5.large] [subnet-1 subnet-2] [eks-batch] [{AsgInstanceLaunchFailures [eks-batch]}] SPOT")
	tags := map[string]string{}
	for key, value := range map[string]string{
		"label/workload": "batch", "label/eks.amazonaws.com/nodegroup": "batch", "label/eks.amazonaws.com/capacityType": "SPOT",
		"label/kubernetes.io/arch": "amd64", "label/kubernetes.io/os": "linux", "taint/dedicated": "batch:NoSchedule", "taint/spot": ":PreferNoSchedule",
		"resources/cpu": "1930m", "resources/memory": "3251Mi", "resources/pods": "17", "resources/ephemeral-storage": "47123844300",
	} {
		tags[nodeTemplateTag+key] = value
	}
	acctest.Equal(t, "tags", plain.Tags, tags)
	acctest.Equal(t, "pods with prefixes", []int{read("batch").Node.MaxPods, read("prefixes").Node.MaxPods, read("uncapped").Node.MaxPods}, []int{17, 110, 200})

	template := read("template")
	acctest.Equal(t, "the template's type", template.Types, []string{"g5.xlarge"})
	acctest.Equal(t, "its version", template.Labels["eks.amazonaws.com/sourceLaunchTemplateVersion"], "1")
	acctest.Equal(t, "its node", []string{template.Node.Capacity["cpu"], template.Node.Capacity["nvidia.com/gpu"], template.Node.Capacity["ephemeral-storage"], template.Node.EKSAMIType},
		[]string{"2", "1", "102272Mi", "AL2023_x86_64_NVIDIA"})
	acctest.Equal(t, "tags of a type that is gone", read("retired").Tags, nil)
	acctest.Equal(t, "look-ups for three groups", fake.Count("DescribeNodegroup"), 3)
}

func TestAccNodeGroup_failureIsAnErrorForEveryReader(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, "m5.large", liveNodeGroups)
	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "DescribeLaunchTemplateVersions"})
	workspace.Plan(accountBlocks("node_group", map[string]string{
		"group": nodeGroupNamed("main", "Batch"), "cluster": nodeGroupNamed("mian", "batch"), "template": nodeGroupNamed("other", "batch"),
	})).
		FailedWith(`no node group "Batch" in a cluster "main" in us-east-1`).
		FailedWith(`no node group "batch" in a cluster "mian" in us-east-1`).
		FailedWith("node_group.template", "AWS denied ec2:DescribeLaunchTemplateVersions")

	fake.ResetLog()
	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "DescribeNodegroup"})
	batch := nodeGroupNamed("main", "batch")
	run := workspace.Plan(accountBlocks("node_group", map[string]string{"a": batch, "b": batch, "c": batch}))
	for _, name := range []string{"a", "b", "c"} {
		run.FailedWith("node_group."+name, "AWS denied eks:DescribeNodegroup in us-east-1")
	}
	// The SDK repeats a denied call once if the server's clock is far from its own, as the fake's is.
	acctest.Equal(t, "one look-up for three readers", fake.Count("DescribeNodegroup") <= 2, true)
}
