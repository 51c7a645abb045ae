package rank

import (
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// Offering is an offering that the arguments permit, with its size and cost. It may be unavailable now: see Blocked.
type Offering struct {
	capacity.Offering
	Size Size
	// Cost is the figure that it ranks by.
	Cost decimal.NullDecimal
	// Blocked says why it cannot launch now. It is zero if it can.
	Blocked filter.Rejection
	// SubnetIDs holds those that the arguments permit, sorted, and WorkingSubnetIDs those that work now.
	SubnetIDs, WorkingSubnetIDs []string

	// discounts holds those that match its type, in the user's order.
	discounts     []*query.Discount
	onDemandPrice decimal.NullDecimal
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
	if o.Available() && !slices.Contains(o.WorkingSubnetIDs, id) {
		moved.Blocked = rejectAt(stepSubnet, "", id+" is not usable")
	}
	return &moved
}

// offeringsIn returns a type's offerings in one zone. If there are none, the rejection says why.
func (p *Pricer) offeringsIn(t *capacity.InstanceType, z *Zone, size Size) (offerings []*Offering, rejection filter.Rejection) {
	if !p.criteria.Catalog.Offers(t.Name, z.ID) {
		return nil, rejectAt(StepNotOffered, "zone_match", "not offered")
	}
	consider := func(sold capacity.Offering) {
		subnetIDs, forbidden := p.Permit(sold, z)
		if rejection = Later(rejection, forbidden); !forbidden.Rejects() {
			offerings = append(offerings, p.Offer(sold, z, size, subnetIDs))
		}
	}
	for _, capacityType := range p.criteria.CapacityTypes {
		sold := capacity.Offering{InstanceType: t, Zone: z.Zone, CapacityType: capacityType}
		switch {
		case capacityType != capacity.Reserved && !t.SoldAs(capacityType):
			rejection = Later(rejection, rejectAt(stepNotSold, "capacity_types", "not sold as "+string(capacityType)))
		case capacityType != capacity.Reserved || p.unpriced:
			consider(sold)
		default:
			pool := p.reservations[capacity.Pool{InstanceType: t.Name, ZoneID: z.ID}]
			rejection = Later(rejection, pool.rejection())
			for _, reservation := range pool.usable {
				sold.Reservation, sold.Room = reservation, p.Room(reservation)
				consider(sold)
			}
		}
	}
	return offerings, rejection
}

// Permit applies the user's own rules to an offering, and returns the subnets that they leave it.
func (p *Pricer) Permit(sold capacity.Offering, z *Zone) ([]string, filter.Rejection) {
	if !p.meetsRequirements(&sold) {
		return nil, rejectAt(stepRequirement, "requirement", "no offering meets the requirements")
	}
	subnetIDs := uncovered(sold, z.SubnetIDs, p.shortages.declared)
	if len(subnetIDs) == 0 {
		return nil, rejectAt(stepMarkedUnavailable, "unavailable", "marked unavailable")
	}
	return subnetIDs, filter.Rejection{}
}

// meetsRequirements tests those on zone, capacity type and the like, which must all hold for the same offering.
func (p *Pricer) meetsRequirements(sold *capacity.Offering) bool {
	var labels map[string]string
	for _, requirement := range p.criteria.Requirements {
		if !node.IsOfferingLabel(requirement.Key) {
			continue
		}
		if labels == nil {
			labels = OfferingLabels(sold, p.criteria)
		}
		if !requirement.Matches(labels) {
			return false
		}
	}
	return true
}

// Offer prices an offering, and finds what keeps it from launching now.
func (p *Pricer) Offer(sold capacity.Offering, z *Zone, size Size, subnetIDs []string) *Offering {
	intact := subnetIDs
	if len(z.brokenSubnetIDs) > 0 {
		intact = lo.Without(subnetIDs, z.brokenSubnetIDs...)
	}
	working := uncovered(sold, intact, p.shortages.observed)
	sold.SubnetID = lo.FindOrElse(working, lo.FirstOr(working, subnetIDs[0]), func(id string) bool { return z.HasRoom(id, size.Count) })
	o := &Offering{Offering: sold, Size: size, SubnetIDs: subnetIDs, WorkingSubnetIDs: working, discounts: p.discounts[sold.InstanceType.Name]}
	o.Price, o.onDemandPrice = p.listPrice(&sold, sold.CapacityType), p.listPrice(&sold, capacity.OnDemand)
	o.EffectivePrice = o.PriceFor(size.Count, NewAllowance(1))
	o.Cost = size.Cost(o.EffectivePrice)
	switch {
	case z.Impaired:
		o.Blocked = rejectAt(stepZoneDown, "availability_zones", "the zone is impaired")
	case len(intact) == 0:
		o.Blocked = rejectAt(stepSubnet, p.criteria.SubnetArgument, "no subnet is usable")
	case len(working) == 0:
		o.Blocked = rejectAt(stepShortage, "avoid_shortages", "a launch failed recently")
	case !p.unpriced:
		o.Blocked = p.whyNotBought(o)
	}
	return o
}

// whyNotBought returns what stands against paying for an offering that could launch.
func (p *Pricer) whyNotBought(o *Offering) filter.Rejection {
	limit, known := p.market.Quotas[o.Quota()]
	switch {
	case o.Reservation != nil && o.Room == 0:
		return rejectAt(stepFull, "reservation_selector", "the reservation is full")
	case o.Reservation != nil:
		return filter.Rejection{}
	case !o.Price.Valid:
		return p.whyUnpriced(&o.Offering)
	case o.CapacityType == capacity.Spot && p.criteria.MaxSpotPrice.Valid && o.Price.Decimal.GreaterThan(Times(p.criteria.MaxSpotPrice, max(o.Size.Weight, 1)).Decimal):
		return rejectAt(stepCap, "keep.adopt", "costs over the deployed maximum spot price, "+p.criteria.MaxSpotPrice.Decimal.String())
	case known && limit == 0:
		return rejectAt(stepQuota, "check_quotas", "the "+string(o.CapacityType)+" vCPU quota is 0")
	}
	return breached(p.criteria.Caps, o, p.market.Interruptions)
}

// OfferingLabels returns the labels that a node has from its offering, and not from its type.
func OfferingLabels(o *capacity.Offering, c *resolve.Criteria) map[string]string {
	return node.OfferingLabels(o, c.Catalog.Region, c.Tenancy)
}
