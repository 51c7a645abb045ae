package selection

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// option is an offering that the arguments permit, whatever the market does to it.
type option struct {
	capacity.Offering
	size size
	cost decimal.NullDecimal
	// blocked is what the market has against it.
	blocked obstacle
	// subnets is the sorted IDs that the arguments permit, and liveSubnets those that work now.
	subnets, liveSubnets []string
}

func (o *option) available() bool { return !o.blocked.blocks() }

func (o *option) holdsTarget() bool { return o.Reservation == nil || o.Room >= o.size.count }

func (o *option) launchable() bool { return o.available() && o.holdsTarget() }

// compareOptions is the total order of offerings.
func compareOptions(a, b *option) int {
	if order := compareStanding(a.cost, b.cost, a.Price, b.Price, a.InstanceType, b.InstanceType); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Zone.ID, b.Zone.ID), cmp.Compare(a.CapacityType, b.CapacityType), cmp.Compare(a.ReservationID(), b.ReservationID()))
}

// compareStanding orders by cost, list price, newer generation and name.
func compareStanding(aCost, bCost, aList, bList decimal.NullDecimal, a, b *capacity.InstanceType) int {
	if order := comparePrices(aCost, bCost); order != 0 {
		return order
	}
	return cmp.Or(comparePrices(aList, bList), cmp.Compare(b.Generation, a.Generation), cmp.Compare(a.Name, b.Name))
}

// comparePrices puts an unknown price last.
func comparePrices(a, b decimal.NullDecimal) int {
	switch {
	case a.Valid && b.Valid:
		return a.Decimal.Cmp(b.Decimal)
	case a.Valid:
		return -1
	case b.Valid:
		return 1
	}
	return 0
}

// sumPrices is unknown if any part is.
func sumPrices[T any](items []T, price func(T) decimal.NullDecimal) decimal.NullDecimal {
	sum := decimal.Zero
	for _, item := range items {
		part := price(item)
		if !part.Valid {
			return decimal.NullDecimal{}
		}
		sum = sum.Add(part.Decimal)
	}
	return decimal.NewNullDecimal(sum)
}

// optionsIn returns a type's options in one zone. If there are none, the obstacle says why.
func (b *board) optionsIn(t *capacity.InstanceType, zone *boardZone, measured size) (options []*option, refusal obstacle) {
	if !b.catalog.Offers(t.Name, zone.ID) {
		return nil, obstacle{stepNotOffered, "zone_match", "not offered"}
	}
	consider := func(offering capacity.Offering) {
		o := &option{Offering: offering, size: measured}
		if forbidden := b.permit(o, zone); forbidden.blocks() {
			refusal = furthest(refusal, forbidden)
			return
		}
		o.blocked = b.tryMarket(o, zone)
		options = append(options, o)
	}
	for _, capacityType := range b.capacityTypes {
		offering := capacity.Offering{InstanceType: t, Zone: zone.Zone, CapacityType: capacityType}
		switch {
		case capacityType != capacity.Reserved && !t.SoldAs(capacityType):
			refusal = furthest(refusal, obstacle{stepNotSold, "capacity_types", "not sold as " + string(capacityType)})
		case capacityType != capacity.Reserved || b.unpriced:
			consider(offering)
		default:
			pool := b.reservations[capacity.Pool{InstanceType: t.Name, ZoneID: zone.ID}]
			refusal = furthest(refusal, pool.refusal())
			for _, reservation := range pool.usable {
				offering.Reservation, offering.Room = reservation, b.room(reservation)
				consider(offering)
			}
		}
	}
	return options, refusal
}

// permit applies the user's own rules to an option, and fills in its subnets.
func (b *board) permit(o *option, zone *boardZone) obstacle {
	if !b.meetsRequirements(&o.Offering) {
		return obstacle{stepRequirement, "requirement", "no offering meets the requirements"}
	}
	if o.subnets = uncovered(o.Offering, zone.subnetIDs, b.userScopes); len(o.subnets) == 0 {
		return obstacle{stepUnavailable, "unavailable", "marked unavailable"}
	}
	o.SubnetID = o.subnets[0]
	if b.eksCapacityType != "" && o.EKSCapacityType() != b.eksCapacityType {
		return obstacle{stepEKS, "capacity_types", "not to be had as " + b.eksCapacityType + ", the node group's capacity type,"}
	}
	return obstacle{}
}

// tryMarket prices an option, and returns what keeps it from launching now.
func (b *board) tryMarket(o *option, zone *boardZone) obstacle {
	if !b.unpriced {
		b.price(o)
	}
	working := o.subnets
	if len(zone.brokenSubnetIDs) > 0 {
		working = lo.Without(working, zone.brokenSubnetIDs...)
	}
	if o.liveSubnets = uncovered(o.Offering, working, b.observedScopes); len(o.liveSubnets) > 0 {
		o.SubnetID = o.liveSubnets[0]
	}
	switch {
	case zone.Impaired:
		return obstacle{stepZoneDown, "availability_zones", "the zone is impaired"}
	case len(working) == 0:
		return obstacle{stepSubnet, b.criteria.Place.SubnetArgument(), "no subnet is usable"}
	case len(o.liveSubnets) == 0:
		return obstacle{stepShortage, "avoid_shortages", "a launch failed recently"}
	case b.unpriced:
		return obstacle{}
	case o.Reservation != nil && o.Room == 0:
		return obstacle{stepFull, "reservation_selector", "the reservation is full"}
	case o.Reservation != nil:
		return obstacle{}
	case !o.Price.Valid:
		return b.missingPrice(o)
	case b.hasZeroQuota(o):
		return obstacle{stepQuota, "check_quotas", "the " + string(o.CapacityType) + " vCPU quota is 0"}
	}
	return b.breachedCap(o)
}

// uncovered returns the subnets in which no scope covers an offering.
func uncovered(offering capacity.Offering, subnetIDs []string, scopes []capacity.Scope) []string {
	if len(scopes) == 0 {
		return subnetIDs
	}
	return lo.Filter(subnetIDs, func(id string, _ int) bool {
		offering.SubnetID = id
		return !slices.ContainsFunc(scopes, func(scope capacity.Scope) bool { return scope.Covers(&offering) })
	})
}
