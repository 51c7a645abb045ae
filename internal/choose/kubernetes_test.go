package choose_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

// newCluster is a stock that sells only the given types, at 5 cents for each vCPU.
func newCluster(names ...string) *stock {
	s := newStock()
	s.site.Catalog.Types = lo.Filter(stockTypes(), func(t *capacity.InstanceType, _ int) bool { return slices.Contains(names, t.Name) })
	for _, t := range s.site.Catalog.Types {
		s.site.Catalog.Offered[t.Name], s.market.OnDemand.ByType[t.Name] = stockZones, decimal.New(5*t.VCPUs, -2)
	}
	return s
}

func (s *stock) configure(k query.Kubernetes) {
	if k.HasPods() {
		k.Packer = lo.Must(node.NewPacker(k.Workload))
	}
	s.Kubernetes = &k
}

// keepNodeGroup names a node group, which exists if it has types.
func (s *stock) keepNodeGroup(types ...string) {
	s.Keep = &query.Keep{Kind: capacity.NodeGroupKind, Name: "web", Cluster: "main", Adopt: true}
	if len(types) > 0 {
		s.site.Deployed = &capacity.Deployed{Name: "web", InstanceTypes: types, Purchase: new(capacity.PurchaseAs("ON_DEMAND")), Size: &capacity.GroupSize{Desired: 1}}
	}
}

func running(pods ...node.Pod) query.Kubernetes {
	return query.Kubernetes{Workload: node.Workload{Pods: pods}}
}

func TestSizingDefaults(t *testing.T) {
	small, halfNode := podsOf(140, 10, 16), podsOf(4, 965, 16)
	for about, c := range map[string]struct {
		instanceType string
		pod          node.Pod
		given        func(*stock, *query.Kubernetes)
		// want is the nodes, and the most pods on each.
		want string
	}{
		"two nodes, under EKS's cap": {"m5.4xlarge", small, nil, "2 110"},
		"a node in each zone given":  {"m5.4xlarge", small, func(s *stock, _ *query.Kubernetes) { s.Place.VPCID = "vpc" }, "3 110"},
		"no more nodes than pods":    {"m5.4xlarge", podsOf(1, 10, 16), func(s *stock, _ *query.Kubernetes) { s.Place.VPCID = "vpc" }, "1 110"},
		"one node and no cap, if asked": {"m5.4xlarge", small, func(_ *stock, k *query.Kubernetes) {
			k.ManagedIsSet, k.Workload.MinNodes = true, 1
		}, "1 234"},
		"kubelet's own limit":            {"m5.4xlarge", small, func(_ *stock, k *query.Kubernetes) { k.KubeletMaxPods = 200 }, "2 200"},
		"the cap does not raise limits":  {"m5.large", small, func(_ *stock, k *query.Kubernetes) { k.PrefixDelegation = true }, "6 29"},
		"room for the CNI and proxy":     {"m5.large", halfNode, nil, "4 29"},
		"no DaemonSets, if asked":        {"m5.large", halfNode, func(_ *stock, k *query.Kubernetes) { k.Workload.DaemonSets = []node.Pod{{}} }, "2 29"},
		"no DaemonSets on Windows":       {"m5.large", halfNode, func(_ *stock, k *query.Kubernetes) { k.AMIFamily = node.Windows }, "2 9"},
		"bounds ignore the default ones": {"m5.large", small, func(_ *stock, k *query.Kubernetes) { k.MinPods = 29 }, "6 29"},
		"a named node group, without pods": {"m5.4xlarge", small, func(s *stock, k *query.Kubernetes) {
			s.keepNodeGroup()
			k.Workload.Pods = nil
		}, "0 110"},
	} {
		s, k := newCluster(c.instanceType), running(c.pod)
		if c.given != nil {
			c.given(s, &k)
		}
		s.configure(k)
		result := s.ranked(t)
		stockEqual(t, about, fmt.Sprint(result.NodeCount, result.Node.MaxPods), c.want)
	}
}

func TestATypeJoinsTheListOnlyIfTheMixNeedsNoMoreNodes(t *testing.T) {
	s := newCluster("c5.4xlarge", "r5.2xlarge")
	s.Explain = []string{"c5.4xlarge"}
	s.run(podsOf(30, 2000, 1024), podsOf(30, 500, 7168))
	alone := s.ranked(t)
	stockEqual(t, "types", stockChosen(alone), "r5.2xlarge")
	stockEqual(t, "reason", strings.Contains(alone.Explanations["c5.4xlarge"], "pod: needs more than the"), true)

	s.keepNodeGroup("c5.4xlarge", "r5.2xlarge")
	held := s.ranked(t)
	if held.Types[0].Count > alone.NodeCount || held.NodeCount <= alone.NodeCount {
		t.Errorf("c5.4xlarge needs %d nodes, r5.2xlarge %d, and a group of both %d", held.Types[0].Count, alone.NodeCount, held.NodeCount)
	}
}

func TestNodePromisesEFAOnlyIfAsked(t *testing.T) {
	s := newCluster("g6e.8xlarge")
	s.Filters = map[string]query.Setting{query.FilterAccelerated: {Words: []string{query.Included}}}
	s.configure(query.Kubernetes{})
	stockEqual(t, "by default", s.ranked(t).Node.Allocatable.Strings()[node.ResourceEFA], "")
	s.Filters[query.FilterRequiredFeatures] = query.Setting{Words: []string{string(capacity.EFA)}}
	stockEqual(t, "when required", s.ranked(t).Node.Allocatable.Strings()[node.ResourceEFA], "1")
}

func TestNodeIsAsTheObjectLaunchesIt(t *testing.T) {
	halved := capacity.LaunchSettings{CoreCount: 16, ThreadsPerCore: 1}
	for about, c := range map[string]struct {
		launcher capacity.Launcher
		// want is the CPUs, the EFAs, and the nodes for four pods of 7 CPUs.
		want string
	}{
		"a plain template":       {want: "32  1"},
		"one thread":             {capacity.Launcher{Settings: halved}, "16  2"},
		"an instance's own":      {capacity.Launcher{Settings: halved, Instance: &capacity.Image{}}, "16  2"},
		"a template with an EFA": {capacity.Launcher{Settings: capacity.LaunchSettings{Interfaces: []capacity.NetworkInterface{{Type: "efa"}}}}, "32 1 1"},
	} {
		s, k := newCluster("g6e.8xlarge"), running(podsOf(4, 7000, 512))
		k.Workload.MinNodes = 1
		s.configure(k)
		s.keepNodeGroup("g6e.8xlarge")
		c.launcher.InstanceTypes = s.site.Deployed.InstanceTypes
		s.site.Deployed.Launchers = []capacity.Launcher{c.launcher}
		result := s.ranked(t)
		has := result.Node.Capacity.Strings()
		stockEqual(t, about, fmt.Sprint(has[node.ResourceCPU], " ", has[node.ResourceEFA], " ", result.NodeCount), c.want)
	}
}

func TestDeployedTypeThatOnlyADefaultRulesOutIsKeptWithAWarning(t *testing.T) {
	for lacks, c := range map[string]struct {
		deployed string
		k        query.Kubernetes
	}{
		"has under 3 GiB allocatable":        {"c5.large", query.Kubernetes{MinAllocatableMemoryGiB: decimal.NewFromInt(3)}},
		"runs fewer than 200 pods":           {"m5.4xlarge", query.Kubernetes{MinPods: 200}},
		"has no room for the 1900m of cpu":   {"m5.large", running(podsOf(3, 1900, 16))},
		"is not supported by EKS as a Windo": {"c4.large", query.Kubernetes{Settings: node.Settings{AMIFamily: node.Windows}}},
	} {
		s := newCluster(c.deployed, "m5.8xlarge")
		s.configure(c.k)
		s.keepNodeGroup()
		stockEqual(t, "a new group", stockChosen(s.ranked(t)), "m5.8xlarge")
		s.keepNodeGroup(c.deployed)
		result := s.ranked(t)
		stockEqual(t, "a running group", stockChosen(result), c.deployed)
		stockEqual(t, "it has a node", result.Node.MaxPods > 0, true)
		stockEqual(t, lacks, strings.Contains(stockWarning(result, resolve.FallsShort), lacks), true)
	}
}

func TestADefaultAloneMakesNoSwitch(t *testing.T) {
	s, k := newCluster("m5.4xlarge", "m5.8xlarge"), running(podsOf(30, 1000, 512))
	s.keepNodeGroup("m5.8xlarge")
	s.Keep.SwitchAtSavingsPercent = decimal.NewNullDecimal(decimal.NewFromInt(5))
	s.configure(k)
	result := s.ranked(t)
	stockEqual(t, "by default", fmt.Sprint(keepTypeNames(result), result.NodeCount, result.Held.SavesOnlyByDefaults), "[m5.8xlarge] 2 true")
	k.Workload.MinNodes = 2
	s.configure(k)
	stockEqual(t, "with min_nodes", stockChosen(s.ranked(t)), "m5.4xlarge")
}

// The first plan spells out the generous settings, and the second leaves them to the defaults.
func TestDefaultsNeverMoveANodeGroup(t *testing.T) {
	names := []string{"c5.large", "m5.large", "r5.large", "c5.xlarge", "m5.xlarge", "m5.2xlarge", "m5.4xlarge", "m5.8xlarge"}
	proptest.Check(t, func(t *rapid.T) {
		k := query.Kubernetes{
			Settings:                node.Settings{PrefixDelegation: rapid.Bool().Draw(t, "prefixes")},
			MinPods:                 rapid.SampledFrom([]int64{0, 29, 200}).Draw(t, "min pods"),
			MinAllocatableMemoryGiB: decimal.NewFromInt(rapid.SampledFrom([]int64{0, 3}).Draw(t, "min memory")),
		}
		for range rapid.IntRange(0, 2).Draw(t, "shapes") {
			k.Workload.Pods = append(k.Workload.Pods, podsOf(rapid.Int64Range(0, 30).Draw(t, "count"), rapid.SampledFrom([]int64{10, 965, 1900, 3900}).Draw(t, "cpu"), 512))
		}
		generous := k
		generous.Estimate, generous.ManagedIsSet, generous.ManagedNodeGroup = lo.Ternary(k.HasPods(), node.Measured, node.Karpenter), true, k.HasPods()
		generous.Workload.DaemonSets, generous.Workload.MinNodes = []node.Pod{{}}, 1

		s := newCluster(names...)
		s.MinTypes = 1
		s.Place.VPCID = "vpc"
		deployed := rapid.SliceOfNDistinct(rapid.SampledFrom(names), 1, 3, rapid.ID).Draw(t, "deployed")
		// A longer fresh list is led by its best type, and under other settings it can have a lower mean: a real saving.
		threshold := decimal.NullDecimal{Decimal: decimal.NewFromInt(5), Valid: len(deployed) == 1 && rapid.Bool().Draw(t, "switch")}
		plan := func(k query.Kubernetes, deployed []string) *choose.Result {
			s.configure(k)
			s.keepNodeGroup(deployed...)
			s.Keep.SwitchAtSavingsPercent = threshold
			result, _ := s.rank()
			return cmp.Or(result, &choose.Result{})
		}
		before, after := plan(generous, deployed), plan(k, deployed)
		if slices.Equal(keepTypeNames(before), deployed) {
			stockEqual(t, "types", keepTypeNames(after), deployed)
		}
		// A switch can follow a repair by one plan.
		if len(after.Types) > 0 && (after.Held.Status != choose.Repaired || !threshold.Valid) {
			again := plan(k, keepTypeNames(after))
			stockEqual(t, "the plan after the apply", fmt.Sprint(stockChosen(again), again.NodeCount), fmt.Sprint(stockChosen(after), after.NodeCount))
		}
	})
}
