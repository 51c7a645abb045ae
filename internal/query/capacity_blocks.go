package query

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Blocks is a search for Capacity Blocks in some regions.
type Blocks struct {
	Types
	capacity.BlockTerms
	RegionScope
}

// BlocksArguments is what ec2capacity_capacity_blocks takes.
func BlocksArguments() Arguments[Blocks] {
	return Arguments[Blocks]{capacityBlocksArguments(), checkBlocks}
}

func parseBlockDuration(text string) (time.Duration, error) {
	duration, err := durationUpTo(math.MaxInt64)(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number of days or weeks, such as 3d or 2w", text)
	}
	return duration, capacity.CheckBlockDuration(duration)
}

func capacityBlocksArguments() []argument[Blocks] {
	type q = *Blocks
	filters := filterArguments()
	accelerated := slices.IndexFunc(filters, func(a argument[Types]) bool { return a.Name == "accelerated" })
	filters[accelerated].Description = "Types with a GPU or another accelerator. Valid values: " + Inclusions.Markdown() + ". Default: `required`."
	return slices.Concat(
		[]argument[Blocks]{
			argumentOf("duration", textOf(parseBlockDuration).required(), "How long the Block lasts, such as `7d`: whole days up to `14d`, or whole weeks up to `182d`.",
				func(q q) *time.Duration { return &q.Duration }),
			argumentOf("instance_count", wholeBetween[int64](1, capacity.MaxBlockInstances).or(1), "How many instances the Block holds; at most 64. Default: 1.",
				func(q q) *int64 { return &q.InstanceCount }),
			argumentOf("earliest_start", textOf(parseTime), "Earliest start, in RFC 3339. Blocks start at most eight weeks ahead. Default, and once it has passed: now.",
				func(q q) *time.Time { return &q.EarliestStart }),
			argumentOf("latest_end", textOf(parseTime), "Latest end, in RFC 3339. Blocks end at 11:30 UTC. Default: no limit.",
				func(q q) *time.Time { return &q.LatestEnd }),
		},
		partOf(filters, func(q q) *Types { return &q.Types }),
		partOf(regionScopeArguments("those enabled in the account", "unknown"), func(q q) *RegionScope { return &q.RegionScope }),
	)
}

func checkBlocks(b block, q *Blocks) {
	checkFilters(b, &q.Types)
	// Blocks are sold only of types with accelerators.
	q.Filters = lo.Assign(map[string]Setting{FilterAccelerated: {Words: []string{Required}}}, q.Filters)
	start, end := q.EarliestStart.Format(time.RFC3339), q.LatestEnd.Format(time.RFC3339)
	switch {
	case q.EarliestStart.IsZero() || q.LatestEnd.IsZero():
	case !q.LatestEnd.After(q.EarliestStart):
		b.refuse("latest_end", "latest_end (%s) is not after earliest_start (%s)", end, start)
	case !q.FitsBetween(q.EarliestStart, q.LatestEnd):
		b.refuse("latest_end", "no Block of that duration fits between earliest_start (%s) and latest_end (%s)", start, end)
	}
}
