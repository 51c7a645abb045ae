package capacity

import (
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"
)

// MaxBlockInstances is the most instances that one Capacity Block can hold.
const MaxBlockInstances = 64

// SoldAsBlock reports whether the region sells the type as Capacity Blocks.
func (t *InstanceType) SoldAsBlock() bool { return slices.Contains(t.UsageClasses, "capacity-block") }

// BlockTerms is what a search for Capacity Blocks asks of every type.
type BlockTerms struct {
	InstanceCount int64
	Duration      time.Duration
	// EarliestStart and LatestEnd are zero when unset.
	EarliestStart, LatestEnd time.Time
}

// BlockOffering is a Capacity Block that is for sale.
type BlockOffering struct {
	// ID can differ from one search to the next.
	ID           string
	Region       string
	InstanceType string
	// ZoneName is the account's name for the zone. EC2 gives no ID.
	ZoneName      string
	InstanceCount int64
	// A Block that starts today can run shorter or longer than was asked for.
	Start, End time.Time
	// UpfrontFee pays for all of the instances for the whole term.
	UpfrontFee decimal.Decimal
	Currency   string
}

const (
	blockDay  = 24 * time.Hour
	blockWeek = 7 * blockDay
	// Blocks are sold by the day up to this length, and by the week beyond it.
	longestBlockInDays = 2 * blockWeek
	longestBlock       = 26 * blockWeek
)

// CheckBlockDuration refuses a duration for which EC2 sells no Blocks, and names the nearest that it does.
func CheckBlockDuration(duration time.Duration) error {
	step := blockDay
	if duration > longestBlockInDays {
		step = blockWeek
	}
	var nearest string
	switch below := duration.Truncate(step); {
	case duration < blockDay:
		nearest = "the shortest is 1d"
	case duration > longestBlock:
		nearest = fmt.Sprintf("the longest is %dd", longestBlock/blockDay)
	case duration != below:
		nearest = fmt.Sprintf("the nearest are %dd and %dd", below/blockDay, (below+step)/blockDay)
	default:
		return nil
	}
	return fmt.Errorf("a Capacity Block lasts whole days up to 14d, or whole weeks up to 182d; %s", nearest)
}

// FitsBetween reports whether a Block of the duration could run between two
// times. One that starts today ends at the usual hour, and so can be up to a day short.
func (t BlockTerms) FitsBetween(start, end time.Time) bool {
	return end.Sub(start) > t.Duration-blockDay
}
