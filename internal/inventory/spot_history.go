package inventory

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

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

// spotHistory is the mean prices over one window.
type spotHistory struct {
	byName batches[capacity.SpotPrices]
	whole  once[map[string]capacity.SpotPrices]
	// wholeWanted is set once a read has needed too many types to name.
	wholeWanted atomic.Bool
}

// MeanSpotPrices returns the time-weighted prices of some types.
func (r *Region) MeanSpotPrices(ctx context.Context, platform capacity.Platform, length time.Duration, names []string) (capacity.SpotPrices, error) {
	window := spotWindow{platform, length}
	history := r.spotHistories.at(window)
	byType, err := byName(ctx, r, &history.byName, names, Need{"spot price history", "spot_price_window"}, batching[capacity.SpotPrices]{
		group: func(names []string) [][]string {
			history.wholeWanted.CompareAndSwap(false, len(names) > mostHistoriesByName)
			return lo.Chunk(names, awsapi.MaxSpotHistoryTypes)
		},
		fetch: func(ctx context.Context, names []string) (map[string]capacity.SpotPrices, error) {
			if !history.wholeWanted.Load() {
				return r.fetchMeans(ctx, window, names)
			}
			return history.whole.get(ctx, struct{}{}, func(ctx context.Context) (map[string]capacity.SpotPrices, error) {
				return r.fetchMeans(ctx, window, nil)
			})
		},
	})
	return lo.Assign(lo.Values(byType)...), err
}

// fetchMeans cuts the window into slices of time, which EC2 does answer directly,
// and reads them side by side. The catalog has come by now, so the clock is AWS's.
func (r *Region) fetchMeans(ctx context.Context, window spotWindow, names []string) (map[string]capacity.SpotPrices, error) {
	// EC2's clock moves on while the slices are read, so the last hour of its memory is left out.
	length := min(window.length, capacity.MaxSpotHistory-time.Hour)
	days, from := int(length/(24*time.Hour)), r.Now().Add(-length)
	count := max(1, min(mostSlices, days, lo.Ternary(len(names) == 0, days, len(names)*days/typeDaysPerSlice)))
	boundary := func(i int) time.Time {
		return lo.Ternary(i == count, from.Add(length), from.Add((length/time.Duration(count)).Truncate(time.Second)*time.Duration(i)))
	}
	var mutex sync.Mutex
	totals := capacity.SpotTotals{}
	err := inOrder(ctx, slicesAtOnce, lo.Times(count, func(i int) Task {
		return func(ctx context.Context) error {
			part, err := r.client.SpotHistory(ctx, r.spotMarket(window.platform), names, boundary(i), boundary(i+1))
			mutex.Lock()
			defer mutex.Unlock()
			totals.Add(part)
			return err
		}
	}))
	byType := map[string]capacity.SpotPrices{}
	for pool, price := range totals.Means() {
		byType[pool.InstanceType] = lo.Assign(byType[pool.InstanceType], capacity.SpotPrices{pool: price})
	}
	return byType, err
}
