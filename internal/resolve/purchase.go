package resolve

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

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
	// ReservationsInUse holds the IDs of the reservations that the object already uses. min_reservation_life applies only to new ones.
	ReservationsInUse []string
	// ReservationsComeFirst is set if types are chosen for their reservations. It is not set where
	// the deployed object merely targets one, and goes on as on-demand when that ends.
	ReservationsComeFirst bool
	// MaxSpotPrice is the deployed object's own, above which it launches nothing.
	MaxSpotPrice decimal.NullDecimal
	// Unpriced is set if the deployed object is billed in a way that has no prices. It can be held, but nothing can be ranked.
	Unpriced bool
}

// Wants reports whether capacity may be bought in one way.
func (p Purchase) Wants(capacityType capacity.Type) bool {
	return slices.Contains(p.CapacityTypes, capacityType)
}

// PurchaseOf settles the capacity types, platform and tenancy. It needs no catalog, so prices and the catalog can be fetched in parallel.
func PurchaseOf(q *query.Offerings, facts Facts) Purchase {
	deployed := facts.launching(q)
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
			types := lo.CoalesceSliceOrEmpty(own.Segments, []capacity.ReservationType{own.ReservationType})
			p.Reservations.Selectors = lo.Map(types, func(t capacity.ReservationType, _ int) query.ReservationSelector {
				return query.ReservationSelector{ID: own.ReservationID, GroupARN: own.ReservationGroupARN, Type: t}
			})
		}
		// The object launches into its reservation, so the reservation shows how it launches.
		reservation = lo.FromPtr(facts.Reservation)
	}
	p.ReservationsInUse = lo.Compact(append(lo.Keys(deployed.RunningByReservation()), reservation.ID))
	p.Reservations.PlacementGroupARN = cmp.Or(q.PlacementGroupARN, reservation.PlacementGroupARN)
	if reservation.State == "scheduled" {
		p.Reservations.LaunchTime = cmp.Or(q.LaunchTime, reservation.Start)
	}
	// A group's own template counts only if no deployed type uses another.
	launcher := lo.FindOrElse(deployed.Launchers, lo.FirstOrEmpty(deployed.Launchers), func(l capacity.Launcher) bool { return len(l.InstanceTypes) > 0 })
	p.Platform = platformOf(q, facts.Image, deployed, launcher.Platform(), reservation.Platform)
	p.Tenancy, p.MaxSpotPrice = tenancyOf(q, cmp.Or(launcher.Settings.Tenancy, reservation.Tenancy)), lo.FromPtr(own).MaxSpotPrice
	ownPlatform := facts.Image == nil && p.Platform == launcher.Platform()
	p.Unpriced = p.Tenancy == capacity.HostTenancy || (ownPlatform && !p.Platform.Priced())
	if p.Platform == reservation.Platform && !p.Platform.Priced() && !p.ReservationsComeFirst {
		// Such a platform has no prices, so nothing but its reservation could be ranked.
		p.CapacityTypes, p.ReservationsComeFirst = []capacity.Type{capacity.Reserved}, true
	}
	return p
}

// CheckPriced refuses a platform that has no prices, unless only reservations are wanted.
func (p Purchase) CheckPriced(q *query.Offerings) error {
	if p.Platform.Priced() || p.Unpriced || (!p.Wants(capacity.OnDemand) && !p.Wants(capacity.Spot)) {
		return nil
	}
	return capacity.InvalidArgument(lo.Ternary(q.ImageID == "", "platform", "image_id"),
		"%s is billed as %q, for which this provider reads no prices. Set platform to the one to rank by: linux, windows, rhel or suse.", cmp.Or(q.ImageID, "What is deployed"), p.Platform)
}

func platformOf(q *query.Offerings, image *capacity.Image, deployed *capacity.Deployed, ofLauncher, ofReservation capacity.Platform) capacity.Platform {
	family := lo.FromPtr(q.Kubernetes).AMIFamily
	switch {
	case q.Platform != "":
		return q.Platform
	case image != nil:
		return image.Platform
	case family == node.Windows, !q.Requirements.Allow(node.LabelOS, "linux"):
		return capacity.Windows
	case ofLauncher != "" && (!ofLauncher.Windows() || ((family == "" || family == node.Custom) && q.Requirements.Allow(node.LabelOS, "windows"))):
		return ofLauncher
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
