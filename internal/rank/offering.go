package rank

import (
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// Offering is one that the arguments permit, with its size, whatever the market does to it.
type Offering struct {
	capacity.Offering
	Size Size
	// Cost is the figure that it ranks by.
	Cost decimal.NullDecimal
	// Blocked is what the market has against it.
	Blocked filter.Rejection
	// SubnetIDs holds those that the arguments permit, sorted, and workingSubnetIDs those that work now.
	SubnetIDs, workingSubnetIDs []string
}

// Available reports whether the market has nothing against the offering.
func (o *Offering) Available() bool { return !o.Blocked.Rejects() }

// HoldsTarget reports false for a reservation with too little room for the whole target.
func (o *Offering) HoldsTarget() bool { return o.Reservation == nil || o.Room >= o.Size.Count }

// Launchable reports whether the whole target can launch in the offering now.
func (o *Offering) Launchable() bool { return o.Available() && o.HoldsTarget() }

// PricePerUnit is the effective price of one unit of capacity.
func (o *Offering) PricePerUnit() decimal.NullDecimal { return o.Size.perUnit(o.EffectivePrice) }

// InSubnet returns the same offering, launched in another of its SubnetIDs.
func (o *Offering) InSubnet(id string) *Offering {
	moved := *o
	moved.SubnetID = id
	if o.Available() && !slices.Contains(o.workingSubnetIDs, id) {
		moved.Blocked = rejectAt(stepSubnet, "", id+" is not usable")
	}
	return &moved
}

// subnetsIn returns the subnets that some offerings have in a zone: with steady all that are permitted, and else those that work now.
func subnetsIn(z *zone, offerings []*Offering, steady bool) []string {
	return lo.Uniq(lo.FlatMap(offerings, func(o *Offering, _ int) []string {
		return lo.Ternary(o.Zone.ID != z.ID, nil, lo.Ternary(steady, o.SubnetIDs, o.workingSubnetIDs))
	}))
}

// offeringsOf returns a type's offerings, the required zones that have none, and the healthy zones that have none available.
func (r *rules) offeringsOf(t *capacity.InstanceType, size Size, zones zones) (all []*Offering, unsold, unavailable []zoneRejection) {
	for _, z := range zones.all {
		offerings, rejection := r.offeringsIn(t, z, size)
		all = append(all, offerings...)
		if len(offerings) == 0 && slices.Contains(zones.required, z) {
			unsold = append(unsold, zoneRejection{rejection, z})
		}
		if !slices.ContainsFunc(offerings, (*Offering).Available) && slices.Contains(zones.healthy, z) {
			for _, o := range offerings {
				rejection = later(rejection, o.Blocked)
			}
			unavailable = append(unavailable, zoneRejection{rejection, z})
		}
	}
	return all, unsold, unavailable
}

// offeringsIn returns a type's offerings in one zone. If there are none, the rejection says why.
func (r *rules) offeringsIn(t *capacity.InstanceType, z *zone, size Size) (offerings []*Offering, rejection filter.Rejection) {
	if !r.shortlist.Catalog.Offers(t.Name, z.ID) {
		return nil, rejectAt(stepNotOffered, "zone_match", "not offered")
	}
	consider := func(sold capacity.Offering) {
		subnetIDs, forbidden := r.permit(sold, z)
		if rejection = later(rejection, forbidden); !forbidden.Rejects() {
			offerings = append(offerings, r.onTheMarket(sold, z, size, subnetIDs))
		}
	}
	for _, capacityType := range r.capacityTypes {
		sold := capacity.Offering{InstanceType: t, Zone: z.Zone, CapacityType: capacityType}
		switch {
		case capacityType != capacity.Reserved && !t.SoldAs(capacityType):
			rejection = later(rejection, rejectAt(stepNotSold, "capacity_types", "not sold as "+string(capacityType)))
		case capacityType != capacity.Reserved || r.unpriced:
			consider(sold)
		default:
			pool := r.reservations.byPool[capacity.Pool{InstanceType: t.Name, ZoneID: z.ID}]
			rejection = later(rejection, pool.rejection())
			for _, reservation := range pool.usable {
				sold.Reservation, sold.Room = reservation, r.reservations.room(reservation)
				consider(sold)
			}
		}
	}
	return offerings, rejection
}

// permit applies the user's own rules to an offering, and returns the subnets that they leave it.
func (r *rules) permit(sold capacity.Offering, z *zone) ([]string, filter.Rejection) {
	if !r.meetsRequirements(&sold) {
		return nil, rejectAt(stepRequirement, "requirement", "no offering meets the requirements")
	}
	subnetIDs := uncovered(sold, z.subnetIDs, r.shortages.declared)
	switch {
	case len(subnetIDs) == 0:
		return nil, rejectAt(stepUnavailable, "unavailable", "marked unavailable")
	case r.eksCapacityType != "" && sold.EKSCapacityType() != r.eksCapacityType:
		return nil, rejectAt(stepEKS, "capacity_types", "not to be had as "+r.eksCapacityType+", the node group's capacity type,")
	}
	return subnetIDs, filter.Rejection{}
}

// meetsRequirements tests those on zone, capacity type and the like, which must all hold for the same offering.
func (r *rules) meetsRequirements(sold *capacity.Offering) bool {
	var labels map[string]string
	for _, requirement := range r.request.Requirements {
		if !node.IsOfferingLabel(requirement.Key) {
			continue
		}
		if labels == nil {
			labels = r.offeringLabels(sold)
		}
		if !requirement.Matches(labels) {
			return false
		}
	}
	return true
}

func (r *rules) offeringLabels(sold *capacity.Offering) map[string]string {
	return node.OfferingLabels(sold, r.shortlist.Catalog.Region, r.shortlist.Tenancy)
}

// onTheMarket prices a permitted offering, and finds what keeps it from launching now.
func (r *rules) onTheMarket(sold capacity.Offering, z *zone, size Size, subnetIDs []string) *Offering {
	if !r.unpriced {
		sold.Price, sold.EffectivePrice = r.prices.quote(&sold, size.Count)
	}
	intact := subnetIDs
	if len(z.brokenSubnetIDs) > 0 {
		intact = lo.Without(subnetIDs, z.brokenSubnetIDs...)
	}
	working := uncovered(sold, intact, r.shortages.observed)
	sold.SubnetID = lo.FirstOr(working, subnetIDs[0])
	o := &Offering{Offering: sold, Size: size, Cost: size.Cost(sold.EffectivePrice), SubnetIDs: subnetIDs, workingSubnetIDs: working}
	switch {
	case z.Impaired:
		o.Blocked = rejectAt(stepZoneDown, "availability_zones", "the zone is impaired")
	case len(intact) == 0:
		o.Blocked = rejectAt(stepSubnet, r.request.Place.SubnetArgument(), "no subnet is usable")
	case len(working) == 0:
		o.Blocked = rejectAt(stepShortage, "avoid_shortages", "a launch failed recently")
	case !r.unpriced:
		o.Blocked = r.whyNotBought(o)
	}
	return o
}

// whyNotBought returns what stands against paying for an offering that could launch.
func (r *rules) whyNotBought(o *Offering) filter.Rejection {
	limit, known := r.market.Quotas[quotaOf(&o.Offering)]
	switch {
	case o.Reservation != nil && o.Room == 0:
		return rejectAt(stepFull, "reservation_selector", "the reservation is full")
	case o.Reservation != nil:
		return filter.Rejection{}
	case !o.Price.Valid:
		return r.prices.whyUnpriced(&o.Offering)
	case known && limit == 0:
		return rejectAt(stepQuota, "check_quotas", "the "+string(o.CapacityType)+" vCPU quota is 0")
	}
	return r.request.breached(o, r.prices, r.market.Interruptions)
}
