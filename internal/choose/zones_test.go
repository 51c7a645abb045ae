package choose_test

import (
	"fmt"
	"testing"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

// addDrawnShortage adds one that the user knows of, or one that was observed.
func addDrawnShortage(t *rapid.T, s *stock) capacity.Scope {
	maybe := func(label string, values ...string) string {
		return lo.Ternary(rapid.Bool().Draw(t, "has "+label), rapid.SampledFrom(values).Draw(t, label), "")
	}
	scope := capacity.Scope{
		InstanceType: capacity.Pattern(maybe("type", "c5.large", "m5.large", "m5.*")),
		Zone:         maybe("zone", "az1", "name-az2", "az3"),
		CapacityType: capacity.Type(maybe("capacity type", "spot", "on-demand", "reserved")),
	}
	if scope == (capacity.Scope{}) {
		scope = rapid.SampledFrom([]capacity.Scope{{SubnetID: "az1-a"}, {SubnetID: "az1-b"}, {ReservationID: "cr-0"}}).Draw(t, "other scope")
	}
	if rapid.Bool().Draw(t, "observed") {
		s.market.Shortages = append(s.market.Shortages, shortage.Shortage{Scope: scope})
	} else {
		s.Unavailable = append(s.Unavailable, query.Unavailable{Scope: scope})
	}
	return scope
}

// A shortage never makes an offering available. It can bring one into the answer
// in just two ways, each with a test below: it frees a place under the limit, or,
// under zone_match = "all", it takes a whole zone out of the place.
func TestShortageNeverAddsAnOffering(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		s := newStock(rapid.SliceOfNDistinct(rapid.SampledFrom(capacity.Types.Words), 1, 3, rapid.ID).Draw(t, "capacity types")...)
		s.Place.VPCID, s.ZoneMatch = "vpc", rapid.SampledFrom(query.ZoneMatches.Words).Draw(t, "zone_match")
		s.site.Catalog.Offered["r5.large"] = stockZones[1:]
		drawStockReservations(t, s)
		before := s.ranked(t)
		for range 5 {
			scope := addDrawnShortage(t, s)
			after := s.ranked(t)
			zoneLeft := zonesThatLeft(after) > zonesThatLeft(before)
			if added := lo.Without(stockPools(after), stockPools(before)...); len(added) > 0 && (s.ZoneMatch == query.AnyZone || !zoneLeft) {
				t.Fatalf("%+v added %v", scope, added)
			}
			for _, o := range after.Offerings {
				if o.Reservation == nil && scope.Covers(&o.Offering) {
					t.Fatalf("%+v left %s in %s", scope, stockPool(o.Offering), o.SubnetID)
				}
			}
			before = after
		}
	})
}

func zonesThatLeft(result *choose.Result) int {
	return lo.CountBy(result.Warnings, func(w capacity.Warning) bool { return w.Kind == choose.ZoneLeftOut })
}

func TestShortageFreesAPlaceUnderTheLimit(t *testing.T) {
	s := newStock()
	s.Limit, s.Unavailable = 2, []query.Unavailable{{Scope: capacity.Scope{InstanceType: "c5.large"}}}
	stockEqual(t, "types", stockChosen(s.ranked(t)), "m5.large r5.large")
}

func TestZoneThatIsDownLeavesThePlace(t *testing.T) {
	full := func(s *stock, i int) { s.site.Subnets[i].Unusable = "is full" }
	observe := func(s *stock, scope capacity.Scope) { s.market.Shortages = []shortage.Shortage{{Scope: scope}} }
	for why, fail := range map[string]func(*stock){
		"is impaired":           func(s *stock) { s.site.Catalog.Zones[0].Impaired = true },
		"is marked unavailable": func(s *stock) { s.Unavailable = []query.Unavailable{{Scope: capacity.Scope{Zone: "az1"}}} },

		"has no usable subnet (az1-a is full, az1-b is full)": func(s *stock) { full(s, 0); full(s, 1) },
		"has a shortage that covers all of it":                func(s *stock) { full(s, 0); observe(s, capacity.Scope{SubnetID: "az1-b"}) },
	} {
		t.Run(why, func(t *testing.T) {
			s := newStock()
			s.Place.VPCID, s.Limit, s.site.Catalog.Offered["c5.large"] = "vpc", 1, stockZones[1:]
			stockEqual(t, "types before", stockChosen(s.ranked(t)), "m5.large")
			fail(s)
			result := s.ranked(t)
			stockEqual(t, "offerings", stockPools(result), []string{"c5.large az2 on-demand", "c5.large az3 on-demand"})
			stockEqual(t, "subnets", result.UsableSubnetIDs, []string{"az2-a", "az2-b", "az3-a", "az3-b"})
			stockEqual(t, "warning", stockWarning(result, choose.ZoneLeftOut), fmt.Sprintf("name-az1 (az1) %s, so the answer does without it.", why))
		})
	}
}

func TestShortageWithoutAMarketSparesReservationsOnlyWhenObserved(t *testing.T) {
	s := newStock(capacity.Reserved)
	s.reserve("cr-1", "m5.large", "az1", 1)
	pool := capacity.Scope{InstanceType: "m5.large", Zone: "az1"}
	s.market.Shortages = []shortage.Shortage{{Scope: pool}}
	stockEqual(t, "observed", stockChosen(s.ranked(t)), "m5.large")
	s.Unavailable = []query.Unavailable{{Scope: pool}}
	stockEqual(t, "given by the user", stockChosen(s.ranked(t)), "")
}
