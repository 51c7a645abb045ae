package rank

import (
	"cmp"
	"fmt"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// maxWeight is the largest weight that Auto Scaling takes.
const maxWeight = 999

// unitPlaces keeps distinct prices per unit distinct.
const unitPlaces = 16

var one = decimal.NewFromInt(1)

// Sizing says what capacity is counted in, and how much of it is wanted.
type Sizing struct {
	Unit   Unit
	Target decimal.NullDecimal
	// Weights, if there are any, are a running group's own, by type. They take the place of Unit.
	Weights map[string]int64
}

// Size is how much of the target one instance of a type supplies.
type Size struct {
	Units decimal.Decimal
	// Weight is Units rounded down, and 0 when capacity is counted in instances.
	Weight int64
	// Count is how many instances hold the whole target, or all the pods.
	Count int64
	// Targeted is set when there is a target to price.
	Targeted bool
	// Packing is nil unless pods set the size.
	Packing *node.Packing
}

// sizes is the sizing stage.
type sizes struct {
	Sizing
	shortlist *filter.Shortlist
	// packer is nil without pods.
	packer *node.Packer
	// scales give new types a weight that goes with Weights, and are empty if none can be worked out.
	scales weightScales
}

func newSizes(shortlist *filter.Shortlist, request *Request) sizes {
	s := sizes{Sizing: request.Sizing, shortlist: shortlist, scales: scalesOf(request.Weights, shortlist.Catalog)}
	if request.Kubernetes.HasPods() {
		s.packer = request.Kubernetes.Packer
	}
	return s
}

// of rejects a type whose weight Auto Scaling would refuse.
func (s sizes) of(t *capacity.InstanceType) (Size, filter.Rejection) {
	switch {
	case s.packer != nil:
		// The shortlist has only types that fit the pods.
		size, _ := s.packed(s.shortlist.Nodes[t.Name])
		return size, filter.Rejection{}
	case len(s.Weights) > 0:
		weight := cmp.Or(s.Weights[t.Name], s.scales.weightOf(t))
		if weight == 0 {
			return Size{}, rejectAt(stepWeight, "keep.adopt", fmt.Sprintf("no one whole weight from 1 to %d follows for it from the deployed weights", maxWeight))
		}
		return s.weighted(decimal.NewFromInt(weight)), filter.Rejection{}
	case s.Unit == "" || s.Unit == PerInstance:
		return s.weighted(decimal.Zero), filter.Rejection{}
	case s.Unit == PerVCPUEquivalent && !s.shortlist.CPUPerformance.Of(t).Valid:
		return Size{}, rejectAt(stepWeight, "cpu_performance_by_family", "its family has no figure, which vcpu_equivalent needs")
	}
	units := s.unitsOf(t, s.shortlist)
	if weight := units.IntPart(); weight < 1 || weight > maxWeight {
		return Size{}, rejectAt(stepWeight, "capacity_unit", fmt.Sprintf("its weight in %s is outside Auto Scaling's 1 to %d", s.Unit, maxWeight))
	}
	return s.weighted(units), filter.Rejection{}
}

// weighted counts instances if it is given no units.
func (s sizes) weighted(units decimal.Decimal) Size {
	size := Size{Units: lo.Ternary(units.IsZero(), one, units), Weight: units.IntPart(), Count: 1, Targeted: s.Target.Valid}
	if s.Target.Valid {
		size.Count = size.instancesFor(s.Target.Decimal)
	}
	return size
}

func (s sizes) packed(n node.Node) (Size, bool) {
	packing, err := s.packer.Pack(n)
	return Size{Units: one, Count: packing.NodeCount, Targeted: true, Packing: &packing}, err == nil
}

// nodes is 0 unless pods set the size.
func (s Size) nodes() int64 { return lo.FromPtr(s.Packing).NodeCount }

// NodeCount is how many nodes hold the pods, whichever of the types launch. It is 0 without pods.
func NodeCount(types []*Candidate) int64 {
	return lo.Max(lo.Map(types, func(c *Candidate, _ int) int64 { return c.Size.nodes() }))
}

func (s Size) instancesFor(units decimal.Decimal) int64 {
	whole, rest := units.QuoRem(s.Units, 0)
	return whole.IntPart() + int64(rest.Sign())
}

func (s Size) perUnit(price decimal.NullDecimal) decimal.NullDecimal {
	if !price.Valid || s.Weight == 0 {
		return price
	}
	return decimal.NewNullDecimal(price.Decimal.DivRound(s.Units, unitPlaces))
}

// Cost turns the price of one instance into the figure to rank by: the price of
// the whole instances that the target needs, or without a target that of one unit.
func (s Size) Cost(price decimal.NullDecimal) decimal.NullDecimal {
	if s.Targeted {
		return Times(price, s.Count)
	}
	return s.perUnit(price)
}
