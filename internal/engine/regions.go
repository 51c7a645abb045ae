package engine

import (
	"context"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// RegionsQuery is a request to rank in each of some regions.
type RegionsQuery struct {
	rank.Request
	RegionScope
}

// RegionsAnswer has every region of the scope, either ranked or rejected.
type RegionsAnswer struct {
	Ranking []rank.RegionalOffering
	// Rejected maps a region to the reason.
	Rejected map[string]string
	// Currency is empty where nothing read says what it is.
	Currency string
	// SnapshotDate is that of the oldest recorded prices in use, or zero.
	SnapshotDate time.Time
	Sizing       rank.Sizing
	Warnings     []capacity.Warning
}

// Regions answers ec2capacity_regions. It asks each region the question of ec2capacity_offerings, so that the two cannot disagree.
func Regions(ctx context.Context, facts *inventory.Inventory, providerRegion string, query *RegionsQuery) (*RegionsAnswer, error) {
	set, err := query.resolve(ctx, facts, providerRegion)
	if err != nil {
		return nil, err
	}
	question := &OfferingsQuery{Request: query.Request}
	question.AcrossRegions = true
	found, err := surveyRegions(ctx, set, query.SkipUnreadable, func(ctx context.Context, region string) (regionBest, error) {
		offerings, err := Offerings(ctx, facts, region, question)
		return bestOf(offerings), err
	})
	if err != nil {
		return nil, err
	}

	answer := &RegionsAnswer{Rejected: map[string]string{}, Sizing: query.Sizing}
	for _, u := range slices.Concat(found.unreadable, notEnabledRegions(set.passedOver)) {
		answer.Rejected[u.Region] = u.Reason
	}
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
	answer.Warnings = slices.Concat(found.warnings, mergeWarnings(warnings))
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
func catalogFor(region *inventory.Region, criteria *filter.Criteria) func(context.Context) (*capacity.Catalog, error) {
	if !criteria.AcrossRegions {
		return region.Catalog
	}
	return func(ctx context.Context) (*capacity.Catalog, error) { return region.CatalogFor(ctx, criteria.Possible) }
}
