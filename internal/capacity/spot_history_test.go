package capacity_test

import (
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

var historyPool = capacity.Pool{InstanceType: "m5.large", ZoneID: "use1-az1"}

func historyHour(hour int) time.Time { return time.Date(2026, time.May, 1, hour, 0, 0, 0, time.UTC) }

func changeAt(hour int, price int64) capacity.SpotChange {
	return capacity.SpotChange{Pool: historyPool, At: historyHour(hour), Price: decimal.NewFromInt(price)}
}

func logOf(changes []capacity.SpotChange) capacity.SpotLog {
	log := capacity.SpotLog{}
	for _, change := range changes {
		log.Add(change)
	}
	return log
}

func TestSpotHistory(t *testing.T) {
	type changes = []capacity.SpotChange
	for name, c := range map[string]struct {
		changes      changes
		mean, latest string
	}{
		"unchanged since before the window": {changes{changeAt(-50, 3)}, "3", "3"},
		"the opening price counts":          {changes{changeAt(9, 1), changeAt(-50, 11), changeAt(-60, 99)}, "10", "1"},
		"by time and not by record":         {changes{changeAt(0, 1), changeAt(8, 6), changeAt(9, 6)}, "2", "6"},
		"a pool that opened late":           {changes{changeAt(7, 1), changeAt(8, 2)}, "1.6666666667", "2"},
		"a change after the window":         {changes{changeAt(0, 1), changeAt(11, 9)}, "1", "9"},
		"a pool that opened just now":       {changes{changeAt(10, 4)}, "4", "4"},
		"two prices at once":                {changes{changeAt(0, 5), changeAt(0, 2)}, "5", "5"},
	} {
		mean := logOf(c.changes).Weigh(historyHour(0), historyHour(10)).Means()[historyPool]
		if latest := logOf(c.changes).Latest()[historyPool]; mean.String() != c.mean || latest.String() != c.latest {
			t.Errorf("%s: mean %s and latest %s, want %s and %s", name, mean, latest, c.mean, c.latest)
		}
	}
}

func TestMeanSpotPrices_equalsHourlySampling(t *testing.T) {
	const hours = 24
	proptest.Check(t, func(t *rapid.T) {
		priceFrom := rapid.MapOf(rapid.IntRange(-9, hours+5), rapid.Int64Range(1, 1000)).Draw(t, "changes")
		priceFrom[-10] = 500
		var changes []capacity.SpotChange
		var price, sum int64
		for hour := -10; hour <= hours+5; hour++ {
			if changed, ok := priceFrom[hour]; ok {
				price, changes = changed, append(changes, changeAt(hour, changed))
			}
			if hour >= 0 && hour < hours {
				sum += price
			}
		}
		// A window is read in slices, and where it is cut must not matter.
		log, cut := logOf(rapid.Permutation(changes).Draw(t, "order")), historyHour(rapid.IntRange(0, hours).Draw(t, "cut"))
		totals := log.Weigh(cut, historyHour(hours))
		totals.Add(log.Weigh(historyHour(0), cut))
		got := totals.Means()[historyPool]
		if want := decimal.NewFromInt(sum).DivRound(decimal.NewFromInt(hours), 10); !got.Equal(want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
