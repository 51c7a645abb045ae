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
		result.warnings = append(result.warnings, Warning{
			"The held choice was " + string(status),
			fmt.Sprintf("The %s changes, because %s:\n%s", k.Object(), cmp.Or(cause, "the arguments or AWS no longer permit it as it is"), bullets(changes)),
		})
	}
	if troubles := k.troubles(c); len(troubles) > 0 {
		advice := lo.Ternary(k.SwitchOnShortage, "Nothing available could replace it.", "Set switch_on_shortage or reselect to move.")
		result.warnings = append(result.warnings, Warning{
			"The held choice may not launch",
			fmt.Sprintf("The %s stays as it is, although:\n%s\n%s", k.Object(), bullets(troubles), advice),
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
		changes = append(changes, name+" left"+k.whyLeft(c, name))
	}
	if len(came) > 0 {
		changes = append(changes, joinNames(came)+" came in")
	}
	if len(changes) == 0 && !slices.Equal(before, after) {
		changes = append(changes, "the order is now "+joinNames(after))
	}
	if c.selected != nil {
		changes = append(changes, k.moves(c.selected)...)
	}
	return changes
}

func (k *keeper) whyLeft(c choice, name string) string {
	if _, rejected := c.funnel[name]; rejected || c.permitted[name] == nil {
		return ": " + c.funnel.explain(name, c.catalog)
	}
	if k.lostReservation(c.board, name) {
		return ": reservation " + k.deployed.ReservationID + " " + cmp.Or(c.whyMissed(k.deployed.ReservationID), "is ruled out")
	}
	if held := k.pinned(c.permitted[name]); k.single() && !held.launchable() {
		return ": " + trouble(held)
	}
	if len(k.deployed.InstanceTypes) > c.limit() {
		return fmt.Sprintf(": limit is %d", c.limit())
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
	if !k.single() {
		for _, t := range c.types {
			if rejection, rejected := c.funnel[t.Name]; rejected {
				troubles = append(troubles, t.Name+": "+rejection.String())
			}
		}
	}
	if o := c.selected; len(troubles) == 0 && o != nil && !o.launchable() {
		troubles = append(troubles, o.InstanceType.Name+": "+trouble(o))
	}
	return troubles
}

func trouble(o *option) string {
	if o.available() {
		return fmt.Sprintf("reservation %s has room for %d of %d instances", o.ReservationID(), o.Room, o.size.count)
	}
	return o.blocked.text + " in " + o.Zone.String()
}
