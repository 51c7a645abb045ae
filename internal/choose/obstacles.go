package choose

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// Obstacle is what stands against one type.
type Obstacle struct{ InstanceType, Reason string }

// obstacles says why the types or the selected offering of a choice cannot launch now.
func (h *holder) obstacles(c choice) (found []Obstacle) {
	// An object that is billed in a way that has no prices launches all the same.
	onlyUnpriced := func(r filter.Rejection) bool { return h.Unpriced && r.Step == rank.StepNoPrice }
	for _, t := range h.neededInEveryZone(c) {
		if rejection, rejected := c.funnel[t.Name]; rejected && !onlyUnpriced(rejection) {
			found = append(found, Obstacle{t.Name, rejection.String()})
		}
	}
	if o := c.selected; len(found) == 0 && o != nil && !onlyUnpriced(o.Blocked) && (!o.Available() || !c.holdsTarget(o)) {
		found = append(found, Obstacle{o.InstanceType.Name, whyNotLaunchable(o)})
	}
	return found
}

// neededInEveryZone returns the types that the object may launch in any zone of the place, so that zone_match applies to them.
func (h *holder) neededInEveryZone(c choice) []*candidate {
	switch {
	case !h.kind().HoldsOneOffering():
		return c.types
	case h.deployed.Zone != "" || h.deployed.SubnetID != "" || c.selected == nil || c.selected.Reservation != nil:
		return nil
	}
	return c.types[:1]
}

func whyNotLaunchable(o *rank.Offering) string {
	if o.Available() {
		return fmt.Sprintf("reservation %s has room for %d of %d instances", o.ReservationID(), o.Room, o.Size.Count)
	}
	return o.Blocked.Reason + " in " + o.Zone.String()
}

// inTargetedGroup reports an offering in a member of the reservation group that the object targets.
func (r *ranking) inTargetedGroup(o *rank.Offering) bool {
	own := lo.FromPtr(r.Deployed).Purchase
	return o != nil && own.Targets(o.Reservation) && own.ReservationGroupARN != ""
}

// overflowsToOnDemand reports a choice in the reservation group that the object targets. EC2 launches what does not fit there on-demand.
func (c choice) overflowsToOnDemand() bool {
	return c.inTargetedGroup(c.selected) && c.Deployed.Purchase.ReservationType == ""
}

// holdsTarget also counts the other members of the reservation group that the object targets, since EC2 fills one after another.
func (r *ranking) holdsTarget(o *rank.Offering) bool {
	if o.HoldsTarget() || !r.inTargetedGroup(o) {
		return o.HoldsTarget()
	}
	return lo.SumBy(r.permitted[o.InstanceType.Name].available, func(member *rank.Offering) int64 {
		return lo.Ternary(r.inTargetedGroup(member) && (r.Deployed.Zone == "" || member.Zone == o.Zone), member.Room, 0)
	}) >= o.Size.Count
}
