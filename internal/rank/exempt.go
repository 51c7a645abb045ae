package rank

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// Exemption is a type to list as it is deployed, whatever the arguments say of it.
type Exemption struct {
	Name string
	// Weight is 0 for none. Unless Weighted is set, the object holds no weights, and the request's stand.
	Weight   int64
	Weighted bool
	// Nodes is the node count to give if the type does not fit the pods.
	Nodes        int64
	CapacityType capacity.Type
	// EKSCapacityType is a node group's, as EKS spells it.
	EKSCapacityType string
	// Reservation is nil unless the capacity type is Reserved.
	Reservation *capacity.Reservation
}

// Exempt makes a candidate with one offering in each of its places. Where the table rejects the type, none is available.
func (t *Table) Exempt(e Exemption) *Candidate {
	c := &Candidate{InstanceType: t.Catalog().Type(e.Name), Size: t.sizes.weighted(decimal.NewFromInt(e.Weight))}
	rejection := t.Funnel[e.Name]
	if c.InstanceType == nil {
		parts, _ := capacity.ParseName(e.Name)
		c.InstanceType, rejection = &capacity.InstanceType{Name: e.Name, NameParts: parts}, rejectAt(stepNotOffered, "keep", "not offered")
	}
	if k := t.request.Kubernetes; k != nil {
		// A type that makes no node has one without resources, so that the group's node is not null.
		modelled, _ := k.Node(c.InstanceType, t.shortlist.Platform)
		c.Node = &modelled
	}
	if t.sizes.packer != nil {
		size, fits := t.sizes.packed(*c.Node)
		if !fits {
			size.Count, size.Packing = e.Nodes, &node.Packing{NodeCount: e.Nodes}
		}
		size.Weight = e.Weight
		c.Size = size
	} else if size, unsized := t.sizes.of(c.InstanceType); !e.Weighted && !unsized.Rejects() {
		c.Size = size
	}
	places := t.placesOf(c, e)
	if z, given := lo.Find(t.zones.all, func(z *zone) bool { return z.ID == lo.FromPtr(e.Reservation).ZoneID }); given {
		places[z] = lo.CoalesceSliceOrEmpty(places[z], z.subnetIDs)
	}
	for _, z := range lo.Filter(t.zones.all, func(z *zone, _ int) bool { return lo.HasKey(places, z) }) {
		sold := capacity.Offering{InstanceType: c.InstanceType, Zone: z.Zone, CapacityType: e.CapacityType, Reservation: e.Reservation}
		if e.Reservation != nil {
			sold.Room = t.reservations.room(e.Reservation)
		}
		o := t.onTheMarket(sold, z, c.Size, places[z])
		if e.Reservation != nil && e.Reservation.ZoneID != z.ID {
			o.Blocked = rejectAt(stepNoReservation, "capacity_types", "no reservation")
		}
		o.Blocked = cmp.Or(rejection, o.Blocked)
		c.Offerings = append(c.Offerings, o)
	}
	c.Available = lo.Filter(c.Offerings, func(o *Offering, _ int) bool { return o.Available() })
	return c
}

// placesOf returns the zones and subnets that a type had before a repair became due, as far as that can
// be told, since they feed the object too. It is never empty: what rules out every place is the cause of the repair.
func (t *Table) placesOf(c *Candidate, e Exemption) map[*zone][]string {
	own, zones := t.rules, t.zonesOf(e.Name)
	own.eksCapacityType = e.EKSCapacityType
	offerings, unsold, _ := own.offeringsOf(c.InstanceType, c.Size, zones)
	// If only a filter is against the type, its offerings are what they were.
	asBefore := len(offerings) > 0 && (t.Permitted[e.Name] != nil || !zones.applyMatch(unsold, len(zones.required)).Rejects())
	offered := func(z *zone) bool { return t.Catalog().Offers(e.Name, z.ID) }
	onlyWhereOffered := (zones.match == filter.AnyZone || slices.Contains(t.options.WhereOffered, e.Name)) && slices.ContainsFunc(t.zones.required, offered)
	places := lo.FilterSliceToMap(t.zones.all, func(z *zone) (_ *zone, subnetIDs []string, _ bool) {
		switch {
		case asBefore:
			subnetIDs = subnetsIn(z, offerings, true)
		case offered(z) || !onlyWhereOffered:
			// Without a type, only the rules that are about the place apply.
			subnetIDs, _ = t.permit(capacity.Offering{InstanceType: &capacity.InstanceType{}, Zone: z.Zone, CapacityType: e.CapacityType}, z)
		}
		return z, subnetIDs, len(subnetIDs) > 0
	})
	return lo.CoalesceMapOrEmpty(places, lo.SliceToMap(t.zones.required, func(z *zone) (*zone, []string) { return z, z.subnetIDs }))
}

// Reservation returns the one with that ID, or nil if it was not read.
func (t *Table) Reservation(id string) *capacity.Reservation {
	found, _ := lo.Find(t.market.Reservations, func(r *capacity.Reservation) bool { return r.ID == id })
	return found
}
