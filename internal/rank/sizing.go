package rank

import (
	"cmp"
	"fmt"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// maxWeight is the largest weight that Auto Scaling takes.
const maxWeight = 999

// unitPlaces keeps distinct prices per unit distinct.
const unitPlaces = 16

var one = decimal.NewFromInt(1)

// Size is how much of the target one instance of a type supplies.
type Size struct {
	// Units is rounded down to an integer, because Auto Scaling weights are integers. exact is the unrounded value, used for the price per unit.
	Units, exact decimal.Decimal
	// Weight is Units, and 0 when capacity is counted in instances.
	Weight int64
	// Count is how many instances hold the whole target, or all the pods.
	Count int64
	// HasTarget is set if target_capacity or pods say how much capacity is needed.
	HasTarget bool
	// Packing is nil unless pods set the size.
	Packing *node.Packing
}

// sizeOf rejects a type without room for the pods, and one whose weight Auto Scaling would refuse.
func sizeOf(t *Type, c *resolve.Criteria) (Size, filter.Rejection) {
	var units decimal.Decimal
	switch {
	case c.Nodes.HasPods():
		packing, err := c.Nodes.Pack(*t.Node)
		if err != nil {
			return Size{}, rejectAt(stepWeight, "pod", err.Error())
		}
		return PackedSize(packing), filter.Rejection{}
	case c.Weights != nil:
		if units = decimal.NewFromInt(c.Weights[t.Name]); units.IsZero() {
			return Size{}, rejectAt(stepWeight, "capacity_unit", "has less than one unit of the group's weights")
		}
	case c.Unit == "" || c.Unit == query.PerInstance:
		return SizeIn(decimal.Zero, c.Target), filter.Rejection{}
	case c.Unit == query.PerVCPUEquivalent && !c.CPUPerformance.Of(t.InstanceType).Valid:
		return Size{}, rejectAt(stepWeight, "cpu_performance_by_family", "its family has no figure, which vcpu_equivalent needs")
	default:
		units = c.UnitsOf(t.InstanceType)
	}
	if weight := units.IntPart(); weight < 1 || weight > maxWeight {
		return Size{}, rejectAt(stepWeight, "capacity_unit", fmt.Sprintf("its weight in %s is outside Auto Scaling's 1 to %d", cmp.Or(c.Unit, "the group's units"), maxWeight))
	}
	return SizeIn(units, c.Target), filter.Rejection{}
}

// PackedSize is the size of a type on which pods sit in a certain way.
func PackedSize(packing node.Packing) Size {
	return Size{Units: one, Count: packing.NodeCount, HasTarget: true, Packing: &packing}
}

// SizeIn is the size of a type that supplies so many units. With 0 units, instances are counted.
func SizeIn(units decimal.Decimal, target decimal.NullDecimal) Size {
	size := Size{Units: decimal.Max(one, units.Floor()), exact: units, Weight: units.IntPart(), Count: 1, HasTarget: target.Valid}
	if target.Valid {
		size.Count = size.InstancesFor(target.Decimal)
	}
	return size
}

// Nodes is 0 unless pods set the size.
func (s Size) Nodes() int64 { return lo.FromPtr(s.Packing).NodeCount }

// InstancesFor is how many instances supply so many units.
func (s Size) InstancesFor(units decimal.Decimal) int64 {
	whole, rest := units.QuoRem(s.Units, 0)
	return whole.IntPart() + int64(rest.Sign())
}

func (s Size) perUnit(price decimal.NullDecimal) decimal.NullDecimal {
	if !price.Valid || s.Weight == 0 {
		return price
	}
	return decimal.NewNullDecimal(price.Decimal.DivRound(s.exact, unitPlaces))
}

// Cost turns the price of one instance into the figure to rank by: the price of
// the whole instances that the target needs, or without a target that of one unit.
func (s Size) Cost(price decimal.NullDecimal) decimal.NullDecimal {
	if s.HasTarget {
		return Times(price, s.Count)
	}
	return s.perUnit(price)
}
