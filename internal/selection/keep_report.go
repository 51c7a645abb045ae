package selection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
)

func (k *keeper) newWarning(b *board) Warning {
	if b.market.Deployed != nil {
		return Warning{"Nothing to keep yet", fmt.Sprintf("The %s names no instance type, so the choice is fresh.", k.Object())}
	}
	return Warning{"Nothing to keep yet", fmt.Sprintf("There is no %s in %s, so the choice is fresh. That is expected before the first apply. "+
		"After it, check the name: until it matches, every plan chooses afresh.", k.Object(), b.catalog.Region)}
}

// conclude compares a choice with what is deployed, and tells a reviewer why
// they differ. The status and cause apply only if they do.
func (k *keeper) conclude(c choice, status KeepStatus, cause string) outcome {
	result := outcome{choice: c, status: Kept, held: !k.SwitchOnShortage}
	if changes := k.changes(c); len(changes) > 0 {
		result.status = status
		detail := fmt.Sprintf("The %s changes, because %s:\n%s", k.Object(), cmp.Or(cause, "the arguments or AWS no longer permit it as it is"), bullets(changes))
		if k.Kind == KeepList && len(c.types) > 0 {
			detail += "\n" + fmt.Sprintf(`An apply does not update keep.instance_types. Until you set it to ["%s"], the market can move this choice again.`,
				strings.Join(candidateNames(c.types), `", "`))
		}
		result.warnings = append(result.warnings, Warning{"The held choice was " + string(status), detail})
	}
	if troubles := k.troubles(c); len(troubles) > 0 {
		advice := lo.Ternary(k.SwitchOnShortage, "Nothing available could replace it.", "Set switch_on_shortage or reselect to move.")
		result.warnings = append(result.warnings, Warning{
			"The held choice may not launch",
			fmt.Sprintf("The choice for the %s is held, although:\n%s\n%s", k.Object(), bullets(troubles), advice),
		})
	}
	if k.Reselect {
		result.savings, _ = k.savings(c)
	}
	return result
}

func bullets(lines []string) string { return "  - " + strings.Join(lines, "\n  - ") }

func (k *keeper) changes(c choice) []string {
	before, after := k.deployed.InstanceTypes, candidateNames(c.types)
	if k.single() {
		after = lo.Slice(after, 0, lo.Ternary(c.selected == nil, 0, 1))
	}
	left, came := lo.Difference(before, after)
	var changes []string
	for _, name := range left {
		changes = append(changes, because(name+" left", k.whyLeft(c, name)))
	}
	if len(came) > 0 {
		short := len(after) > len(before) && len(after) == c.request.MinTypes
		changes = append(changes, because(joinNames(came)+" came in", lo.Ternary(short, fmt.Sprint("min_instance_types is ", len(after)), "")))
	}
	if !slices.Equal(lo.Without(before, left...), lo.Without(after, came...)) {
		changes = append(changes, "the order is now "+joinNames(after))
	}
	if c.selected != nil {
		changes = append(changes, k.moves(c.selected)...)
	}
	// A type that stays can still have lost its place.
	if lead := before[0]; len(changes) > 0 && slices.Contains(after, lead) {
		if why := k.whyNotHere(c, lead); why != "" && (c.selected == nil || c.selected.launchable()) {
			changes = append(changes, "as deployed, "+because(lead, why))
		}
	}
	return changes
}

func because(what, why string) string { return strings.TrimSuffix(what+": "+why, ": ") }

func (k *keeper) whyLeft(c choice, name string) string {
	if _, rejected := c.funnel[name]; rejected || c.permitted[name] == nil {
		return c.funnel.explain(name, c.catalog)
	}
	overLimit := len(k.deployed.InstanceTypes) > c.limit()
	return cmp.Or(k.whyNotHere(c, name), lo.Ternary(overLimit, fmt.Sprint("limit is ", c.limit()), ""))
}

// whyNotHere says what is wrong with the offering that the object has of a permitted type, or returns "".
func (k *keeper) whyNotHere(c choice, name string) string {
	d := k.deployed
	if name != d.InstanceTypes[0] {
		return ""
	}
	if k.lostReservation(c.board, name) {
		return "reservation " + d.ReservationID + " " + cmp.Or(c.whyMissed(d.ReservationID), "is ruled out by the arguments")
	}
	if held := k.pinned(c.board, c.permitted[name]); !held.launchable() {
		return trouble(held)
	}
	return ""
}

// moves lists the settings that the object fixes and the selected offering changes.
func (k *keeper) moves(o *option) []string {
	var moves []string
	compare := func(what, before, after string, same bool) {
		if before != "" && !same {
			moves = append(moves, fmt.Sprintf("the %s goes from %s to %s", what, before, cmp.Or(after, "none")))
		}
	}
	d := k.deployed
	compare("node group's capacity type", d.EKSCapacityType, o.EKSCapacityType(), d.EKSCapacityType == o.EKSCapacityType())
	compare("capacity type", string(d.CapacityType), string(o.CapacityType), d.CapacityType == o.CapacityType)
	compare("reservation", d.ReservationID, o.ReservationID(), d.ReservationID == o.ReservationID())
	compare("zone", d.Zone, o.Zone.String(), o.Zone.Is(d.Zone))
	// Without subnets in the place, the subnet is not ours to choose.
	compare("subnet", d.SubnetID, o.SubnetID, o.SubnetID == "" || d.SubnetID == o.SubnetID)
	return moves
}

// troubles lists what the market has against a choice.
func (k *keeper) troubles(c choice) []string {
	var troubles []string
	for _, t := range k.inEveryZone(c) {
		if rejection, rejected := c.funnel[t.Name]; rejected {
			troubles = append(troubles, t.Name+": "+rejection.String())
		}
	}
	if o := c.selected; len(troubles) == 0 && o != nil && !o.launchable() {
		troubles = append(troubles, o.InstanceType.Name+": "+trouble(o))
	}
	return troubles
}

// inEveryZone returns the held types that may launch anywhere in the place, and so answer to zone_match.
func (k *keeper) inEveryZone(c choice) []*candidate {
	switch {
	case !k.single():
		return c.types
	case k.deployed.Zone != "" || k.deployed.SubnetID != "" || c.selected == nil || c.selected.Reservation != nil:
		return nil
	}
	return c.types[:1]
}

func trouble(o *option) string {
	if o.available() {
		return fmt.Sprintf("reservation %s has room for %d of %d instances", o.ReservationID(), o.Room, o.size.count)
	}
	return o.blocked.text + " in " + o.Zone.String()
}
