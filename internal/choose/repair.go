package choose

import (
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// rankingToRepairIn picks a node group's capacity type for a repair: its present one if still permitted, else
// that of the fresh choice, else that of the best offering of its first permitted type.
func (h *holder) rankingToRepairIn() *ranking {
	if h.kind() != capacity.NodeGroupKind {
		return h.ranking
	}
	if own := h.ranking.forNodeGroup(h.deployed.Purchase.EKSCapacityType()); len(own.permitted) > 0 {
		return own
	}
	if h.fresh.selected != nil {
		return h.fresh.ranking
	}
	for _, name := range slices.Concat(h.deployed.InstanceTypes, namesOf(h.fresh.types)) {
		if permitted := h.ranking.permitted[name]; permitted != nil {
			return h.ranking.forNodeGroup(permitted.offerings[0].EKSCapacityType())
		}
	}
	return h.ranking
}

// repair returns the deployed choice, less what the arguments no longer permit,
// with the gaps filled. With onlyAvailable, what is unavailable goes too.
func (h *holder) repair(r *ranking, onlyAvailable bool) (choice, error) {
	survives := func(name string) bool {
		if r.permitted[name] == nil || (h.staysHome && !slices.ContainsFunc(r.permitted[name].offerings, r.atHome)) {
			return false
		}
		// Drop a type that was chosen for a reservation that it can no longer use.
		return (!onlyAvailable || !lo.HasKey(r.funnel, name)) && (!h.ReservationsComeFirst || !h.lostReservation(r, name))
	}
	if h.kind().HoldsOneOffering() {
		return h.repairOffering(r, survives(h.deployed.InstanceTypes[0]) && !onlyAvailable)
	}
	survivors := lo.FilterMap(h.deployed.InstanceTypes, func(name string, _ int) (*candidate, bool) { return r.permitted[name], survives(name) })
	types, anySurvived := h.refill(r, lo.Slice(survivors, 0, h.Limit))
	if lead := h.largeEnoughLead(r, types); lead != nil {
		// If the lead is in the list already it changes places with the first type, and otherwise it takes that one's place.
		others := lo.Replace(types, lead, types[0], 1)[1:]
		types = append([]*candidate{lead}, others...)
	}
	if r.checkLength(types) != nil || len(types) == 0 {
		return h.fresh, h.freshErr
	}
	held := choice{r, types, h.closestOffering(types[0])}
	if anySurvived && (!onlyAvailable || held.selected.Launchable()) {
		return held, nil
	}
	// The new types may have only reservations that are too small, in which case a fresh choice does better.
	if refilled, err := r.selectFrom(types); err == nil && refilled.selected != nil {
		return refilled, nil
	}
	return h.fresh, h.freshErr
}

// refill puts the best other types where deployed ones have gone, so that the survivors stay in their places.
func (h *holder) refill(r *ranking, survivors []*candidate) (types []*candidate, anySurvived bool) {
	length := min(max(len(h.deployed.InstanceTypes), h.MinTypes), h.Limit)
	added := r.additions(survivors, length)
	// If the list is full and needs more variety, types leave it.
	for len(survivors) > 0 && len(r.unmet(slices.Concat(survivors, added))) > 0 {
		survivors = lo.Without(survivors, r.leastMissed(survivors))
		added = r.additions(survivors, length)
	}
	for _, name := range h.deployed.InstanceTypes {
		if slices.Contains(survivors, r.permitted[name]) {
			types = append(types, r.permitted[name])
		} else if len(added) > 0 {
			types, added = append(types, added[0]), added[1:]
		}
	}
	return append(types, added...), len(survivors) > 0
}

func (h *holder) repairOffering(r *ranking, survives bool) (choice, error) {
	if !survives {
		return h.fresh, h.freshErr
	}
	if len(r.permitted) < h.MinTypes {
		return choice{}, r.checkLength(r.ranked)
	}
	return r.leadWith(h.closestOffering(r.permitted[h.deployed.InstanceTypes[0]])), nil
}

// lostReservation reports whether a permitted type was deployed in a reservation that it can no longer use.
func (h *holder) lostReservation(r *ranking, name string) bool {
	return lo.FromPtr(h.deployed.Purchase).ReservationID != "" && name == h.deployed.InstanceTypes[0] && !slices.ContainsFunc(r.permitted[name].offerings, h.isTargeted)
}

func (h *holder) isTargeted(o *rank.Offering) bool { return h.deployed.Purchase.Targets(o.Reservation) }

// runsOwnInstances reports an offering whose reservation holds some of the object's instances.
func (h *holder) runsOwnInstances(o *rank.Offering) bool {
	return o.Reservation != nil && h.Market.Replaced[o.ReservationID()] > 0
}

// closestOffering returns the offering of a type that agrees with as much as possible of what the object fixes.
func (h *holder) closestOffering(c *candidate) *rank.Offering {
	d, offerings := &h.deployed, c.offerings
	for _, agrees := range []func(*rank.Offering) bool{
		func(o *rank.Offering) bool { return h.ranking.atHome(o) || !h.staysHome },
		h.isTargeted,
		h.buysAs,
		h.inOwnMarket,
		func(o *rank.Offering) bool { return o.Zone.Is(d.Zone) },
		func(o *rank.Offering) bool { return hasSubnet(o, d.SubnetID) },
		(*rank.Offering).HoldsTarget,
		// A group with a list of types names no reservation, so prefer one in which its instances already run.
		h.runsOwnInstances,
		(*rank.Offering).Available,
	} {
		offerings = lo.CoalesceSliceOrEmpty(lo.Filter(offerings, func(o *rank.Offering, _ int) bool { return agrees(o) }), offerings)
	}
	return h.inOwnSubnet(offerings[0])
}

func (h *holder) inOwnMarket(o *rank.Offering) bool {
	return h.deployed.Purchase == nil || slices.Contains(h.deployed.Purchase.Markets(), o.Market())
}

// buysAs reports whether the object could launch an offering without a change to its capacity type.
func (h *holder) buysAs(o *rank.Offering) bool {
	own := h.deployed.Purchase
	switch {
	case own == nil:
		return true
	case !h.inOwnMarket(o), h.kind() == capacity.NodeGroupKind && own.EKSCapacityType() != o.EKSCapacityType():
		return false
	case own.ReservationID != "" || own.ReservationType != "":
		return o.Reservation != nil
	case own.ReservationGroupARN != "":
		// EC2 launches into a member with room, and else on-demand. The object is the same either way.
		return true
	}
	// Moving into a reservation is a change only for a template or instance that buys plain on-demand, and only if
	// on-demand is still permitted. Otherwise assume that it already runs in an open reservation.
	return o.Reservation == nil || !own.InTemplate || !h.Wants(capacity.OnDemand) || len(own.Markets()) > 1
}
