package keep

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// situation is the choices that the rules decide between.
type situation struct {
	*Request
	found Found
	// deployed is the part of what was found that bears on the request.
	deployed Deployed
	table    *rank.Table

	// fresh is what would be chosen with nothing deployed.
	fresh    rank.Choice
	freshErr error
	// repaired is what is deployed, less what the arguments no longer permit, with the gaps filled.
	repaired  rank.Choice
	repairErr error
	// held is the same, except that switch_on_shortage also replaces what is unavailable.
	held rank.Choice
	// Under switch_on_shortage, one of these is set if the market has something against the deployed choice.
	movedByShortage, stuck bool
	// savings compares held with fresh.
	savings savings
}

func assess(request *Request, found Found, table *rank.Table) *situation {
	deployed := lo.FromPtr(found.Deployed).relevantTo(table.Request())
	s := &situation{Request: request, found: found, deployed: deployed, table: table}
	if s.fresh, s.freshErr = table.Choose(); s.freshErr != nil && s.Reselect {
		s.fresh, s.freshErr = cmp.Or(table.WithLikeliestWeights(), table).Choose()
	}
	if len(deployed.InstanceTypes) == 0 || s.Reselect {
		return s
	}
	table = s.tableToRepairIn()
	if s.repaired, s.repairErr = s.repair(table, false); s.repairErr != nil {
		return s
	}
	s.held = s.repaired
	if s.SwitchOnShortage && len(s.troubles(s.held)) > 0 {
		// With nothing to switch to, holding on is better than failing the plan.
		moved, err := s.repair(table, true)
		if s.stuck = err != nil || moved.Selected == nil; !s.stuck {
			s.held, s.movedByShortage = moved, true
		}
	}
	s.savings = s.savingsOver(s.held)
	return s
}

// tableToRepairIn keeps a node group on its capacity type for as long as the arguments permit it.
func (s *situation) tableToRepairIn() *rank.Table {
	table := s.table.ForNodeGroup(s.deployed.EKSCapacityType)
	switch {
	case len(table.Permitted) > 0 || s.freshErr != nil:
		return table
	case s.fresh.Selected != nil || !s.InCluster:
		return s.fresh.Table
	}
	// No selected offering has settled the new capacity type, and the group can have only one.
	for _, name := range slices.Concat(s.deployed.InstanceTypes, rank.Names(s.fresh.Types)) {
		if permitted := s.table.Permitted[name]; permitted != nil {
			return s.table.ForNodeGroup(permitted.Offerings[0].EKSCapacityType())
		}
	}
	return s.table
}

// needsSeveralOfferings reports a group whose target is too large for any one
// reservation, which min_instance_types = 0 permits. Its first plan selected no
// offering, so later plans must select none either.
func (s *situation) needsSeveralOfferings(c rank.Choice) bool {
	return c.Request().MinTypes == 0 && !s.OneOffering && s.deployed.EKSCapacityType == "" && s.deployed.ReservationID == "" && s.deployed.ReservationGroupARN == "" &&
		!slices.ContainsFunc(c.Types, func(t *rank.Candidate) bool { return slices.ContainsFunc(t.Offerings, (*rank.Offering).HoldsTarget) })
}
