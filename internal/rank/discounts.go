package rank

import (
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Discount is one of the user's own rates. Empty lists match everything.
type Discount struct {
	Percent       decimal.NullDecimal
	CapacityTypes []capacity.Type
	InstanceTypes []string
	// UpToVCPUs is how many vCPUs of the target it covers. Null covers them all.
	UpToVCPUs decimal.NullDecimal
}

var hundred = decimal.NewFromInt(100)

// less takes a percentage off an amount, exactly.
func less(amount, percent decimal.Decimal) decimal.Decimal {
	return amount.Mul(hundred.Sub(percent)).Shift(-2)
}

// discounts holds those that match each type, in the user's order.
type discounts map[string][]*Discount

// discountsByType matches each pattern once, and not once for each offering.
func discountsByType(rates []Discount, types []*capacity.InstanceType) discounts {
	byType := discounts{}
	for i, discount := range rates {
		for _, t := range capacity.Matching(discount.InstanceTypes, types) {
			byType[t.Name] = append(byType[t.Name], &rates[i])
		}
	}
	return byType
}

// covers reports whether a discount applies to a capacity type. A limited one stands
// for a Reserved Instance or a Savings Plan, and those never cover spot.
func (d *Discount) covers(capacityType capacity.Type) bool {
	if len(d.CapacityTypes) == 0 {
		return !d.UpToVCPUs.Valid || capacityType == capacity.OnDemand
	}
	return slices.Contains(d.CapacityTypes, capacityType)
}

// allowance is how many vCPUs each limited discount still covers.
type allowance struct {
	// times multiplies every limit.
	times int64
	used  map[*Discount]decimal.Decimal
}

// draw takes up to so many vCPUs from a discount, and returns how many it got.
func (a *allowance) draw(d *Discount, vcpus decimal.Decimal) decimal.Decimal {
	covered := decimal.Min(vcpus, d.UpToVCPUs.Decimal.Mul(decimal.NewFromInt(a.times)).Sub(a.used[d]))
	a.used = lo.CoalesceMapOrEmpty(a.used)
	a.used[d] = a.used[d].Add(covered)
	return covered
}

// apply returns the mean price of so many instances. The first unlimited discount
// sets the usual rate. The limited ones before it cover what they can, the largest
// first as in AWS's billing, so that raising a limit never raises the price.
func (d discounts) apply(list decimal.Decimal, t *capacity.InstanceType, capacityType capacity.Type, count int64, from *allowance) decimal.Decimal {
	var limited []*Discount
	usual := list
	for _, discount := range d[t.Name] {
		if !discount.covers(capacityType) {
			continue
		}
		if !discount.UpToVCPUs.Valid {
			usual = less(list, discount.Percent.Decimal)
			break
		}
		limited = append(limited, discount)
	}
	if len(limited) == 0 || t.VCPUs == 0 || count == 0 {
		return usual
	}
	slices.SortFunc(limited, func(a, b *Discount) int { return b.Percent.Decimal.Cmp(a.Percent.Decimal) })
	vcpus := decimal.NewFromInt(count).Mul(decimal.NewFromInt(t.VCPUs))
	total, left := decimal.Zero, vcpus
	for _, discount := range limited {
		covered := from.draw(discount, left)
		total, left = total.Add(covered.Mul(decimal.Min(usual, less(list, discount.Percent.Decimal)))), left.Sub(covered)
	}
	return total.Add(left.Mul(usual)).DivRound(vcpus, meanPlaces)
}
