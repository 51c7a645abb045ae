package rank

import (
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

var hundred = decimal.NewFromInt(100)

// less takes a percentage off an amount, exactly.
func less(amount, percent decimal.Decimal) decimal.Decimal {
	return amount.Mul(hundred.Sub(percent)).Shift(-2)
}

// discountsByType matches each pattern once, and not once for each offering.
func discountsByType(rates []query.Discount, types []*capacity.InstanceType) map[string][]*query.Discount {
	byType := map[string][]*query.Discount{}
	for i, discount := range rates {
		for _, t := range capacity.Matching(discount.InstanceTypes, types) {
			byType[t.Name] = append(byType[t.Name], &rates[i])
		}
	}
	return byType
}

// covers reports whether a discount applies to a capacity type. A limited one stands
// for a Reserved Instance or a Savings Plan, and those never cover spot.
func covers(d *query.Discount, capacityType capacity.Type) bool {
	if len(d.CapacityTypes) == 0 {
		return !d.UpToVCPUs.Valid || capacityType == capacity.OnDemand
	}
	return slices.Contains(d.CapacityTypes, capacityType)
}

// Allowance is how many vCPUs each limited discount still covers.
type Allowance struct {
	// times multiplies every limit.
	times int64
	used  map[*query.Discount]decimal.Decimal
}

// NewAllowance gives each limited discount its limit so many times.
func NewAllowance(times int64) *Allowance { return &Allowance{times: times} }

// draw takes up to so many vCPUs from a discount, and returns how many it got.
func (a *Allowance) draw(d *query.Discount, vcpus decimal.Decimal) decimal.Decimal {
	covered := decimal.Min(vcpus, d.UpToVCPUs.Decimal.Mul(decimal.NewFromInt(a.times)).Sub(a.used[d]))
	a.used = lo.CoalesceMapOrEmpty(a.used)
	a.used[d] = a.used[d].Add(covered)
	return covered
}

// discounted returns the mean price of so many instances. The first unlimited discount
// sets the usual rate. The limited ones before it cover what they can, the largest
// first as in AWS's billing, so that raising a limit never raises the price.
func (o *Offering) discounted(price decimal.NullDecimal, capacityType capacity.Type, count int64, from *Allowance) decimal.NullDecimal {
	if !price.Valid {
		return price
	}
	list, t := price.Decimal, o.InstanceType
	var limited []*query.Discount
	usual := list
	for _, discount := range o.discounts {
		if !covers(discount, capacityType) {
			continue
		}
		if !discount.UpToVCPUs.Valid {
			usual = less(list, discount.Percent.Decimal)
			break
		}
		limited = append(limited, discount)
	}
	if len(limited) == 0 || t.VCPUs == 0 || count == 0 {
		return decimal.NewNullDecimal(usual)
	}
	slices.SortFunc(limited, func(a, b *query.Discount) int { return b.Percent.Decimal.Cmp(a.Percent.Decimal) })
	vcpus := decimal.NewFromInt(count).Mul(decimal.NewFromInt(t.VCPUs))
	total, left := decimal.Zero, vcpus
	for _, discount := range limited {
		covered := from.draw(discount, left)
		total, left = total.Add(covered.Mul(decimal.Min(usual, less(list, discount.Percent.Decimal)))), left.Sub(covered)
	}
	return decimal.NewNullDecimal(total.Add(left.Mul(usual)).DivRound(vcpus, meanPlaces))
}

// Discounts reports whether one of the user's discounts covers this instance type and capacity type.
func (p *Pricer) Discounts(t *capacity.InstanceType, capacityType capacity.Type) bool {
	return slices.ContainsFunc(p.discounts[t.Name], func(d *query.Discount) bool { return covers(d, capacityType) })
}
