package selection

import (
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Unit is what capacity is counted in.
type Unit string

// The units. The zero value counts instances too.
const (
	PerInstance  Unit = "instance"
	PerVCPU      Unit = "vcpu"
	PerMemoryGiB Unit = "memory_gib"
	PerGPU       Unit = "gpu"
	PerPod       Unit = "pod"
)

// Units reads a unit.
var Units = capacity.Vocabulary[Unit]{
	Words:   []Unit{PerInstance, PerVCPU, PerMemoryGiB, PerGPU, PerPod},
	Aliases: map[string]Unit{"instances": PerInstance, "vcpus": PerVCPU, "gpus": PerGPU, "pods": PerPod},
}

// maxWeight is the largest weight that Auto Scaling takes.
const maxWeight = 999

// unitPlaces keeps distinct prices per unit distinct.
const unitPlaces = 16

var one = decimal.NewFromInt(1)

// size is how much of the target one instance of a type supplies.
type size struct {
	units decimal.Decimal
	// weight is units rounded down, and 0 when capacity is counted in instances.
	weight int64
	// count is how many instances hold the whole target.
	count int64
	// targeted is set when there is a target to price.
	targeted bool
}

// sizeOf reports false for a type whose weight Auto Scaling would refuse.
func (s *Shortlist) sizeOf(t *capacity.InstanceType, r *Request) (size, bool) {
	measured := size{units: one, count: 1, targeted: r.Target.Valid}
	if r.Unit != "" && r.Unit != PerInstance {
		measured.units = s.unitsOf(t, r.Unit)
		if measured.weight = measured.units.IntPart(); measured.weight < 1 || measured.weight > maxWeight {
			return size{}, false
		}
	}
	if r.Target.Valid {
		measured.count = measured.instancesFor(r.Target.Decimal)
	}
	return measured, true
}

func (s *Shortlist) unitsOf(t *capacity.InstanceType, unit Unit) decimal.Decimal {
	switch unit {
	case PerVCPU:
		return decimal.NewFromInt(t.VCPUs)
	case PerMemoryGiB:
		return capacity.GiB(t.MemoryMiB)
	case PerGPU:
		return capacity.CountDevices(t.GPUs())
	}
	return decimal.NewFromInt(s.nodes[t.Name].MaxPods)
}

func (s size) instancesFor(units decimal.Decimal) int64 {
	whole, rest := units.QuoRem(s.units, 0)
	return whole.IntPart() + int64(rest.Sign())
}

func (s size) perUnit(price decimal.NullDecimal) decimal.NullDecimal {
	if !price.Valid || s.weight == 0 {
		return price
	}
	return decimal.NewNullDecimal(price.Decimal.DivRound(s.units, unitPlaces))
}

// cost is the figure to rank by: the whole instances that the target needs, or else one unit.
func (s size) cost(price decimal.NullDecimal) decimal.NullDecimal {
	if price.Valid && s.targeted {
		return decimal.NewNullDecimal(price.Decimal.Mul(decimal.NewFromInt(s.count)))
	}
	return s.perUnit(price)
}
