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

// pricePlaces is the precision of AWS's own price list.
const pricePlaces = 10

// spotPoint is a change without its pool. A few days of a region are a hundred
// thousand of these, so it holds plain integers.
type spotPoint struct{ unixNano, scaledPrice int64 }

func (p spotPoint) price() decimal.Decimal { return decimal.New(p.scaledPrice, -pricePlaces) }

// comparePoints lets the higher of two simultaneous prices count, whatever their order.
func comparePoints(a, b spotPoint) int {
	return cmp.Or(cmp.Compare(a.unixNano, b.unixNano), cmp.Compare(a.scaledPrice, b.scaledPrice))
}

// SpotLog collects changes of price, in any order.
type SpotLog map[Pool][]spotPoint

// highestSpotPrice is far above any real price, and keeps a scaled one within 64 bits.
var highestSpotPrice = decimal.New(1, 8)

// Add records a change.
func (l SpotLog) Add(change SpotChange) {
	scaled := decimal.Min(change.Price, highestSpotPrice).Shift(pricePlaces).Ceil().IntPart()
	l[change.Pool] = append(l[change.Pool], spotPoint{change.At.UnixNano(), scaled})
}

// Latest returns each pool's newest price.
func (l SpotLog) Latest() SpotPrices {
	return lo.MapValues(l, func(points []spotPoint, _ Pool) decimal.Decimal { return slices.MaxFunc(points, comparePoints).price() })
}

// SpotTotals is all that a mean needs of a period: its size depends on the
// number of pools, and not on the number of changes.
type SpotTotals map[Pool]spotTotal

type spotTotal struct {
	// weighted is the sum of each price times the nanoseconds for which it applied.
	weighted    decimal.Decimal
	nanoseconds int64
	latest      spotPoint
}

// Weigh weights each price by how long it applied between two times.
func (l SpotLog) Weigh(from, to time.Time) SpotTotals {
	return lo.MapValues(l, func(points []spotPoint, _ Pool) spotTotal {
		slices.SortFunc(points, comparePoints)
		total, end := spotTotal{latest: points[len(points)-1]}, to.UnixNano()
		for _, point := range slices.Backward(points) {
			if start := max(point.unixNano, from.UnixNano()); start < end {
				total.weighted = total.weighted.Add(point.price().Mul(decimal.NewFromInt(end - start)))
				total.nanoseconds += end - start
				end = start
			}
		}
		return total
	})
}

// Add joins the totals of another period, which must not overlap those so far.
func (t SpotTotals) Add(other SpotTotals) {
	for pool, part := range other {
		sum := t[pool]
		t[pool] = spotTotal{sum.weighted.Add(part.weighted), sum.nanoseconds + part.nanoseconds, slices.MaxFunc([]spotPoint{sum.latest, part.latest}, comparePoints)}
	}
}

// Means returns the time-weighted prices. A pool that opened later is averaged over its own life.
func (t SpotTotals) Means() SpotPrices {
	return lo.MapValues(t, func(total spotTotal, _ Pool) decimal.Decimal {
		if total.nanoseconds == 0 {
			return total.latest.price()
		}
		return total.weighted.DivRound(decimal.NewFromInt(total.nanoseconds), pricePlaces)
	})
}
