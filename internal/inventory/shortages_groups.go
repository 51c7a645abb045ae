package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// MaxActivityPages bounds what is read of one group, at 100 activities a page.
const MaxActivityPages = 10

const groupNamesArgument = "autoscaling_group_names"

// activityKey is one page of a group's activities.
type activityKey struct{ group, token string }

type groupEvidence struct {
	shortage.Evidence
	unmatchedPatterns []string
}

// namedGroups reads each group that has one of the names, or matches one that has a *.
func (r shortageRead) namedGroups(ctx context.Context, names []string) (found groupEvidence, err error) {
	patterns, names := lo.FilterReject(slices.Sorted(slices.Values(lo.Uniq(names))), func(name string, _ int) bool { return strings.Contains(name, "*") })
	for _, pattern := range patterns {
		groups, err := r.allGroups(ctx)
		if err != nil {
			return found, err
		}
		matches := lo.FilterMap(groups, func(g capacity.AutoScalingGroup, _ int) (string, bool) {
			return g.Name, !g.Deleting && capacity.Pattern(pattern).Matches(g.Name)
		})
		// If groups were made from exactly this name_prefix, the pattern means those, as it does in keep.
		matches = lo.CoalesceSliceOrEmpty(lo.Filter(matches, func(name string, _ int) bool { return query.ObjectName(pattern).Matches(name) }), matches)
		if len(matches) == 0 {
			found.unmatchedPatterns = append(found.unmatchedPatterns, pattern)
		}
		names = lo.Union(names, matches)
	}
	found.Evidence, err = mergeEach(names, r.group)(ctx)
	return found, err
}

func (r shortageRead) allGroups(ctx context.Context) ([]capacity.AutoScalingGroup, error) {
	return listing(ctx, r.Region, &r.groups, r.need("Auto Scaling groups", groupNamesArgument), (*awsapi.Client).AutoScalingGroups)
}

func (r shortageRead) group(ctx context.Context, name string) (shortage.Evidence, error) {
	need := r.need("scaling activities", groupNamesArgument)
	evidence, err := r.activitiesOf(ctx, name, need)
	if err != nil {
		return evidence, err
	}
	if evidence, err = r.withGroupDefinition(ctx, evidence, name, need); err != nil {
		return evidence, err
	}
	return r.withLaunches(ctx, evidence, Tag{capacity.AutoScalingGroupTag, name}, need)
}

// activitiesOf reads a group's pages, newest first, until one reaches back past the lookback.
func (r shortageRead) activitiesOf(ctx context.Context, group string, need Need) (evidence shortage.Evidence, err error) {
	var page awsapi.ActivityPage
	var reached time.Time
	for range MaxActivityPages {
		key := activityKey{group, page.Next}
		page, err = live(ctx, r.Region, &r.activities, key, need, func(ctx context.Context) (awsapi.ActivityPage, error) {
			return r.client.ScalingActivities(ctx, r.name, key.group, key.token)
		})
		evidence, reached = shortage.Merge(evidence, page.Evidence), cmp.Or(page.ReachesBack, reached)
		if err != nil || page.Next == "" || (!reached.IsZero() && reached.Before(r.since())) {
			return evidence, err
		}
	}
	evidence.Gaps = append(evidence.Gaps, shortage.Unattributed{
		Code: shortage.CodeTruncated, Source: shortage.GroupSource(group), LastSeen: reached.UTC(),
		Message: fmt.Sprintf("Older activities of %s were not read: reading stops at %d pages. Shorten lookback.", group, MaxActivityPages),
	})
	return evidence, nil
}
