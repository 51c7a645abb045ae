package rank

import (
	"testing"

	"github.com/shopspring/decimal"
)

func TestSize_countsByWeightAndPricesByTheExactUnits(t *testing.T) {
	// An i3.xlarge has 30.5 GiB. Eleven of them weigh 330.
	size := SizeIn(decimal.RequireFromString("30.5"), decimal.NewNullDecimal(decimal.NewFromInt(333)))
	perUnit := size.perUnit(decimal.NewNullDecimal(decimal.NewFromInt(61))).Decimal
	if size.Weight != 30 || size.Count != 12 || perUnit.String() != "2" {
		t.Errorf("got the weight %d, %d instances and %s a unit; want 30, 12 and 2", size.Weight, size.Count, perUnit)
	}
}
