package choose

import (
	"cmp"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// Share is the part of the target that one offering takes. EffectivePrice is per instance, averaged
// over Count instances, because a limited discount may cover only some of them.
type Share struct {
	capacity.Offering
	Count int64
}

func shareOf(o *rank.Offering, count int64, from *rank.Allowance) Share {
	share := Share{o.Offering, count}
	share.EffectivePrice = o.PriceFor(count, from)
	return share
}

func (s Share) cost() decimal.NullDecimal { return rank.Times(s.EffectivePrice, s.Count) }

// allocate spreads a target over sorted, available offerings: reservations are
// drawn down first, and the rest goes where it costs least. It returns nothing
// if the target cannot be covered.
func allocate(offerings []*rank.Offering, target decimal.Decimal) []Share {
	reserved, others := lo.FilterReject(offerings, func(o *rank.Offering, _ int) bool { return o.Reservation != nil })
	var shares []Share
	for _, o := range reserved {
		count := min(o.Room, o.Size.InstancesFor(target))
		shares = append(shares, shareOf(o, count, rank.NewAllowance(1)))
		if target = target.Sub(o.Size.Units.Mul(decimal.NewFromInt(count))); !target.IsPositive() {
			return shares
		}
	}
	if len(others) == 0 {
		return nil
	}
	// What is left may suit a smaller type than the whole target did.
	rest := lo.Map(others, func(o *rank.Offering, _ int) Share {
		return shareOf(o, o.Size.InstancesFor(target), rank.NewAllowance(1))
	})
	return append(shares, lo.MinBy(rest, func(a, b Share) bool { return rank.ComparePrices(a.cost(), b.cost()) < 0 }))
}

// spread returns the hourly cost of the target when it is split evenly over every type and
// zone. If nodes is not 0, that is the instance count for every type.
func spread(types []*candidate, nodes int64) decimal.NullDecimal {
	pools := lo.FlatMap(types, func(c *candidate, _ int) []*rank.Offering {
		launchable := lo.Filter(c.available, func(o *rank.Offering, _ int) bool { return o.HoldsTarget() })
		return lo.UniqBy(launchable, func(o *rank.Offering) string { return o.Zone.ID })
	})
	// Each pool is priced for the whole target but runs only 1/n of it. Multiplying each discount's vCPU limit by n makes the mean come out right.
	allowance := rank.NewAllowance(int64(len(pools)))
	mean := rank.MeanPrice(pools, func(o *rank.Offering) decimal.NullDecimal {
		return shareOf(o, cmp.Or(nodes, o.Size.Count), allowance).cost()
	})
	mean.Decimal = mean.Decimal.Round(rank.TotalPlaces)
	return mean
}
