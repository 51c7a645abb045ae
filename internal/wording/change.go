package wording

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
)

// gist is the worst that a change does, short enough for a title.
func gist(change *choose.Change) string {
	return cmp.Or(strings.Join(lo.Slice(effects(change), 0, 2), ", "), lo.Ellipsis(steps(change)[0].what, 60))
}

func describeChange(change *choose.Change) string {
	lines := []string{bullets(lo.Map(steps(change), func(s step, _ int) string { return because(s.what, s.why) })), "", "  Before: " + describeConfiguration(change.Before)}
	if change.Impossible == nil {
		lines = append(lines, "  After:  "+describeConfiguration(change.After))
	}
	lines = append(lines, movedFigures(change)...)
	if found := effects(change); len(found) > 0 {
		lines = append(lines, "", "That means "+strings.Join(found, "; ")+"."+lo.Ternary(found[0] == replacesInstance, " A new instance starts with a new root disk.", ""))
	}
	return strings.Join(lines, "\n")
}

// step is one part of a change, with its reason if it has one.
type step struct{ what, why string }

func steps(change *choose.Change) []step {
	before, after := change.Before, change.After
	all := lo.Map(change.Left, func(o choose.Obstacle, _ int) step {
		return step{o.InstanceType + lo.Ternary(change.Impossible == nil, " left", " is not permitted"), o.Reason}
	})
	if change.Impossible != nil {
		return append(all, step{"no repair is possible", change.Impossible.Error()})
	}
	note := func(happens bool, what, why string) {
		if happens {
			all = append(all, step{what, why})
		}
	}
	note(len(change.Came) > 0, joinNames(change.Came)+" came in", lo.Ternary(change.Lengthened, fmt.Sprint("min_instance_types is ", len(after.Names)), ""))
	note(change.Reordered, "the order is now "+joinNames(after.Names), "")
	note(change.Reweighted, fmt.Sprintf("the weights go from %s to %s", describeWeights(before), describeWeights(after)), "")
	note(before.AMIType != after.AMIType, fmt.Sprintf("the AMI type goes from %s to %s", before.AMIType, cmp.Or(after.AMIType, "null, since no single one is known to suit these types")), "")
	for _, move := range change.Moves {
		note(true, fmt.Sprintf("the %s goes from %s to %s", move.Setting, move.From, cmp.Or(move.To, "none")), "")
	}
	if displaced := change.Displaced; displaced != nil {
		note(true, "as deployed, "+displaced.InstanceType, displaced.Reason)
	}
	return all
}

func describeConfiguration(c choose.Configuration) string {
	weighted := lo.Map(c.Names, func(name string, _ int) string {
		return name + lo.Ternary(c.Weights[name] > 0, fmt.Sprintf(" (%d)", c.Weights[name]), "")
	})
	return strings.Join(lo.Compact([]string{cmp.Or(joinNames(weighted), "no types"), describeCapacityTypes(c), c.AMIType}), "; ")
}

func describeCapacityTypes(c choose.Configuration) string {
	return strings.Join(capacity.Strings(c.CapacityTypes), " and ")
}

func describeWeights(c choose.Configuration) string {
	if len(c.Weights) == 0 {
		return "none"
	}
	return joinNames(lo.Map(c.Names, func(name string, _ int) string { return fmt.Sprint(c.Weights[name]) }))
}

func because(what, why string) string { return what + lo.Ternary(why == "", "", ": "+why) }

func joinNames(names []string) string { return strings.Join(names, ", ") }

func bullets(lines []string) string { return "  - " + strings.Join(lines, "\n  - ") }
