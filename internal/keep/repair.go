package keep

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// repair returns the deployed choice, less what the arguments no longer permit,
// with the gaps filled. With onlyAvailable, what is unavailable goes too.
func (s *situation) repair(table *rank.Table, onlyAvailable bool) (rank.Choice, error) {
	choice, err := s.repairIn(table, onlyAvailable)
	if err == nil && len(choice.Types) >= s.lengthIn(table) {
		return choice, nil
	}
	// Guessing what adopted weights stand for is better than leaving gaps.
	if guessed := table.WithLikeliestWeights(); guessed != nil {
		if other, failed := s.repairIn(guessed, onlyAvailable); failed == nil && (err != nil || len(other.Types) > len(choice.Types)) {
			choice, err = other, nil
		}
	}
	return choice, err
}

// lengthIn is how long a repaired list should be.
func (s *situation) lengthIn(table *rank.Table) int {
	return min(max(len(s.deployed.InstanceTypes), table.Request().MinTypes), table.Limit())
}

func (s *situation) repairIn(table *rank.Table, onlyAvailable bool) (rank.Choice, error) {
	// If the user asks for reservations, a type may have been chosen only for its reservation, and goes with it.
	// If the reservation was adopted, the type is the user's own choice, and stays.
	chosenForReservation := table.Request().Wants(capacity.Reserved) && !table.Request().FallsBackToOnDemand
	survives := func(name string) bool {
		_, rejected := table.Funnel[name]
		return table.Permitted[name] != nil && (!onlyAvailable || !rejected) && (!chosenForReservation || !s.lostReservation(table, name))
	}
	if s.OneOffering {
		return s.repairOffering(table, survives(s.deployed.InstanceTypes[0]) && !onlyAvailable)
	}
	survivors := lo.FilterMap(s.deployed.InstanceTypes, func(name string, _ int) (*rank.Candidate, bool) { return table.Permitted[name], survives(name) })
	types, anySurvived := s.refill(table, lo.Slice(survivors, 0, table.Limit()))
	if table.CheckSize(types) != nil || len(types) == 0 {
		return s.fresh, s.freshErr
	}
	held := rank.Choice{Table: table, Types: types, Selected: s.deployedOffering(table, types[0])}
	if anySurvived && (!onlyAvailable || held.Selected.Launchable()) {
		return held, nil
	}
	// The new types may have only reservations that are too small, in which case a fresh choice does better.
	if refilled, err := table.SelectFrom(types); err == nil && refilled.Selected != nil {
		return refilled, nil
	}
	return s.fresh, s.freshErr
}

// refill puts the best other types where deployed ones have gone, so that the survivors stay in their places.
func (s *situation) refill(table *rank.Table, survivors []*rank.Candidate) (types []*rank.Candidate, anySurvived bool) {
	size := s.lengthIn(table)
	added := table.Additions(survivors, size)
	// If the list is full and min_values needs more variety, types leave from its tail.
	for len(survivors) > 0 && !table.MeetsMinValues(slices.Concat(survivors, added)) {
		survivors = survivors[:len(survivors)-1]
		added = table.Additions(survivors, size)
	}
	for _, name := range s.deployed.InstanceTypes {
		if slices.Contains(survivors, table.Permitted[name]) {
			types = append(types, table.Permitted[name])
		} else if len(added) > 0 {
			types, added = append(types, added[0]), added[1:]
		}
	}
	return append(types, added...), len(survivors) > 0
}

func (s *situation) repairOffering(table *rank.Table, survives bool) (rank.Choice, error) {
	if !survives {
		return s.fresh, s.freshErr
	}
	if len(table.Permitted) < table.Request().MinTypes {
		return rank.Choice{}, table.CheckSize(table.Ranked)
	}
	return table.LeadWith(s.deployedOffering(table, table.Permitted[s.deployed.InstanceTypes[0]])), nil
}

// lostReservation reports whether a permitted type was deployed in a reservation that it can no longer use.
func (s *situation) lostReservation(table *rank.Table, name string) bool {
	d := &s.deployed
	return d.ReservationID != "" && name == d.InstanceTypes[0] && !slices.ContainsFunc(table.Permitted[name].Offerings, d.fixesReservationOf)
}

// deployedOffering returns the offering of a type that agrees with as much as possible of what the object fixes.
func (s *situation) deployedOffering(table *rank.Table, c *rank.Candidate) *rank.Offering {
	d, offerings := &s.deployed, c.Offerings
	prefer := func(agrees func(*rank.Offering) bool) {
		if agreeing := lo.Filter(offerings, func(o *rank.Offering, _ int) bool { return agrees(o) }); len(agreeing) > 0 {
			offerings = agreeing
		}
	}
	prefer(d.fixesReservationOf)
	prefer(func(o *rank.Offering) bool { return o.CapacityType == d.CapacityType })
	prefer(d.allowsMarketOf)
	prefer(d.fixesZoneOf)
	prefer(d.fixesSubnetOf)
	prefer((*rank.Offering).HoldsTarget)
	// A group that lists its types fixes no reservation, but its instances show which it was given.
	prefer(table.RunsOwnInstances)
	prefer((*rank.Offering).Available)
	if d.fixesSubnetOf(offerings[0]) {
		return offerings[0].InSubnet(d.SubnetID)
	}
	return offerings[0]
}

// asDeployed returns the deployed choice as it is, whatever the arguments say of it.
func (s *situation) asDeployed() rank.Choice {
	d := s.found.Deployed
	exemption := rank.Exemption{
		Nodes: max(1, lo.FromPtr(d.Size).Desired), CapacityType: lo.FirstOr(d.CapacityTypes(), s.table.Request().Wanted()[0]),
		EKSCapacityType: d.EKSCapacityType, Weighted: s.Weighted,
	}
	switch {
	case d.ReservationID != "" || d.reservationType() != capacity.DefaultReservation:
		exemption.Reservation = cmp.Or(s.table.Reservation(d.ReservationID), &capacity.Reservation{ID: d.ReservationID, Type: d.reservationType()})
	case exemption.CapacityType == capacity.Reserved:
		exemption.CapacityType = capacity.OnDemand
	}
	types := lo.Map(s.deployed.InstanceTypes, func(name string, _ int) *rank.Candidate {
		exemption.Name, exemption.Weight = name, d.Weights[name]
		return s.table.Exempt(exemption)
	})
	selected := *s.deployedOffering(s.table, types[0])
	if zone, fixed := s.table.Catalog().Zone(d.Zone); fixed {
		selected.Zone = zone
	}
	// If the data source was given no subnets, it names none.
	if selected.SubnetID != "" {
		selected.SubnetID = cmp.Or(d.SubnetID, selected.SubnetID)
	}
	return rank.Choice{Table: s.table, Types: types, Selected: &selected}
}

// holdsTarget also counts the other members of the reservation group that the object targets, since EC2 fills one after another.
func (s *situation) holdsTarget(c rank.Choice, o *rank.Offering) bool {
	if o.HoldsTarget() || s.deployed.ReservationGroupARN == "" || !s.deployed.fixesReservationOf(o) {
		return o.HoldsTarget()
	}
	return lo.SumBy(c.Permitted[o.InstanceType.Name].Available, func(member *rank.Offering) int64 {
		return lo.Ternary(s.deployed.fixesReservationOf(member) && (s.deployed.Zone == "" || member.Zone == o.Zone), member.Room, 0)
	}) >= o.Size.Count
}
