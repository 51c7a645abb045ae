package rank

import (
	"cmp"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Share is the part of the target that one offering takes. Its prices are those of Count instances.
type Share struct {
	capacity.Offering
	Count int64
}

func (p prices) share(o *Offering, count int64) Share {
	share := Share{o.Offering, count}
	share.Price, share.EffectivePrice = p.quote(&o.Offering, count)
	return share
}

func (s Share) cost() decimal.NullDecimal { return Times(s.EffectivePrice, s.Count) }

// allocate spreads a target over sorted, available offerings: reservations are
// drawn down first, and the rest goes where it costs least. It returns nothing
// if the target cannot be covered.
func (p prices) allocate(offerings []*Offering, target decimal.Decimal) []Share {
	reserved, others := lo.FilterReject(offerings, func(o *Offering, _ int) bool { return o.Reservation != nil })
	var shares []Share
	for _, o := range reserved {
		count := min(o.Room, o.Size.instancesFor(target))
		shares = append(shares, p.share(o, count))
		if target = target.Sub(o.Size.Units.Mul(decimal.NewFromInt(count))); !target.IsPositive() {
			return shares
		}
	}
	if len(others) == 0 {
		return nil
	}
	// What is left may suit a smaller type than the whole target did.
	rest := lo.Map(others, func(o *Offering, _ int) Share { return p.share(o, o.Size.instancesFor(target)) })
	return append(shares, lo.MinBy(rest, func(a, b Share) bool { return ComparePrices(a.cost(), b.cost()) < 0 }))
}

// spread prices a target that is spread evenly over each type in each of its zones: the
// mean of what all of it would cost in each. With pods, every type launches nodeCount instances.
func (p prices) spread(types []*Candidate, nodeCount int64) decimal.NullDecimal {
	pools := lo.FlatMap(types, func(c *Candidate, _ int) []*Offering {
		launchable := lo.Filter(c.Available, func(o *Offering, _ int) bool { return o.HoldsTarget() })
		return lo.UniqBy(launchable, func(o *Offering) string { return o.Zone.ID })
	})
	// The target is priced once in each pool, so together they get each limit that many times.
	p.shared = &allowance{times: int64(len(pools))}
	mean := MeanPrice(pools, func(o *Offering) decimal.NullDecimal { return p.share(o, cmp.Or(nodeCount, o.Size.Count)).cost() })
	mean.Decimal = mean.Decimal.Round(totalPlaces)
	return mean
}
