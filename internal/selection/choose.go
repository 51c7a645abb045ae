package selection

import (
	"fmt"
	"slices"

	"github.com/samber/lo"
)

// choice is a decision, before it is written out as a Result.
type choice struct {
	*board
	types []*candidate
	// selected is nil only where min_instance_types allows it.
	selected *option
}

// choose decides afresh. A node group takes one capacity type, so the best
// offering settles that first.
func (b *board) choose() (choice, error) {
	fresh, err := b.chooseHere()
	if err != nil || fresh.selected == nil || !b.request.forNodeGroup() {
		return fresh, err
	}
	first := fresh.selected.EKSCapacityType()
	best, err := b.forNodeGroup(first).chooseHere()
	if err == nil && best.selected != nil {
		return best, nil
	}
	// The types that can be had as one capacity type may be too few, where those of the next are not.
	capacityTypes := lo.Uniq(lo.Map(availableOptions(b.ranked), func(o *option, _ int) string { return o.EKSCapacityType() }))
	for _, capacityType := range lo.Without(capacityTypes, first) {
		if next, failed := b.forNodeGroup(capacityType).chooseHere(); failed == nil && next.selected != nil {
			return next, nil
		}
	}
	return best, err
}

func (r *Request) forNodeGroup() bool {
	return r.managedNodeGroup() || (r.Keep != nil && r.Keep.Kind == KeepNodeGroup)
}

func (b *board) chooseHere() (choice, error) {
	types := b.additions(nil, b.limit())
	// Reservations that are too small rank first, and must not crowd out one
	// that holds the target, or the only type that can.
	best, listed := bestLaunchable(b.ranked), bestLaunchable(types)
	if best != nil && (listed == nil || (best.Reservation != nil && listed.Reservation == nil)) {
		types = b.leadWith(best).types
		slices.SortFunc(types, b.compare)
	}
	if err := b.checkSize(types); err != nil {
		return choice{}, err
	}
	return b.selectFrom(types)
}

// selectFrom picks the offering to launch. Under keep its type leads the list,
// since that is how the next plan will know it.
func (b *board) selectFrom(types []*candidate) (choice, error) {
	c := choice{board: b, types: types, selected: bestLaunchable(types)}
	if c.selected == nil {
		if b.request.MinTypes == 0 {
			return c, nil
		}
		return c, b.tooFew("target_capacity", fmt.Sprintf("No single offering can hold the whole target: the reservations of %s have too little room. "+
			"Add another capacity type, or set min_instance_types = 0 and use allocation.", joinNames(candidateNames(types))))
	}
	keep := b.request.Keep
	if keep == nil {
		return c, nil
	}
	if !keep.single() {
		lead, _ := lo.Find(types, func(t *candidate) bool { return slices.ContainsFunc(t.options, (*option).launchable) })
		c.selected = bestLaunchable([]*candidate{lead})
	}
	lead := b.permitted[c.selected.InstanceType.Name]
	c.types = append([]*candidate{lead}, lo.Without(types, lead)...)
	return c, nil
}

// leadWith makes the choice of one offering, followed by the best other types.
func (b *board) leadWith(selected *option) choice {
	types := []*candidate{b.permitted[selected.InstanceType.Name]}
	return choice{board: b, types: append(types, b.additions(types, b.limit())...), selected: selected}
}

// availableOptions returns those of all the types, best first.
func availableOptions(types []*candidate) []*option {
	options := lo.FlatMap(types, func(c *candidate, _ int) []*option { return c.available })
	slices.SortFunc(options, compareOptions)
	return options
}

func bestLaunchable(types []*candidate) (best *option) {
	for _, c := range types {
		if o, found := lo.Find(c.options, (*option).launchable); found && (best == nil || compareOptions(o, best) < 0) {
			best = o
		}
	}
	return best
}
