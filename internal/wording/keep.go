package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// The kinds of warning about a held choice.
const (
	NothingToKeep  capacity.WarningKind = "nothing_to_keep"
	SeveralMatch   capacity.WarningKind = "several_match"
	ChoiceChanged  capacity.WarningKind = "choice_changed"
	RepairWithheld capacity.WarningKind = "repair_withheld"
	NotChecked     capacity.WarningKind = "not_checked"
	Committed      capacity.WarningKind = "committed"
	MayNotLaunch   capacity.WarningKind = "may_not_launch"
	SizedByDefault capacity.WarningKind = "sized_by_default"
	DiskUnknown    capacity.WarningKind = "disk_unknown"
)

// Warnings returns all of an answer's, those about the kept object first.
func Warnings(a *engine.OfferingsAnswer) []capacity.Warning {
	switch a.Held.Status {
	case "":
		return a.Warnings
	case choose.New:
		return slices.Concat([]capacity.Warning{newWarning(a.Held.Object, a.Search)}, diskWarnings(a), a.Warnings)
	}
	return slices.Concat(heldWarnings(a.Held, a.Search), a.Warnings)
}

// title names an object so that no two objects share a warning's title.
func title(object choose.Object) string {
	keep, deployed := object.Keep, lo.FromPtr(object.Deployed)
	noun := keep.Kind.Noun()
	name := fmt.Sprintf("%s%s %q", strings.ToUpper(noun[:1]), noun[1:], cmp.Or(deployed.Name, string(keep.Name)))
	switch keep.Kind {
	case capacity.TypeListKind:
		name = "The list " + lo.Ellipsis(joinNames(deployed.InstanceTypes), 400)
	case capacity.NodeGroupKind:
		name += fmt.Sprintf(" of cluster %q", keep.Cluster)
	}
	return name + " in " + object.Region
}

func heldWarnings(held choose.Outcome, search resolve.Search) (warnings []capacity.Warning) {
	warn := func(kind capacity.WarningKind, headline, format string, values ...any) {
		warnings = append(warnings, kind.Warn(title(held.Object)+" "+headline, format, values...))
	}
	keep := held.Keep
	if len(search.Matches) > 1 {
		warn(SeveralMatch, "is one of several that match", "%d objects match the %s. The newest counts: %s. If they are not all yours, tell them apart with a tag in keep.tags that only yours has.",
			len(search.Matches), keep.Object(), search.Matches[0].Name)
	}
	if denied := held.Deployed.Unchecked; len(denied) > 0 {
		var repair string
		if held.Withheld != nil {
			repair = "\n\nThis repair is waiting:\n" + describeChange(held.Withheld)
		}
		fips := lo.Ternary(slices.Contains(denied, awsapi.SavingsPlansAction), " Savings Plans have no FIPS endpoint, so under FIPS set endpoints.savingsplans.", "")
		warn(NotChecked, "is held, for lack of "+joinNames(denied), "Without %s in %s, the provider cannot tell whether another type would launch or save anything, "+
			"so nothing changes. If AWS denied it, allow it in IAM.%s%s", joinNames(denied), held.Region, fips, repair)
	} else if held.Withheld != nil {
		warn(RepairWithheld, "is held, but needs a repair: "+gist(held.Withheld), "on_repair is \"warn\", so nothing changes. A repair would be this:\n%s", describeChange(held.Withheld))
	}
	if change := held.Change; change != nil {
		headline := lo.Ternary(held.Status == choose.Switched && len(effects(change)) == 0, cause(held), gist(change))
		warn(ChoiceChanged, "is "+string(held.Status)+": "+headline, "The %s changes, because %s:\n%s%s", keep.Object(), cause(held), describeChange(change), listAdvice(held))
	}
	if c := held.Commitment; held.SwitchWithheld {
		warn(Committed, "is not switched: "+c.Family+" is paid for until "+c.End.UTC().Format(time.DateOnly),
			"Other types list lower, but the account has an active %s for %s until %s, which it pays for either way. To judge the switch by your own rate, add a discount block that matches the held type.",
			c.Kind, c.Family, c.End.UTC().Format(time.DateOnly))
	}
	if held.SavesOnlyByDefaults {
		warn(SizedByDefault, "is not switched: its saving rests on defaults",
			"Other types would save %s%%, but only with the nodes that the default min_nodes or DaemonSets add. To let them count, set min_nodes and add a daemonset block.",
			held.SavingsPercent.Decimal)
	}
	if len(held.Obstacles) > 0 {
		headline, advice := "may not launch", lo.Ternary(keep.SwitchOnShortage, "Nothing available could replace it.", "Set switch_on_shortage or reselect to move.")
		if held.Overflows {
			headline, advice = "has outgrown its reservation group", "EC2 launches the rest on-demand. "+advice
		}
		obstacles := lo.Map(held.Obstacles, func(o choose.Obstacle, _ int) string { return because(o.InstanceType, o.Reason) })
		warn(MayNotLaunch, headline, "The choice for the %s is held, although:\n%s\n\n%s", keep.Object(), bullets(obstacles), advice)
	}
	return warnings
}

func cause(held choose.Outcome) string {
	switch held.Change.Cause {
	case choose.Reselect:
		return "reselect is set"
	case choose.IdleReservation:
		return "reservation " + held.Change.After.ReservationID + " can hold the target"
	case choose.Saving:
		return "a fresh choice saves " + held.SavingsPercent.Decimal.String() + "%"
	case choose.Shortage:
		return "switch_on_shortage is set"
	}
	return "the arguments or AWS do not permit it as it is"
}

func listAdvice(held choose.Outcome) string {
	if held.Keep.Kind != capacity.TypeListKind || len(held.Change.After.Names) == 0 {
		return ""
	}
	return fmt.Sprintf("\n\nAn apply does not update keep.instance_types. Until you set it to [\"%s\"], the market can move this choice again.", strings.Join(held.Change.After.Names, `", "`))
}

func newWarning(object choose.Object, search resolve.Search) capacity.Warning {
	const (
		mostNamed = 5
		expected  = "expected before the first apply. After it, check the name: until it matches, every plan chooses afresh."
	)
	if object.Deployed != nil {
		return NothingToKeep.Warn(title(object)+" has nothing to keep yet", "The %s names no instance type, so the choice is fresh.", object.Keep.Object())
	}
	headline, hint := "does not exist yet", "That is "+expected
	switch {
	case len(search.PassedOver) > 0:
		headline = "is not among the " + lo.Ternary(len(object.Keep.Tags) > 0, "tagged ones", "groups in these subnets")
		hint = fmt.Sprintf("These match the name, and were passed over because they %s: %s. If one of them is yours, this plan would not hold it.",
			lo.Ternary(len(object.Keep.Tags) > 0, "lack some of keep.tags", "use none of the given subnets"), joinNames(lo.Slice(search.PassedOver, 0, mostNamed)))
	case len(search.NearMisses) > 0:
		near := lo.Map(lo.Slice(search.NearMisses, 0, mostNamed), func(name query.ObjectName, _ int) string { return "`" + string(name) + "`" })
		headline = "does not exist; did you mean " + near[0] + "?"
		hint = "Did you mean " + strings.Join(near, " or ") + "? " + "If not, this is " + expected
	}
	return NothingToKeep.Warn(title(object)+" "+headline, "There is no %s in %s, so the choice is fresh. %s", object.Keep.Object(), object.Region, hint)
}

// diskWarnings is for a node group that is yet to be made. Later plans will read its disk, and may then size it otherwise.
func diskWarnings(a *engine.OfferingsAnswer) []capacity.Warning {
	k := a.Query.Kubernetes
	if a.Query.Keep.Kind != capacity.NodeGroupKind || !k.HasPods() || !k.Workload.AsksForStorage() || k.RootVolumeGiB > 0 {
		return nil
	}
	return []capacity.Warning{DiskUnknown.Warn(title(a.Held.Object)+" is sized for the default disk",
		"The pods request ephemeral_storage, and there is no group yet whose disk could be read. "+
			"Set root_volume_gib to the size that it will have, or the plan after the first apply can differ.")}
}
