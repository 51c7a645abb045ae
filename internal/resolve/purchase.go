package resolve

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// Purchase is how capacity may be bought.
type Purchase struct {
	CapacityTypes []capacity.Type
	Platform      capacity.Platform
	Tenancy       capacity.Tenancy
	Reservations  query.ReservationRules
	// ReservationsInUse holds the IDs of those to which min_reservation_life does not apply, since it is for choosing one.
	ReservationsInUse []string
	// ReservationsComeFirst is set if types are chosen for their reservations. It is not set where
	// the deployed object merely targets one, and goes on as on-demand when that ends.
	ReservationsComeFirst bool
}

// Wants reports whether capacity may be bought in one way.
func (p Purchase) Wants(capacityType capacity.Type) bool {
	return slices.Contains(p.CapacityTypes, capacityType)
}

// PurchaseOf is the part of the criteria that says which prices are needed. It needs no catalog, so that prices can be fetched beside that.
func PurchaseOf(q *query.Offerings, facts Facts) Purchase {
	deployed := facts.adopted(q)
	p := Purchase{CapacityTypes: q.Wanted(), Reservations: q.ReservationRules}
	p.ReservationsComeFirst = p.Wants(capacity.Reserved)
	own := deployed.Purchase
	if own != nil && len(q.CapacityTypes) == 0 && !q.Requirements.Mention(node.LabelCapacityType) && !p.Wants(capacity.Reserved) {
		p.CapacityTypes = lo.Filter(capacity.Types.Words, func(t capacity.Type, _ int) bool { return slices.Contains(own.CapacityTypes(), t) })
		p.ReservationsComeFirst = own.ReservationType != ""
	}
	var reservation capacity.Reservation
	if p.Wants(capacity.Reserved) && slices.Contains(own.CapacityTypes(), capacity.Reserved) {
		if len(q.Selectors) == 0 {
			p.Reservations.Selectors = []query.ReservationSelector{{ID: own.ReservationID, GroupARN: own.ReservationGroupARN, Type: own.ReservationType}}
		}
		// The object launches into its reservation, so the reservation shows how it launches.
		reservation = lo.FromPtr(facts.Reservation)
	}
	p.ReservationsInUse = lo.Compact(append(lo.Keys(deployed.RunningByReservation()), reservation.ID))
	p.Reservations.PlacementGroupARN = cmp.Or(q.PlacementGroupARN, reservation.PlacementGroupARN)
	if reservation.State == "scheduled" {
		p.Reservations.LaunchTime = cmp.Or(q.LaunchTime, reservation.Start)
	}
	p.Platform, p.Tenancy = platformOf(q, facts.Image, deployed, reservation.Platform), tenancyOf(q, reservation.Tenancy)
	if p.Platform == reservation.Platform && !slices.Contains(capacity.Platforms.Words, p.Platform) && !p.ReservationsComeFirst {
		// Such a platform has no prices, so nothing but its reservation could be ranked.
		p.CapacityTypes, p.ReservationsComeFirst = []capacity.Type{capacity.Reserved}, true
	}
	return p
}

// CheckPriced refuses a platform that has no prices, unless only reservations are wanted.
func (p Purchase) CheckPriced(q *query.Offerings) error {
	if slices.Contains(capacity.Platforms.Words, p.Platform) || (!p.Wants(capacity.OnDemand) && !p.Wants(capacity.Spot)) {
		return nil
	}
	return capacity.InvalidArgument(lo.Ternary(q.ImageID == "", "platform", "image_id"),
		"%s is billed as %q, for which this provider reads no prices. Set platform to the one to rank by: linux, windows, rhel or suse.", cmp.Or(q.ImageID, "What is deployed"), p.Platform)
}

func platformOf(q *query.Offerings, image *capacity.Image, deployed *capacity.Deployed, ofReservation capacity.Platform) capacity.Platform {
	family := lo.FromPtr(q.Kubernetes).AMIFamily
	switch {
	case q.Platform != "":
		return q.Platform
	case image != nil:
		return image.Platform
	case family == node.Windows, !q.Requirements.Allow(node.LabelOS, "linux"):
		return capacity.Windows
	case family != "", q.Requirements.Mention(node.LabelOS):
		return capacity.Linux
	case node.FamilyOfAMIType(deployed.AMIType) == node.Windows:
		return capacity.Windows
	case q.Kubernetes == nil && ofReservation != "":
		return ofReservation
	}
	return capacity.Linux
}

func tenancyOf(q *query.Offerings, deployed capacity.Tenancy) capacity.Tenancy {
	if q.Requirements.Mention(node.LabelTenancy) {
		deployed = lo.Ternary(q.Requirements.Allow(node.LabelTenancy, string(capacity.DefaultTenancy)), capacity.DefaultTenancy, capacity.DedicatedTenancy)
	}
	return cmp.Or(q.Tenancy, deployed, capacity.DefaultTenancy)
}
