//go:build e2e

package scheduler

import (
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/samber/lo"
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

// inTurn makes so many nodes, of each kind in turn.
func inTurn(count int64, kinds ...node.Node) []node.Node {
	return lo.Times(int(count), func(i int) node.Node { return kinds[i%len(kinds)] })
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
			if pending := c.pending(t, inTurn(packing.NodeCount, n), w.DaemonSets, oneByOne(w.Pods)); pending > 0 {
				t.Errorf("%d nodes leave %d pods pending", packing.NodeCount, pending)
			}
			if c.pending(t, inTurn(packing.NodeCount-1, n), w.DaemonSets, oneByOne(w.Pods)) == 0 {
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
// fewer, rounding up to whole nodes would hide a count that is too low.
func fullest(t *testing.T, mix []node.Pod, kinds []node.Node, nodes int64) []node.Pod {
	t.Helper()
	scaled := func(percent int) []node.Pod {
		return lo.Map(mix, func(p node.Pod, _ int) node.Pod {
			p.Count = p.Count * int64(percent) / 100
			return p
		})
	}
	return scaled(sort.Search(1000, func(percent int) bool {
		w := node.Workload{Pods: scaled(percent + 1), DaemonSets: daemonSets}
		return lo.Reduce(kinds, func(m node.Mix, n node.Node, _ int) node.Mix { return m.With(pack(t, w, n)) }, node.Mix{}).NodeCount() > nodes
	}))
}

// orders rearrange pods that come largest first. The first is the hardest: the
// scheduler fills all nodes evenly, and may leave no gap for the last pod.
var orders = []struct {
	name    string
	arrange func([]node.Pod)
}{
	{"with a large pod last", func(pods []node.Pod) { pods[0], pods[len(pods)-1] = pods[len(pods)-1], pods[0] }},
	{"smallest first", slices.Reverse[[]node.Pod]},
	{"shuffled", func(pods []node.Pod) {
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	}},
}

func TestMixedShapesAndTypesFitNodeCount(t *testing.T) {
	c, model := startControlPlane(t), models(t)
	for _, group := range []struct {
		types []string
		nodes int64
	}{
		{[]string{"m6i.2xlarge"}, 8},
		{[]string{"c6i.4xlarge", "r6i.2xlarge"}, 4},
	} {
		kinds := lo.Map(group.types, func(name string, _ int) node.Node { return model(name) })
		for _, mix := range mixes {
			t.Run(strings.Join(group.types, "+")+"/"+mix.name, func(t *testing.T) {
				pending := func(nodes int64, arrange func([]node.Pod)) int {
					pods := oneByOne(fullest(t, mix.pods, kinds, group.nodes))
					arrange(pods)
					return c.pending(t, inTurn(nodes, kinds...), daemonSets, pods)
				}
				for _, order := range orders {
					if left := pending(group.nodes, order.arrange); left > 0 {
						t.Errorf("%s: %d nodes leave %d pods pending", order.name, group.nodes, left)
					}
				}
				// The jobs show that the trial can fail, and that the last node is needed.
				if mix.name == "jobs" && pending(group.nodes-1, orders[0].arrange) == 0 {
					t.Errorf("the pods fit on one node fewer than %d", group.nodes)
				}
			})
		}
	}
}
