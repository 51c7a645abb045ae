package inventory

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

type priceListings struct {
	onDemand    memo[product, capacity.OnDemandPrices]
	spot        memo[capacity.Platform, capacity.SpotPrices]
	spotWindows memo[spotBatch, capacity.SpotPrices]
	batchMutex  sync.Mutex
	// batchOf says which listing has, or will have, each type's history.
	batchOf map[spotBatch]spotBatch
}

type product struct {
	platform capacity.Platform
	tenancy  capacity.Tenancy
}

// spotBatch is one listing of spot history.
type spotBatch struct {
	platform capacity.Platform
	window   time.Duration
	// types is joined by spaces, to keep the key comparable.
	types string
}

// dated is prices, and when a snapshot recorded them. Live prices have no date.
type dated[P any] struct {
	prices     P
	recordedAt time.Time
}

// priceSource returns where on-demand prices come from.
func (r *Region) priceSource() PriceSource {
	switch chosen := r.inventory.options.OnDemandPrices; {
	case r.offline():
		return FromSnapshot
	case chosen != "":
		return chosen
	case r.client.PricingRegion(r.name) == "":
		return FromSnapshot
	}
	return FromAPI
}

// OnDemandPricesNeed is the What of a failure to read on-demand prices.
const OnDemandPricesNeed = "on-demand prices"

func (r *Region) onDemandPrices(ctx context.Context, p product, argument string) (result dated[capacity.OnDemandPrices], err error) {
	need := Need{OnDemandPricesNeed, argument}
	if r.priceSource() == FromAPI {
		result.prices, err = live(ctx, r, &r.onDemand, p, need, func(ctx context.Context) (capacity.OnDemandPrices, error) {
			prices, err := r.client.OnDemandPrices(ctx, r.name, p.platform, p.tenancy)
			if err == nil && len(prices.ByType) == 0 {
				err = fmt.Errorf("the Pricing API has no %s prices at %s tenancy for this region", p.platform, p.tenancy)
			}
			return prices, err
		})
		return result, err
	}
	recorded, err := r.recorded()
	if err != nil {
		return result, r.failed(need, err)
	}
	table, found := lo.Find(recorded.OnDemand, func(t snapshot.OnDemandTable) bool { return t.Platform == p.platform && t.Tenancy == p.tenancy })
	if !found {
		return result, r.notRecorded(need, fmt.Sprintf("%s on-demand prices at %s tenancy for %s", p.platform, p.tenancy, r.name))
	}
	return dated[capacity.OnDemandPrices]{capacity.OnDemandPrices{Currency: table.Currency, ByType: table.Prices}, table.RecordedAt}, nil
}

func (r *Region) spotPrices(ctx context.Context, platform capacity.Platform) (result dated[capacity.SpotPrices], err error) {
	need := Need{"spot prices", "capacity_types"}
	if !r.offline() {
		result.prices, err = live(ctx, r, &r.spot, platform, need, func(ctx context.Context) (capacity.SpotPrices, error) {
			return r.client.SpotPrices(ctx, r.name, platform, r.now)
		})
		return result, err
	}
	recorded, err := r.recorded()
	if err != nil {
		return result, r.failed(need, err)
	}
	table, found := lo.Find(recorded.Spot, func(t snapshot.SpotTable) bool { return t.Platform == platform })
	if !found {
		return result, r.notRecorded(need, fmt.Sprintf("%s spot prices for %s", platform, r.name))
	}
	return dated[capacity.SpotPrices]{table.ByPool(), table.RecordedAt}, nil
}

// meanSpotPrices returns time-weighted prices. History is long, so only the given types' is fetched.
func (r *Region) meanSpotPrices(ctx context.Context, platform capacity.Platform, window time.Duration, types []string) (capacity.SpotPrices, error) {
	need := Need{"spot price history", "spot_price_window"}
	if r.offline() {
		return nil, r.failed(need, ErrOffline)
	}
	// The run's clock is a little behind AWS's by the time of the request.
	from := r.now.Add(-min(window, capacity.MaxSpotHistory-time.Hour))
	parts, err := each(ctx, r.spotBatches(platform, window, types), func(ctx context.Context, batch spotBatch) (capacity.SpotPrices, error) {
		return live(ctx, r, &r.spotWindows, batch, need, func(ctx context.Context) (capacity.SpotPrices, error) {
			changes, err := r.client.SpotHistory(ctx, r.name, platform, strings.Fields(batch.types), from)
			return capacity.MeanSpotPrices(changes, from, r.now), err
		})
	})
	prices := capacity.SpotPrices{}
	for _, part := range parts {
		maps.Copy(prices, part)
	}
	return prices, err
}

// typesPerBatch makes a week of history a few pages.
const typesPerBatch = 25

// spotBatches returns the listings that cover some types, reusing those that other reads began.
func (r *Region) spotBatches(platform capacity.Platform, window time.Duration, types []string) []spotBatch {
	r.batchMutex.Lock()
	defer r.batchMutex.Unlock()
	if r.batchOf == nil {
		r.batchOf = map[spotBatch]spotBatch{}
	}
	key := func(names ...string) spotBatch { return spotBatch{platform, window, strings.Join(names, " ")} }
	unclaimed := lo.Reject(types, func(name string, _ int) bool { return lo.HasKey(r.batchOf, key(name)) })
	for _, names := range lo.Chunk(unclaimed, typesPerBatch) {
		for _, name := range names {
			r.batchOf[key(name)] = key(names...)
		}
	}
	return lo.Uniq(lo.Map(types, func(name string, _ int) spotBatch { return r.batchOf[key(name)] }))
}

func (r *Region) interruptionRates(ctx context.Context, platform capacity.Platform) (capacity.InterruptionRates, error) {
	need := Need{"the Spot Advisor file", "max_spot_interruption_percent"}
	advisor, err := live(ctx, r, &r.inventory.advisor, struct{}{}, need, func(ctx context.Context) (*awsapi.SpotAdvisor, error) {
		return r.client.SpotAdvisor(ctx)
	})
	if err != nil {
		return nil, err
	}
	return advisor.Rates(r.name, platform), nil
}
