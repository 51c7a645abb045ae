package selection

import (
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// savings compares a held choice with a fresh one of the same length, and
// reports whether the user's threshold is reached.
func (k *keeper) savings(held choice) (percent decimal.NullDecimal, worthIt bool) {
	if held.selected == nil {
		return percent, false
	}
	length := lo.Ternary(k.single(), 1, len(held.types))
	heldCost := k.costOf(held, length)
	if heldCost.Valid && heldCost.Decimal.IsZero() {
		return heldCost, false
	}
	if !heldCost.Valid || k.freshErr != nil || k.fresh.selected == nil || len(k.fresh.types) < length {
		return percent, false
	}
	freshCost := k.costOf(k.fresh, length)
	if !freshCost.Valid {
		return percent, false
	}
	saved := decimal.Max(decimal.Zero, heldCost.Decimal.Sub(freshCost.Decimal)).Mul(hundred)
	// Rounding down means that a reported 5 always reaches a threshold of 5.
	rounded, _ := saved.QuoRem(heldCost.Decimal, 2)
	threshold := k.SwitchAtSavingsPercent
	return decimal.NewNullDecimal(rounded), threshold.Valid && saved.IsPositive() && saved.GreaterThanOrEqual(threshold.Decimal.Mul(heldCost.Decimal))
}

// costOf prices the start of a choice. Both sides of a comparison have the same
// length and zones, so sums stand in for means.
func (k *keeper) costOf(c choice, length int) decimal.NullDecimal {
	if !k.single() {
		return sumPrices(c.types[:length], c.holdingCost)
	}
	o := c.selected
	// An open reservation pays for instances that never asked for it.
	absorbs := func(r *option) bool { return r.Zone == o.Zone && c.housesOwn(r) && r.holdsTarget() }
	if o.CapacityType == capacity.OnDemand && slices.ContainsFunc(c.types[0].options, absorbs) {
		return decimal.NewNullDecimal(decimal.Zero)
	}
	if o.holdsTarget() {
		return o.cost
	}
	return o.size.cost(c.discounted(o.Price, o.InstanceType, capacity.OnDemand))
}

// holdingCost is what a type costs without the reservations that are too small.
// An unavailable option gives the price only where no available one does.
func (b *board) holdingCost(c *candidate) decimal.NullDecimal {
	launchable, others := lo.FilterReject(c.options, func(o *option, _ int) bool { return o.launchable() })
	best := b.representatives(append(launchable, lo.Filter(others, func(o *option, _ int) bool { return o.holdsTarget() })...))
	if len(best) == 0 {
		return decimal.NullDecimal{}
	}
	return c.size.cost(sumPrices(best, func(o *option) decimal.NullDecimal { return o.EffectivePrice }))
}
