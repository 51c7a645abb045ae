package node_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

// figures holds millicores, bytes of memory, pod slots, bytes of storage and GPUs.
type figures [5]int64

func (f figures) pod(count int64) node.Pod {
	return node.Pod{
		CPU: *resource.NewMilliQuantity(f[0], resource.DecimalSI), Memory: *resource.NewQuantity(f[1], resource.BinarySI),
		EphemeralStorage: *resource.NewQuantity(f[3], resource.BinarySI), Extended: reserve(node.ResourceNVIDIAGPU, fmt.Sprint(f[4])),
		Count: count,
	}
}

func (f figures) node() node.Node {
	p := f.pod(0)
	return node.Node{MaxPods: f[2], Allocatable: lo.Assign(p.Extended, reserve("pods", fmt.Sprint(f[2])),
		node.Resources{"cpu": p.CPU, "memory": p.Memory, "ephemeral-storage": p.EphemeralStorage})}
}

// less returns what is left after one pod, and whether it fitted.
func (f figures) less(request figures) (figures, bool) {
	for r := range f {
		f[r] -= request[r]
	}
	return f, slices.Min(f[:]) >= 0
}

// problem is pods, and the room that each node has for them.
type problem struct {
	room   figures
	shapes []figures
	counts []int64
}

// drawProblem uses small amounts, so that pods often fill a node to the last unit.
func drawProblem(t *rapid.T, mostShapes int, mostCount int64) problem {
	between := func(least, most int64) int64 {
		return least + int64(rapid.Uint64().Draw(t, "figure")*0x9e3779b97f4a7c15>>33)%(most-least+1)
	}
	p := problem{room: figures{between(20, 60), between(20, 60), between(2, 16), between(10, 30), between(0, 8)}}
	for range between(1, int64(mostShapes)) {
		shape := figures{2: 1}
		for _, r := range []int{0, 1, 3, 4} {
			if r < 2 || between(0, 4) == 4 {
				shape[r] = between(0, p.room[r]/between(1, 6))
			}
		}
		p.shapes, p.counts = append(p.shapes, shape), append(p.counts, between(0, mostCount))
	}
	return p
}

func (p problem) workload() node.Workload {
	return node.Workload{Pods: lo.Map(p.shapes, func(f figures, i int) node.Pod { return f.pod(p.counts[i]) })}
}

func (p problem) nodeCount(t *rapid.T) int64 { return pack(t, p.workload(), p.room.node()).NodeCount }

// fewestNodes tries every way to fill one node, and solves what is left.
func (p problem) fewestNodes() int64 {
	type waiting [6]int64
	known := map[waiting]int64{{}: 0}
	var solve func(w waiting) int64
	var fill func(w waiting, shape int, room figures) int64
	solve = func(w waiting) int64 {
		if _, ok := known[w]; !ok {
			first := slices.IndexFunc(w[:], func(count int64) bool { return count > 0 })
			rest := w
			rest[first]--
			room, _ := p.room.less(p.shapes[first])
			known[w] = 1 + fill(rest, first, room)
		}
		return known[w]
	}
	fill = func(w waiting, shape int, room figures) int64 {
		if shape == len(p.shapes) {
			return solve(w)
		}
		fewest := fill(w, shape+1, room)
		if left, fits := room.less(p.shapes[shape]); fits && w[shape] > 0 {
			w[shape]--
			fewest = min(fewest, fill(w, shape, left))
		}
		return fewest
	}
	var all waiting
	copy(all[:], p.counts)
	return solve(all)
}

// mostTooFull tries every way to place all the pods but one of a shape on nodes with
// any of these rooms, and returns the most nodes that are left without room for that one.
func (p problem) mostTooFull(waiting int, rooms ...figures) int64 {
	type unplaced [6]int64
	known := map[unplaced]int64{}
	var solve func(u unplaced) int64
	var fill func(u unplaced, from int, room figures) int64
	solve = func(u unplaced) int64 {
		if _, ok := known[u]; !ok {
			known[u] = lo.Max(lo.Map(rooms, func(room figures, _ int) int64 { return fill(u, 0, room) }))
		}
		return known[u]
	}
	fill = func(u unplaced, from int, room figures) (most int64) {
		if _, fits := room.less(p.shapes[waiting]); !fits {
			return 1 + solve(u)
		}
		for i := from; i < len(p.shapes); i++ {
			if left, fits := room.less(p.shapes[i]); fits && u[i] > 0 {
				rest := u
				rest[i]--
				most = max(most, fill(rest, i, left))
			}
		}
		return most
	}
	var all unplaced
	copy(all[:], p.counts)
	all[waiting]--
	return solve(all)
}

// safeNodes is the fewest nodes on which no order and no scheduler leaves a pod waiting.
func (p problem) safeNodes(rooms ...figures) int64 {
	var most int64
	for i, count := range p.counts {
		if count > 0 {
			most = max(most, p.mostTooFull(i, rooms...))
		}
	}
	return most + 1
}

func TestNoPlacementOnAnyMixOfTypesLeavesAPodWaiting(t *testing.T) {
	for shapes, count := range map[int]int64{2: 40, 3: 10, 6: 2} {
		proptest.Check(t, func(t *rapid.T) {
			for range 5 {
				p := drawProblem(t, shapes, count)
				moreCPU, moreMemory := p.room, p.room
				moreCPU[0] += rapid.Int64Range(0, 30).Draw(t, "more CPU")
				moreMemory[1] += rapid.Int64Range(0, 30).Draw(t, "more memory")
				got := node.Mix{}.With(pack(t, p.workload(), moreCPU.node())).With(pack(t, p.workload(), moreMemory.node())).NodeCount()
				if safe := p.safeNodes(p.room, moreCPU, moreMemory); got < safe {
					t.Fatalf("%+v needs %d nodes, but got %d", p, safe, got)
				}
			}
		})
	}
}

// Past 32 shapes the count is worked out in another way, which must give no less.
func TestManyShapesNeedNoFewerNodesThanSomeOfThem(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 60, 20)
		some := p
		some.shapes = p.shapes[:min(len(p.shapes), 32)]
		if all, part := p.nodeCount(t), some.nodeCount(t); all < part {
			t.Fatalf("%+v needs %d nodes, and its first 32 shapes need %d", p, all, part)
		}
	})
}

func TestLargePackingsHaveEnoughOfEveryResource(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 50, node.MaxCount)
		nodes := p.nodeCount(t)
		for r, has := range p.room {
			if asked := lo.Sum(lo.Map(p.shapes, func(f figures, i int) int64 { return f[r] * p.counts[i] })); asked > has*nodes {
				t.Fatalf("%d nodes have %d of resource %d, and the pods ask for %d", nodes, has*nodes, r, asked)
			}
		}
	})
}

func TestOneShapeIsExact(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 1, rapid.SampledFrom([]int64{50, node.MaxCount}).Draw(t, "most"))
		var perNode int64
		for room, fits := p.room.less(p.shapes[0]); fits; room, fits = room.less(p.shapes[0]) {
			perNode++
		}
		// The node is larger by what the DaemonSets take, and then by the headroom.
		w, larger := p.workload(), p.room
		daemonSets := rapid.Int64Range(0, 3).Draw(t, "daemonsets")
		each := figures{3, 5, 1, 2, 0}
		for r := range larger {
			larger[r] += daemonSets * each[r]
		}
		w.DaemonSets = pods(each.pod(daemonSets))
		if rapid.Bool().Draw(t, "headroom") {
			w.HeadroomPercent, larger[0], larger[1] = decimal.NewFromInt(75), larger[0]*4, larger[1]*4
		}
		w.MinNodes = rapid.Int64Range(0, 5).Draw(t, "min nodes")
		if got, want := pack(t, w, larger.node()).NodeCount, max((p.counts[0]+perNode-1)/perNode, w.MinNodes, 1); got != want {
			t.Fatalf("%+v: got %d nodes, want %d", p, got, want)
		}
	})
}

func TestOrderAndSplittingOfBlocksDoNotMatter(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 12, 40)
		w := p.workload()
		want := describe(pack(t, w, p.room.node()))
		moved := rapid.Int64Range(0, p.counts[0]).Draw(t, "moved")
		w.Pods[0].Count -= moved
		w.Pods = rapid.Permutation(append(w.Pods, p.shapes[0].pod(moved))).Draw(t, "order")
		if got := describe(pack(t, w, p.room.node())); got != want {
			t.Fatalf("got %s, and %s before", got, want)
		}
	})
}

func TestMorePodsNeverNeedFewerNodes(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 12, rapid.SampledFrom([]int64{0, 5, 100, 10_000}).Draw(t, "most"))
		before := p.nodeCount(t)
		for range 100 {
			i := rapid.IntRange(0, len(p.shapes)-1).Draw(t, "shape")
			p.counts[i]++
			after := p.nodeCount(t)
			if after < before {
				t.Fatalf("%+v needs %d nodes, and %d with one less of shape %d", p, after, before, i)
			}
			before = after
		}
	})
}
