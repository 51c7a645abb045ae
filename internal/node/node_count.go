package node

import (
	"math"
	"math/bits"
	"slices"
)

// nodeCount returns a number of nodes that is sure to hold the pods, each of
// which must fit an empty node.
//
// First fit and its kin sometimes need fewer nodes for more pods, which would
// shrink a group as its workload grew. So this takes the best of several ways to
// place the pods, in none of which one more pod can lower the count:
//
//   - The larger pods fill one node after another, and the smaller go in the gaps.
//   - The larger pods fill one node after another, and the smaller are spread
//     evenly over nodes of their own, so that those short of CPU share a node
//     with those short of memory.
//
// Filling nodes in turn is the best way to cut a sequence of pods into runs, and
// the same cuts still serve when a pod is taken out. That holds only while the
// order, and the line between larger and smaller, do not depend on the counts or
// on which other shapes there are.
func (p *Packer) nodeCount(free amountList) int64 {
	order := p.largestFirst(free)
	inTurn := p.fillInTurn(order, free)
	best := p.fillGaps(order, inTurn)
	if len(order) < 2 {
		return best
	}
	ownNodes := make([]bool, len(order))
	larger, tried := 0, -1
	for _, limit := range spreadLimits {
		for ; larger < len(order) && order[larger].size > limit; larger++ {
			ownNodes[order[larger].shape] = true
		}
		if larger == tried || larger == len(order) {
			continue
		}
		tried = larger
		if spread, ok := p.spreadOver(best-inTurn[larger]-1, ownNodes, free); ok {
			best = inTurn[larger] + spread
		}
	}
	return best
}

// wholeNode is the unit in which shares of a node are counted.
const wholeNode = 1 << 20

// spreadLimits are the sizes above which pods are tried on nodes of their own.
// Spreading keeps room on every node for the largest pod, even if it is the only one.
var spreadLimits = []int64{math.MaxInt64, wholeNode, wholeNode / 2, wholeNode / 3, wholeNode / 4, wholeNode / 6, wholeNode / 8, wholeNode / 16}

// sized is a shape measured against one node.
type sized struct {
	shape int
	// share is the most that a pod takes of any resource that all nodes have.
	share int64
	// size orders the shapes. It is the share, or above wholeNode for a pod with
	// an extended resource, which cannot count on finding that in a gap.
	size int64
}

func (p *Packer) largestFirst(free amountList) []sized {
	shares := make([]int64, len(p.shapes))
	// Each key holds a size and then an index, as plain numbers sort much faster than structs.
	keys := make([]int64, len(p.shapes))
	for i, s := range p.shapes {
		shares[i] = largestShare(s.requests[:firstExtended], free)
		size := shares[i]
		if extended := largestShare(s.requests[firstExtended:], free[firstExtended:]); extended > 0 {
			size = wholeNode + max(size, extended)
		}
		keys[i] = -size<<32 | int64(i)
	}
	slices.Sort(keys)
	order := make([]sized, len(keys))
	for k, key := range keys {
		i := int(key & math.MaxUint32)
		order[k] = sized{shape: i, share: shares[i], size: -(key >> 32)}
	}
	return order
}

// largestShare rounds up, so that pods whose shares add up to a node do fit it.
func largestShare(requests, free amountList) int64 {
	var largest uint64
	for r, request := range requests {
		if request > 0 {
			high, low := bits.Mul64(uint64(request), wholeNode)
			share, rest := bits.Div64(high, low, uint64(free[r]))
			largest = max(largest, share+min(rest, 1))
		}
	}
	return int64(largest)
}

// fillInTurn puts pods on a node until one does not fit, and then starts the
// next. Entry k of the result is how many nodes the first k shapes take.
func (p *Packer) fillInTurn(order []sized, free amountList) []int64 {
	nodes := make([]int64, len(order)+1)
	left := make(amountList, len(free))
	for k, o := range order {
		s := p.shapes[o.shape]
		nodes[k+1] = nodes[k]
		onLast := podsThatFit(s.requests, left, s.count)
		if waiting := s.count - onLast; waiting > 0 {
			perNode := podsThatFit(s.requests, free, waiting)
			started := divideUp(waiting, perNode)
			nodes[k+1] += started
			onLast = waiting - (started-1)*perNode
			copy(left, free)
		}
		for r, request := range s.requests {
			left[r] -= onLast * request
		}
	}
	return nodes
}

// podsThatFit returns at most wanted.
func podsThatFit(requests, free amountList, wanted int64) int64 {
	for r, request := range requests {
		// Multiplying is cheaper than dividing, and most resources are not the limit.
		if exceeds(wanted, request, free[r]) {
			wanted = free[r] / request
		}
	}
	return wanted
}

// fillGaps returns the fewest nodes when the shapes up to some point fill nodes
// in turn, and each later pod takes any node that has room.
//
// A pod finds no room only if the shares on every node add up to more than a
// whole node less its own. The pods before it can fill only so many nodes that far.
func (p *Packer) fillGaps(order []sized, inTurn []int64) int64 {
	var shares, best int64
	for k, o := range order {
		shares += o.share * p.shapes[o.shape].count
		if o.size >= wholeNode {
			best = inTurn[k+1]
			continue
		}
		tooFull := (shares - o.share) / (wholeNode - o.share + 1)
		best = min(inTurn[k+1], max(best, tooFull+1))
	}
	return best
}
