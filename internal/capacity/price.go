package capacity

import (
	"fmt"

	"github.com/shopspring/decimal"
)

// Pool is one instance type in one zone.
type Pool struct {
	InstanceType string
	ZoneID       string
}

// OnDemandPrices holds a region's hourly prices for one platform and tenancy.
// They do not apply to Local or Wavelength Zones, which are priced separately.
type OnDemandPrices struct {
	Currency string
	ByType   map[string]decimal.Decimal
}

// SpotPrices holds hourly spot prices for one platform.
type SpotPrices map[Pool]decimal.Decimal

// InterruptionRates maps the name of a type to the top of its band of monthly
// spot interruptions, in percent.
type InterruptionRates map[string]int64

// maxDigits is far more than any price needs. Arithmetic on a number such as
// 1e999999999 would not end.
const maxDigits = 40

// ParseDecimal reads a price or a size, which cannot be negative.
func ParseDecimal(text string) (decimal.Decimal, error) {
	if len(text) > maxDigits {
		return decimal.Decimal{}, fmt.Errorf("a number of %d characters is too long", len(text))
	}
	number, err := decimal.NewFromString(text)
	switch {
	case err != nil:
		return decimal.Decimal{}, fmt.Errorf("%q is not a decimal number", text)
	case number.Exponent() > maxDigits || number.Exponent() < -maxDigits:
		return decimal.Decimal{}, fmt.Errorf("%s is out of range", text)
	case number.IsNegative():
		return decimal.Decimal{}, fmt.Errorf("%s is negative", text)
	}
	return number, nil
}
