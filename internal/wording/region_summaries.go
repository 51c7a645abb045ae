package wording

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// RegionsSummary ends each row with the figure that it ranks by, so that the table reads as sorted.
func RegionsSummary(a *engine.RegionsAnswer) string {
	currency := cmp.Or(a.Currency, "PRICE")
	type row = rank.RegionalOffering
	targeted, perUnit := a.Sizing.Target.Valid, cmp.Or(a.Sizing.Unit, query.PerInstance) != query.PerInstance
	table := textTable(a.Ranking, []column[row]{
		{"REGION", true, func(r row) string { return r.Region }},
		{"TYPE", true, func(r row) string { return r.InstanceType.Name }},
		{"CAPACITY", true, func(r row) string { return string(r.CapacityType) }},
		{"ZONE", true, func(r row) string { return cmp.Or(r.Zone.Name, r.Zone.ID) }},
		{currency + "/HOUR", true, func(r row) string { return priceText(r.EffectivePrice) }},
		{currency + "/" + strings.ToUpper(string(a.Sizing.Unit)), perUnit && !targeted, func(r row) string { return fixedText(r.PricePerUnit(), 6) }},
		{"COUNT", targeted, func(r row) string { return fmt.Sprint(r.Size.Count) }},
		{"TOTAL/HOUR", targeted, func(r row) string { return priceText(r.CostPerHour) }},
		{"TOTAL/MONTH", targeted, func(r row) string { return monthlyText(r.CostPerHour) }},
	}...)
	summary := lo.Ternary(len(a.Ranking) == 0, "No region that was read has a matching offering.\n", table) + titled("Not ranked:", groupedByReason(RejectedRegions(a)))
	if !a.SnapshotDate.IsZero() {
		summary += "Prices recorded on " + a.SnapshotDate.UTC().Format(time.DateOnly) + "\n"
	}
	return summary
}

// BlocksSummary prints what is for sale, and what was and was not searched.
func BlocksSummary(a *engine.BlocksAnswer) string {
	const minutes = "2006-01-02 15:04"
	type row = rank.Block
	var found string
	switch {
	case len(a.Blocks) > 0:
		found = textTable(a.Blocks, []column[row]{
			{"REGION", true, func(b row) string { return b.Region }},
			{"ZONE", true, func(b row) string { return b.ZoneName }},
			{"TYPE", true, func(b row) string { return b.InstanceType }},
			{"COUNT", true, func(b row) string { return fmt.Sprint(b.InstanceCount) }},
			{"START (UTC)", true, func(b row) string { return b.Start.UTC().Format(minutes) }},
			{"END (UTC)", true, func(b row) string { return b.End.UTC().Format(minutes) }},
			{"FEE", true, func(b row) string { return b.UpfrontFee.StringFixed(2) }},
			{cmp.Or(a.Currency, "PRICE") + "/ACCELERATOR-HOUR", true, func(b row) string { return priceText(b.PerAcceleratorHour) }},
			{"OFFERING", true, func(b row) string { return b.ID }},
		}...)
	case len(UnknownBlocks(a)) > 0:
		found = "No Block was found, but not everything could be searched.\n"
	case len(a.Searched) > 0:
		found = "No Block is for sale on these terms.\n"
	default:
		found = "No matching type is sold as Capacity Blocks in these regions.\n"
	}
	searched := lo.MapValues(a.Searched, func(types []string, _ string) string { return strings.Join(types, ", ") })
	return found + titled("Searched:", groupedByReason(searched)) + titled("Not searched:", groupedByReason(lo.Assign(notEnabled(a.NotEnabled), UnknownBlocks(a))))
}
