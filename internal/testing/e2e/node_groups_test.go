//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

func inCluster(a account) variables {
	return variables{"cluster_name": literal(clusterName), "node_role_arn": literal(roleARN), "subnet_ids": literal(a.subnetIDs)}
}

// nodeGroup returns the one node group whose name has a prefix, as EKS describes it.
func (a account) nodeGroup(t *testing.T, prefix string) *ekstypes.Nodegroup {
	t.Helper()
	client := eks.NewFromConfig(a.config())
	all := lo.Must(client.ListNodegroups(t.Context(), &eks.ListNodegroupsInput{ClusterName: new(clusterName)})).Nodegroups
	names := lo.Filter(all, func(name string, _ int) bool { return strings.HasPrefix(name, prefix) })
	if len(names) != 1 {
		t.Fatalf("want one node group that starts with %s, among %v", prefix, all)
	}
	return lo.Must(client.DescribeNodegroup(t.Context(), &eks.DescribeNodegroupInput{ClusterName: new(clusterName), NodegroupName: &names[0]})).Nodegroup
}

func inspectNodeGroup(t *testing.T, _ account, p planned) {
	type group struct {
		CapacityType string `json:"capacity_type"`
		AMIType      string `json:"ami_type"`
	}
	acctest.Equal(t, "the node group", decode[group](p, "aws_eks_node_group.this"), group{"SPOT", "AL2023_x86_64_STANDARD"})
	for key, want := range map[string]string{"label/workload": "batch", "taint/dedicated": "batch:NoSchedule", "resources/cpu": "3920m"} {
		address := `aws_autoscaling_group_tag.scale_from_zero["k8s.io/cluster-autoscaler/node-template/` + key + `"]`
		acctest.Equal(t, key, decode[struct{ Tag []struct{ Value string } }](p, address).Tag[0].Value, want)
	}
}

const busyNodes = 8

// scaleUp does what the cluster autoscaler would.
func scaleUp(t *testing.T, a account) {
	group := a.nodeGroup(t, "batch-")
	acctest.Equal(t, "the first group's size", *group.ScalingConfig.DesiredSize, 0)
	group.ScalingConfig.DesiredSize = aws.Int32(busyNodes)
	lo.Must(eks.NewFromConfig(a.config()).UpdateNodegroupConfig(t.Context(), &eks.UpdateNodegroupConfigInput{
		ClusterName: group.ClusterName, NodegroupName: group.NodegroupName, ScalingConfig: group.ScalingConfig,
	}))
}

func inspectReplacement(d *deployment, a account) {
	group := a.nodeGroup(d.t, "batch-")
	acctest.Equal(d.t, "the replacement's first type", group.InstanceTypes[0], lo.LastOrEmpty(generalTypes))
	acctest.Equal(d.t, "the replacement's size", *group.ScalingConfig.DesiredSize, busyNodes)
}

func (p planned) desiredSize() int {
	return decode[struct {
		Scaling []struct {
			Desired int `json:"desired_size"`
		} `json:"scaling_config"`
	}](p, "aws_eks_node_group.this").Scaling[0].Desired
}

// An xlarge leaves a little over 3 CPUs for pods: two of the 12 large ones, or six of the 8 small.
func inspectPodGroup(t *testing.T, _ account, p planned) {
	acctest.Equal(t, "the nodes for the default pods", p.desiredSize(), 9)
}

func addPods(d *deployment, _ account) {
	changes := d.plan("-var", `pods={ api = { cpu = "1500m", memory = "6Gi", count = 30 } }`).Quiet().Changes
	acctest.Equal(d.t, "the diff with more pods", changes, []string{"update aws_eks_node_group.this"})
	acctest.Equal(d.t, "the nodes for 30 pods", d.planned().desiredSize(), 15)
}
