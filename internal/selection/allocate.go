package selection

import (
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Share is the part of the target that one offering takes.
type Share struct {
	capacity.Offering
	Count int64
}

// allocate spreads a target over sorted, available options: reservations are
// drawn down first, and the rest goes where it costs least. It returns nothing
// if the target cannot be covered.
func allocate(options []*option, target decimal.Decimal) []Share {
	reserved, others := lo.FilterReject(options, func(o *option, _ int) bool { return o.Reservation != nil })
	var shares []Share
	for _, o := range reserved {
		count := min(o.Room, o.size.instancesFor(target))
		shares = append(shares, Share{o.Offering, count})
		if target = target.Sub(o.size.units.Mul(decimal.NewFromInt(count))); !target.IsPositive() {
			return shares
		}
	}
	if len(others) == 0 {
		return nil
	}
	// What is left may suit a smaller type than the whole target did.
	rest := lo.Map(others, func(o *option, _ int) Share { return Share{o.Offering, o.size.instancesFor(target)} })
	return append(shares, lo.MinBy(rest, func(a, b Share) bool { return comparePrices(a.cost(), b.cost()) < 0 }))
}

func (s Share) cost() decimal.NullDecimal {
	return decimal.NullDecimal{Decimal: s.EffectivePrice.Decimal.Mul(decimal.NewFromInt(s.Count)), Valid: s.EffectivePrice.Valid}
}
