package engine

import (
	"context"
	"fmt"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// The kinds of warning about the evidence of shortages.
const (
	EvidenceCutShort capacity.WarningKind = "evidence_cut_short"
	NoGroupMatches   capacity.WarningKind = "no_group_matches"
)

// ShortagesAnswer is the launch failures that were found, and what was not read.
type ShortagesAnswer struct {
	shortage.Report
	Warnings []capacity.Warning
}

// Shortages answers ec2capacity_shortages.
func Shortages(ctx context.Context, facts *inventory.Inventory, region string, sources *query.ShortageSources) (ShortagesAnswer, error) {
	report, err := facts.Region(region).Shortages(ctx, *sources, "")
	return ShortagesAnswer{report, unmatchedWarnings(report, region)}, err
}

// unmatchedWarnings names the patterns that match no group, which must not pass for "no shortages".
func unmatchedWarnings(report shortage.Report, region string) []capacity.Warning {
	return lo.Map(report.UnmatchedGroupPatterns, func(pattern string, _ int) capacity.Warning {
		return NoGroupMatches.Warn(fmt.Sprintf("No Auto Scaling group in %s matches %q", region, pattern),
			"No launch failures were read for this entry of autoscaling_group_names. That is expected before the first apply. After it, check the name, which is case-sensitive.")
	})
}

// gapWarnings says when the evidence was cut short, for a data source that has no unattributed to show that in.
func gapWarnings(report shortage.Report) []capacity.Warning {
	return lo.FilterMap(report.Unattributed, func(row shortage.Unattributed, _ int) (capacity.Warning, bool) {
		return EvidenceCutShort.Warn("Some launch failures of "+row.Source+" were not read", "%s", row.Message), row.Code == shortage.CodeTruncated
	})
}
