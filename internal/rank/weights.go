package rank

import (
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// weightScale is a weight for so much of one measure, such as 1 for every 2 vCPUs.
type weightScale struct {
	measure     func(*capacity.InstanceType) int64
	weight, per int64
}

// weightMeasures are what weights can be proportional to. The last is how capacity_unit = "memory_gib" rounds.
var weightMeasures = []func(*capacity.InstanceType) int64{
	func(t *capacity.InstanceType) int64 { return t.VCPUs },
	func(t *capacity.InstanceType) int64 { return t.MemoryMiB },
	func(t *capacity.InstanceType) int64 { return t.MemoryMiB / 1024 },
}

// weightScales are all the scales that a group's weights fit. Types with one ratio of memory
// to vCPUs fit several, and nothing says which was meant. A new type must then suit them
// all: on the wrong one, the same desired capacity could bring a fraction of the memory.
type weightScales []weightScale

// scalesOf returns the scales to which all the weights are proportional.
func scalesOf(weights map[string]int64, catalog *capacity.Catalog) weightScales {
	types := lo.Compact(lo.MapToSlice(weights, func(name string, _ int64) *capacity.InstanceType { return catalog.Type(name) }))
	if len(types) == 0 {
		return nil
	}
	scaleBy := func(measure func(*capacity.InstanceType) int64, _ int) (weightScale, bool) {
		scale := weightScale{measure, weights[types[0].Name], measure(types[0])}
		return scale, lo.EveryBy(types, func(t *capacity.InstanceType) bool { return scale.weightOf(t) == weights[t.Name] })
	}
	scales := lo.FilterMap(weightMeasures, scaleBy)
	// Accelerators give no weights by themselves, but these may just as well stand for them.
	if scale, fits := scaleBy((*capacity.InstanceType).DeviceThousandths, 0); fits && len(scales) > 0 {
		scales = append(scales, scale)
	}
	return scales
}

// WithLikeliestWeights returns the table of a single scale: whole GiB if the weights
// are those, and else the first that fits. It returns nil if there is no choice of scales.
func (t *Table) WithLikeliestWeights() *Table {
	scales := t.sizes.scales
	if len(scales) < 2 {
		return nil
	}
	single := t.rules
	single.sizes.scales = weightScales{lo.FindOrElse(scales, scales[0], func(s weightScale) bool { return s.weight == s.per })}
	return single.table()
}

// weightOf is 0 unless every scale gives the same weight.
func (s weightScales) weightOf(t *capacity.InstanceType) int64 {
	weights := lo.Uniq(lo.Map(s, func(scale weightScale, _ int) int64 { return scale.weightOf(t) }))
	return lo.Ternary(len(weights) == 1, lo.FirstOrEmpty(weights), 0)
}

// weightOf is 0 unless the weight is whole and in range. A rounded one would leave the group's weights proportional to nothing.
func (s weightScale) weightOf(t *capacity.InstanceType) int64 {
	if s.per == 0 {
		return 0
	}
	scaled := s.weight * s.measure(t)
	return lo.Ternary(scaled%s.per == 0 && scaled/s.per <= maxWeight, scaled/s.per, 0)
}

// CanWeighNewTypes reports false if the request has weights from which none follows for other types.
func (t *Table) CanWeighNewTypes() bool { return len(t.sizes.Weights) == 0 || len(t.sizes.scales) > 0 }
