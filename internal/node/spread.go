package node

import (
	"cmp"
	"slices"
	"sort"

	"github.com/samber/lo"
)

// spreadGroup is shapes whose pods are dealt out over the nodes together.
//
// To deal pods over n nodes, line them up by CPU and cut the line into batches
// of n, then do the same by memory. There is always a way to give no node two
// pods of one batch in either line: each pod joins a batch of one line to a batch
// of the other, and Kőnig's theorem colours the edges of such a graph with n
// colours. So no node needs more than the first pod of each batch, added up. One
// more pod can only raise that sum, and one more node can only lower it.
type spreadGroup struct {
	// These index the Packer's shapes, largest request first.
	byCPU, byMemory []int
}

// spreadGroupsOf sets apart the pods that request storage or an extended
// resource. The theorem covers two resources only, so for any other, each pod of
// a group is taken to request as much as the greediest.
func spreadGroupsOf(shapes []shape) []spreadGroup {
	plain, others := lo.FilterReject(lo.Range(len(shapes)), func(i, _ int) bool {
		return slices.Max(shapes[i].requests[storageBytes:]) == 0
	})
	by := func(members []int, r int) []int {
		return slices.SortedStableFunc(slices.Values(members), func(a, b int) int {
			return cmp.Compare(shapes[b].requests[r], shapes[a].requests[r])
		})
	}
	return lo.FilterMap([][]int{plain, others}, func(members []int, _ int) (spreadGroup, bool) {
		return spreadGroup{by(members, milliCPU), by(members, memoryBytes)}, len(members) > 0
	})
}

// spreadOver returns the fewest nodes, up to most, over which the shapes that
// are not left out can be spread.
func (p *Packer) spreadOver(most int64, leftOut []bool, free amountList) (nodes int64, ok bool) {
	left := make(amountList, len(free))
	holds := func(nodes int64) bool {
		copy(left, free)
		return !slices.ContainsFunc(p.spreadGroups, func(g spreadGroup) bool { return !p.deal(g, nodes, leftOut, left) })
	}
	if most < 1 || !holds(most) {
		return 0, false
	}
	nodes = roundCount(sort.Search(roundCounts, func(i int) bool { return roundCount(i) >= most || holds(roundCount(i)) }))
	return nodes, nodes <= most
}

// Only round counts are tried, so that the search takes the same time for any
// number of pods. They are every count up to 512, and then 256 to each doubling,
// which costs at most 0.4% more nodes.
const (
	countsPerDoubling = 256
	roundCounts       = 34 * countsPerDoubling
)

func roundCount(i int) int64 {
	i++
	if i < countsPerDoubling {
		return int64(i)
	}
	return int64(countsPerDoubling+i%countsPerDoubling) << (i/countsPerDoubling - 1)
}

// deal takes from left the most that the group needs of any one of the nodes,
// and reports whether there was that much.
func (p *Packer) deal(g spreadGroup, nodes int64, leftOut []bool, left amountList) bool {
	batches, ok := p.takeFirstOfBatches(g.byCPU, milliCPU, nodes, leftOut, left)
	if !ok {
		return false
	}
	if _, ok = p.takeFirstOfBatches(g.byMemory, memoryBytes, nodes, leftOut, left); !ok {
		return false
	}
	for r := podSlots; r < len(left); r++ {
		var greediest int64
		for _, i := range g.byCPU {
			if !leftOut[i] {
				greediest = max(greediest, p.shapes[i].requests[r])
			}
		}
		if !left.take(r, batches, greediest) {
			return false
		}
	}
	return true
}

func (p *Packer) takeFirstOfBatches(line []int, r int, nodes int64, leftOut []bool, left amountList) (batches int64, ok bool) {
	var pods int64
	for _, i := range line {
		if leftOut[i] {
			continue
		}
		s := &p.shapes[i]
		if pods += s.count; pods <= batches*nodes {
			continue
		}
		started := divideUp(pods, nodes) - batches
		if !left.take(r, started, s.requests[r]) {
			return 0, false
		}
		batches += started
	}
	return batches, true
}
