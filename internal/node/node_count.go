package node

import "github.com/samber/lo"

// nodeCount returns a number of nodes on which no pod is left waiting, in
// whatever order the pods arrive and whichever node with room each is given. It
// holds as well if some of the nodes are larger, and it never falls when a pod
// is added. Each pod must fit an empty node.
//
// A pod waits only if the others have made every node too full for it. So it is
// enough to have one node more than they can fill that far.
func (p *Packer) nodeCount(free amountList) int64 {
	if len(p.shapes) > mostShapesOneByOne {
		return min(1+p.mostTooFull(p.largest, p.steps, free, -1), p.pods)
	}
	var most int64
	for i, s := range p.shapes {
		// Any unit gives a bound. The steps suit a mix, and the pod's own size suits pods that are mostly like it.
		if bound := p.mostTooFull(s.requests, p.steps, free, i); bound > most {
			most = max(most, min(bound, p.mostTooFull(s.requests, s.requests, free, i)))
		}
	}
	return 1 + most
}

// Trying each shape against all the others takes quadratic time. With more than
// this many, one imaginary pod with the largest of every request stands for all.
const mostShapesOneByOne = 32

// mostTooFull is an upper bound on how many nodes the pods can leave without room
// for a request. One pod of the shape at index waiting is left out, if there is one.
//
// Each pod counts as the largest share that it takes of the way to too full, in any
// resource. The shares on a node that is too full add up to at least 1, so there
// are no more such nodes than the sum of all shares. Nor are there more than each
// resource can fill alone, added up.
func (p *Packer) mostTooFull(request, units, free amountList, waiting int) int64 {
	shares := make([]float64, len(p.shapes))
	pods := func(i int) int64 { return p.shapes[i].count - lo.Ternary[int64](i == waiting, 1, 0) }
	var byEachResource int64
	for r, asked := range request {
		if asked == 0 {
			continue
		}
		tooFull := newFillLevel(free[r]-asked+1, units[r])
		var sum float64
		for i, s := range p.shapes {
			share := tooFull.shareOf(s.requests[r])
			shares[i] = max(shares[i], share)
			sum += share * float64(pods(i))
		}
		byEachResource += wholeNodes(sum)
	}
	var sum float64
	for i, share := range shares {
		sum += share * float64(pods(i))
	}
	return min(wholeNodes(sum), byEachResource)
}

// wholeNodes rounds down, but not a sum that only floating-point error has left short of a whole number.
func wholeNodes(shares float64) int64 { return int64(shares * (1 + 1e-12)) }

// fillLevel is an amount of a resource, as the number of units that it takes to
// reach it and how much is needed of the last.
type fillLevel struct{ unit, units, ofLast int64 }

func newFillLevel(amount, unit int64) fillLevel {
	units := divideUp(amount, unit)
	return fillLevel{unit, units, amount - (units-1)*unit}
}

// shareOf measures a request so that any requests that together reach the level
// have shares of at least 1. Plain division does that too, but overrates pods that
// come in whole units: it takes two of 6 to reach 7, so each is a half, not 6/7.
// This is the mixed-integer rounding of Nemhauser and Wolsey.
func (l fillLevel) shareOf(request int64) float64 {
	return min(1, float64(request/l.unit*l.ofLast+min(request%l.unit, l.ofLast))/float64(l.units*l.ofLast))
}

// measureShapes returns, for each resource, the largest request and the greatest
// amount of which every request is a multiple.
func measureShapes(shapes []shape, resources int) (largest, steps amountList) {
	largest, steps = make(amountList, resources), make(amountList, resources)
	for _, s := range shapes {
		for r, request := range s.requests {
			largest[r] = max(largest[r], request)
			for request > 0 {
				steps[r], request = request, steps[r]%request
			}
		}
	}
	return largest, steps
}
