package keep

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// The kinds of warning about a held choice.
const (
	NothingToKeep  capacity.WarningKind = "nothing_to_keep"
	SeveralMatch   capacity.WarningKind = "several_match"
	ChoiceChanged  capacity.WarningKind = "choice_changed"
	RepairWithheld capacity.WarningKind = "repair_withheld"
	SwitchWithheld capacity.WarningKind = "switch_withheld"
	MayNotLaunch   capacity.WarningKind = "may_not_launch"
	DiskUnknown    capacity.WarningKind = "disk_unknown"
	WeightsFixed   capacity.WarningKind = "weights_fixed"
)

// RepairError is a repair that on_repair = "error" refuses.
type RepairError struct {
	// Object can start a title, Gist can end one, and Detail lists the changes.
	Object, Gist, Detail string
}

func (e *RepairError) Error() string { return e.Object + " needs a repair: " + e.Gist }

// title names the object so that no two objects share a warning's title.
func (s *situation) title() string {
	name := cmp.Or(lo.FromPtr(s.found.Deployed).Name, string(s.Name))
	object := fmt.Sprintf("%s%s %q", strings.ToUpper(s.Noun[:1]), s.Noun[1:], name)
	switch {
	case !s.LookedUp:
		object = "The list " + lo.Ellipsis(joinNames(s.deployed.InstanceTypes), 400)
	case s.InCluster:
		object += fmt.Sprintf(" of cluster %q", s.Cluster)
	}
	return object + " in " + s.table.Catalog().Region
}

// report compares a decision with what is deployed, and tells a reviewer why they differ.
func (s *situation) report(d decision) (Status, []capacity.Warning) {
	if d.status == New {
		return New, append([]capacity.Warning{s.newWarning()}, s.diskWarnings()...)
	}
	var warnings []capacity.Warning
	warn := func(kind capacity.WarningKind, gist, format string, values ...any) {
		warnings = append(warnings, kind.Warn(s.title()+" "+gist, format, values...))
	}
	if others := len(s.found.Matches) - 1; others > 0 {
		warn(SeveralMatch, "is one of several that match", "%d objects match the %s. The newest counts: %s. If they are not all yours, tell them apart with a tag in keep.tags that only yours has.",
			others+1, s.Object(), s.found.Matches[0].Name)
	}
	if d.withheld != nil {
		warn(RepairWithheld, "is held, but needs a repair: "+d.withheld.gist(), "on_repair is \"warn\", so nothing changes. A repair would be this:\n%s", d.withheld)
		return Kept, warnings
	}
	status := Kept
	if change := s.differenceTo(d.choice); len(change.changes) > 0 {
		status = d.status
		gist := lo.Ternary(status == Switched && len(change.effects) == 0, d.cause, change.gist())
		warn(ChoiceChanged, "is "+string(status)+": "+gist, "The %s changes, because %s:\n%s%s", s.Object(), d.cause, change, s.advice(d))
	}
	if troubles := s.troubles(d.choice); len(troubles) > 0 {
		advice := lo.Ternary(s.SwitchOnShortage, "Nothing available could replace it.", "Set switch_on_shortage or reselect to move.")
		gist := "may not launch"
		if s.overflowsToOnDemand(d.choice) && !s.holdsTarget(d.choice, d.choice.Selected) {
			gist, advice = "has outgrown its reservation group", "EC2 launches the rest on-demand. "+advice
		}
		warn(MayNotLaunch, gist, "The choice for the %s is held, although:\n%s\n\n%s", s.Object(), bullets(troubles), advice)
	}
	if saved := d.savings; saved.perInstance.Valid && status != Switched {
		warn(SwitchWithheld, "is not switched to smaller types", "Fresh types cost %s%% less per instance, but have %s on average, against %s now%s. "+
			"For their size they save %s%%, which is under switch_at_savings_percent. If smaller instances will do, set reselect = true for one apply.",
			saved.perInstance.Decimal, meanSize(saved.fresh), meanSize(saved.held), lo.Ternary(saved.fewerDevices == "", "", ", and "+saved.fewerDevices), saved.percent.Decimal)
	}
	if !s.table.CanWeighNewTypes() {
		warn(WeightsFixed, "can take no new types", "Its weights (%s) are proportional to neither vCPUs nor memory, so no weight follows for another type. "+
			"The list can be held, or shrink. To let the provider set all the weights, set capacity_unit.", s.deployedFeed().weightsText())
	}
	return status, warnings
}

// advice says what to do about a change, or is "".
func (s *situation) advice(d decision) string {
	switch {
	case !s.LookedUp && len(d.choice.Types) > 0:
		return fmt.Sprintf("\n\nAn apply does not update keep.instance_types. Until you set it to [\"%s\"], the market can move this choice again.",
			strings.Join(rank.Names(d.choice.Types), `", "`))
	case d.status == Repaired && s.LookedUp && !s.Adopt:
		return "\n\nIf you did not ask for this, set adopt = true, so that what is deployed stands in for the arguments that you left unset."
	}
	return ""
}

func (s *situation) newWarning() capacity.Warning {
	const (
		mostNamed = 5
		expected  = "expected before the first apply. After it, check the name: until it matches, every plan chooses afresh."
	)
	found := s.found
	if found.Deployed != nil {
		return NothingToKeep.Warn(s.title()+" has nothing to keep yet", "The %s names no instance type, so the choice is fresh.", s.Object())
	}
	gist, hint := "does not exist yet", "That is "+expected
	switch {
	case len(found.PassedOver) > 0:
		gist = "is not among the " + lo.Ternary(len(s.Tags) > 0, "tagged ones", "groups in these subnets")
		hint = fmt.Sprintf("These match the name, and were passed over because they %s: %s. If one of them is yours, this plan would not hold it.",
			lo.Ternary(len(s.Tags) > 0, "lack some of keep.tags", "use none of the given subnets"), joinNames(lo.Slice(found.PassedOver, 0, mostNamed)))
	case len(found.NearMisses) > 0:
		near := lo.Map(lo.Slice(found.NearMisses, 0, mostNamed), func(name ObjectName, _ int) string { return "`" + string(name) + "`" })
		gist = "does not exist; did you mean " + near[0] + "?"
		hint = "Did you mean " + strings.Join(near, " or ") + "? " + "If not, this is " + expected
	}
	return NothingToKeep.Warn(s.title()+" "+gist, "There is no %s in %s, so the choice is fresh. %s", s.Object(), s.table.Catalog().Region, hint)
}

// diskWarnings is for a node group that is yet to be made. Later plans will adopt its disk, and may then size it otherwise.
func (s *situation) diskWarnings() []capacity.Warning {
	k := s.table.Request().Kubernetes
	if !s.Adopt || !s.InCluster || !k.HasPods() || !k.Workload.AsksForStorage() || k.RootVolumeGiB > 0 {
		return nil
	}
	return []capacity.Warning{DiskUnknown.Warn(s.title()+" is sized for the default disk",
		"The pods request ephemeral_storage, and there is no group yet whose disk could be adopted. "+
			"Set root_volume_gib to the size that it will have, or the plan after the first apply can differ.")}
}

func joinNames(names []string) string { return strings.Join(names, ", ") }

func bullets(lines []string) string { return "  - " + strings.Join(lines, "\n  - ") }
