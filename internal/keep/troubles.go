package keep

import (
	"fmt"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// troubles lists what the market has against a choice.
func (s *situation) troubles(c rank.Choice) []string {
	var troubles []string
	for _, t := range s.inEveryZone(c) {
		if rejection, rejected := c.Funnel[t.Name]; rejected {
			troubles = append(troubles, t.Name+": "+rejection.String())
		}
	}
	if o := c.Selected; len(troubles) == 0 && o != nil && (!o.Available() || !s.holdsTarget(c, o)) {
		troubles = append(troubles, o.InstanceType.Name+": "+trouble(o))
	}
	return troubles
}

// inEveryZone returns the held types that may launch in any of the given zones, so that zone_match applies to them.
func (s *situation) inEveryZone(c rank.Choice) []*rank.Candidate {
	switch {
	case !s.OneOffering:
		return c.Types
	case s.deployed.Zone != "" || s.deployed.SubnetID != "" || c.Selected == nil || c.Selected.Reservation != nil:
		return nil
	}
	return c.Types[:1]
}

func trouble(o *rank.Offering) string {
	if o.Available() {
		return fmt.Sprintf("reservation %s has room for %d of %d instances", o.ReservationID(), o.Room, o.Size.Count)
	}
	return o.Blocked.Reason + " in " + o.Zone.String()
}

// overflowsToOnDemand reports a choice in the reservation group that the object targets. EC2 launches what does not fit there on-demand.
func (s *situation) overflowsToOnDemand(c rank.Choice) bool {
	d := &s.deployed
	return d.ReservationGroupARN != "" && d.reservationType() == capacity.DefaultReservation && c.Selected != nil && d.fixesReservationOf(c.Selected)
}
