package wording

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// PerMonth is an hourly amount for a month.
func PerMonth(hourly decimal.NullDecimal) decimal.NullDecimal {
	return rank.Times(hourly, hoursPerMonth)
}

// SavingsNote says why nothing is suggested. It is empty if something is, and if no stand-in is cheaper.
func SavingsNote(v *engine.Verdict) string {
	noList, listless := errors.AsType[*engine.NoListError](v.Unreadable)
	switch {
	case len(v.Suggested.InstanceTypes) > 0:
		return ""
	case len(v.Denied) > 0:
		return "not checked: AWS denied " + strings.Join(v.Denied, ", ")
	case listless:
		return "not checked: it " + noList.Why
	case inventory.IsDeletedTemplate(v.Unreadable):
		return "not checked: its launch template is gone"
	case v.InReservation:
		return "in a reservation"
	case !v.CostPerHour.Valid:
		return "unpriced"
	case v.Unreadable != nil:
		return "not checked: " + Face{}.Error(v.Unreadable).Title
	case v.Repair != nil:
		return "needs a repair first: " + gist(v.Repair)
	case v.Commitment != nil:
		return fmt.Sprintf("committed until %s (%s for %s)", v.Commitment.End.UTC().Format(time.DateOnly), v.Commitment.Kind, v.Commitment.Family)
	case v.Marketplace:
		return "a Marketplace image, whose seller may refuse other types"
	}
	return ""
}

// SavingsWarnings returns all of an answer's.
func SavingsWarnings(a *engine.SavingsAnswer) []capacity.Warning {
	return slices.Concat(lo.Map(a.Skipped, func(u engine.UnreadableRegion, _ int) capacity.Warning {
		return RegionSkipped.Warn(u.Region+" was skipped: "+Brief(u.Err),
			"The report and its totals leave out %s. If that is as it should be, add it to excluded_regions.", u.Region)
	}), a.Warnings)
}

// SkippedRegions says why each region is left out of the report.
func SkippedRegions(a *engine.SavingsAnswer) map[string]string { return whyUnread(a.Skipped) }

type saver = *engine.SavingsObject

func savingsColumns(a *engine.SavingsAnswer) []column[saver] {
	perMonth := cmp.Or(a.Currency, "PRICE") + "/MONTH"
	saving := func(s engine.Suggestion) string {
		return lo.Ternary(len(s.InstanceTypes) == 0, "", monthlyText(s.SavingPerHour))
	}
	graviton := slices.ContainsFunc(a.Objects, func(o saver) bool { return len(o.Graviton.InstanceTypes) > 0 })
	return []column[saver]{
		{"REGION", len(a.Regions) > 1, func(o saver) string { return o.Region }},
		{"KIND", true, func(o saver) string { return string(o.Kind) }},
		{"NAME", true, shortName},
		{"COUNT", true, func(o saver) string { return fmt.Sprint(o.InstanceCount) }},
		{"TYPES", true, func(o saver) string { return shortList(o.InstanceTypes) }},
		{perMonth, true, func(o saver) string { return monthlyText(o.CostPerHour) }},
		{"SUGGESTED", true, func(o saver) string { return shortList(o.Suggested.InstanceTypes) }},
		{"SAVES", true, func(o saver) string { return saving(o.Suggested) }},
		{"GRAVITON", graviton, func(o saver) string { return shortList(o.Graviton.InstanceTypes) }},
		{"WOULD SAVE", graviton, func(o saver) string { return saving(o.Graviton) }},
		{"NOTE", slices.ContainsFunc(a.Objects, func(o saver) bool { return SavingsNote(o.Verdict) != "" }), func(o saver) string { return SavingsNote(o.Verdict) }},
	}
}

// shortName keeps one long name from widening every row.
func shortName(o saver) string {
	name := lo.Ellipsis(o.Name, 60)
	switch {
	case o.Kind == capacity.NodeGroupKind:
		return o.Cluster + "/" + name
	case o.Kind == capacity.InstanceKind && (o.Ambiguous || o.OwnTag.Key != ""):
		return strings.TrimSpace(name + " " + o.ID)
	}
	return name
}

func shortList(names []string) string {
	if len(names) > 2 {
		return fmt.Sprintf("%s +%d", names[0], len(names)-1)
	}
	return strings.Join(names, " ")
}

// SavingsSummary prints the largest savings, and the totals.
func SavingsSummary(a *engine.SavingsAnswer) string {
	return savingsReport(a, textTable(a.Objects, savingsColumns(a)...), SavingsTotals(a), "\n")
}

// SavingsTable is the summary with every object.
func SavingsTable(a *engine.SavingsAnswer) string {
	return savingsReport(a, wholeTable(a.Objects, savingsColumns(a)...), SavingsTotals(a), "\n")
}

// SavingsMarkdown is the same table for a ticket or a pull request.
func SavingsMarkdown(a *engine.SavingsAnswer) string {
	columns := lo.Filter(savingsColumns(a), func(c column[saver], _ int) bool { return c.shown })
	var table strings.Builder
	line := func(cell func(column[saver], int) string) {
		table.WriteString("| " + strings.Join(lo.Map(columns, cell), " | ") + " |\n")
	}
	line(func(c column[saver], _ int) string { return c.heading })
	line(func(column[saver], int) string { return "---" })
	for _, o := range a.Objects {
		line(func(c column[saver], _ int) string { return markdownText(c.cell(o)) })
	}
	return savingsReport(a, table.String(), lo.Map(SavingsTotals(a), func(line string, _ int) string { return markdownText(line) }), "\n\n")
}

func savingsReport(a *engine.SavingsAnswer, table string, totals []string, separator string) string {
	return lo.Ternary(len(a.Objects) == 0, "", table+"\n") + strings.Join(totals, separator) + "\n"
}

// SavingsTotals is the lines under the table: the totals, all that they leave out, and what the report cannot see.
func SavingsTotals(a *engine.SavingsAnswer) (lines []string) {
	add := func(applies bool, format string, values ...any) {
		if applies {
			lines = append(lines, fmt.Sprintf(format, values...))
		}
	}
	count := func(such func(saver) bool) int { return lo.CountBy(a.Objects, such) }
	where := lo.Ternary(len(a.Regions) <= 3, strings.Join(a.Regions, ", "), fmt.Sprint(len(a.Regions), " regions"))
	some := len(a.Objects) > 0
	add(!some, "No group or unmanaged running instance was found in %s.", where)
	amount := func(hourly decimal.NullDecimal) string {
		return lo.Ternary(hourly.Valid, strings.TrimSpace(monthlyText(hourly)+" "+a.Currency)+" a month", "unknown")
	}
	add(some, "Cost in %s: %s. Saving: %s, on %d of %d.", where, amount(a.CostPerHour), amount(a.SavingPerHour),
		count(func(o saver) bool { return len(o.Suggested.InstanceTypes) > 0 }), len(a.Objects))
	add(count(func(o saver) bool { return len(o.Graviton.InstanceTypes) > 0 }) > 0, "Graviton needs a new image, so it is in no total.")
	unpriced, unchecked := count(func(o saver) bool { return !o.CostPerHour.Valid }), count(func(o saver) bool { return o.CostPerHour.Valid && !o.Suggested.SavingPerHour.Valid })
	add(unpriced > 0, "Unpriced, and in neither total: %d.", unpriced)
	add(unchecked > 0, "Not checked for a saving: %d.", unchecked)
	add(a.Managed > 0, "Instances left out, since a fleet or a service manages them: %d.", a.Managed)
	for _, u := range a.Skipped {
		add(true, "Left out: %s (%s).", u.Region, Brief(u.Err))
	}
	add(!a.SnapshotDate.IsZero(), "Prices recorded on %s.", a.SnapshotDate.UTC().Format(time.DateOnly))
	add(some, "These are list prices. The report cannot see how much of an instance is used, a payer account's commitments, or private prices.")
	return lines
}
