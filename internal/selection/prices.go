package selection

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Discount is one of the user's own rates. Empty lists match everything.
type Discount struct {
	Percent       decimal.Decimal
	CapacityTypes []capacity.Type
	InstanceTypes []string
}

var hundred = decimal.NewFromInt(100)

// less takes a percentage off an amount, exactly.
func less(amount, percent decimal.Decimal) decimal.Decimal {
	return amount.Mul(hundred.Sub(percent)).Shift(-2)
}

func (b *board) price(o *option) {
	o.Price = b.listPrice(o, o.CapacityType)
	o.EffectivePrice = b.discounted(o.Price, o.InstanceType, o.CapacityType)
	if o.Reservation != nil {
		o.EffectivePrice = decimal.NewNullDecimal(decimal.Zero)
	}
	o.cost = o.size.cost(o.EffectivePrice)
}

// listPrice is what an option's pool costs at a capacity type.
func (b *board) listPrice(o *option, capacityType capacity.Type) (price decimal.NullDecimal) {
	switch {
	case capacityType == capacity.Spot:
		// Spot price history is for shared hardware.
		if b.tenancy == capacity.DefaultTenancy {
			price.Decimal, price.Valid = b.market.Spot[capacity.Pool{InstanceType: o.InstanceType.Name, ZoneID: o.Zone.ID}]
		}
	case o.Reservation != nil && o.Reservation.Type == capacity.CapacityBlock:
		// Each Block is bought at its own price.
	case o.Zone.Ordinary():
		price.Decimal, price.Valid = b.market.OnDemand.ByType[o.InstanceType.Name]
	}
	return price
}

func (b *board) discounted(price decimal.NullDecimal, t *capacity.InstanceType, capacityType capacity.Type) decimal.NullDecimal {
	if !price.Valid {
		return price
	}
	for _, discount := range b.request.Discounts {
		if (len(discount.CapacityTypes) == 0 || slices.Contains(discount.CapacityTypes, capacityType)) &&
			(len(discount.InstanceTypes) == 0 || capacity.AnyMatches(discount.InstanceTypes, t.Name)) {
			return decimal.NewNullDecimal(less(price.Decimal, discount.Percent))
		}
	}
	return price
}

func (b *board) missingPrice(o *option) obstacle {
	spot := o.CapacityType == capacity.Spot
	switch {
	case spot && b.tenancy != capacity.DefaultTenancy:
		return obstacle{stepNoPrice, "tenancy", "EC2 publishes no spot price for dedicated tenancy"}
	case !spot && !o.Zone.Ordinary():
		return obstacle{stepNoPrice, "capacity_types", "no on-demand price is known for a Local or Wavelength Zone"}
	case spot && b.market.SpotSnapshot != "":
		return obstacle{stepNoPrice, "snapshot_file", b.market.SpotSnapshot + " has no spot price"}
	case !spot && b.market.OnDemandSnapshot != "":
		return obstacle{stepNoPrice, "snapshot_file", b.market.OnDemandSnapshot + " has no on-demand price"}
	}
	return obstacle{stepNoPrice, "capacity_types", "no " + string(o.CapacityType) + " price"}
}

// priceWarnings keeps a whole market without prices from passing for a dear one.
func (b *board) priceWarnings() []Warning {
	if !b.request.Wants(capacity.Spot) || (len(b.market.Spot) > 0 && b.tenancy == capacity.DefaultTenancy) {
		return nil
	}
	return []Warning{{"No spot prices", fmt.Sprintf("No %s spot price at %s tenancy is known in %s, so the answer has no spot offerings.", b.platform, b.tenancy, b.catalog.Region)}}
}

// breachedCap tests a priced option against the caps. An unknown figure breaches its cap.
func (b *board) breachedCap(o *option) obstacle {
	r := b.request
	if r.MaxPrice.Valid && o.EffectivePrice.Decimal.GreaterThan(r.MaxPrice.Decimal) {
		return obstacle{stepCap, "max_price_per_hour", "costs over " + r.MaxPrice.Decimal.String()}
	}
	if o.CapacityType != capacity.Spot {
		return obstacle{}
	}
	if savings := r.MinSpotSavingsPercent; savings.Valid {
		onDemand := b.discounted(b.listPrice(o, capacity.OnDemand), o.InstanceType, capacity.OnDemand)
		if !onDemand.Valid {
			return obstacle{stepCap, "min_spot_savings_percent", "no on-demand price to compare with"}
		}
		if o.EffectivePrice.Decimal.GreaterThan(less(onDemand.Decimal, savings.Decimal)) {
			return obstacle{stepCap, "min_spot_savings_percent", fmt.Sprintf("spot saves under %s%%", savings.Decimal)}
		}
	}
	if ceiling := r.MaxSpotInterruptionPercent; ceiling.Valid {
		rate, known := b.market.Interruptions[o.InstanceType.Name]
		// The Spot Advisor's figure is the region's, and says nothing of a Local Zone.
		if !known || !o.Zone.Ordinary() {
			return obstacle{stepCap, "max_spot_interruption_percent", "no interruption data"}
		}
		if decimal.NewFromInt(rate).GreaterThan(ceiling.Decimal) {
			return obstacle{stepCap, "max_spot_interruption_percent", fmt.Sprintf("interruptions may pass %s%%", ceiling.Decimal)}
		}
	}
	return obstacle{}
}
