package rank

import (
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// breached tests a priced offering. An unknown figure breaches its cap.
func breached(c query.Caps, o *Offering, interruptions capacity.InterruptionRates) filter.Rejection {
	if c.MaxPrice.Valid && o.EffectivePrice.Decimal.GreaterThan(c.MaxPrice.Decimal) {
		return rejectAt(stepCap, "max_price_per_hour", "costs over "+c.MaxPrice.Decimal.String())
	}
	if o.CapacityType != capacity.Spot {
		return filter.Rejection{}
	}
	if savings := c.MinSpotSavingsPercent; savings.Valid {
		onDemand := o.OnDemandPrice()
		if !onDemand.Valid {
			return rejectAt(stepCap, "min_spot_savings_percent", "no on-demand price to compare with")
		}
		if o.EffectivePrice.Decimal.GreaterThan(less(onDemand.Decimal, savings.Decimal)) {
			return rejectAt(stepCap, "min_spot_savings_percent", fmt.Sprintf("spot saves under %s%%", savings.Decimal))
		}
	}
	if ceiling := c.MaxSpotInterruptionPercent; ceiling.Valid {
		rate, known := interruptions[o.InstanceType.Name]
		// The Spot Advisor's figure is the region's, and says nothing of a Local Zone.
		if !known || !o.Zone.Ordinary() {
			return rejectAt(stepCap, "max_spot_interruption_percent", "no interruption data")
		}
		if decimal.NewFromInt(rate).GreaterThan(ceiling.Decimal) {
			return rejectAt(stepCap, "max_spot_interruption_percent", fmt.Sprintf("interruptions may pass %s%%", ceiling.Decimal))
		}
	}
	return filter.Rejection{}
}
