package engine

import (
	"context"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// RegionsAnswer has every region of the scope, either ranked or rejected.
type RegionsAnswer struct {
	Ranking []rank.RegionalOffering
	// Rejected maps each region that was read, and has no offering, to the reason.
	Rejected map[string]string
	// Skipped holds the regions that could not be read, and NotEnabled those that a pattern or the default passed over.
	Skipped    []UnreadableRegion
	NotEnabled []string
	// Currency is empty where nothing read says what it is.
	Currency string
	// SnapshotDate is that of the oldest recorded prices in use, or zero.
	SnapshotDate time.Time
	Sizing       query.Sizing
	Warnings     []capacity.Warning
}

// Regions answers ec2capacity_regions. It asks each region the question of ec2capacity_offerings, so that the two cannot disagree.
func Regions(ctx context.Context, facts *inventory.Inventory, providerRegion string, q *query.Regions) (*RegionsAnswer, error) {
	set, err := regionScope{q.RegionScope}.resolve(ctx, facts, providerRegion)
	if err != nil {
		return nil, err
	}
	found, err := surveyRegions(ctx, set, q.SkipUnreadable, func(ctx context.Context, region string) (regionBest, error) {
		offerings, err := offeringsFor(ctx, facts.Region(region), &q.Offerings, object{}, catalogFor(facts.Region(region), &q.Offerings))
		return bestOf(offerings), err
	})
	if err != nil {
		return nil, err
	}

	answer := &RegionsAnswer{Rejected: map[string]string{}, Skipped: found.unreadable, NotEnabled: set.passedOver, Sizing: q.Sizing}
	for region, argument := range found.lacking {
		answer.Rejected[region] = "nothing matches (" + argument + ": it names something that the region lacks)"
	}
	var warnings [][]capacity.Warning
	for _, in := range found.answers {
		best := in.answer
		if best.Offering == nil {
			answer.Rejected[in.region] = "nothing matches (" + best.lastRejection.Cause + ")"
		} else {
			best.Region = in.region
			answer.Ranking = append(answer.Ranking, best.RegionalOffering)
		}
		answer.SnapshotDate = lo.Earliest(lo.Compact([]time.Time{answer.SnapshotDate, best.snapshotDate})...)
		warnings = append(warnings, best.warnings)
	}
	slices.SortFunc(answer.Ranking, rank.CompareRegions)
	answer.Warnings = slices.Concat(set.warnings, mergeWarnings(warnings))
	answer.Currency, err = oneCurrency(found.answers, func(in inRegion[regionBest]) (string, string) { return in.region, in.answer.currency })
	return answer, err
}

// regionBest is the little that is kept of a region's answer, so that the rest can be freed while other regions are read.
type regionBest struct {
	rank.RegionalOffering
	// lastRejection is that of the types which came closest.
	lastRejection filter.FunnelRow
	currency      string
	snapshotDate  time.Time
	warnings      []capacity.Warning
}

func bestOf(a *OfferingsAnswer) regionBest {
	if a == nil {
		return regionBest{}
	}
	return regionBest{rank.RegionalOffering{Offering: a.Selected, CostPerHour: a.CostPerHour}, lo.LastOrEmpty(a.Rejected), a.Currency, a.SnapshotDate, a.Warnings}
}

// catalogFor spares a question across regions from describing every type in each of them.
func catalogFor(region *inventory.Region, q *query.Offerings) catalogReader {
	return func(ctx context.Context) (*capacity.Catalog, error) {
		return region.CatalogFor(ctx, func(types []*capacity.InstanceType) []string { return resolve.PossibleTypes(q, types) })
	}
}
