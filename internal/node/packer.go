package node

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"
)

// These lie far past anything real, and keep the arithmetic within int64.
const (
	// MaxCount is the highest Count of a Pod, and the highest MinNodes.
	MaxCount      = 1_000_000_000
	maxTotalCount = 1000 * MaxCount
)

// Packing is how a workload sits on nodes of one kind.
type Packing struct {
	NodeCount int64
	// PodsPerNode is the mean, rounded up. It leaves out the DaemonSets.
	PodsPerNode int64
	// These are the requests of pods and DaemonSets as a share of what all the
	// nodes have allocatable, to one decimal place.
	CPUUsedPercent, MemoryUsedPercent decimal.Decimal
	// LimitedBy is the resource that the pods use up first, or "" without pods.
	LimitedBy string

	// These let a Mix count again.
	packer *Packer
	free   amountList
}

// amountList has an amount for each of a Packer's resources.
type amountList []int64

// exceeds reports whether times × request is above the limit, without overflow.
func exceeds(times, request, limit int64) bool {
	high, low := bits.Mul64(uint64(times), uint64(request))
	return high > 0 || low > uint64(limit)
}

// Every amountList starts with these. The extended resources that the workload asks for follow.
const (
	milliCPU = iota
	memoryBytes
	podSlots
	storageBytes
)

// shape is all the pods that have the same requests, whichever blocks they came from.
type shape struct {
	requests amountList
	count    int64
}

// Packer is a workload made ready to be tried on many nodes. It never changes,
// so it can be shared.
type Packer struct {
	resources  []string
	daemonSets amountList
	demands    []demand
	// shapes is sorted by requests, so that the order of the blocks leaves no trace.
	shapes []shape
	// largest and steps are those of measureShapes.
	largest, steps amountList
	// totals is what all the pods request of each resource, which can exceed an int64.
	totals         []decimal.Decimal
	roughTotals    []float64
	pods, minNodes int64
	headroom       decimal.Decimal
}

// NewPacker prepares a workload. It fails only for a figure that is out of range.
func NewPacker(w Workload) (*Packer, error) {
	if err := w.checkRanges(); err != nil {
		return nil, err
	}
	p := &Packer{
		resources: []string{milliCPU: ResourceCPU, memoryBytes: ResourceMemory, podSlots: ResourcePods, storageBytes: ResourceEphemeralStorage},
		minNodes:  max(w.MinNodes, 1),
		headroom:  w.HeadroomPercent,
	}
	for _, name := range devices {
		if w.asksFor(name) || w.daemonSetRequest(name) > 0 {
			p.resources = append(p.resources, name)
		}
	}
	p.daemonSets = lo.Map(p.resources, func(name string, _ int) int64 { return w.daemonSetRequest(name) })
	p.demands = demandsOf(w.Pods, p.resources, p.daemonSets)
	p.shapes = shapesOf(w.Pods, p.resources)
	p.largest, p.steps = measureShapes(p.shapes, len(p.resources))
	for r := range p.resources {
		total := decimal.Zero
		for _, s := range p.shapes {
			total = total.Add(decimal.NewFromInt(s.requests[r]).Mul(decimal.NewFromInt(s.count)))
		}
		p.totals, p.roughTotals = append(p.totals, total), append(p.roughTotals, total.InexactFloat64())
	}
	p.pods = p.totals[podSlots].IntPart()
	return p, nil
}

func (w Workload) checkRanges() error {
	switch {
	case w.MinNodes < 0 || w.MinNodes > MaxCount:
		return fmt.Errorf("min_nodes must be from 0 to %d", MaxCount)
	case w.HeadroomPercent.IsNegative() || w.HeadroomPercent.GreaterThanOrEqual(hundred):
		return errors.New("headroom_percent must be at least 0 and under 100")
	}
	for _, p := range slices.Concat(w.Pods, w.DaemonSets) {
		if err := p.checkRanges(); err != nil {
			return err
		}
	}
	if lo.SumBy(w.Pods, func(p Pod) int64 { return p.Count }) > maxTotalCount {
		return fmt.Errorf("the counts must add up to at most %d", int64(maxTotalCount))
	}
	return nil
}

func (p Pod) checkRanges() error {
	if p.Count < 0 || p.Count > MaxCount {
		return fmt.Errorf("count must be from 0 to %d", MaxCount)
	}
	if len(lo.OmitByKeys(p.Extended, ExtendedResources.Words)) > 0 {
		return errors.New("resources holds a name that no node has")
	}
	requests := append(lo.Values(p.Extended), p.CPU, p.Memory, p.EphemeralStorage)
	if slices.ContainsFunc(requests, func(q resource.Quantity) bool { return q.Sign() < 0 || q.CmpInt64(maxQuantity) > 0 }) {
		return errors.New("a request must be from 0 to 1Pi")
	}
	return nil
}

func shapesOf(pods []Pod, resources []string) []shape {
	blocks := lo.FilterMap(pods, func(p Pod, _ int) (shape, bool) {
		return shape{lo.Map(resources, func(name string, _ int) int64 { return p.request(name) }), p.Count}, p.Count > 0
	})
	slices.SortFunc(blocks, func(a, b shape) int { return slices.Compare(b.requests, a.requests) })
	var shapes []shape
	for _, block := range blocks {
		if last := len(shapes) - 1; last >= 0 && slices.Equal(shapes[last].requests, block.requests) {
			shapes[last].count += block.count
		} else {
			shapes = append(shapes, block)
		}
	}
	return shapes
}

// room is what one node has of a Packer's resources.
type room struct {
	allocatable amountList
	// forPods is what the DaemonSets and the headroom leave.
	forPods amountList
}

func (p *Packer) roomOn(n Node) room {
	allocatable := lo.Map(p.resources, func(name string, _ int) int64 { return amountOf(name, n.Allocatable[name]) })
	if addresses, ok := n.Allocatable[ResourcePrivateIPv4]; ok {
		// EKS adds a request for one address to every Windows pod.
		allocatable[podSlots] = min(allocatable[podSlots], addresses.Value())
	}
	forPods := slices.Clone(allocatable)
	if !p.headroom.IsZero() {
		forPods[milliCPU] -= percentOf(allocatable[milliCPU], p.headroom)
		forPods[memoryBytes] -= percentOf(allocatable[memoryBytes], p.headroom)
	}
	for r, taken := range p.daemonSets {
		forPods[r] = max(forPods[r]-taken, 0)
	}
	return room{allocatable, forPods}
}

// Fits returns a *Misfit if one of the pods has no room on the node beside the
// DaemonSets. It is Pack without the counting.
func (p *Packer) Fits(n Node) error {
	if m := p.misfit(p.roomOn(n)); m != nil {
		return m
	}
	return nil
}

// Pack says how many such nodes are sure to hold the workload. The error is a *Misfit.
func (p *Packer) Pack(n Node) (Packing, error) {
	r := p.roomOn(n)
	if m := p.misfit(r); m != nil {
		return Packing{}, m
	}
	nodes := max(p.nodeCount(r.forPods), p.minNodes)
	return Packing{
		NodeCount:         nodes,
		PodsPerNode:       divideUp(p.pods, nodes),
		CPUUsedPercent:    p.usedPercent(milliCPU, r, nodes),
		MemoryUsedPercent: p.usedPercent(memoryBytes, r, nodes),
		LimitedBy:         p.scarcest(r.forPods),
		packer:            p,
		free:              r.forPods,
	}, nil
}

func (p *Packer) usedPercent(resource int, r room, nodes int64) decimal.Decimal {
	if r.allocatable[resource] == 0 {
		return decimal.Zero
	}
	n := decimal.NewFromInt(nodes)
	used := p.totals[resource].Add(decimal.NewFromInt(p.daemonSets[resource]).Mul(n))
	return used.Shift(2).DivRound(decimal.NewFromInt(r.allocatable[resource]).Mul(n), 1)
}

// scarcest names the resource of which the pods need the most nodes' worth.
func (p *Packer) scarcest(free amountList) string {
	name, most := "", 0.0
	for r, total := range p.roughTotals {
		if total > 0 && total/float64(free[r]) > most {
			name, most = p.resources[r], total/float64(free[r])
		}
	}
	return name
}
