package provider

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

func capacityBlocksDataSource() *definition[engine.BlocksQuery, *engine.BlocksAnswer] {
	return &definition[engine.BlocksQuery, *engine.BlocksAnswer]{
		name: "capacity_blocks",
		description: "Searches regions for Capacity Blocks of the instance types that pass some filters, and ranks them by price per accelerator and hour. " +
			"It buys nothing. The answer changes from one search to the next, so do not feed it to resources.",
		acrossRegions: true,
		body:          body[engine.BlocksQuery]{capacityBlocksArguments(), finishCapacityBlocks},
		results:       capacityBlocksResults(),
		ask:           engine.CapacityBlocks,
		warnings:      func(answer *engine.BlocksAnswer) []capacity.Warning { return answer.Warnings },
	}
}

func parseBlockDuration(text string) (time.Duration, error) {
	duration, err := durationUpTo(math.MaxInt64)(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number of days or weeks, such as 3d or 2w", text)
	}
	return duration, capacity.CheckBlockDuration(duration)
}

func capacityBlocksArguments() []argument[engine.BlocksQuery] {
	type q = *engine.BlocksQuery
	filters := filterArguments()
	accelerated := slices.IndexFunc(filters, func(a argument[filter.Criteria]) bool { return a.Name == "accelerated" })
	filters[accelerated].Description = "Types with an accelerator of any kind. Default: `required`. One of " + wordsOf(filter.Inclusions) + "."
	return slices.Concat(
		[]argument[engine.BlocksQuery]{
			argumentOf("duration", textOf(parseBlockDuration).required(), "How long the Block lasts, such as `7d`: whole days up to `14d`, or whole weeks up to `182d`.",
				func(q q) *time.Duration { return &q.Duration }),
			argumentOf("instance_count", wholeBetween[int64](1, capacity.MaxBlockInstances).or(1), "How many instances the Block holds; at most 64. Default: 1.",
				func(q q) *int64 { return &q.InstanceCount }),
			argumentOf("earliest_start", textOf(parseTime), "The Block must not start before this, in RFC 3339. Blocks start at most eight weeks ahead. Default, and for a time in the past: now.",
				func(q q) *time.Time { return &q.EarliestStart }),
			argumentOf("latest_end", textOf(parseTime), "The Block must end by this, in RFC 3339. Blocks end at 11:30 UTC. Default: no limit.",
				func(q q) *time.Time { return &q.LatestEnd }),
		},
		partOf(filters, func(q q) *filter.Criteria { return &q.Criteria }),
		partOf(regionScopeArguments("those enabled in the account", "unknown"), func(q q) *engine.RegionScope { return &q.RegionScope }),
	)
}

func finishCapacityBlocks(b block, q *engine.BlocksQuery) {
	finishFilters(b, &q.Criteria)
	start, end := q.EarliestStart.Format(time.RFC3339), q.LatestEnd.Format(time.RFC3339)
	switch {
	case q.EarliestStart.IsZero() || q.LatestEnd.IsZero():
	case !q.LatestEnd.After(q.EarliestStart):
		b.refuse("latest_end", "latest_end (%s) is not after earliest_start (%s)", end, start)
	case !q.FitsBetween(q.EarliestStart, q.LatestEnd):
		b.refuse("latest_end", "no Block of that duration fits between earliest_start (%s) and latest_end (%s)", start, end)
	}
}

func capacityBlocksResults() []field[*engine.BlocksAnswer] {
	type answer = *engine.BlocksAnswer
	type row = rank.Block
	offering := objectOf(
		fieldOf("offering_id", text, "The ID to buy it with. It can change with every search, so never give it to a resource.", func(b row) string { return b.ID }),
		fieldOf("region", text, "The region.", func(b row) string { return b.Region }),
		fieldOf("availability_zone", text, "The zone's name in this account.", func(b row) string { return b.ZoneName }),
		fieldOf("instance_type", text, "The type.", func(b row) string { return b.InstanceType }),
		fieldOf("instance_count", integer, "How many instances it holds.", func(b row) int64 { return b.InstanceCount }),
		fieldOf("start_date", timestamp, "When it starts, in RFC 3339.", func(b row) time.Time { return b.Start }),
		fieldOf("end_date", timestamp, "When it ends. AWS starts to terminate its instances 30 minutes earlier.", func(b row) time.Time { return b.End }),
		fieldOf("upfront_fee", number, "The price of all of the instances for the whole term. A paid operating system is billed on top.",
			func(b row) decimal.NullDecimal { return decimal.NewNullDecimal(b.UpfrontFee) }),
		fieldOf("price_per_instance_hour", number, "The fee for one instance and hour, over the Block's real length, to six places.",
			func(b row) decimal.NullDecimal { return b.PerInstanceHour }),
		fieldOf("price_per_accelerator_hour", number, "The same for one accelerator. Null for a type without any.", func(b row) decimal.NullDecimal { return b.PerAcceleratorHour }),
	)
	return []field[answer]{
		fieldOf("blocks", listOf(offering), "The Blocks for sale, cheapest per accelerator and hour first, and then soonest. "+
			"An empty list means that none is for sale only if `unknown` is empty too.", func(a answer) []row { return a.Blocks }),
		fieldOf("unknown", textMap, "Why something could not be searched. A key is a region, or a region and a type such as `us-east-1/p5.48xlarge`.",
			func(a answer) map[string]string { return a.Unknown }),
		fieldOf("currency", text, "The currency of every price, such as `USD`. Null if nothing that was read says.", func(a answer) string { return a.Currency }),
		fieldOf("summary", text, "A small text table of the result, for `terraform output`. It is not for parsing.", summarizeBlocks),
	}
}

func summarizeBlocks(a *engine.BlocksAnswer) string {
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
	case len(a.Unknown) > 0:
		found = "No Block was found, but not everything could be searched.\n"
	case len(a.Searched) > 0:
		found = "No Block is for sale on these terms.\n"
	default:
		found = "No matching type is sold as Capacity Blocks in these regions.\n"
	}
	searched := lo.MapValues(a.Searched, func(types []string, _ string) string { return strings.Join(types, ", ") })
	notEnabled := lo.SliceToMap(a.NotEnabled, func(region string) (string, string) { return region, engine.NotEnabled })
	return found + titled("Searched:", groupedByReason(searched)) + titled("Not searched:", groupedByReason(lo.Assign(notEnabled, a.Unknown)))
}
