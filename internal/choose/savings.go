package choose

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// savings is by how much a fresh choice undercuts a held one.
type savings struct {
	// percent is rounded down to two places, so that a reported 5 always reaches a threshold of 5.
	percent decimal.NullDecimal
	// enough is set if it reaches the user's threshold.
	enough bool
	// held and fresh are the types that were compared.
	held, fresh []*capacity.InstanceType
}

// priced is a type, and the figure that it is compared by.
type priced struct {
	*capacity.InstanceType
	cost decimal.NullDecimal
}

// savingsOver compares a held choice with as many fresh types.
func (h *holder) savingsOver(held choice) savings {
	if held.selected == nil {
		return savings{}
	}
	length := lo.Ternary(h.kind().HoldsOneOffering(), 1, min(len(held.types), cmp.Or(h.Keep.CompareCheapest, len(held.types))))
	before := h.pricesOf(held, length)
	if cost := meanPer(before, instance); !cost.Valid || cost.Decimal.IsZero() {
		return savings{percent: cost}
	}
	if h.Nodes.HasPods() {
		// Fewer types may fit the pods at the fresh list's node count.
		length = min(len(h.fresh.types), cmp.Or(h.Keep.CompareCheapest, len(h.fresh.types)))
	}
	if h.freshErr != nil || h.fresh.selected == nil || len(h.fresh.types) < length {
		return savings{}
	}
	after := h.pricesOf(h.fresh, length)
	if !meanPer(after, instance).Valid {
		return savings{}
	}
	result := savings{held: typesOf(before), fresh: typesOf(after)}
	perInstance := percentSaved(before, after, instance)
	saved := perInstance
	sizeIsOpen := h.Unit == "" && !h.Target.Valid && len(h.Weights) == 0 && !h.Nodes.HasPods()
	if was, is := meanSize(result.held), meanSize(result.fresh); sizeIsOpen && is.vcpus.LessThan(was.vcpus) && is.memoryGiB.LessThan(was.memoryGiB) {
		saved = decimal.Min(perInstance, decimal.Max(percentSaved(before, after, vcpus), percentSaved(before, after, memoryMiB)))
	}
	// An eighth of a GPU is no bargain either, even beside as many vCPUs.
	if was, is := lo.MeanBy(result.held, (*capacity.InstanceType).DeviceThousandths), lo.MeanBy(result.fresh, (*capacity.InstanceType).DeviceThousandths); sizeIsOpen && is < was &&
		lo.EveryBy(result.held, (*capacity.InstanceType).Accelerated) {
		saved = decimal.Min(saved, percentSaved(before, after, (*capacity.InstanceType).DeviceThousandths))
	}
	result.percent, result.enough = decimal.NewNullDecimal(saved.Truncate(2)), h.reachesThreshold(saved)
	return result
}

func (h *holder) reachesThreshold(percent decimal.Decimal) bool {
	return h.Keep.SwitchAtSavingsPercent.Valid && percent.IsPositive() && percent.GreaterThanOrEqual(h.Keep.SwitchAtSavingsPercent.Decimal)
}

// pricesOf prices the first so many types of a choice, or under compare_cheapest_types its cheapest.
func (h *holder) pricesOf(c choice, length int) []priced {
	if h.kind().HoldsOneOffering() {
		return []priced{{c.selected.InstanceType, h.costOfSelected(c)}}
	}
	nodes := nodeCount(c.types)
	all := lo.Map(c.types, func(t *candidate, _ int) priced {
		if nodes > 0 {
			return priced{t.InstanceType, rank.Times(c.runningPrice(t, nodes), nodes)}
		}
		// Without a target, nothing says how little of the group a limited discount covers.
		return priced{t.InstanceType, t.Size.Cost(c.runningPrice(t, lo.Ternary(t.Size.Targeted, t.Size.Count, 0)))}
	})
	if h.Keep.CompareCheapest > 0 {
		slices.SortFunc(all, func(a, b priced) int { return cmp.Or(rank.ComparePrices(a.cost, b.cost), cmp.Compare(a.Name, b.Name)) })
	}
	return lo.Slice(all, 0, length)
}

func (h *holder) costOfSelected(c choice) decimal.NullDecimal {
	o := c.selected
	// An open reservation pays for instances that never asked for it.
	absorbs := func(r *rank.Offering) bool { return r.Zone == o.Zone && h.runsOwnInstances(r) && r.HoldsTarget() }
	switch {
	case o.CapacityType == capacity.OnDemand && slices.ContainsFunc(c.types[0].offerings, absorbs):
		return decimal.NewNullDecimal(decimal.Zero)
	case c.holdsTarget(o):
		return o.Cost
	}
	return o.Size.Cost(o.OnDemandPrice())
}

// The measures that a cost is divided by.
func instance(*capacity.InstanceType) int64    { return 1 }
func vcpus(t *capacity.InstanceType) int64     { return t.VCPUs }
func memoryMiB(t *capacity.InstanceType) int64 { return t.MemoryMiB }

// A quotient is carried to costPlaces, and a percentage made from two of them to
// percentPlaces, at which a saving of exactly 50 is 50 again.
const (
	costPlaces    = 30
	percentPlaces = 18
)

// meanPer is the mean cost of one unit of a measure. It is unknown if any cost or measure is.
func meanPer(types []priced, measure func(*capacity.InstanceType) int64) decimal.NullDecimal {
	return rank.MeanPrice(types, func(t priced) decimal.NullDecimal {
		if !t.cost.Valid || measure(t.InstanceType) == 0 {
			return decimal.NullDecimal{}
		}
		return decimal.NewNullDecimal(t.cost.Decimal.DivRound(decimal.NewFromInt(measure(t.InstanceType)), costPlaces))
	})
}

// percentSaved is 0 if nothing is saved, or if that cannot be told.
func percentSaved(before, after []priced, measure func(*capacity.InstanceType) int64) decimal.Decimal {
	was, is := meanPer(before, measure), meanPer(after, measure)
	if !was.Valid || !is.Valid || was.Decimal.LessThanOrEqual(is.Decimal) {
		return decimal.Zero
	}
	return was.Decimal.Sub(is.Decimal).Shift(2).DivRound(was.Decimal, percentPlaces)
}

func typesOf(types []priced) []*capacity.InstanceType {
	return lo.Map(types, func(t priced, _ int) *capacity.InstanceType { return t.InstanceType })
}

// size is the mean of some types.
type size struct{ vcpus, memoryGiB decimal.Decimal }

func meanSize(types []*capacity.InstanceType) size {
	count := decimal.NewFromInt(int64(max(1, len(types))))
	return size{decimal.NewFromInt(lo.SumBy(types, vcpus)).Div(count), capacity.GiB(lo.SumBy(types, memoryMiB)).Div(count)}
}
