package rank

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// Choice is a list of types and one offering, before they are written out as a Result.
type Choice struct {
	*Table
	Types []*Candidate
	// Selected is nil only where min_instance_types allows it.
	Selected *Offering
}

// Choose takes the best types. A node group has one capacity type, so there the best offering settles that first.
func (t *Table) Choose() (Choice, error) {
	choice, err := t.chooseHere()
	if err != nil || choice.Selected == nil || (!t.options.OneCapacityType && !t.request.ManagedNodeGroup()) {
		return choice, err
	}
	first := choice.Selected.EKSCapacityType()
	best, err := t.ForNodeGroup(first).chooseHere()
	if err == nil && best.Selected != nil {
		return best, nil
	}
	// The types that can be had as one capacity type may be too few, where those of the next are not.
	capacityTypes := lo.Uniq(lo.Map(availableOfferings(t.Ranked), func(o *Offering, _ int) string { return o.EKSCapacityType() }))
	for _, capacityType := range lo.Without(capacityTypes, first) {
		if next, failed := t.ForNodeGroup(capacityType).chooseHere(); failed == nil && next.Selected != nil {
			return next, nil
		}
	}
	return best, err
}

func (t *Table) chooseHere() (Choice, error) {
	types := t.Additions(nil, t.Limit())
	// Reservations that are too small rank first, and must not crowd out one
	// that holds the target, or the only type that can.
	best, listed := BestLaunchable(t.Ranked), BestLaunchable(types)
	if best != nil && (listed == nil || (best.Reservation != nil && listed.Reservation == nil)) {
		types = slices.SortedFunc(slices.Values(t.LeadWith(best).Types), t.compare)
	}
	if err := t.CheckSize(types); err != nil {
		return Choice{}, err
	}
	return t.SelectFrom(types)
}

// SelectFrom picks the offering to launch from a list of types.
func (t *Table) SelectFrom(types []*Candidate) (Choice, error) {
	choice := Choice{Table: t, Types: types, Selected: BestLaunchable(types)}
	switch {
	case choice.Selected == nil && t.request.MinTypes > 0:
		return choice, t.tooFew("target_capacity", fmt.Sprintf("No single offering can hold the whole target: the reservations of %s have too little room. "+
			"Add another capacity type, or set min_instance_types = 0 and use allocation.", strings.Join(Names(types), ", ")))
	case choice.Selected == nil || t.options.Lead == Unrelated:
		return choice, nil
	case t.options.Lead == FirstTypeLeads:
		first, _ := lo.Find(types, func(c *Candidate) bool { return slices.ContainsFunc(c.Offerings, (*Offering).Launchable) })
		choice.Selected = BestLaunchable([]*Candidate{first})
	}
	lead := t.Permitted[choice.Selected.InstanceType.Name]
	choice.Types = append([]*Candidate{lead}, lo.Without(types, lead)...)
	return choice, nil
}

// LeadWith makes the choice of one offering, followed by the best other types.
func (t *Table) LeadWith(selected *Offering) Choice {
	types := []*Candidate{t.Permitted[selected.InstanceType.Name]}
	return Choice{Table: t, Types: append(types, t.Additions(types, t.Limit())...), Selected: selected}
}

// CheckSize refuses a list that is too short or not varied enough.
func (t *Table) CheckSize(list []*Candidate) error {
	if t.shortlist.NoFit != nil {
		return t.shortlist.NoFit
	}
	if len(list) < t.request.MinTypes {
		if len(list) == 0 {
			return t.tooFew("min_instance_types", "No instance type matches.")
		}
		message := fmt.Sprintf("min_instance_types is %d, and only these match: %s.", t.request.MinTypes, strings.Join(Names(list), ", "))
		if larger := lo.Filter(t.Ranked, func(c *Candidate, _ int) bool { return c.Size.nodes() > NodeCount(list) }); len(larger) > 0 {
			next := lo.MinBy(larger, func(a, b *Candidate) bool { return a.Size.nodes() < b.Size.nodes() })
			message += fmt.Sprintf(" Other types fit the pods, but a group has one size, and they need more nodes: %s needs %d. Raise min_nodes to let them in.",
				next.Name, next.Size.nodes())
		}
		return t.tooFew("min_instance_types", message)
	}
	if unmet := t.unmet(list); len(unmet) > 0 {
		return t.tooFew("requirement", fmt.Sprintf("min_values asks for %d values of %s, and the best %d of %d matching types have %d. Widen the filters, or raise limit.",
			unmet[0].MinValues, unmet[0].Key, len(list), len(t.Ranked), len(unmet[0].seen)))
	}
	return nil
}

// availableOfferings returns those of all the types, best first.
func availableOfferings(types []*Candidate) []*Offering {
	offerings := lo.FlatMap(types, func(c *Candidate, _ int) []*Offering { return c.Available })
	slices.SortFunc(offerings, compareOfferings)
	return offerings
}

// BestLaunchable returns the best offering of some types that can launch the whole target, or nil.
func BestLaunchable(types []*Candidate) (best *Offering) {
	for _, c := range types {
		if o, found := lo.Find(c.Offerings, (*Offering).Launchable); found && (best == nil || compareOfferings(o, best) < 0) {
			best = o
		}
	}
	return best
}
