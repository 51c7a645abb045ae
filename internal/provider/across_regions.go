package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
)

// regionEntry is an entry of a list of regions.
var regionEntry = textOf(shaped(`[a-z]{2,4}(-[a-z]+)+-[0-9]+|[a-z0-9*-]*\*[a-z0-9*-]*`, "a region such as us-east-1, or a pattern such as eu-*"))

func regionScopeArguments(byDefault, listedIn string) []argument[engine.RegionScope] {
	type s = *engine.RegionScope
	return under(placePurpose,
		argumentOf("regions", nonEmptyList(regionEntry), "The regions to read: names, or patterns such as `eu-*`, all in one partition. Default: "+byDefault+".",
			func(s s) *[]string { return &s.Regions }),
		argumentOf("excluded_regions", optionalList(regionEntry), "Never these regions: names, or patterns. Wins over `regions`. Default: none.",
			func(s s) *[]string { return &s.ExcludedRegions }),
		argumentOf("skip_unreadable_regions", trueOrFalse, "Go on without a region that denies a call, does not answer, or is named and not enabled. "+
			"It is then listed in `"+listedIn+"`, and warns. Default: false, under which it is an error.", func(s s) *bool { return &s.SkipUnreadable }),
	)
}

// diagnoseAcrossRegions words the failures that only questions across regions have. It returns nil for any other.
func (r *run) diagnoseAcrossRegions(err error) diag.Diagnostic {
	if unreadable, ok := errors.AsType[*engine.UnreadableRegionsError](err); ok {
		return r.diagnoseUnreadable(unreadable)
	}
	if errors.Is(err, engine.ErrNoRegion) {
		return diag.NewErrorDiagnostic("No region", "One region must be asked for the list of the others. Set region on the provider, set AWS_REGION, or put a name in regions.")
	}
	call, _ := errors.AsType[*awsapi.Error](err)
	switch awsapi.RefusalOf(err) {
	case awsapi.DailyScoreCap:
		return diag.NewErrorDiagnostic("The daily cap on placement score configurations is reached", paragraphs(
			"AWS scores only so many different requests for an account in 24 hours, and this one is new. Use arguments that were scored in the last 24 hours, "+
				"which stay allowed, or try again tomorrow. Arguments that follow prices use the cap up.", "Cause: "+call.Message))
	case awsapi.ScoreTargetCeiling:
		return errorOn("target_capacity", "The target is too large to score", paragraphs(
			"AWS limits the target by the account's recent use of spot, and the limit is low without any. Lower target_capacity.", "Cause: "+call.Message))
	}
	return nil
}

// blockSearchAdvice names a cause of running out of time that is no fault of the network's.
func blockSearchAdvice(failed *inventory.FetchError) string {
	if failed.What != inventory.BlockOfferings || !errors.Is(failed, context.DeadlineExceeded) {
		return ""
	}
	return "AWS takes these searches only slowly, so each type of each search has two seconds to itself in a region. Fewer types, or fewer searches, end sooner."
}

// diagnoseUnreadable names every region, and explains the first failure in full.
func (r *run) diagnoseUnreadable(e *engine.UnreadableRegionsError) diag.Diagnostic {
	reasons := lo.SliceToMap(e.Regions, func(u engine.UnreadableRegion) (string, string) { return u.Region, u.Reason })
	explanation := "Opt in to such a region in the account's settings, or leave it out of regions."
	if first, failed := lo.Find(e.Regions, func(u engine.UnreadableRegion) bool { return u.Err != nil }); failed {
		explanation = r.diagnose(first.Err).Detail()
	}
	title := "Cannot read " + lo.Ternary(len(e.Regions) == 1, e.Regions[0].Region, fmt.Sprintf("%d regions", len(e.Regions)))
	return diag.NewErrorDiagnostic(title, paragraphs(strings.TrimSuffix(groupedByReason(reasons), "\n"), explanation,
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
