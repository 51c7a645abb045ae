package choose_test

import (
	"strings"
	"testing"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

func (s *stock) run(pods ...node.Pod) {
	workload := node.Workload{Pods: pods}
	s.Kubernetes = &query.Kubernetes{Workload: workload, Packer: lo.Must(node.NewPacker(workload))}
}

func podsOf(count, milliCPU, memoryMiB int64) node.Pod {
	return node.Pod{Count: count, CPU: *resource.NewMilliQuantity(milliCPU, resource.DecimalSI), Memory: *resource.NewQuantity(memoryMiB<<20, resource.BinarySI)}
}

func TestPodsRankByWholeNodes(t *testing.T) {
	s := newStock()
	s.Explain = []string{"m5.large"}
	// A large holds one of these, an xlarge 3 and a 2xlarge 7.
	s.run(podsOf(9, 1000, 512))
	result := s.ranked(t)
	stockEqual(t, "types", stockChosen(result), "c5.xlarge m5.xlarge m5.2xlarge")
	stockEqual(t, "nodes", result.NodeCount, 3)
	stockEqual(t, "costs", result.CostPerHour.Decimal.String()+" "+result.SpreadCostPerHour.Decimal.String(), "0.45 0.71")
	stockEqual(t, "m5.large", strings.HasSuffix(result.Explanations["m5.large"], "pod: needs more than the 3 nodes of the chosen types"), true)

	// Nine c5.large and two m5.2xlarge both cost 0.72.
	s.Filters = map[string]query.Setting{"allowed_instance_types": {Words: []string{"c5.large", "m5.2xlarge"}}}
	stockEqual(t, "types after a tie", stockChosen(s.ranked(t)), "m5.2xlarge")
}

func TestMorePodsNeverCostLess(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		pod := rapid.Custom(func(t *rapid.T) node.Pod {
			return podsOf(rapid.Int64Range(0, 50).Draw(t, "count"), rapid.Int64Range(0, 7000).Draw(t, "cpu"), rapid.Int64Range(0, 20000).Draw(t, "memory"))
		})
		s, pods := newStock(), rapid.SliceOfN(pod, 1, 4).Draw(t, "pods")
		s.run(pods...)
		before := s.ranked(t)
		s.run(append(pods, pod.Draw(t, "more"))...)
		after := s.ranked(t)
		if after.CostPerHour.Decimal.LessThan(before.CostPerHour.Decimal) {
			t.Fatalf("the cost falls from %s to %s", before.CostPerHour.Decimal, after.CostPerHour.Decimal)
		}
		for _, chosen := range after.Types {
			if chosen.Count > after.Types[0].Count || after.NodeCount != after.Types[0].Count {
				t.Fatalf("%s needs %d nodes, in a group of %d", chosen.Name, chosen.Count, after.NodeCount)
			}
		}
	})
}
