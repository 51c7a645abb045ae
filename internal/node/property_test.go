package node_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

func drawSettings(t *rapid.T) node.Settings {
	s := node.Settings{
		Estimate:           rapid.SampledFrom(node.Estimates.Words).Draw(t, "estimate"),
		AMIFamily:          rapid.SampledFrom(node.AMIFamilies.Words).Draw(t, "family"),
		ManagedNodeGroup:   rapid.Bool().Draw(t, "managed"),
		PrefixDelegation:   rapid.Bool().Draw(t, "prefixes"),
		InstanceStoreRAID0: rapid.Bool().Draw(t, "raid"),
		KubeletMaxPods:     rapid.Int64Range(0, 400).Draw(t, "max pods"),
		PodsPerCore:        rapid.Int64Range(0, 20).Draw(t, "per core"),
		ReservedENIs:       rapid.Int64Range(0, 2).Draw(t, "reserved"),
		RootVolumeGiB:      rapid.Int64Range(0, 500).Draw(t, "volume"),
		SystemReserved:     reserve("memory", fmt.Sprint(rapid.IntRange(0, 2048).Draw(t, "system"), "Mi")),
	}
	if rapid.Bool().Draw(t, "explicit overhead") {
		s.VMMemoryOverheadPercent = percent(fmt.Sprint(rapid.IntRange(0, 200).Draw(t, "overhead"), "e-1"))
	}
	return s
}

func drawNode(t *rapid.T, s node.Settings, types []*capacity.InstanceType) (*capacity.InstanceType, node.Node) {
	it := types[rapid.IntRange(0, len(types)-1).Draw(t, "type")]
	n, err := s.Model(it)
	if err != nil {
		t.Skip(err)
	}
	return it, n
}

func checkAtMost(t *rapid.T, less, more node.Resources) {
	for name, q := range less {
		if limit, ok := more[name]; !ok || q.Cmp(limit) > 0 {
			t.Fatalf("%s exceeds its limit: %v against %v", name, less.Strings(), more.Strings())
		}
	}
}

func TestNodesNeverPromiseMoreThanTheInstanceHas(t *testing.T) {
	types := allTypes(t)
	proptest.Check(t, func(t *rapid.T) {
		it, n := drawNode(t, drawSettings(t), types)
		checkAtMost(t, n.Allocatable, n.Capacity)
		checkAtMost(t, lo.PickByKeys(n.Capacity, []string{"memory"}), reserve("memory", fmt.Sprint(it.MemoryMiB, "Mi")))
		for name, text := range n.Allocatable.Strings() {
			if q, err := node.ParseQuantity(text); err != nil || q.Sign() <= 0 || q.Cmp(n.Allocatable[name]) != 0 {
				t.Fatalf("%s prints as %s, which reads as %s, %v", name, text, q.String(), err)
			}
		}
		if pods := n.Allocatable["pods"]; pods.Value() != n.MaxPods {
			t.Fatalf("%d pods are allocatable, and the limit is %d", pods.Value(), n.MaxPods)
		}
	})
}

func TestReservingMoreTakesExactlyThatMuch(t *testing.T) {
	types := allTypes(t)
	proptest.Check(t, func(t *rapid.T) {
		s := drawSettings(t)
		it, before := drawNode(t, s, types)
		extra := rapid.Int64Range(1, 8000).Draw(t, "millicores")
		s.SystemReserved = lo.Assign(s.SystemReserved, reserve("cpu", fmt.Sprint(extra, "m")))
		after, err := s.Model(it)
		had, has := before.Allocatable["cpu"], after.Allocatable["cpu"]
		if want := max(had.MilliValue()-extra, 0); has.MilliValue() != want || (err != nil) != (want == 0) {
			t.Fatalf("%s less %dm left %s, %v", had.String(), extra, has.String(), err)
		}
	})
}

func TestGroupHoldsOnEveryMemberInAnyOrder(t *testing.T) {
	types := allTypes(t)
	proptest.Check(t, func(t *rapid.T) {
		s := node.Settings{AMIFamily: node.Custom}
		nodes := make([]node.Node, rapid.IntRange(1, 6).Draw(t, "count"))
		first, _ := drawNode(t, s, types)
		nodes[0], _ = s.Model(first)
		for i := 1; i < len(nodes); i++ {
			_, nodes[i] = drawNode(t, s, types)
		}
		group := node.Group(nodes)
		for _, n := range nodes {
			checkAtMost(t, group.Capacity, n.Capacity)
			checkAtMost(t, group.Allocatable, n.Allocatable)
			if diff := cmp.Diff(group.Labels, lo.PickByKeys(n.Labels, lo.Keys(group.Labels))); diff != "" || group.MaxPods > n.MaxPods {
				t.Fatalf("%d pods against a member's %d; labels:\n%s", group.MaxPods, n.MaxPods, diff)
			}
		}
		if diff := cmp.Diff(group, node.Group(rapid.Permutation(nodes).Draw(t, "order"))); diff != "" {
			t.Fatalf("order changed the group:\n%s", diff)
		}
		if fresh, _ := s.Model(first); !cmp.Equal(fresh, nodes[0]) {
			t.Fatalf("grouping changed its first member:\n%s", cmp.Diff(fresh, nodes[0]))
		}
	})
}
