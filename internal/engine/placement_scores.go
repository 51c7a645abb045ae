package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// The kinds of warning about placement scores.
const (
	FewScoredTypes  capacity.WarningKind = "few_scored_types"
	RegionNotScored capacity.WarningKind = "region_not_scored"
)

// fewestScoredTypes is the number under which AWS documents that a request scores low.
const fewestScoredTypes = 3

// ScoresAnswer has the scores, best first.
type ScoresAnswer struct {
	Scores []capacity.PlacementScore
	// Unnamed holds the regions whose zones could not be read, and so have only IDs.
	Unnamed  []UnreadableRegion
	Warnings []capacity.Warning
}

// PlacementScores answers ec2capacity_placement_scores.
func PlacementScores(ctx context.Context, facts *inventory.Inventory, providerRegion string, q *query.Scores) (*ScoresAnswer, error) {
	scope := regionScope{query.RegionScope{Regions: q.Regions}}
	set, err := scope.resolve(ctx, facts, providerRegion)
	if err != nil {
		return nil, err
	}
	if len(set.refused) > 0 {
		return nil, &UnreadableRegionsError{Regions: notEnabledRegions(set.refused)}
	}
	request := q.ScoreRequest
	scores, err := scoreRegions(ctx, facts, set, request)
	// One retired or misspelt type fails the whole request, and lists outlive the types in them.
	if refused := awsapi.UnscoredTypes(err, request.InstanceTypes); len(refused) > 0 {
		if request.InstanceTypes = lo.Without(request.InstanceTypes, refused...); len(request.InstanceTypes) == 0 {
			return nil, capacity.InvalidArgument("instance_types", "AWS knows none of these types: %s. They are misspelt or retired.", strings.Join(slices.Sorted(slices.Values(refused)), ", "))
		}
		scores, err = scoreRegions(ctx, facts, set, request)
	}
	if err != nil {
		return nil, err
	}
	scores, unnamed, err := nameZones(inventory.Skippable(ctx), facts, scores)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(scores, func(a, b capacity.PlacementScore) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Region, b.Region), cmp.Compare(a.Zone.ID, b.Zone.ID))
	})
	unknown, err := unknownTypeWarnings(lo.Without(q.InstanceTypes, request.InstanceTypes...))
	return &ScoresAnswer{scores, unnamed, slices.Concat(unknown, fewTypeWarnings(request.InstanceTypes), unscoredWarnings(scope.Names(), scores))}, err
}

// scoreRegions makes as few requests as it can, since each may count against the daily cap.
func scoreRegions(ctx context.Context, facts *inventory.Inventory, set *regionSet, request capacity.ScoreRequest) ([]capacity.PlacementScore, error) {
	partition := capacity.PartitionOf(set.home.Name())
	// A region of China rates only itself.
	alone := partition.ID == capacity.ChinaPartition
	parts, err := inventory.Each(ctx, lo.Chunk(set.enabled, lo.Ternary(alone, 1, capacity.MaxScoreRegions)), func(ctx context.Context, rated []string) ([]capacity.PlacementScore, error) {
		// Some opt-in regions give no scores, but others rate them. The one that serves prices is never opt-in.
		var first error
		for _, name := range lo.Ternary(alone, rated, lo.Compact(lo.Union([]string{set.home.Name()}, set.enabled, []string{partition.PricingRegion}))) {
			scores, err := facts.Region(name).PlacementScores(ctx, request, rated)
			if awsapi.RefusalOf(err) != awsapi.RegionWithoutScores && (first == nil || inventory.DeniedAction(err) == "") {
				return scores, err
			}
			first = cmp.Or(first, err)
		}
		return nil, first
	})
	return slices.Concat(parts...), err
}

// nameZones adds the account's names to the zones' IDs. One region that a policy
// blocks must not cost the other scores, which can be asked for only so often.
func nameZones(ctx context.Context, facts *inventory.Inventory, scores []capacity.PlacementScore) ([]capacity.PlacementScore, []UnreadableRegion, error) {
	regions := lo.Uniq(lo.FilterMap(scores, func(s capacity.PlacementScore, _ int) (string, bool) { return s.Region, s.Zone.ID != "" }))
	catalogs, failures := make([]capacity.Catalog, len(regions)), make([]error, len(regions))
	var group sync.WaitGroup
	for i, region := range regions {
		group.Go(func() { catalogs[i].Zones, failures[i] = facts.Region(region).Zones(ctx) })
	}
	group.Wait()
	var unnamed []UnreadableRegion
	for i, err := range failures {
		if _, ok := errors.AsType[*inventory.FetchError](err); ok && !errors.Is(err, context.Canceled) {
			unnamed = append(unnamed, UnreadableRegion{regions[i], err})
		} else if err != nil {
			return nil, nil, err
		}
	}
	return lo.Map(scores, func(s capacity.PlacementScore, _ int) capacity.PlacementScore {
		if i := slices.Index(regions, s.Region); i >= 0 {
			zone, _ := catalogs[i].Zone(s.Zone.ID)
			s.Zone.Name = zone.Name
		}
		return s
	}), unnamed, nil
}

// unknownTypeWarnings names the types that AWS refused to score.
func unknownTypeWarnings(names []string) ([]capacity.Warning, error) {
	if len(names) == 0 {
		return nil, nil
	}
	types, err := inventory.BuiltInTypes()
	return lo.Map(slices.Sorted(slices.Values(names)), func(name string, _ int) capacity.Warning {
		nearest := capacity.Nearest(name, capacity.Names(types))
		return resolve.UnknownType.Warn("Unknown instance type "+name, "AWS does not know %s, so the scores are for the rest of instance_types. %s",
			name, lo.Ternary(nearest == name, "It may have been retired.", "The nearest name is "+nearest+"."))
	}), err
}

func fewTypeWarnings(names []string) []capacity.Warning {
	if len(names) >= fewestScoredTypes {
		return nil
	}
	return []capacity.Warning{FewScoredTypes.Warn("Scores for only "+strings.Join(slices.Sorted(slices.Values(names)), " and ")+" may be too low",
		"AWS documents that a request with fewer than %d instance types scores low, whatever the capacity. Add every type that would do.", fewestScoredTypes)}
}

func unscoredWarnings(named []string, scores []capacity.PlacementScore) []capacity.Warning {
	unscored := lo.Without(named, lo.Map(scores, func(s capacity.PlacementScore, _ int) string { return s.Region })...)
	if len(unscored) == 0 {
		return nil
	}
	slices.Sort(unscored)
	return []capacity.Warning{RegionNotScored.Warn("No placement score for "+strings.Join(unscored, ", "),
		"AWS returns only the ten best places of a request, and may leave out a region that offers none of the types. Name fewer regions to see more of their zones.")}
}
