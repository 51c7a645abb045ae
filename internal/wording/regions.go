package wording

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// errorAcrossRegions words the failures that only questions across regions have.
func (f Face) errorAcrossRegions(err error) (query.Problem, bool) {
	if unreadable, ok := errors.AsType[*engine.UnreadableRegionsError](err); ok {
		return f.describeUnreadable(unreadable), true
	}
	if word, ok := errors.AsType[*engine.UnknownWordError](err); ok {
		unread := lo.Map(word.Unread, func(u engine.UnreadableRegion, _ int) string {
			return fmt.Sprintf("%s may have it, and could not be read: %s.", u.Region, Brief(u.Err))
		})
		return errorOn(word.Argument, "Invalid "+word.Argument, paragraphs(word.Message, paragraphs(unread...))), true
	}
	if errors.Is(err, engine.ErrNoRegion) {
		return errorOn("", "No region", "One region must be asked for the list of the others. "+
			lo.Ternary(f.HasFlag == nil, "Set region on the provider, set AWS_REGION, or put a name in regions.", "Set regions to their names, or set AWS_REGION.")), true
	}
	call, _ := errors.AsType[*awsapi.Error](err)
	switch awsapi.RefusalOf(err) {
	case awsapi.DailyScoreCap:
		return errorOn("", "The daily cap on placement score configurations is reached", paragraphs(
			"AWS scores only so many different requests for an account in 24 hours, and this one is new. Use arguments that were scored in the last 24 hours, "+
				"which stay allowed, or try again tomorrow. Arguments that follow prices use the cap up.", "Cause: "+call.Message)), true
	case awsapi.ScoreTargetCeiling:
		return errorOn("target_capacity", "The target is too large to score", paragraphs(
			"AWS limits the target by the account's recent use of spot, and the limit is low without any. Lower target_capacity.", "Cause: "+call.Message)), true
	}
	return query.Problem{}, false
}

// The kinds of warning about a region that could not be read.
const (
	RegionSkipped capacity.WarningKind = "region_skipped"
	ZonesNotNamed capacity.WarningKind = "zones_not_named"
)

// SkippedWarnings has a warning for each region that an answer leaves out.
func SkippedWarnings(skipped []engine.UnreadableRegion) []capacity.Warning {
	return lo.Map(skipped, func(u engine.UnreadableRegion, _ int) capacity.Warning {
		return RegionSkipped.Warn(u.Region+" was skipped: "+Brief(u.Err),
			"The answer leaves out %s, which may have been the best. If that is as it should be, add it to excluded_regions.", u.Region)
	})
}

// ScoresWarnings returns all of an answer's.
func ScoresWarnings(a *engine.ScoresAnswer) []capacity.Warning {
	return slices.Concat(a.Warnings, lo.Map(a.Unnamed, func(u engine.UnreadableRegion, _ int) capacity.Warning {
		return ZonesNotNamed.Warn("The zones of "+u.Region+" have no names: "+Brief(u.Err),
			"availability_zone is null in the scores of %s. availability_zone_id still says which zone each is.", u.Region)
	}))
}

// RejectedRegions says why each region is not ranked.
func RejectedRegions(a *engine.RegionsAnswer) map[string]string {
	return lo.Assign(a.Rejected, whyUnread(a.Skipped), notEnabled(a.NotEnabled))
}

// UnknownBlocks says why each region, or type in one, could not be searched.
func UnknownBlocks(a *engine.BlocksAnswer) map[string]string {
	return lo.Assign(a.Unknown, whyUnread(a.Skipped))
}

func whyUnread(regions []engine.UnreadableRegion) map[string]string {
	return lo.SliceToMap(regions, func(u engine.UnreadableRegion) (string, string) { return u.Region, Brief(u.Err) })
}

func notEnabled(regions []string) map[string]string {
	return lo.SliceToMap(regions, func(region string) (string, string) { return region, engine.NotEnabled })
}

// describeUnreadable names every region, and explains the first failure in full.
func (f Face) describeUnreadable(e *engine.UnreadableRegionsError) query.Problem {
	explanation := "Opt in to such a region in the account's settings, or leave it out of regions."
	if first, failed := lo.Find(e.Regions, func(u engine.UnreadableRegion) bool { return u.Err != nil }); failed {
		explanation = f.Error(first.Err).Detail
	}
	heading := "Cannot read " + lo.Ternary(len(e.Regions) == 1, e.Regions[0].Region, fmt.Sprintf("%d regions", len(e.Regions)))
	return errorOn("", heading, paragraphs(strings.TrimSuffix(groupedByReason(whyUnread(e.Regions)), "\n"), explanation,
		lo.Ternary(e.Skippable, "To go on with the other regions, use excluded_regions, or set skip_unreadable_regions = true.", "")))
}

// groupedByReason prints each reason once, after all that share it.
func groupedByReason(reasons map[string]string) string {
	var out strings.Builder
	for _, group := range lo.PartitionBy(slices.Sorted(maps.Keys(reasons)), func(key string) string { return reasons[key] }) {
		// Terraform does not wrap an indented line.
		lines := lo.Map(lo.Chunk(group, 5), func(keys []string, _ int) string { return strings.Join(keys, ", ") })
		fmt.Fprintf(&out, "  %s: %s\n", strings.Join(lines, ",\n  "), reasons[group[0]])
	}
	return out.String()
}

// titled puts a heading above some lines, if there are any.
func titled(heading, lines string) string { return lo.Ternary(lines == "", "", heading+"\n"+lines) }
