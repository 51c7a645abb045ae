package choose

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// asDeployed returns the deployed choice as it is, whatever the arguments say of it.
func (h *holder) asDeployed() choice {
	types := lo.Map(h.deployed.InstanceTypes, func(name string, _ int) *candidate { return h.deployedCandidate(name) })
	selected := *h.closestOffering(types[0])
	if zone, fixed := h.Catalog.Zone(h.deployed.Zone); fixed {
		selected.Zone = zone
	}
	// If the place has no subnets, the results name none.
	if selected.SubnetID != "" {
		selected.SubnetID = cmp.Or(h.deployed.SubnetID, selected.SubnetID)
	}
	return choice{h.ranking, types, &selected}
}

// deployedCandidate gives a type the weight, the capacity type and the places that it has now.
func (h *holder) deployedCandidate(name string) *candidate {
	priced := h.Table.Types[name]
	if priced == nil {
		parts, _ := capacity.ParseName(name)
		priced = h.Pricer.Table([]*capacity.InstanceType{{Name: name, NameParts: parts}}).Types[name]
	}
	own := *priced
	switch weight := h.deployed.Weights[name]; {
	case h.Nodes.HasPods():
		if own.Unsized.Rejects() {
			own.Size = rank.PackedSize(node.Packing{NodeCount: max(1, lo.FromPtr(h.deployed.Size).Desired)})
		}
		own.Size.Weight = weight
	case h.kind() == capacity.AutoScalingGroupKind || own.Unsized.Rejects():
		own.Size = rank.SizeIn(decimal.NewFromInt(weight), h.Target)
	}
	c, sold, places := &candidate{Type: &own}, h.deployedOffering(priced.InstanceType), h.placesOf(priced)
	for _, z := range h.Table.Zones {
		if sold.Reservation != nil && sold.Reservation.ZoneID == z.ID && len(places[z]) == 0 {
			places[z] = z.SubnetIDs
		}
		if len(places[z]) == 0 {
			continue
		}
		sold.Zone = z.Zone
		o := h.Pricer.Offer(sold, z, own.Size, places[z])
		if !h.Catalog.Offers(name, z.ID) || (sold.Reservation != nil && sold.Reservation.ZoneID != z.ID) {
			o.Blocked = filter.Rejection{Step: rank.StepNotOffered, Argument: "keep", Reason: "not offered"}
		}
		c.offerings = append(c.offerings, o)
	}
	slices.SortFunc(c.offerings, rank.CompareOfferings)
	c.available = available(c.offerings)
	return c
}

// deployedOffering is how the object buys a type, in no zone yet.
func (h *holder) deployedOffering(t *capacity.InstanceType) capacity.Offering {
	own := h.deployed.Purchase
	switch {
	case own == nil:
		return capacity.Offering{InstanceType: t, CapacityType: h.CapacityTypes[0]}
	case own.ReservationID == "" && own.ReservationType == "":
		return capacity.Offering{InstanceType: t, CapacityType: own.Markets()[0]}
	}
	reservation := cmp.Or(h.ranking.reservation(own.ReservationID), &capacity.Reservation{ID: own.ReservationID, Type: own.ReservationType})
	return capacity.Offering{InstanceType: t, CapacityType: capacity.Reserved, Reservation: reservation, Room: h.Pricer.Room(reservation)}
}

// placesOf returns the subnets, by zone, that a type had before a repair became due, as far as that can be told.
// They feed the object too, so they must not change while the repair is withheld. There is always at least one.
func (h *holder) placesOf(t *rank.Type) map[*rank.Zone][]string {
	r, zones := *h.ranking, h.ranking.zonesOf(t.Name)
	if h.kind() == capacity.NodeGroupKind {
		r.eksCapacityType = h.deployed.Purchase.EKSCapacityType()
	}
	offerings := r.usable(t)
	unsold, _ := r.gaps(t, offerings, zones)
	// If the type is still sold in the required zones, its offerings give the same subnets as before the repair became due.
	asBefore := len(offerings) > 0 && (r.permitted[t.Name] != nil || !zones.apply(unsold, len(zones.required)).Rejects())
	offered := func(z *rank.Zone) bool { return h.Catalog.Offers(t.Name, z.ID) }
	onlyWhereOffered := (zones.match == query.AnyZone || slices.Contains(h.WhereOffered, t.Name)) && slices.ContainsFunc(r.zones.required, offered)
	places := lo.FilterSliceToMap(r.zones.all, func(z *rank.Zone) (_ *rank.Zone, subnetIDs []string, _ bool) {
		switch {
		case asBefore:
			subnetIDs = subnetsIn(z, offerings, true)
		case offered(z) || !onlyWhereOffered:
			// Without a type, only the rules that are about the place apply.
			anyType := capacity.Offering{InstanceType: &capacity.InstanceType{}, Zone: z.Zone, CapacityType: h.deployedOffering(nil).CapacityType}
			subnetIDs, _ = h.Pricer.Permit(anyType, z)
		}
		return z, subnetIDs, len(subnetIDs) > 0
	})
	return lo.CoalesceMapOrEmpty(places, lo.SliceToMap(r.zones.required, func(z *rank.Zone) (*rank.Zone, []string) { return z, z.SubnetIDs }))
}
