package choose

import (
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// offer prices a type in a zone, whether or not the arguments permit that.
func (h *holder) offer(t *capacity.InstanceType, zone capacity.Zone, market capacity.Type, size rank.Size) *rank.Offering {
	return h.Pricer.Offer(capacity.Offering{InstanceType: t, Zone: zone, CapacityType: market}, &rank.Zone{Zone: zone}, size, []string{""})
}

// costPerHour is what the object costs with some types: at its present size, its own split of on-demand and spot, and in its own zones.
// On-demand instances launch as the first type. Spot instances count as spread evenly over the types and the zones that sell them.
func (h *holder) costPerHour(c Configuration) decimal.NullDecimal {
	own, size := h.deployed.Purchase, h.deployed.Size
	if h.kind() == capacity.InstanceKind {
		size = &capacity.GroupSize{Desired: int64(lo.CountBy(h.deployed.Instances, capacity.Instance.Running))}
	}
	// The cost is unknown without a size, with a type that is not in the catalog, or in a Capacity Block, whose price is not in the price list.
	if size == nil || len(c.Types) == 0 || len(c.Types) < len(c.Names) || own.ReservationType == capacity.CapacityBlock {
		return decimal.NullDecimal{}
	}
	if size.Desired == 0 {
		return decimal.NewNullDecimal(decimal.Zero)
	}
	zones := lo.CoalesceSliceOrEmpty(h.deployed.ZonesIn(h.Catalog), lo.Map(h.Zones, func(z resolve.Zone, _ int) capacity.Zone { return z.Zone }))
	total := rank.SumPrices(own.Split(size.Desired), func(part capacity.MarketShare) decimal.NullDecimal {
		return rank.MeanPrice(lo.Ternary(part.Market == capacity.Spot, c.Types, c.Types[:1]), func(t *capacity.InstanceType) decimal.NullDecimal {
			instances := rank.SizeIn(decimal.NewFromInt(c.Weights[t.Name]), decimal.NewNullDecimal(decimal.NewFromInt(part.Units)))
			priced := lo.FilterMap(zones, func(z capacity.Zone, _ int) (decimal.NullDecimal, bool) {
				cost := h.offer(t, z, part.Market, instances).Cost
				return cost, cost.Valid
			})
			return rank.MeanPrice(priced, func(cost decimal.NullDecimal) decimal.NullDecimal { return cost })
		})
	})
	total.Decimal = total.Decimal.Round(rank.TotalPlaces)
	return total
}
