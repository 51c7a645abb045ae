package rank

import (
	"cmp"

	"github.com/shopspring/decimal"
)

// RegionalOffering is the best offering of one region.
type RegionalOffering struct {
	Region string
	*Offering
	// CostPerHour is that of the whole target.
	CostPerHour decimal.NullDecimal
}

// CompareRegions is the total order of regions.
func CompareRegions(a, b RegionalOffering) int {
	return cmp.Or(a.sortKey().Compare(b.sortKey()), cmp.Compare(a.Region, b.Region))
}
