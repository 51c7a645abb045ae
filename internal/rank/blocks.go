package rank

import (
	"cmp"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// hourlyPlaces is as fine as AWS's own hourly prices.
const hourlyPlaces = 6

// Block is a Capacity Block offering with its hourly prices.
type Block struct {
	capacity.BlockOffering
	PerInstanceHour decimal.NullDecimal
	// PerAcceleratorHour is null for a type without accelerators.
	PerAcceleratorHour decimal.NullDecimal
}

// PriceBlock spreads the fee over the Block's real length, which need not be the one that was asked for.
func PriceBlock(offering capacity.BlockOffering, t *capacity.InstanceType) Block {
	perHour := func(units decimal.Decimal) decimal.NullDecimal {
		if !units.IsPositive() {
			return decimal.NullDecimal{}
		}
		used := units.Mul(decimal.NewFromInt(offering.InstanceCount)).Mul(decimal.NewFromInt(int64(offering.End.Sub(offering.Start))))
		return decimal.NewNullDecimal(offering.UpfrontFee.Mul(decimal.NewFromInt(int64(time.Hour))).DivRound(used, hourlyPlaces))
	}
	return Block{offering, perHour(one), perHour(capacity.CountDevices(t.Accelerators))}
}

// CompareBlocks is the total order of Blocks. The ID comes last, since it can change between searches.
func CompareBlocks(a, b Block) int {
	return cmp.Or(
		ComparePrices(a.PerAcceleratorHour, b.PerAcceleratorHour), a.Start.Compare(b.Start), a.UpfrontFee.Cmp(b.UpfrontFee),
		cmp.Compare(a.Region, b.Region), cmp.Compare(a.InstanceType, b.InstanceType), cmp.Compare(a.ZoneName, b.ZoneName), cmp.Compare(a.ID, b.ID),
	)
}
