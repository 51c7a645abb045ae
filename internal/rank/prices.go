package rank

import (
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// SnapshotArgument is the provider's argument that supplies recorded prices.
const SnapshotArgument = "snapshot_file"

// PriceFor is the mean effective price of one instance when so many are launched. A reservation is already paid for, so there it is 0.
func (o *Offering) PriceFor(count int64, from *Allowance) decimal.NullDecimal {
	if o.Reservation != nil {
		return decimal.NewNullDecimal(decimal.Zero)
	}
	return o.discounted(o.Price, o.CapacityType, count, from)
}

// OnDemandPrice is the effective price of the offering's pool if its target is bought on-demand.
func (o *Offering) OnDemandPrice() decimal.NullDecimal {
	return o.discounted(o.onDemandPrice, capacity.OnDemand, o.Size.Count, NewAllowance(1))
}

func (p *Pricer) whyUnpriced(o *capacity.Offering) filter.Rejection {
	spot := o.CapacityType == capacity.Spot
	switch {
	case p.criteria.Tenancy == capacity.HostTenancy:
		return rejectAt(StepNoPrice, "tenancy", "a Dedicated Host is billed as a whole; set tenancy to the one to rank by")
	case p.criteria.Unpriced:
		return rejectAt(StepNoPrice, "platform", "no prices are read for "+string(p.criteria.Platform)+"; set platform to the one to rank by")
	case spot && p.criteria.Tenancy != capacity.DefaultTenancy:
		return rejectAt(StepNoPrice, "tenancy", "EC2 publishes no spot price for dedicated tenancy")
	case !spot && !o.Zone.Ordinary():
		return rejectAt(StepNoPrice, "capacity_types", "no on-demand price is known for a Local or Wavelength Zone")
	case spot && p.market.SpotSnapshot != "":
		return rejectAt(StepNoPrice, SnapshotArgument, p.market.SpotSnapshot+" has no spot price")
	case !spot && p.market.OnDemandSnapshot != "":
		return rejectAt(StepNoPrice, SnapshotArgument, p.market.OnDemandSnapshot+" has no on-demand price")
	}
	return rejectAt(StepNoPrice, "capacity_types", "no "+string(o.CapacityType)+" price")
}

// listPrice is what an offering's pool costs at a capacity type.
func (p *Pricer) listPrice(o *capacity.Offering, capacityType capacity.Type) (price decimal.NullDecimal) {
	switch {
	case capacityType == capacity.Spot:
		// Spot price history is for shared hardware.
		if p.criteria.Tenancy == capacity.DefaultTenancy {
			price.Decimal, price.Valid = p.market.Spot[capacity.Pool{InstanceType: o.InstanceType.Name, ZoneID: o.Zone.ID}]
		}
	case o.Reservation != nil && o.Reservation.Type == capacity.CapacityBlock:
		// Each Block is bought at its own price.
	case o.Zone.Ordinary():
		price.Decimal, price.Valid = p.market.OnDemand.ByType[o.InstanceType.Name]
	}
	return price
}
