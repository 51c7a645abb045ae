package choose

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// Savings are rounded to 18 places, so that the rounding of means cannot turn exactly 50% into 49.999...% and miss the threshold.
const percentPlaces = 18

// saving returns how much cheaper fresh is than held, in percent, over the same number of types
// from each list. It is null if a price is unknown or fresh is too short.
func (h *holder) saving(held, fresh choice) decimal.NullDecimal {
	if held.selected == nil {
		return decimal.NullDecimal{}
	}
	length := min(len(held.types), cmp.Or(h.Keep.CompareCheapest, len(held.types)))
	before := h.meanCost(held, length)
	if !before.Valid || before.Decimal.IsZero() {
		return before
	}
	// Fewer types may hold the pods at the fresh list's node count, and that is no loss.
	if fresh.selected == nil || (len(fresh.types) < length && !h.Nodes.HasPods() && !h.kind().HoldsOneOffering()) {
		return decimal.NullDecimal{}
	}
	after := h.meanCost(fresh, length)
	percent := before.Decimal.Sub(after.Decimal).Shift(2).DivRound(before.Decimal, percentPlaces)
	return decimal.NullDecimal{Decimal: decimal.Max(h.beyondPremium(held, percent), decimal.Zero), Valid: after.Valid}
}

func (h *holder) reachesThreshold(percent decimal.NullDecimal) bool {
	threshold := h.Keep.SwitchAtSavingsPercent
	return threshold.Valid && percent.Valid && percent.Decimal.IsPositive() && percent.Decimal.GreaterThanOrEqual(threshold.Decimal)
}

// savesOnlyByDefaults reports whether the saving reaches the threshold only because defaults of the kubernetes block add
// nodes. For example, a default of two nodes doubles the cost of a group that runs one large node.
func (h *holder) savesOnlyByDefaults() bool {
	if !h.Nodes.HasPods() || !h.reachesThreshold(h.saved) {
		return false
	}
	counts := func(c choice) (with, without int64) {
		types := lo.Slice(c.types, 0, lo.Ternary(h.kind().HoldsOneOffering(), 1, len(c.types)))
		return nodeCount(types), h.Nodes.CountWithoutDefaults(instanceTypes(types))
	}
	heldWith, heldWithout := counts(h.held)
	freshWith, freshWithout := counts(h.fresh)
	hundred, number := decimal.NewFromInt(100), decimal.NewFromInt
	left := hundred.Sub(h.saved.Decimal).Mul(number(freshWithout)).Mul(number(heldWith)).DivRound(number(freshWith).Mul(number(heldWithout)), percentPlaces)
	return !h.reachesThreshold(decimal.NewNullDecimal(hundred.Sub(left)))
}

// meanCost is the mean cost of the first length types, or of the cheapest length types under
// compare_cheapest_types. For an instance or a template it is the cost of the selected offering.
func (h *holder) meanCost(c choice, length int) decimal.NullDecimal {
	if h.kind().HoldsOneOffering() {
		return h.costOfSelected(c)
	}
	nodes := nodeCount(c.types)
	costs := lo.Map(c.types, func(t *candidate, _ int) decimal.NullDecimal {
		if nodes > 0 {
			return rank.Times(h.priceAtOwnSplit(c.ranking, t, nodes), nodes)
		}
		// Without a target the instance count is unknown, so pass 0, which ignores discounts with a vCPU limit.
		return h.costOf(t.Size, h.priceAtOwnSplit(c.ranking, t, lo.Ternary(t.Size.HasTarget, t.Size.Count, 0)))
	})
	if h.Keep.CompareCheapest > 0 {
		slices.SortFunc(costs, rank.ComparePrices)
	}
	return rank.MeanPrice(lo.Slice(costs, 0, length), func(cost decimal.NullDecimal) decimal.NullDecimal { return cost })
}

// priceAtOwnSplit is a type's price, weighted by the Auto Scaling group's own on-demand and spot shares. Other objects get runningPrice.
func (h *holder) priceAtOwnSplit(r *ranking, c *candidate, count int64) decimal.NullDecimal {
	own := h.deployed.Purchase
	if h.kind() != capacity.AutoScalingGroupKind || own == nil || !slices.ContainsFunc(c.offerings, h.inOwnMarket) {
		return r.runningPrice(c, count)
	}
	// An empty group would grow by its percentages.
	size := cmp.Or(lo.FromPtr(h.deployed.Size).Desired, own.OnDemandBase+100)
	total := rank.SumPrices(own.Split(size), func(part capacity.MarketShare) decimal.NullDecimal {
		inMarket := *c
		if inMarket.offerings = lo.Filter(c.offerings, func(o *rank.Offering, _ int) bool { return o.Market() == part.Market }); len(inMarket.offerings) == 0 {
			inMarket.offerings = lo.Map(c.offerings, func(o *rank.Offering, _ int) *rank.Offering {
				return h.offer(c.InstanceType, o.Zone, part.Market, c.Size)
			})
		}
		return rank.Times(r.runningPrice(&inMarket, count), part.Units)
	})
	total.Decimal = total.Decimal.DivRound(decimal.NewFromInt(size), rank.TotalPlaces)
	return total
}

func (h *holder) costOfSelected(c choice) decimal.NullDecimal {
	o := c.selected
	// An open reservation pays for instances that never asked for it.
	absorbs := func(r *rank.Offering) bool { return r.Zone == o.Zone && h.runsOwnInstances(r) && r.HoldsTarget() }
	switch {
	case o.CapacityType == capacity.OnDemand && slices.ContainsFunc(c.types[0].offerings, absorbs):
		return decimal.NewNullDecimal(decimal.Zero)
	case c.holdsTarget(o):
		return h.costOf(o.Size, o.EffectivePrice)
	}
	return h.costOf(o.Size, o.OnDemandPrice())
}

// costOf turns a price into the figure that is compared. A lower price per unit saves nothing if as many instances run as before.
func (h *holder) costOf(size rank.Size, price decimal.NullDecimal) decimal.NullDecimal {
	return lo.Ternary(lo.FromPtr(h.StandIns).SameSize && !size.HasTarget, price, size.Cost(price))
}

// strandedCommitment returns the commitment that a switch would leave unused, or nil. The account pays for it either way, so leaving saves nothing.
func (h *holder) strandedCommitment(held, fresh choice) *capacity.Commitment {
	if held.selected == nil || fresh.selected == nil {
		return nil
	}
	before, after := h.configurationOf(held), h.configurationOf(fresh)
	stillOnDemand := slices.Contains(after.CapacityTypes, capacity.OnDemand) || fresh.selected.Reservation != nil
	for i, t := range before.Types {
		// On-demand instances launch as the first type, so that one's family must stay first.
		stays := stillOnDemand && slices.ContainsFunc(lo.Ternary(i == 0, after.Types[:1], after.Types), func(other *capacity.InstanceType) bool { return other.Family == t.Family })
		// The commitments are sorted by their end.
		last, _, committed := lo.FindLastIndexOf(h.deployed.Commitments, func(c capacity.Commitment) bool { return c.Family == t.Family })
		if committed && !stays && !h.Pricer.Discounts(t, capacity.OnDemand) {
			return &last
		}
	}
	return nil
}
