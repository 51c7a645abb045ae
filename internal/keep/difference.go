package keep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// difference is how a choice differs from what is deployed.
type difference struct {
	// changes is empty only if nothing that feeds the object changes.
	changes []string
	// effects says what they do to the object, the gravest first.
	effects       []string
	before, after string
}

// gist is short enough for a title.
func (d difference) gist() string {
	return cmp.Or(strings.Join(lo.Slice(d.effects, 0, 2), ", "), lo.Ellipsis(strings.SplitN(d.changes[0], ":", 2)[0], 60))
}

func (d difference) String() string {
	lines := []string{bullets(d.changes), "", "  Before: " + d.before}
	if d.after != "" {
		lines = append(lines, "  After:  "+d.after)
	}
	if len(d.effects) > 0 {
		lines = append(lines, "", "That means "+strings.Join(d.effects, "; ")+".")
	}
	return strings.Join(lines, "\n")
}

// feed is all that a choice gives an object.
type feed struct {
	names   []string
	types   []*capacity.InstanceType
	weights map[string]int64
	// capacityType and amiType are empty where they are left open.
	capacityType, amiType string
}

func (s *situation) deployedFeed() feed {
	d := s.found.Deployed
	return feed{
		s.deployed.InstanceTypes, d.typesIn(s.table.Catalog()), d.Weights,
		cmp.Or(string(d.SoleCapacityType()), strings.Join(capacity.Strings(d.Markets), " and ")), d.AMIType,
	}
}

func (s *situation) feedOf(c rank.Choice) feed {
	types := c.Types
	if s.OneOffering {
		types = lo.Slice(types, 0, lo.Ternary(c.Selected == nil, 0, 1))
	}
	f := feed{names: rank.Names(types), types: rank.InstanceTypes(types), weights: map[string]int64{}, capacityType: s.deployedFeed().capacityType}
	for _, t := range types {
		if s.Weighted && t.Size.Weight > 0 {
			f.weights[t.Name] = t.Size.Weight
		}
	}
	if c.Selected != nil && s.changesCapacityType(c.Selected) {
		f.capacityType = string(c.Selected.CapacityType)
	}
	// Without a kubernetes block, no result has an AMI type.
	if f.amiType = s.deployed.AMIType; f.amiType != "" && c.Request().Kubernetes != nil {
		f.amiType = s.amiType(c)
	}
	return f
}

func (f feed) String() string {
	weighted := lo.Map(f.names, func(name string, _ int) string {
		return name + lo.Ternary(f.weights[name] > 0, fmt.Sprintf(" (%d)", f.weights[name]), "")
	})
	size := lo.Ternary(len(f.types) == 0, "", meanSize(f.types).String()+lo.Ternary(len(f.types) > 1, " on average", ""))
	return strings.Join(lo.Compact([]string{cmp.Or(joinNames(weighted), "no types"), size, f.capacityType, f.amiType}), "; ")
}

func (s *situation) differenceTo(c rank.Choice) difference {
	before, after := s.deployedFeed(), s.feedOf(c)
	changes := s.listChanges(c, before.names, after.names)
	if stay := lo.Intersect(after.names, before.names); lo.SomeBy(stay, func(name string) bool { return before.weights[name] != after.weights[name] }) {
		changes = append(changes, fmt.Sprintf("the weights go from %s to %s", before.weightsText(), after.weightsText()))
	}
	if before.amiType != after.amiType {
		changes = append(changes, fmt.Sprintf("the AMI type goes from %s to %s", before.amiType, cmp.Or(after.amiType, "null, since no single one is known to suit these types")))
	}
	if c.Selected != nil {
		changes = append(changes, s.moves(c.Selected, before, after)...)
	}
	if len(changes) == 0 {
		return difference{}
	}
	// The first type can stay in the list and still have lost its zone, subnet or reservation.
	if lead := before.names[0]; slices.Contains(after.names, lead) {
		if why := s.whyNotHere(c, lead); why != "" && (c.Selected == nil || c.Selected.Launchable()) {
			changes = append(changes, "as deployed, "+because(lead, why))
		}
	}
	return difference{changes, effects(before, after), before.String(), after.String()}
}

// whyBeyondRepair is the difference where no choice is left at all.
func (s *situation) whyBeyondRepair() difference {
	changes := lo.FilterMap(s.deployed.InstanceTypes, func(name string, _ int) (string, bool) {
		if s.table.Permitted[name] != nil {
			return "", false
		}
		return because(name+" is not permitted", s.table.Funnel.Explain(name, s.table.Catalog())), true
	})
	return difference{changes: append(changes, "no repair is possible: "+s.repairErr.Error()), before: s.deployedFeed().String()}
}

func (f feed) weightsText() string {
	if len(f.weights) == 0 {
		return "none"
	}
	return joinNames(lo.Map(f.names, func(name string, _ int) string { return fmt.Sprint(f.weights[name]) }))
}

func (s *situation) listChanges(c rank.Choice, before, after []string) []string {
	left, came := lo.Difference(before, after)
	changes := lo.Map(left, func(name string, _ int) string { return because(name+" left", s.whyLeft(c, name)) })
	if len(came) > 0 {
		short := len(after) > len(before) && len(after) == c.Request().MinTypes
		changes = append(changes, because(joinNames(came)+" came in", lo.Ternary(short, fmt.Sprint("min_instance_types is ", len(after)), "")))
	}
	if !slices.Equal(lo.Without(before, left...), lo.Without(after, came...)) {
		changes = append(changes, "the order is now "+joinNames(after))
	}
	return changes
}

func because(what, why string) string { return strings.TrimSuffix(what+": "+why, ": ") }

func (s *situation) whyLeft(c rank.Choice, name string) string {
	if _, rejected := c.Funnel[name]; rejected || c.Permitted[name] == nil {
		return c.Funnel.Explain(name, c.Catalog())
	}
	overLimit := len(s.deployed.InstanceTypes) > c.Limit()
	return cmp.Or(s.whyNotHere(c, name), lo.Ternary(overLimit, fmt.Sprint("limit is ", c.Limit()), ""))
}

// whyNotHere says what is wrong with the offering that the object has of a permitted type, or returns "".
func (s *situation) whyNotHere(c rank.Choice, name string) string {
	d := s.deployed
	if name != d.InstanceTypes[0] {
		return ""
	}
	if s.lostReservation(c.Table, name) {
		if !c.Request().Wants(capacity.Reserved) {
			return "it is in reservation " + d.ReservationID + ", and capacity_types lacks reserved"
		}
		return "reservation " + d.ReservationID + " " + cmp.Or(c.WhyUnused(d.ReservationID), "is ruled out by the arguments")
	}
	if held := s.deployedOffering(c.Table, c.Permitted[name]); !held.Launchable() {
		return trouble(held)
	}
	return ""
}

func (s *situation) changesCapacityType(o *rank.Offering) bool {
	d := &s.deployed
	return (d.EKSCapacityType != "" && d.EKSCapacityType != o.EKSCapacityType()) || (d.CapacityType != "" && d.CapacityType != o.CapacityType) || !d.allowsMarketOf(o)
}

// moves lists the settings that the object fixes and the selected offering changes.
func (s *situation) moves(o *rank.Offering, before, after feed) []string {
	var moves []string
	compare := func(what, was, is string, same bool) {
		if was != "" && !same {
			moves = append(moves, fmt.Sprintf("the %s goes from %s to %s", what, was, cmp.Or(is, "none")))
		}
	}
	d := &s.deployed
	compare("capacity type", before.capacityType, after.capacityType, !s.changesCapacityType(o))
	compare("reservation", d.ReservationID, o.ReservationID(), d.fixesReservationOf(o))
	compare("reservation", d.ReservationGroupARN, o.ReservationID(), o.Reservation == nil || d.fixesReservationOf(o))
	compare("zone", d.Zone, o.Zone.String(), d.fixesZoneOf(o))
	// If the data source was given no subnets, the subnet is not ours to choose.
	compare("subnet", d.SubnetID, o.SubnetID, o.SubnetID == "" || d.SubnetID == o.SubnetID)
	return moves
}
