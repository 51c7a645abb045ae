package node

import "github.com/samber/lo"

// Mix is a group whose nodes can be of several types. It can need more nodes than each type
// alone: pods that want CPU can fill the nodes with little of it, while others fill the rest.
// The zero value has no types.
type Mix struct {
	packer *Packer
	// free is the least that any of the types has of each resource.
	free      amountList
	mostAlone int64
}

// With returns the mix with one more type, on which the same pods sit as given.
func (m Mix) With(p Packing) Mix {
	m.mostAlone = max(m.mostAlone, p.NodeCount)
	if m.packer == nil {
		m.packer, m.free = p.packer, p.free
	} else if p.packer != nil {
		m.free = lo.ZipBy2(m.free, p.free, func(a, b int64) int64 { return min(a, b) })
	}
	return m
}

// NodeCount is how many nodes are sure to hold the pods, whichever of the types each is.
func (m Mix) NodeCount() int64 {
	if m.packer == nil {
		return m.mostAlone
	}
	return max(m.mostAlone, m.packer.nodeCount(m.free))
}
