package node_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func pod(cpu, memory string, count int64) node.Pod {
	return node.Pod{CPU: resource.MustParse(cpu), Memory: resource.MustParse(memory), Count: count}
}

func withGPUs(gpus string, p node.Pod) node.Pod {
	p.Extended = reserve(node.ResourceNVIDIAGPU, gpus)
	return p
}

func withHugePages(amount string, p node.Pod) node.Pod {
	p.Extended = reserve("hugepages-2Mi", amount)
	return p
}

func withStorage(storage string, p node.Pod) node.Pod {
	p.EphemeralStorage = resource.MustParse(storage)
	return p
}

func pods(p ...node.Pod) []node.Pod { return p }

type fataler interface{ Fatal(args ...any) }

func packer(t fataler, w node.Workload) *node.Packer {
	p, err := node.NewPacker(w)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func pack(t fataler, w node.Workload, n node.Node) node.Packing {
	packing, err := packer(t, w).Pack(n)
	if err != nil {
		t.Fatal(err)
	}
	return packing
}

// roundNode has figures that a reader can divide.
func roundNode() node.Node {
	return node.Node{MaxPods: 20, Allocatable: node.Resources{
		"cpu": resource.MustParse("10"), "memory": resource.MustParse("40Gi"), "pods": resource.MustParse("20"),
		"ephemeral-storage": resource.MustParse("100Gi"), node.ResourceNVIDIAGPU: resource.MustParse("4"),
	}}
}

func describe(p node.Packing) string {
	return fmt.Sprintf("%d nodes of %d, %s%% cpu, %s%% memory, by %s", p.NodeCount, p.PodsPerNode, p.CPUUsedPercent, p.MemoryUsedPercent, p.LimitedBy)
}

func TestPack(t *testing.T) {
	for _, c := range []struct {
		about    string
		workload node.Workload
		want     string
	}{
		{"a full node", node.Workload{Pods: pods(pod("2", "6Gi", 40))}, "8 nodes of 5, 100% cpu, 75% memory, by cpu"},
		{"one pod more", node.Workload{Pods: pods(pod("2", "6Gi", 41))}, "9 nodes of 5, 91.1% cpu, 68.3% memory, by cpu"},
		{"memory", node.Workload{Pods: pods(pod("1", "15Gi", 4))}, "2 nodes of 2, 20% cpu, 75% memory, by memory"},
		{"no requests", node.Workload{Pods: pods(node.Pod{Count: 41})}, "3 nodes of 14, 0% cpu, 0% memory, by pods"},
		{"storage", node.Workload{Pods: pods(withStorage("40Gi", pod("1", "1Gi", 4)))}, "2 nodes of 2, 20% cpu, 5% memory, by ephemeral-storage"},
		{"huge pages are memory", node.Workload{Pods: pods(withHugePages("14Gi", pod("1", "1Gi", 4)))}, "2 nodes of 2, 20% cpu, 75% memory, by memory"},
		{"GPUs", node.Workload{Pods: pods(withGPUs("3", pod("1", "4Gi", 2)))}, "2 nodes of 1, 10% cpu, 10% memory, by nvidia.com/gpu"},
		{
			"DaemonSets count as used", node.Workload{Pods: pods(pod("2", "6Gi", 40)), DaemonSets: pods(pod("250m", "1Gi", 4))},
			"10 nodes of 4, 90% cpu, 70% memory, by cpu",
		},
		{
			"DaemonSets take slots", node.Workload{Pods: pods(node.Pod{Count: 40}), DaemonSets: pods(node.Pod{Count: 1})},
			"3 nodes of 14, 0% cpu, 0% memory, by pods",
		},
		{
			"headroom", node.Workload{Pods: pods(pod("2", "6Gi", 40)), HeadroomPercent: decimal.NewFromInt(20)},
			"10 nodes of 4, 80% cpu, 60% memory, by cpu",
		},
		{
			"headroom leaves slots alone", node.Workload{Pods: pods(node.Pod{Count: 20}), HeadroomPercent: decimal.NewFromInt(50)},
			"1 nodes of 20, 0% cpu, 0% memory, by pods",
		},
		{"more nodes than pods", node.Workload{Pods: pods(pod("1", "1Gi", 2)), MinNodes: 4}, "4 nodes of 1, 5% cpu, 1.3% memory, by cpu"},
		{"switched off", node.Workload{Pods: pods(pod("99", "1Ti", 0)), DaemonSets: pods(pod("99", "0", 0))}, "1 nodes of 0, 0% cpu, 0% memory, by "},
		{
			// Five of the small pods leave no room for a large one.
			"small pods can take the room of large ones", node.Workload{Pods: pods(pod("6", "1Gi", 10), pod("1", "1Gi", 30))},
			"16 nodes of 3, 56.3% cpu, 6.3% memory, by cpu",
		},
		{
			"a few tiny pods cost a node at most", node.Workload{Pods: pods(pod("2", "6Gi", 400), pod("10m", "16Mi", 1))},
			"81 nodes of 5, 98.8% cpu, 74.1% memory, by cpu",
		},
		{
			"pods that fill one node need one", node.Workload{Pods: pods(pod("4", "4Gi", 2), pod("1", "16Gi", 2))},
			"1 nodes of 4, 100% cpu, 100% memory, by cpu",
		},
		{
			"pods too few to fill a node go beside those with GPUs", node.Workload{Pods: pods(withGPUs("4", pod("2", "8Gi", 10)), pod("1", "4Gi", 8))},
			"10 nodes of 2, 28% cpu, 28% memory, by nvidia.com/gpu",
		},
	} {
		if got := describe(pack(t, c.workload, roundNode())); got != c.want {
			t.Errorf("%s: got %s, want %s", c.about, got, c.want)
		}
	}
}

// Pods that are short of CPU can fill the nodes that have little of it, while the others fill the rest.
func TestMixOfTypesCanNeedMoreNodesThanEachAlone(t *testing.T) {
	p := problem{shapes: []figures{{4, 1, 1}, {1, 4, 1}}, counts: []int64{12, 12}}
	w, littleCPU, littleMemory := p.workload(), figures{12, 48, 99}, figures{48, 12, 99}
	alone := max(pack(t, w, littleCPU.node()).NodeCount, pack(t, w, littleMemory.node()).NodeCount)
	mixed := node.Mix{}.With(pack(t, w, littleCPU.node())).With(pack(t, w, littleMemory.node())).NodeCount()
	if safe := p.safeNodes(littleCPU, littleMemory); alone >= safe || mixed < safe {
		t.Errorf("got %d nodes for each type alone and %d for the mix, of which %d are safe", alone, mixed, safe)
	}
}

func TestFortyPodsOnRealTypes(t *testing.T) {
	w := node.Workload{Pods: pods(pod("2", "6Gi", 40))}
	for name, want := range map[string]int64{"m5a.xlarge": 40, "m5a.4xlarge": 6, "c6a.4xlarge": 10, "m6a.24xlarge": 1} {
		if got := pack(t, w, model(t, measured(node.Settings{}), name)).NodeCount; got != want {
			t.Errorf("%s: got %d nodes, want %d", name, got, want)
		}
	}
}

// This logs the figures of the manual, and keeps the counts from growing unnoticed.
func TestNodeCountIsNearTheLeastThatIsSafe(t *testing.T) {
	for _, c := range []struct{ cores, mostOverSafe int64 }{{4, 2}, {8, 5}, {16, 0}, {32, 3}} {
		random := rand.New(rand.NewPCG(1, 1))
		var ours, safe, packed int64
		for range 20 {
			// Like a real node, it has a little under its cores, and 4 GiB for each.
			p := problem{room: figures{c.cores*1000 - 240, c.cores * 3700, 108}}
			for range 3 {
				cpu := []int64{250, 500, 1000, 1500, 2000}[random.IntN(5)]
				p.shapes = append(p.shapes, figures{cpu, min(cpu<<random.IntN(4), 12000), 1})
				p.counts = append(p.counts, 1+random.Int64N(20))
			}
			ours += pack(t, p.workload(), p.room.node()).NodeCount
			safe, packed = safe+p.safeNodes(p.room), packed+p.fewestNodes()
		}
		t.Logf("%d cores: %d nodes, where %d are safe in any order and %d hold a perfect packing", c.cores, ours, safe, packed)
		if 100*ours > (100+c.mostOverSafe)*safe {
			t.Errorf("want at most %d%% more than are safe", c.mostOverSafe)
		}
	}
}

func TestWindowsPodsEachTakeAnAddress(t *testing.T) {
	for _, estimate := range node.Estimates.Words {
		n := model(t, node.Settings{Estimate: estimate, AMIFamily: node.Windows}, "t3.medium")
		if got := pack(t, node.Workload{Pods: pods(node.Pod{Count: 17})}, n); got.NodeCount != 4 || got.LimitedBy != "pods" {
			t.Errorf("%s: got %s, want 4 nodes by pods", estimate, describe(got))
		}
	}
}

func TestLargestWorkloadDoesNotOverflow(t *testing.T) {
	n := model(t, node.Settings{RootVolumeGiB: 1<<31 - 1}, "u7in-32tb.224xlarge")
	var w node.Workload
	for i := range 1000 {
		w.Pods = append(w.Pods, withStorage("1Pi", pod("1", fmt.Sprint(20<<20+i, "Mi"), node.MaxCount)))
	}
	if got, want := describe(pack(t, w, n)), "1000000000000 nodes of 1, 0.1% cpu, 67.6% memory, by memory"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNewPackerRefusesWhatIsOutOfRange(t *testing.T) {
	tooMany := make([]node.Pod, 1001)
	for i := range tooMany {
		tooMany[i].Count = node.MaxCount
	}
	for _, c := range []struct {
		workload node.Workload
		words    string
	}{
		{node.Workload{Pods: pods(pod("1", "1Gi", -1))}, "count"},
		{node.Workload{DaemonSets: pods(pod("1", "1Gi", node.MaxCount+1))}, "count"},
		{node.Workload{Pods: tooMany}, "add up"},
		{node.Workload{Pods: pods(pod("-1", "1Gi", 1))}, "request"},
		{node.Workload{Pods: pods(withGPUs("2Pi", pod("1", "1Gi", 1)))}, "request"},
		{node.Workload{Pods: pods(node.Pod{Extended: reserve("example.com/dongle", "1")})}, "resources"},
		{node.Workload{MinNodes: -1}, "min_nodes"},
		{node.Workload{HeadroomPercent: decimal.NewFromInt(100)}, "headroom_percent"},
		{node.Workload{HeadroomPercent: decimal.NewFromInt(-1)}, "headroom_percent"},
	} {
		_, err := node.NewPacker(c.workload)
		wantError(t, c.words, err, c.words)
	}
}

// BenchmarkPackCatalog prepares a workload and packs it on every type that fits it.
func BenchmarkPackCatalog(b *testing.B) {
	var nodes []node.Node
	for _, it := range allTypes(b) {
		if n, err := measured(node.Settings{}).Model(it); err == nil {
			nodes = append(nodes, n)
		}
	}
	for _, size := range []struct{ shapes, pods int64 }{{1, 100_000}, {50, 100_000}, {50, 1_000_000}, {50, 10_000_000}, {1000, 100_000}} {
		random := rand.New(rand.NewPCG(1, 1))
		var w node.Workload
		for range size.shapes {
			w.Pods = append(w.Pods, pod(fmt.Sprint(50+random.IntN(1800), "m"), fmt.Sprint(64+random.IntN(6000), "Mi"), size.pods/size.shapes))
		}
		b.Run(fmt.Sprintf("shapes=%d/pods=%d", size.shapes, size.pods), func(b *testing.B) {
			fitting := 0
			for b.Loop() {
				p := packer(b, w)
				fitting = 0
				for _, n := range nodes {
					if _, err := p.Pack(n); err == nil {
						fitting++
					}
				}
			}
			b.ReportMetric(float64(fitting), "types")
		})
	}
}
