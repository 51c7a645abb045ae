package provider

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

const summaryRows = 20

// summarize prints each chosen type with its cheapest offering.
func summarize(a *inventory.Offerings) string {
	if len(a.Types) == 0 {
		return "No instance type matches.\n"
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "TYPE\tVCPUS\tGIB\tCAPACITY\tZONE\t%s/HOUR\n", cmp.Or(a.Currency, "PRICE"))
	for _, t := range lo.Slice(a.Types, 0, summaryRows) {
		cheapest := "unavailable\t-\t-"
		if o, found := lo.Find(a.Offerings, func(o selection.Offer) bool { return o.InstanceType == t.InstanceType }); found {
			cheapest = fmt.Sprintf("%s\t%s\t%s", o.CapacityType, cmp.Or(o.Zone.Name, o.Zone.ID), priceText(o.EffectivePrice))
		}
		_, _ = fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", t.Name, t.VCPUs, capacity.GiB(t.MemoryMiB).Round(2), cheapest)
	}
	// Writing to a string cannot fail.
	_ = table.Flush()

	if more := len(a.Types) - summaryRows; more > 0 {
		fmt.Fprintf(&out, "and %d more\n", more)
	}
	if o := a.Selected; o != nil {
		fmt.Fprintf(&out, "Selected: %s, %s, in %s\n", o.InstanceType.Name, strings.TrimSpace(string(o.CapacityType)+" "+o.ReservationID()), o.Zone)
	}
	if a.KeepStatus != "" {
		savings := lo.Ternary(a.SavingsPercent.Decimal.IsPositive(), "; a fresh choice saves "+a.SavingsPercent.Decimal.String()+"%", "")
		fmt.Fprintf(&out, "Keep: %s%s\n", a.KeepStatus, savings)
	}
	if date := snapshotDate(a); date != "" {
		fmt.Fprintf(&out, "Prices recorded on %s\n", date)
	}
	return out.String()
}

func priceText(price decimal.NullDecimal) string {
	return lo.Ternary(price.Valid, price.Decimal.StringFixed(5), "-")
}
