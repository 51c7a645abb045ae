package inventory

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

const (
	// mostHistoriesByName is about half of a large region's types. It is not known
	// whether naming types saves pages. If it does not, each batch costs as much as the whole listing.
	mostHistoriesByName = 3 * awsapi.MaxSpotHistoryTypes
	// typeDaysPerSlice makes a slice some six pages, at four changes a day in five zones.
	typeDaysPerSlice = 300
	// Each slice repeats the prices in force at its start, so more of them cost more requests.
	mostSlices = 18
	// slicesAtOnce is enough to reach EC2's rate limit. Only their rows are in memory.
	slicesAtOnce = 6
)

type spotWindow struct {
	platform capacity.Platform
	length   time.Duration
}

// spotHistory is the mean prices over one window, read in batches of types.
type spotHistory struct {
	// batches is keyed by names joined by spaces, or by wholeList.
	batches memo[string, capacity.SpotPrices]

	mutex sync.Mutex
	// batchOf says which batch has each type, so that none is read twice.
	batchOf   map[string]string
	readWhole bool
}

// route returns the batch of each type, reusing those that other reads began.
func (h *spotHistory) route(names []string) map[string]string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.batchOf = lo.CoalesceMapOrEmpty(h.batchOf)
	unclaimed := lo.Reject(names, func(name string, _ int) bool { return lo.HasKey(h.batchOf, name) })
	h.readWhole = h.readWhole || len(unclaimed) > mostHistoriesByName
	for _, batch := range lo.Chunk(unclaimed, awsapi.MaxSpotHistoryTypes) {
		key := lo.Ternary(h.readWhole, wholeList, strings.Join(batch, " "))
		for _, name := range batch {
			h.batchOf[name] = key
		}
	}
	return lo.PickByKeys(h.batchOf, names)
}

// MeanSpotPrices returns the time-weighted prices of some types.
func (r *Region) MeanSpotPrices(ctx context.Context, platform capacity.Platform, length time.Duration, names []string) (capacity.SpotPrices, error) {
	need := Need{"spot price history", "spot_price_window"}
	if err := r.admit(ctx, need); err != nil {
		return nil, err
	}
	window := spotWindow{platform, length}
	history := r.spotHistories.at(window)
	batchOf := history.route(names)
	batches := lo.Uniq(lo.Map(names, func(name string, _ int) string { return batchOf[name] }))
	parts, err := Each(ctx, batches, func(ctx context.Context, batch string) (capacity.SpotPrices, error) {
		return live(ctx, r, &history.batches, batch, need, func(ctx context.Context) (capacity.SpotPrices, error) {
			return r.fetchMeans(ctx, window, strings.Fields(batch))
		})
	})
	prices := capacity.SpotPrices{}
	for i, part := range parts {
		for pool, price := range part {
			if batch, asked := batchOf[pool.InstanceType]; asked && batch == batches[i] {
				prices[pool] = price
			}
		}
	}
	return prices, err
}

// fetchMeans cuts the window into slices of time, which EC2 does answer directly,
// and reads them side by side. The catalog has come by now, so the clock is AWS's.
func (r *Region) fetchMeans(ctx context.Context, window spotWindow, names []string) (capacity.SpotPrices, error) {
	// EC2's clock moves on while the slices are read, so the last hour of its memory is left out.
	length := min(window.length, capacity.MaxSpotHistory-time.Hour)
	days, from := int(length/(24*time.Hour)), r.Now().Add(-length)
	count := max(1, min(mostSlices, days, lo.Ternary(len(names) == 0, days, len(names)*days/typeDaysPerSlice)))
	boundary := func(i int) time.Time {
		return lo.Ternary(i == count, from.Add(length), from.Add((length/time.Duration(count)).Truncate(time.Second)*time.Duration(i)))
	}
	var mutex sync.Mutex
	totals := capacity.SpotTotals{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(slicesAtOnce)
	for i := range count {
		group.Go(func() error {
			part, err := r.client.SpotHistory(ctx, r.spotMarket(window.platform), names, boundary(i), boundary(i+1))
			mutex.Lock()
			defer mutex.Unlock()
			totals.Add(part)
			return err
		})
	}
	err := group.Wait()
	return totals.Means(), err
}
