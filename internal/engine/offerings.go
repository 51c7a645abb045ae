package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/keep"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// OldPrices is the kind of warning for recorded prices older than staleAfter.
const OldPrices capacity.WarningKind = "old_prices"

const staleAfter = 180 * 24 * time.Hour

// OfferingsQuery is a request, with the arguments that say which facts to fetch and what to hold.
type OfferingsQuery struct {
	rank.Request
	// SpotPriceWindow is 0 for the prices in force.
	SpotPriceWindow time.Duration
	CheckQuotas     bool
	// AvoidShortages and Keep are nil without their blocks.
	AvoidShortages *inventory.ShortageSources
	Keep           *keep.Request
}

// OfferingsAnswer is a result, and where its prices came from. Without keep, it has no status.
type OfferingsAnswer struct {
	keep.Result
	// Currency is empty where nothing read says what it is.
	Currency    string
	PriceSource inventory.PriceSource
	// SnapshotDate is that of the oldest recorded prices in use, or zero.
	SnapshotDate time.Time
}

// Offerings answers ec2capacity_offerings.
func Offerings(ctx context.Context, facts *inventory.Inventory, regionName string, query *OfferingsQuery) (*OfferingsAnswer, error) {
	region := facts.Region(regionName)
	query, err := adopt(ctx, region, query)
	if err != nil {
		return nil, err
	}
	read, err := readMarket(ctx, region, query)
	if err != nil {
		return nil, err
	}
	answer := &OfferingsAnswer{
		Currency:     cmp.Or(read.onDemand.Prices.Currency, capacity.PartitionOf(regionName).Currency),
		PriceSource:  region.PriceSource(),
		SnapshotDate: lo.Earliest(lo.Compact([]time.Time{read.onDemand.RecordedAt, read.spot.RecordedAt})...),
	}
	if query.Keep == nil {
		answer.Result.Result, err = rank.Rank(read.shortlist, &query.Request, &read.market)
	} else {
		answer.Result, err = query.Keep.Hold(read.found, read.shortlist, &query.Request, &read.market)
	}
	if err != nil {
		return nil, err
	}
	stale := staleWarnings(region, cmp.Or(read.onDemand.Snapshot, read.spot.Snapshot), answer.SnapshotDate)
	answer.Warnings = slices.Concat(unmatchedWarnings(read.shortages, regionName), gapWarnings(read.shortages), read.warnings, answer.Warnings, stale)
	return answer, nil
}

func staleWarnings(region *inventory.Region, snapshot string, recordedAt time.Time) []capacity.Warning {
	age := region.Now().Sub(recordedAt)
	if recordedAt.IsZero() || age <= staleAfter {
		return nil
	}
	return []capacity.Warning{OldPrices.Warn("The recorded prices for "+region.Name()+" are old",
		"The prices for %s in %s date from %s, %d days ago. Record new ones with `terraform-provider-ec2capacity snapshot`, and name the file in snapshot_file.",
		region.Name(), snapshot, recordedAt.Format(time.DateOnly), int(age.Hours()/24))}
}
