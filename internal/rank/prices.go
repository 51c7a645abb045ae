package rank

import (
	"cmp"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// NoSpotPrices is the kind of warning for a market without any.
const NoSpotPrices capacity.WarningKind = "no_spot_prices"

// snapshotArgument is the provider's argument that supplies recorded prices.
const snapshotArgument = "snapshot_file"

// prices is the pricing stage: list prices, and what the user pays of them.
type prices struct {
	market    *Market
	tenancy   capacity.Tenancy
	discounts discounts
	// shared is nil unless several quotes draw on the same limited discounts.
	shared *allowance
}

func newPrices(shortlist *filter.Shortlist, rates []Discount, market *Market) prices {
	return prices{market: market, tenancy: shortlist.Tenancy, discounts: discountsByType(rates, shortlist.Types)}
}

// quote returns an offering's list price, and the mean that one instance costs when so many are launched.
func (p prices) quote(o *capacity.Offering, count int64) (list, effective decimal.NullDecimal) {
	list = p.list(o, o.CapacityType)
	if o.Reservation != nil {
		return list, decimal.NewNullDecimal(decimal.Zero)
	}
	return list, p.effective(o, o.CapacityType, count)
}

// list is what an offering's pool costs at a capacity type.
func (p prices) list(o *capacity.Offering, capacityType capacity.Type) (price decimal.NullDecimal) {
	switch {
	case capacityType == capacity.Spot:
		// Spot price history is for shared hardware.
		if p.tenancy == capacity.DefaultTenancy {
			price.Decimal, price.Valid = p.market.Spot[capacity.Pool{InstanceType: o.InstanceType.Name, ZoneID: o.Zone.ID}]
		}
	case o.Reservation != nil && o.Reservation.Type == capacity.CapacityBlock:
		// Each Block is bought at its own price.
	case o.Zone.Ordinary():
		price.Decimal, price.Valid = p.market.OnDemand.ByType[o.InstanceType.Name]
	}
	return price
}

// effective is the mean price of so many instances of an offering's pool at a capacity type, after discounts.
func (p prices) effective(o *capacity.Offering, capacityType capacity.Type, count int64) decimal.NullDecimal {
	price := p.list(o, capacityType)
	if price.Valid {
		price.Decimal = p.discounts.apply(price.Decimal, o.InstanceType, capacityType, count, cmp.Or(p.shared, &allowance{times: 1}))
	}
	return price
}

// OnDemandCost is what an offering's target would cost at its pool's on-demand price.
func (t *Table) OnDemandCost(o *Offering) decimal.NullDecimal {
	return o.Size.Cost(t.prices.effective(&o.Offering, capacity.OnDemand, o.Size.Count))
}

func (p prices) whyUnpriced(o *capacity.Offering) filter.Rejection {
	spot := o.CapacityType == capacity.Spot
	switch {
	case spot && p.tenancy != capacity.DefaultTenancy:
		return rejectAt(stepNoPrice, "tenancy", "EC2 publishes no spot price for dedicated tenancy")
	case !spot && !o.Zone.Ordinary():
		return rejectAt(stepNoPrice, "capacity_types", "no on-demand price is known for a Local or Wavelength Zone")
	case spot && p.market.SpotSnapshot != "":
		return rejectAt(stepNoPrice, snapshotArgument, p.market.SpotSnapshot+" has no spot price")
	case !spot && p.market.OnDemandSnapshot != "":
		return rejectAt(stepNoPrice, snapshotArgument, p.market.OnDemandSnapshot+" has no on-demand price")
	}
	return rejectAt(stepNoPrice, "capacity_types", "no "+string(o.CapacityType)+" price")
}

// priceWarnings says when no spot price is known at all, which would otherwise look as if spot were dear.
func (t *Table) priceWarnings() []capacity.Warning {
	s := t.shortlist
	if !t.request.Wants(capacity.Spot) || len(s.Types) == 0 || (len(t.market.Spot) > 0 && s.Tenancy == capacity.DefaultTenancy) {
		return nil
	}
	return []capacity.Warning{NoSpotPrices.Warn(fmt.Sprintf("No spot prices for %s at %s tenancy in %s", s.Platform, s.Tenancy, s.Catalog.Region),
		"No %s spot price at %s tenancy is known for the matching types in %s, so the answer has no spot offerings.", s.Platform, s.Tenancy, s.Catalog.Region)}
}
