package capacity

import (
	"github.com/samber/lo"
	"github.com/shopspring/decimal"
)

// Offering is a type in a zone at a capacity type and, if reserved, in one reservation.
type Offering struct {
	InstanceType *InstanceType
	Zone         Zone
	// SubnetID is empty when the place has no subnets.
	SubnetID     string
	CapacityType Type
	// Price is the list price per hour.
	Price decimal.NullDecimal
	// EffectivePrice is after discounts, and 0 in a reservation, which is already paid for.
	EffectivePrice decimal.NullDecimal
	// Reservation is nil unless the capacity type is Reserved.
	Reservation *Reservation
	// Room is the reservation's free count, plus our own instances in it.
	Room int64
}

// ReservationID returns the ID of the offering's reservation, or "".
func (o *Offering) ReservationID() string {
	if o.Reservation == nil {
		return ""
	}
	return o.Reservation.ID
}

// Market returns Spot or OnDemand. To a group, an instance in a reservation is on-demand.
func (o *Offering) Market() Type { return lo.Ternary(o.CapacityType == Spot, Spot, OnDemand) }

// MarketType returns the market type that a launch template needs, or "" for none.
func (o *Offering) MarketType() string {
	switch {
	case o.CapacityType == Spot:
		return "spot"
	case o.Reservation == nil:
		return ""
	case o.Reservation.Type == CapacityBlock:
		return "capacity-block"
	case o.Reservation.Type == InterruptibleReservation:
		return "interruptible-capacity-reservation"
	}
	return ""
}

// EKSCapacityType returns the capacity type that an EKS node group needs.
func (o *Offering) EKSCapacityType() string {
	switch o.MarketType() {
	case "spot":
		return "SPOT"
	case "capacity-block":
		return "CAPACITY_BLOCK"
	}
	return "ON_DEMAND"
}
