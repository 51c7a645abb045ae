package choose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// An instance, or a template that fixes its zone or subnet, has a home. Leaving it replaces an instance.

// atHome reports an offering in the zone and the subnet that the object fixes. It is false for an object that fixes neither.
func (r *ranking) atHome(o *rank.Offering) bool {
	d := r.Deployed
	if d == nil || !r.kind().HoldsOneOffering() {
		return false
	}
	// Match by subnet if the object's subnet is among those of the query, and otherwise by zone.
	if slices.ContainsFunc(r.Table.Zones, func(z *rank.Zone) bool { return d.SubnetID != "" && slices.Contains(z.SubnetIDs, d.SubnetID) }) {
		return hasSubnet(o, d.SubnetID)
	}
	return slices.Contains(d.ZonesIn(r.Catalog), o.Zone)
}

// mustStayHome reports whether the object is an instance or template with a fixed zone or subnet, and the arguments permit some type there.
func (h *holder) mustStayHome() bool {
	types := h.Shortlist.Types
	if h.StandIns != nil {
		types = h.StandIns.Among
	}
	return slices.ContainsFunc(types, func(t *capacity.InstanceType) bool {
		return slices.ContainsFunc(h.Table.Types[t.Name].Offerings, h.ranking.atHome)
	})
}

// bestOffering returns the best launchable offering of some types, among those that the object can reach. It is nil if there is none.
func (h *holder) bestOffering(types []*candidate) *rank.Offering {
	offerings := offeringsOf(types)
	if h.staysHome {
		offerings = lo.FilterMap(offerings, func(o *rank.Offering, _ int) (*rank.Offering, bool) {
			return h.inOwnSubnet(o), h.ranking.atHome(o) || h.namedForTemplate(o)
		})
	}
	return h.ranking.leastInterruptedOffering(offerings)
}

// namedForTemplate reports a reservation that a selector gives by its ID. That asks a launch template to go where it is, and nothing that runs is replaced.
func (h *holder) namedForTemplate(o *rank.Offering) bool {
	return h.kind() == capacity.LaunchTemplateKind && o.Reservation != nil &&
		slices.ContainsFunc(h.Reservations.Selectors, func(s query.ReservationSelector) bool { return s.ID == o.Reservation.ID })
}

func (h *holder) inOwnSubnet(o *rank.Offering) *rank.Offering {
	if hasSubnet(o, h.deployed.SubnetID) {
		return o.InSubnet(h.deployed.SubnetID)
	}
	return o
}

// chooseOffering is a fresh choice for an instance or a template that exists.
func (h *holder) chooseOffering() (choice, error) {
	r, own := h.ranking, h.ranking.permitted[h.deployed.InstanceTypes[0]]
	best := h.bestOffering(lo.Compact(append(slices.Clip(r.ranked), own)))
	// Under zone_match = "all", types rank by their mean price. One that ranks lower can still have the cheapest zone,
	// and is not worth a switch: the plan that chose the deployed type passed it over too.
	if i := slices.Index(r.ranked, own); i >= 0 && h.ZoneMatch == query.AllZones && (h.staysHome || !h.reselects()) {
		best = cmp.Or(h.bestOffering(r.ranked[:i+1]), best)
	} else if fresh, err := r.choose(); err == nil && !h.staysHome {
		return fresh, nil
	}
	switch {
	case best == nil && h.staysHome:
		return choice{}, r.tooFew("keep", fmt.Sprintf("No instance type matches and can launch in %s, where the %s is. To move it, which replaces an instance, give other zones or subnets.%s",
			cmp.Or(h.deployed.SubnetID, h.deployed.Zone), h.kind().Noun(), r.nearestStandIn()))
	case best == nil:
		return r.choose()
	case len(r.permitted) < h.MinTypes:
		return choice{}, r.checkLength(r.ranked)
	}
	return r.leadWith(best), nil
}
