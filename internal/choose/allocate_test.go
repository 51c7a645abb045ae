package choose_test

import (
	"fmt"
	"testing"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

func allocationRows(result *choose.Result) []string {
	return lo.Map(result.Allocation, func(s choose.Share, _ int) string { return fmt.Sprint(s.Count, " ", stockPool(s.Offering)) })
}

func drawStockReservations(t *rapid.T, s *stock) {
	for i := range rapid.IntRange(0, 6).Draw(t, "reservations") {
		s.reserve(fmt.Sprint("cr-", i), rapid.SampledFrom(stockNames).Draw(t, "type"), rapid.SampledFrom(stockZones).Draw(t, "zone"), rapid.Int64Range(0, 5).Draw(t, "free"))
	}
}

func TestAllocationGivesTheRestToWhatSuitsIt(t *testing.T) {
	s := newStock(capacity.Reserved, capacity.OnDemand)
	s.want(18, query.PerVCPU)
	s.reserve("cr-1", "m5.2xlarge", "az2", 2)
	result := s.ranked(t)
	// Per vCPU, c5.xlarge is the cheapest, but two vCPUs do not need one.
	stockEqual(t, "allocation", allocationRows(result), []string{"2 m5.2xlarge az2 cr-1", "1 c5.large az1 on-demand"})
	stockEqual(t, "cost", result.CostPerHour.Decimal.String(), "0.08")
	stockEqual(t, "selected", stockPool(result.Selected.Offering), "c5.large az1 on-demand")
}

func TestAllocationOverReservationsAlone(t *testing.T) {
	s := newStock(capacity.Reserved)
	s.reserve("cr-1", "m5.large", "az1", 2)
	s.reserve("cr-2", "m5.large", "az2", 2)
	s.want(3, query.PerInstance)
	stockEqual(t, "allocation", allocationRows(s.ranked(t)), []string{"2 m5.large az1 cr-1", "1 m5.large az2 cr-2"})

	s.want(5, query.PerInstance)
	result := s.ranked(t)
	stockEqual(t, "allocation of too much", allocationRows(result), []string{})
	stockEqual(t, "cost is known", result.CostPerHour.Valid, false)
}

func TestAllocationProperties(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		s := newStock(append(rapid.SampledFrom([][]capacity.Type{nil, {capacity.OnDemand}, {capacity.OnDemand, capacity.Spot}}).Draw(t, "markets"), capacity.Reserved)...)
		s.want(rapid.Int64Range(1, 60).Draw(t, "target"), rapid.SampledFrom([]query.Unit{query.PerInstance, query.PerVCPU}).Draw(t, "unit"))
		s.Limit = rapid.IntRange(0, 4).Draw(t, "limit")
		drawStockReservations(t, s)
		result := s.ranked(t)
		checkAllocation(t, s, result)

		s.market.Reservations = rapid.Permutation(s.market.Reservations).Draw(t, "order of reservations")
		s.CapacityTypes = rapid.Permutation(s.CapacityTypes).Draw(t, "order of capacity types")
		stockEqual(t, "allocation in another order", allocationRows(s.ranked(t)), allocationRows(result))
	})
}

func checkAllocation(t *rapid.T, s *stock, result *choose.Result) {
	units := func(o capacity.Offering) int64 {
		return lo.Ternary(s.Unit == query.PerVCPU, o.InstanceType.VCPUs, 1)
	}
	target := s.Target.Decimal.IntPart()
	room := lo.SumBy(result.Offerings, func(o *rank.Offering) int64 { return o.Room * units(o.Offering) })
	if len(s.CapacityTypes) == 1 && room < target {
		stockEqual(t, "allocation with too little room", allocationRows(result), []string{})
		return
	}
	var covered, reserved int64
	cost, taken := decimal.Zero, map[string]int64{}
	for _, share := range result.Allocation {
		if share.Count < 1 || covered+(share.Count-1)*units(share.Offering) >= target {
			t.Errorf("%v has an instance too many, or an empty share", allocationRows(result))
		}
		covered += share.Count * units(share.Offering)
		if share.Reservation == nil {
			cost = cost.Add(share.Price.Decimal.Mul(decimal.NewFromInt(share.Count)))
			continue
		}
		reserved += share.Count * units(share.Offering)
		if taken[share.Reservation.ID] += share.Count; taken[share.Reservation.ID] > share.Reservation.Available {
			t.Errorf("%v overdraws %s", allocationRows(result), share.Reservation.ID)
		}
	}
	if covered < target || reserved < min(room, target) {
		t.Errorf("%v covers %d of %d, and uses %d of a room of %d", allocationRows(result), covered, target, reserved, room)
	}
	stockEqual(t, "cost", result.CostPerHour.Decimal.String(), cost.String())
}
