package rank

import (
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// IdleCost is what the free capacity of some reservations costs per hour.
type IdleCost struct {
	// ByID is null for a reservation that has no price, and Total is then null too.
	ByID  map[string]decimal.NullDecimal
	Total decimal.NullDecimal
}

// IsBilledIdle reports whether a reservation's free instances cost money now. A Capacity Block is paid for in advance.
func IsBilledIdle(r *capacity.Reservation) bool {
	return r.State == "active" && r.Available > 0 && r.Type != capacity.CapacityBlock
}

// PriceIdle prices free instances at the on-demand price list of their own platform and tenancy.
func PriceIdle(reservations []filter.ListedReservation, priceList func(*capacity.Reservation) capacity.OnDemandPrices) IdleCost {
	free := decimal.NewNullDecimal(decimal.Zero)
	idle := IdleCost{ByID: map[string]decimal.NullDecimal{}, Total: free}
	for _, r := range reservations {
		cost := free
		if IsBilledIdle(r.Reservation) {
			price, listed := priceList(r.Reservation).ByType[r.InstanceType]
			// Local Zones and Outposts have prices of their own.
			cost = Times(decimal.NullDecimal{Decimal: price, Valid: listed && r.Zone.Ordinary() && r.OutpostARN == ""}, r.Available)
		}
		idle.ByID[r.ID] = cost
		idle.Total = decimal.NullDecimal{Decimal: idle.Total.Decimal.Add(cost.Decimal), Valid: idle.Total.Valid && cost.Valid}
	}
	return idle
}
