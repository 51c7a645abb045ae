package choose_test

import (
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

func known(n int64) decimal.NullDecimal { return decimal.NewNullDecimal(decimal.NewFromInt(n)) }

func TestLimitedDiscount(t *testing.T) {
	for want, discounts := range map[string][]query.Discount{
		// Ten m5.large have 20 vCPUs, and list at 1.00.
		"0.7":  {{Percent: known(100), UpToVCPUs: known(6)}},
		"0.85": {{Percent: known(100), UpToVCPUs: known(3)}},
		"0":    {{Percent: known(100), UpToVCPUs: known(500)}},
		"0.35": {{Percent: known(100), UpToVCPUs: known(6)}, {Percent: known(50)}},
		"0.5":  {{Percent: known(50)}, {Percent: known(100), UpToVCPUs: known(6)}},
		"0.4":  {{Percent: known(20), UpToVCPUs: known(20)}, {Percent: known(100), UpToVCPUs: known(10)}},
		"1":    {{Percent: known(100), UpToVCPUs: known(6), CapacityTypes: []capacity.Type{capacity.Spot}}},
	} {
		s := newStock()
		s.Filters, s.Discounts = map[string]query.Setting{"allowed_instance_types": {Words: []string{"m5.large"}}}, discounts
		s.want(10, query.PerInstance)
		stockEqual(t, "cost", s.ranked(t).CostPerHour.Decimal.String(), want)
	}

	s := newStock(capacity.Spot)
	s.Discounts = []query.Discount{{Percent: known(100), UpToVCPUs: known(500)}}
	stockEqual(t, "cost of spot, which it does not cover by default", s.ranked(t).CostPerHour.Decimal.String(), "0.04")
}

func TestLimitedDiscountProperties(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		s := newStock(rapid.SampledFrom([][]capacity.Type{{capacity.OnDemand}, {capacity.OnDemand, capacity.Spot}, capacity.Types.Words}).Draw(t, "markets")...)
		s.want(rapid.Int64Range(1, 60).Draw(t, "target"), rapid.SampledFrom([]query.Unit{query.PerInstance, query.PerVCPU, query.PerMemoryGiB}).Draw(t, "unit"))
		drawStockReservations(t, s)
		limit := rapid.Int64Range(0, 40).Draw(t, "up_to_vcpus")
		s.Discounts = []query.Discount{{Percent: known(100), UpToVCPUs: known(limit), InstanceTypes: rapid.SampledFrom([][]string{nil, {"m5.*"}}).Draw(t, "types")}}

		covered := decimal.Zero
		for _, share := range s.ranked(t).Allocation {
			if share.Reservation == nil {
				free := share.Price.Decimal.Sub(share.EffectivePrice.Decimal).DivRound(share.Price.Decimal, 20)
				covered = covered.Add(free.Mul(decimal.NewFromInt(share.Count * share.InstanceType.VCPUs)))
			}
		}
		if covered.Round(12).GreaterThan(decimal.NewFromInt(limit)) {
			t.Fatalf("a discount for %d vCPUs covers %s", limit, covered)
		}

		// The order of rates must not matter to this.
		s.Discounts[0].Percent = known(rapid.Int64Range(0, 100).Draw(t, "percent"))
		s.Discounts = append(s.Discounts, query.Discount{
			Percent: known(rapid.Int64Range(0, 100).Draw(t, "next percent")), UpToVCPUs: decimal.NullDecimal{Decimal: decimal.NewFromInt(8), Valid: rapid.Bool().Draw(t, "next is limited")},
		})
		before := s.ranked(t).CostPerHour.Decimal
		s.Discounts[0].UpToVCPUs = known(limit + rapid.Int64Range(1, 20).Draw(t, "more"))
		if after := s.ranked(t).CostPerHour.Decimal; after.GreaterThan(before) {
			t.Fatalf("a larger limit raises the cost from %s to %s", before, after)
		}
	})
}
