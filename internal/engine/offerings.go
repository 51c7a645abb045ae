package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// OldPrices is the kind of warning for recorded prices older than staleAfter.
const OldPrices capacity.WarningKind = "old_prices"

const staleAfter = 180 * 24 * time.Hour

// OfferingsAnswer is a result, and where its facts came from.
type OfferingsAnswer struct {
	*choose.Result
	Query *query.Offerings
	// Search is how the name in keep matched.
	Search resolve.Search
	// Currency is empty where nothing read says what it is.
	Currency    string
	PriceSource query.PriceSource
	// SnapshotDate is that of the oldest recorded prices in use, or zero.
	SnapshotDate time.Time
}

// Offerings answers ec2capacity_offerings.
func Offerings(ctx context.Context, facts *inventory.Inventory, regionName string, q *query.Offerings) (answer *OfferingsAnswer, err error) {
	region := facts.Region(regionName)
	catalog := catalogOf(region, q)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// The catalog takes longest, so it starts before the object is found.
	go func() { _, _ = catalog(ctx) }()
	found, err := findDeployed(ctx, region, q)
	if err != nil {
		return nil, err
	}
	if err := resolve.CheckFound(q, found.deployed, found.search, regionName); err != nil {
		return nil, err
	}
	err = inventory.Together(ctx,
		inventory.Into(&answer, func(ctx context.Context) (*OfferingsAnswer, error) {
			return offeringsFor(ctx, region, q, found, catalog)
		}),
		func(ctx context.Context) error {
			expectPrices(ctx, region, q, found)
			return nil
		})
	return answer, err
}

// offeringsFor answers a query for an object that has been looked up already, or for none.
func offeringsFor(ctx context.Context, region *inventory.Region, q *query.Offerings, found object, catalog catalogReader) (*OfferingsAnswer, error) {
	read, err := readMarket(ctx, region, q, found, withRetiredTypes(region, catalog, found.deployed))
	if err != nil {
		return nil, err
	}
	result, err := choose.Offerings(choose.NewInput(read.criteria, read.shortlist, &read.market, q.Keep, found.deployed))
	if err != nil {
		return nil, err
	}
	answer := &OfferingsAnswer{
		Result: result, Query: q, Search: found.search,
		Currency:     cmp.Or(read.onDemand.Prices.Currency, capacity.PartitionOf(region.Name()).Currency),
		PriceSource:  region.PriceSource(),
		SnapshotDate: lo.Earliest(lo.Compact([]time.Time{read.onDemand.RecordedAt, read.spot.RecordedAt})...),
	}
	stale := staleWarnings(region, cmp.Or(read.onDemand.Snapshot, read.spot.Snapshot), answer.SnapshotDate)
	answer.Warnings = slices.Concat(unmatchedWarnings(read.shortages, region.Name()), gapWarnings(read.shortages), read.warnings, answer.Warnings, stale)
	return answer, nil
}

func staleWarnings(region *inventory.Region, snapshot string, recordedAt time.Time) []capacity.Warning {
	age := region.Now().Sub(recordedAt)
	if recordedAt.IsZero() || age <= staleAfter {
		return nil
	}
	return []capacity.Warning{OldPrices.Warn("The recorded prices for "+region.Name()+" are old",
		"The prices for %s in %s date from %s, %d days ago. Record new ones with `ec2capacity snapshot --public`, or without --public from your account, and name the file in snapshot_file.",
		region.Name(), snapshot, recordedAt.Format(time.DateOnly), int(age.Hours()/24))}
}
