package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

const (
	summaryRows = 20
	// hoursPerMonth is the figure of AWS's own calculator.
	hoursPerMonth = 730
)

// column is one of a text table's.
type column[Row any] struct {
	heading string
	shown   bool
	cell    func(Row) string
}

// textTable prints the first rows under the columns that are shown.
func textTable[Row any](rows []Row, columns ...column[Row]) string {
	table := wholeTable(lo.Slice(rows, 0, summaryRows), columns...)
	if more := len(rows) - summaryRows; more > 0 {
		table += fmt.Sprintf("and %d more\n", more)
	}
	return table
}

func wholeTable[Row any](rows []Row, columns ...column[Row]) string {
	columns = lo.Filter(columns, func(c column[Row], _ int) bool { return c.shown })
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	line := func(cell func(column[Row], int) string) {
		_, _ = fmt.Fprintln(table, strings.Join(lo.Map(columns, cell), "\t"))
	}
	line(func(c column[Row], _ int) string { return c.heading })
	for _, row := range rows {
		line(func(c column[Row], _ int) string { return cmp.Or(Visible(c.cell(row)), "-") })
	}
	// Writing to a string cannot fail.
	_ = table.Flush()
	return out.String()
}

// Summary prints each chosen type with the figure that it ranks by.
func Summary(a *engine.OfferingsAnswer) string {
	if len(a.Types) == 0 {
		return noMatch
	}
	return textTable(a.Types, slices.Concat(hardwareColumns(a), priceColumns(a), costColumns(a))...) + totals(a)
}

const noMatch = "No instance type matches.\n"

func totals(a *engine.OfferingsAnswer) string {
	var lines []string
	add := func(format string, values ...any) { lines = append(lines, fmt.Sprintf(format+"\n", values...)) }
	if o := a.Selected; o != nil {
		add("Selected: %s, %s, in %s", o.InstanceType.Name, strings.TrimSpace(string(o.CapacityType)+" "+o.ReservationID()), o.Zone)
	}
	if a.NodeCount > 0 {
		add("Nodes: %d", a.NodeCount)
	}
	total := func(label string, hourly decimal.NullDecimal) {
		if a.Types[0].HasTarget && hourly.Valid {
			add("%s: %s %s an hour, %s a month", label, priceText(hourly), a.Currency, monthlyText(hourly))
		}
	}
	if rank.ComparePrices(a.CostPerHour, a.SpreadCostPerHour) == 0 {
		total("Cost", a.CostPerHour)
	} else {
		total("At least", a.CostPerHour)
		total("Spread evenly", a.SpreadCostPerHour)
	}
	if a.Held.Status != "" {
		add("Keep: %s%s", a.Held.Status, lo.Ternary(a.Held.SavingsPercent.Decimal.IsPositive(), "; a fresh choice saves "+a.Held.SavingsPercent.Decimal.String()+"%", ""))
	}
	if date := SnapshotDate(a); date != "" {
		add("Prices recorded on %s", date)
	}
	return strings.Join(lines, "")
}

type chosen = choose.ChosenType

func currencyOf(a *engine.OfferingsAnswer) string { return cmp.Or(a.Currency, "PRICE") }

func hardwareColumns(a *engine.OfferingsAnswer) []column[chosen] {
	return []column[chosen]{
		{"TYPE", true, func(t chosen) string { return t.Name }},
		{"VCPUS", true, func(t chosen) string { return fmt.Sprint(t.VCPUs) }},
		{"GIB", true, func(t chosen) string { return capacity.GiB(t.MemoryMiB).Round(2).String() }},
		{"ACCELERATORS", lo.SomeBy(a.Types, chosen.Accelerated), func(t chosen) string {
			return strings.Join(lo.Map(t.Accelerators, func(d capacity.Accelerator, _ int) string {
				return d.Count.String() + " " + cmp.Or(d.Name, string(d.Type))
			}), ", ")
		}},
	}
}

func priceColumns(a *engine.OfferingsAnswer) []column[chosen] {
	return []column[chosen]{
		{"CAPACITY", true, func(t chosen) string {
			return cmp.Or(strings.Join(lo.Uniq(lo.Map(t.PricedBy, func(o *rank.Offering, _ int) string { return string(o.CapacityType) })), "+"), "unavailable")
		}},
		{"ZONE", true, func(t chosen) string {
			if len(t.PricedBy) > 1 {
				return fmt.Sprint("mean of ", len(t.PricedBy))
			}
			zone := lo.FromPtr(lo.FirstOrEmpty(t.PricedBy)).Zone
			return cmp.Or(zone.Name, zone.ID)
		}},
		{"INTERRUPTED", a.InterruptionPercent != nil, func(t chosen) string { return bandLabels[a.InterruptionPercent[t.Name]] }},
		{currencyOf(a) + "/HOUR", true, func(t chosen) string { return priceText(t.Price()) }},
	}
}

func costColumns(a *engine.OfferingsAnswer) []column[chosen] {
	targeted, pods := a.Types[0].HasTarget, a.NodeCount > 0
	unit := strings.ToUpper(cmp.Or(string(a.Unit), "weight"))
	return []column[chosen]{
		{currencyOf(a) + "/" + unit, !targeted && a.Types[0].Weight > 0, func(t chosen) string { return fixedText(t.Cost(t.Price()), 6) }},
		{lo.Ternary(pods, "NODES", "COUNT"), targeted, func(t chosen) string { return fmt.Sprint(t.Count) }},
		{"PODS/NODE", pods, func(t chosen) string { return fmt.Sprint(t.Packing.PodsPerNode) }},
		{"CPU", pods, func(t chosen) string { return t.Packing.CPUUsedPercent.StringFixed(0) + "%" }},
		{"MEMORY", pods, func(t chosen) string { return t.Packing.MemoryUsedPercent.StringFixed(0) + "%" }},
		{"TOTAL/HOUR", targeted, func(t chosen) string { return priceText(t.Cost(t.Price())) }},
		{"TOTAL/MONTH", targeted, func(t chosen) string { return monthlyText(t.Cost(t.Price())) }},
	}
}

// bandLabels are the Spot Advisor's own, by the upper end of the band.
var bandLabels = map[int64]string{5: "<5%", 10: "5-10%", 15: "10-15%", 20: "15-20%", 100: ">20%"}

func priceText(price decimal.NullDecimal) string { return fixedText(price, 5) }

func monthlyText(hourly decimal.NullDecimal) string {
	return fixedText(PerMonth(hourly), 2)
}

func fixedText(number decimal.NullDecimal, places int32) string {
	return lo.Ternary(number.Valid, number.Decimal.StringFixed(places), "-")
}

// SnapshotDate is the day on which the oldest prices in use were recorded, or "".
func SnapshotDate(a *engine.OfferingsAnswer) string {
	return lo.Ternary(a.SnapshotDate.IsZero(), "", a.SnapshotDate.UTC().Format(time.DateOnly))
}
