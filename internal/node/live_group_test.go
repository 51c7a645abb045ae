package node_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

func TestLiveNodeGroupTakesItsDiskFromTheRightPlace(t *testing.T) {
	two := map[string]int64{"/dev/xvda": 30, "/dev/xvdb": 40}
	for name, c := range map[string]struct {
		amiType     string
		disk, given int64
		volumes     map[string]int64
		want        string
	}{
		"default":             {amiType: "AL2023_x86_64_STANDARD", want: "20Gi"},
		"disk size":           {amiType: "AL2_x86_64", disk: 50, want: "50Gi"},
		"argument":            {amiType: "AL2_x86_64", disk: 50, given: 60, want: "60Gi"},
		"root volume":         {amiType: "AL2023_x86_64_STANDARD", volumes: two, want: "30Gi"},
		"data volume":         {amiType: "BOTTLEROCKET_x86_64", volumes: two, want: "40Gi"},
		"custom, one volume":  {amiType: "CUSTOM", volumes: map[string]int64{"/dev/sda1": 70}, want: "70Gi"},
		"custom, two volumes": {amiType: "CUSTOM", volumes: two, want: "20Gi"},
	} {
		group := capacity.NodeGroup{InstanceTypes: []string{"m5.large"}, AMIType: c.amiType, DiskSizeGiB: c.disk}
		live := node.DescribeGroup(group, &capacity.TemplateVersion{Volumes: c.volumes}, smallRegion(t),
			node.Settings{Estimate: node.Karpenter, RootVolumeGiB: c.given})
		expectEqual(t, name, live.Node.Capacity.Strings()["ephemeral-storage"], c.want)
	}
}

func TestLiveNodeGroupWithItsOwnImage(t *testing.T) {
	settings := node.Settings{AMIFamily: node.AL2023, ManagedNodeGroup: true, PrefixDelegation: true, KubeletMaxPods: 200, Observed: []node.Observation{
		{InstanceType: "m5.large", Memory: resource.MustParse("7700Mi"), ImageID: "ami-current"},
		{InstanceType: "m5.large", Memory: resource.MustParse("7000Mi"), ImageID: "ami-former"},
	}}
	live := node.DescribeGroup(capacity.NodeGroup{AMIType: "CUSTOM", ReleaseVersion: "ami-current"},
		&capacity.TemplateVersion{InstanceType: "m5.large", ImageID: "resolve:ssm:/images/node"}, smallRegion(t), settings)
	expectEqual(t, "memory", live.Node.Capacity.Strings()["memory"], "7700Mi")
	expectEqual(t, "pods, without EKS's cap", live.Node.MaxPods, 200)
}

func TestLiveNodeGroupThatCannotBeModelledSaysWhy(t *testing.T) {
	for want, group := range map[string]capacity.NodeGroup{
		"node and autoscaler_tags are null: neither the group nor its launch template names an instance type": {},
		"node and autoscaler_tags are null: z9.large is not an instance type of test-1":                       {InstanceTypes: []string{"m5.large", "z9.large"}},
		`autoscaler_tags is null: taint "a" is given as both ":NoExecute" and ":NoSchedule", and its tag can hold only one`: {
			InstanceTypes: []string{"m5.large"}, Taints: []capacity.Taint{{Key: "a", Effect: "NO_SCHEDULE"}, {Key: "a", Effect: "NO_EXECUTE"}},
		},
	} {
		group.Name = "web"
		live := node.DescribeGroup(group, nil, smallRegion(t), node.Settings{})
		expectEqual(t, "warnings", live.Warnings, []capacity.Warning{{Kind: node.NotModelled, Title: `Node group "web" cannot be modelled in full`, Detail: "Its " + want + "."}})
		expectEqual(t, "tags", live.AutoscalerTags, nil)
	}
}

func smallRegion(t *testing.T) *capacity.Catalog {
	t.Helper()
	return &capacity.Catalog{Region: "test-1", Types: lo.Must(lo.Must(snapshot.BuiltIn()).InstanceTypes())}
}

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
