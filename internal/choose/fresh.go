package choose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// choice is a list of types and one offering, before they are written out as a Result.
type choice struct {
	*ranking
	types []*candidate
	// selected is nil only where min_instance_types allows it.
	selected *rank.Offering
}

// choose takes the best types. A node group has one capacity type, so there the best offering settles that first.
func (r *ranking) choose() (choice, error) {
	best, err := r.takeBest()
	if err != nil || best.selected == nil || (r.kind() != capacity.NodeGroupKind && !lo.FromPtr(r.Nodes).ForNodeGroup) {
		return best, err
	}
	if r.paysPremium() {
		// Prices alone settle it, or a change of bands could turn a spot group into an on-demand one.
		byPrice, _ := r.withoutPremium().takeBest()
		best.selected = cmp.Or(byPrice.selected, best.selected)
	}
	first := best.selected.EKSCapacityType()
	best, err = r.forNodeGroup(first).takeBest()
	if err == nil && best.selected != nil {
		return best, nil
	}
	// If the best capacity type has too few instance types, try the other capacity types, best first.
	capacityTypes := lo.Uniq(lo.Map(availableOfferings(r.ranked), func(o *rank.Offering, _ int) string { return o.EKSCapacityType() }))
	for _, capacityType := range lo.Without(capacityTypes, first) {
		if next, failed := r.forNodeGroup(capacityType).takeBest(); failed == nil && next.selected != nil {
			return next, nil
		}
	}
	return best, err
}

func (r *ranking) takeBest() (choice, error) {
	if r.paysPremium() && r.kind().HoldsOneOffering() {
		if best := r.leastInterruptedOffering(offeringsOf(r.ranked)); best != nil {
			picked := r.leadWith(best)
			return picked, r.checkLength(picked.types)
		}
	}
	types := r.additions(nil, r.Limit)
	// Reservations cost 0, so they rank first even when too small for the target. If they pushed the
	// best offering that holds the whole target off the list, put its type back.
	best, listed := bestLaunchable(r.ranked), bestLaunchable(types)
	if best != nil && (listed == nil || (best.Reservation != nil && listed.Reservation == nil)) {
		types = slices.SortedFunc(slices.Values(r.leadWith(best).types), r.compare)
	}
	if err := r.checkLength(types); err != nil {
		return choice{}, err
	}
	return r.selectFrom(types)
}

// selectFrom picks the offering to launch from a list of types.
func (r *ranking) selectFrom(types []*candidate) (choice, error) {
	picked := choice{ranking: r, types: types, selected: bestLaunchable(types)}
	switch {
	case picked.selected == nil && r.MinTypes > 0:
		return picked, r.tooFew("target_capacity", fmt.Sprintf("No single offering can hold the whole target: the reservations of %s have too little room. "+
			"Add another capacity type, or set min_instance_types = 0 and use allocation.", strings.Join(namesOf(types), ", ")))
	case picked.selected == nil || r.Keep == nil:
		return picked, nil
	case !r.kind().HoldsOneOffering():
		first, _ := lo.Find(types, func(c *candidate) bool { return c.bestLaunchable() != nil })
		picked.selected = first.bestLaunchable()
	}
	// The next plan knows the selected type only by its place at the head of the list.
	lead := r.permitted[picked.selected.InstanceType.Name]
	picked.types = append([]*candidate{lead}, lo.Without(types, lead)...)
	return picked, nil
}

// leadWith makes the choice of one offering, followed by the best other types.
func (r *ranking) leadWith(selected *rank.Offering) choice {
	types := []*candidate{r.permitted[selected.InstanceType.Name]}
	return choice{ranking: r, types: append(types, r.additions(types, r.Limit)...), selected: selected}
}

// checkLength refuses a list that is too short or not varied enough.
func (r *ranking) checkLength(list []*candidate) error {
	if r.Shortlist.NoFit != nil {
		return r.Shortlist.NoFit
	}
	if len(list) < r.MinTypes {
		if len(list) == 0 {
			return r.tooFew("min_instance_types", "No instance type matches."+r.nearestStandIn())
		}
		message := fmt.Sprintf("min_instance_types is %d, and only these match: %s.", r.MinTypes, strings.Join(namesOf(list), ", "))
		nodes := nodeCount(list)
		if larger := lo.Filter(r.ranked, func(c *candidate, _ int) bool { return c.Size.Nodes() > nodes }); len(larger) > 0 {
			next := lo.MinBy(larger, func(a, b *candidate) bool { return a.Size.Nodes() < b.Size.Nodes() })
			message += fmt.Sprintf(" Other types fit the pods, but a group has one size, and they need more nodes: %s needs %d. Raise min_nodes to let them in.",
				next.Name, next.Size.Nodes())
		}
		return r.tooFew("min_instance_types", message+r.nearestStandIn())
	}
	if unmet := r.unmet(list); len(unmet) > 0 {
		return r.tooFew(unmet[0].argument, unmet[0].shortfall(len(list), len(r.ranked)))
	}
	return nil
}

// availableOfferings returns those of all the types, best first.
func availableOfferings(types []*candidate) []*rank.Offering {
	offerings := lo.FlatMap(types, func(c *candidate, _ int) []*rank.Offering { return c.available })
	slices.SortFunc(offerings, rank.CompareOfferings)
	return offerings
}

// bestLaunchable returns the best offering of some types that can launch the whole target, or nil.
func bestLaunchable(types []*candidate) (best *rank.Offering) {
	for _, c := range types {
		if o := c.bestLaunchable(); o != nil && (best == nil || rank.CompareOfferings(o, best) < 0) {
			best = o
		}
	}
	return best
}

// bestLaunchable returns the type's best offering that can launch the whole target, or nil.
func (c *candidate) bestLaunchable() *rank.Offering {
	best, _ := lo.Find(c.offerings, (*rank.Offering).Launchable)
	return best
}

// TooFewError is an answer too small to use.
type TooFewError struct {
	// Argument is the one that set the minimum.
	Argument string
	Message  string
	Region   string
	// Considered is how many types the region has.
	Considered   int
	Rejected     []filter.FunnelRow
	Explanations map[string]string
	// Unrecorded is set if some type was rejected because the snapshot lacks its price.
	Unrecorded bool
}

func (e *TooFewError) Error() string { return e.Message }

// tooFew builds the error and appends the warnings to its message, because Terraform shows no warnings when a read fails.
func (r *ranking) tooFew(argument, message string) error {
	for _, warning := range slices.Concat(r.Warnings, r.missedReservations()) {
		message += " " + warning.Detail
	}
	return &TooFewError{
		Argument: argument, Message: message, Region: r.Catalog.Region, Considered: len(r.Catalog.Types), Rejected: r.funnel.Rows(),
		Explanations: r.explanations(r.funnel, r.ranked, "matches"),
		Unrecorded:   lo.SomeBy(lo.Values(r.funnel), func(each filter.Rejection) bool { return each.Argument == rank.SnapshotArgument }),
	}
}
