//go:build e2e

package scheduler

import (
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

func pod(cpu, memory string, count int64) node.Pod {
	return node.Pod{CPU: resource.MustParse(cpu), Memory: resource.MustParse(memory), Count: count}
}

var daemonSets = []node.Pod{pod("100m", "128Mi", 3), pod("250m", "1Gi", 1)}

// models returns a function that gives the node of a type in a managed node group.
func models(t *testing.T) func(name string) node.Node {
	t.Helper()
	catalog := capacity.Catalog{Types: lo.Must(lo.Must(snapshot.BuiltIn()).InstanceTypes())}
	return func(name string) node.Node {
		return lo.Must(node.Settings{Estimate: node.Measured, ManagedNodeGroup: true}.Model(catalog.Type(name)))
	}
}

func pack(t *testing.T, w node.Workload, n node.Node) node.Packing {
	t.Helper()
	packing, err := lo.Must(node.NewPacker(w)).Pack(n)
	if err != nil {
		t.Fatal(err)
	}
	return packing
}

func TestOneShapeNeedsExactlyNodeCount(t *testing.T) {
	c, model := startControlPlane(t), models(t)
	gpus, storage, wholeNode := pod("1", "4Gi", 9), pod("100m", "128Mi", 13), pod("1930m", "1Gi", 3)
	gpus.Extended = node.Resources{node.ResourceNVIDIAGPU: resource.MustParse("2")}
	storage.EphemeralStorage = resource.MustParse("4Gi")
	for _, test := range []struct {
		about, instanceType, limitedBy string
		pod                            node.Pod
		daemonSets                     []node.Pod
	}{
		{"CPU", "m6a.4xlarge", node.ResourceCPU, pod("2", "6Gi", 40), nil},
		{"to the last millicore", "m5.large", node.ResourceCPU, wholeNode, nil},
		{"memory", "c6g.4xlarge", node.ResourceMemory, pod("2", "6Gi", 40), nil},
		{"pod slots", "t3.medium", node.ResourcePods, pod("10m", "16Mi", 52), nil},
		{"the managed cap", "m5.4xlarge", node.ResourcePods, pod("10m", "16Mi", 111), nil},
		{"storage", "m5.large", node.ResourceEphemeralStorage, storage, nil},
		{"GPUs", "g5.12xlarge", node.ResourceNVIDIAGPU, gpus, daemonSets},
		{"DaemonSets take CPU", "m5.xlarge", node.ResourceCPU, pod("500m", "1Gi", 35), daemonSets},
		{"DaemonSets take memory", "m5.xlarge", node.ResourceMemory, pod("100m", "2Gi", 28), daemonSets},
		{"DaemonSets take slots", "m5.large", node.ResourcePods, pod("10m", "16Mi", 51), daemonSets},
	} {
		t.Run(test.about, func(t *testing.T) {
			n, w := model(test.instanceType), node.Workload{Pods: []node.Pod{test.pod}, DaemonSets: test.daemonSets}
			packing := pack(t, w, n)
			if packing.LimitedBy != test.limitedBy {
				t.Errorf("limited by %s, want %s", packing.LimitedBy, test.limitedBy)
			}
			if pending := c.pending(t, n, packing.NodeCount, w.DaemonSets, oneByOne(w.Pods)); pending > 0 {
				t.Errorf("%d nodes leave %d pods pending", packing.NodeCount, pending)
			}
			if c.pending(t, n, packing.NodeCount-1, w.DaemonSets, oneByOne(w.Pods)) == 0 {
				t.Errorf("the pods fit on one node fewer than %d", packing.NodeCount)
			}
		})
	}
}

// mixes lists each workload's pods from the largest to the smallest. Only the
// proportions of the counts matter.
var mixes = []struct {
	name string
	pods []node.Pod
}{
	{"services", []node.Pod{pod("1", "4Gi", 30), pod("500m", "1Gi", 40), pod("250m", "512Mi", 30)}},
	{"opposites", []node.Pod{pod("2", "2Gi", 50), pod("500m", "6Gi", 50)}},
	{"jobs", []node.Pod{pod("3500m", "12Gi", 15), pod("2", "6Gi", 20), pod("500m", "1Gi", 65)}},
	{"six shapes", []node.Pod{
		pod("3", "8Gi", 6), pod("1", "8Gi", 8), pod("1500m", "2Gi", 14), pod("750m", "3Gi", 18), pod("300m", "1Gi", 24), pod("100m", "256Mi", 30),
	}},
}

// fullest returns the most pods of a mix that are sized at so many nodes. With
// fewer, rounding up to whole nodes would pass for headroom.
func fullest(t *testing.T, mix []node.Pod, n node.Node, nodes, headroomPercent int64) []node.Pod {
	t.Helper()
	scaled := func(percent int) []node.Pod {
		return lo.Map(mix, func(p node.Pod, _ int) node.Pod {
			p.Count = p.Count * int64(percent) / 100
			return p
		})
	}
	return scaled(sort.Search(1000, func(percent int) bool {
		w := node.Workload{Pods: scaled(percent + 1), DaemonSets: daemonSets, HeadroomPercent: decimal.NewFromInt(headroomPercent)}
		return pack(t, w, n).NodeCount > nodes
	}))
}

// TestHeadroomForMixedShapes logs the figures of the guide. The scheduler breaks
// ties at random, so mostHeadroom is one step above them.
func TestHeadroomForMixedShapes(t *testing.T) {
	c, model := startControlPlane(t), models(t)
	shuffle := func(pods []node.Pod) {
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	}
	for _, test := range []struct {
		instanceType, order string
		arrange             func([]node.Pod)
		nodes, mostHeadroom int64
	}{
		{"m6i.2xlarge", "shuffled", shuffle, 8, 30},
		{"m6i.2xlarge", "smallest first", slices.Reverse[[]node.Pod], 8, 30},
		{"m6i.8xlarge", "shuffled", shuffle, 3, 10},
		{"m6i.8xlarge", "smallest first", slices.Reverse[[]node.Pod], 3, 10},
	} {
		n := model(test.instanceType)
		for _, mix := range mixes {
			t.Run(test.instanceType+"/"+test.order+"/"+mix.name, func(t *testing.T) {
				for percent := int64(0); percent <= test.mostHeadroom; percent += 5 {
					pods := oneByOne(fullest(t, mix.pods, n, test.nodes, percent))
					test.arrange(pods)
					if c.pending(t, n, test.nodes, daemonSets, pods) == 0 {
						t.Logf("all %d pods have a node with %d%% of headroom", len(pods), percent)
						return
					}
				}
				t.Errorf("pods are pending even with %d%% of headroom", test.mostHeadroom)
			})
		}
	}
}
