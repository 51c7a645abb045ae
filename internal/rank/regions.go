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
	return cmp.Or(compareStanding(a.standing(), b.standing()), cmp.Compare(a.Region, b.Region))
}

func (o RegionalOffering) standing() standing {
	return standing{cost: o.Cost, listPrice: o.Price, InstanceType: o.InstanceType}
}
