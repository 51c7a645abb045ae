package capacity

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
)

// MaxSpotHistory is how far back EC2 keeps spot prices.
const MaxSpotHistory = 90 * 24 * time.Hour

// SpotChange is a spot price, and the time from which it applied.
type SpotChange struct {
	Pool
	At    time.Time
	Price decimal.Decimal
}

// compareChanges lets the higher of two simultaneous prices count, whatever their order.
func compareChanges(a, b SpotChange) int { return cmp.Or(a.At.Compare(b.At), a.Price.Cmp(b.Price)) }

func byPool(changes []SpotChange) map[Pool][]SpotChange {
	return lo.GroupBy(changes, func(c SpotChange) Pool { return c.Pool })
}

// LatestSpotPrices returns each pool's newest price.
func LatestSpotPrices(changes []SpotChange) SpotPrices {
	return lo.MapValues(byPool(changes), func(history []SpotChange, _ Pool) decimal.Decimal {
		return slices.MaxFunc(history, compareChanges).Price
	})
}

// meanPlaces is the precision of AWS's own price list.
const meanPlaces = 10

// MeanSpotPrices weights each price by how long it applied between two times.
// A pool that opened later is averaged over its own life.
func MeanSpotPrices(changes []SpotChange, from, to time.Time) SpotPrices {
	return lo.MapValues(byPool(changes), func(history []SpotChange, _ Pool) decimal.Decimal {
		slices.SortFunc(history, compareChanges)
		var sum decimal.Decimal
		var total time.Duration
		end := to
		for _, change := range slices.Backward(history) {
			if start := lo.Latest(change.At, from); start.Before(end) {
				sum = sum.Add(change.Price.Mul(decimal.NewFromInt(int64(end.Sub(start)))))
				total += end.Sub(start)
				end = start
			}
		}
		if total == 0 {
			return history[len(history)-1].Price
		}
		return sum.DivRound(decimal.NewFromInt(int64(total)), meanPlaces)
	})
}
