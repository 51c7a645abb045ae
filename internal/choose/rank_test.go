package choose_test

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

var rankZones = []string{"use1-az1", "use1-az2", "use1-az4"}

// rankMarket reads "m5.large=0.1" as an on-demand price, and "m5.large=0.1/0.2/-" as spot prices in rankZones.
func rankMarket(prices string) *rank.Market {
	market := &rank.Market{Spot: capacity.SpotPrices{}, OnDemand: capacity.OnDemandPrices{ByType: map[string]decimal.Decimal{}}}
	for _, entry := range strings.Fields(prices) {
		name, amounts, _ := strings.Cut(entry, "=")
		if !strings.Contains(amounts, "/") {
			market.OnDemand.ByType[name] = decimal.RequireFromString(amounts)
			continue
		}
		for i, amount := range strings.Split(amounts, "/") {
			if amount != "-" {
				market.Spot[capacity.Pool{InstanceType: name, ZoneID: rankZones[i]}] = decimal.RequireFromString(amount)
			}
		}
	}
	return market
}

func rankAgainst(request query.Offerings, site resolve.Facts, market *rank.Market) (*choose.Result, error) {
	request.Place.Zones = rankZones
	return answer(&request, site, *market)
}

func TestRankOrder(t *testing.T) {
	spot := []capacity.Type{capacity.Spot}
	units := func(n int64) decimal.NullDecimal { return decimal.NewNullDecimal(decimal.NewFromInt(n)) }
	for name, c := range map[string]struct {
		request      query.Offerings
		prices, want string
	}{
		"ties go to the newer generation, then the name": {
			prices: "m5.large=0.1 m6i.large=0.10 m6a.large=0.100 c5.large=0.09", want: "c5.large m6a.large m6i.large m5.large",
		},
		"all zones rank by the mean": {
			query.Offerings{CapacityTypes: spot}, "m5.large=0.01/0.09/0.09 c5.large=0.05/0.05/0.05 r5.large=0.001/0.001/-", "c5.large m5.large",
		},
		"any zone ranks by the cheapest": {
			query.Offerings{CapacityTypes: spot, Types: query.Types{ZoneMatch: query.AnyZone}},
			"m5.large=0.01/0.09/0.09 c5.large=0.05/0.05/0.05 r5.large=0.001/0.001/-", "r5.large m5.large c5.large",
		},
		"any capacity type can serve a zone": {
			query.Offerings{CapacityTypes: []capacity.Type{capacity.Spot, capacity.OnDemand}},
			"m5.large=0.01/0.01/- m5.large=0.1 c5.large=0.05/0.05/0.05", "m5.large c5.large",
		},
		"per vCPU, ties go to the lower list price": {
			query.Offerings{Sizing: query.Sizing{Unit: query.PerVCPU}}, "m5.large=0.1 m5.xlarge=0.2 c5.2xlarge=0.3", "c5.2xlarge m5.large m5.xlarge",
		},
		"a target counts whole instances": {
			query.Offerings{Sizing: query.Sizing{Unit: query.PerVCPU, Target: units(10)}}, "m5.large=0.1 m5.xlarge=0.19 c5.2xlarge=0.3", "m5.large m5.xlarge c5.2xlarge",
		},
		"a weight over 999 is rejected": {
			query.Offerings{Sizing: query.Sizing{Unit: query.PerMemoryGiB}}, "r4.large=0.133 x2idn.16xlarge=0.001", "r4.large",
		},
		"a slice of a GPU has no weight": {
			query.Offerings{Sizing: query.Sizing{Unit: query.PerGPU}}, "g6f.large=0.01 g5.xlarge=1 g5.12xlarge=3 m5.large=0.01", "g5.12xlarge g5.xlarge",
		},
		"the cap is inclusive": {
			query.Offerings{Caps: query.Caps{MaxPrice: decimal.NewNullDecimal(decimal.RequireFromString("0.096"))}}, "m5.large=0.0960000000 c5.large=0.0960000001", "m5.large",
		},
		"limit": {
			query.Offerings{Types: query.Types{Limit: 2}}, "m5.large=3 c5.large=2 r5.large=1", "r5.large c5.large",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := rankAgainst(c.request, virginiaSite(t), rankMarket(c.prices))
			if err != nil {
				t.Fatal(err)
			}
			if got := strings.Join(result.Names(), " "); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestRankWarnsOfAMarketWithoutSpotPrices(t *testing.T) {
	request := query.Offerings{CapacityTypes: []capacity.Type{capacity.Spot, capacity.OnDemand}}
	for prices, want := range map[string]int{"m5.large=0.1": 1, "m5.large=0.1 c5.large=0.2/-/-": 0} {
		result, err := rankAgainst(request, virginiaSite(t), rankMarket(prices))
		if err != nil {
			t.Fatal(err)
		}
		if got := lo.CountBy(result.Warnings, func(w capacity.Warning) bool { return w.Kind == choose.NoSpotPrices }); got != want {
			t.Errorf("%s: %d warnings, want %d", prices, got, want)
		}
	}
}

// The ranking equals one worked out apart from the product, in exact fractions.
func TestRankEqualsBruteForce(t *testing.T) {
	names := []string{"c5.large", "c6i.xlarge", "m5.large", "m5.xlarge", "m6i.large", "m7i.2xlarge", "r5.large", "z1d.3xlarge"}
	site := virginiaSite(t)
	site.Catalog = new(*site.Catalog)
	site.Catalog.Types = lo.Map(names, func(name string, _ int) *capacity.InstanceType { return site.Catalog.Type(name) })
	site.Catalog.Offered = lo.SliceToMap(names, func(name string) (string, []string) { return name, rankZones })

	proptest.Check(t, func(t *rapid.T) {
		request := query.Offerings{
			CapacityTypes: []capacity.Type{capacity.Spot},
			Sizing:        query.Sizing{Unit: rapid.SampledFrom([]query.Unit{query.PerInstance, query.PerVCPU}).Draw(t, "unit")},
			Types: query.Types{
				Limit:     rapid.IntRange(1, 9).Draw(t, "limit"),
				ZoneMatch: rapid.SampledFrom(query.ZoneMatches.Words).Draw(t, "match"),
			},
		}
		target := rapid.Int64Range(0, 13).Draw(t, "target")
		request.Target = decimal.NullDecimal{Decimal: decimal.NewFromInt(target), Valid: target > 0}
		// Few prices make many ties; 0 is no price.
		cents := lo.SliceToMap(names, func(name string) (string, []int64) {
			return name, rapid.SliceOfN(rapid.SampledFrom([]int64{1, 2, 3, 4, 6, 12, 0}), 3, 3).Draw(t, name)
		})
		var prices string
		for name, zones := range cents {
			prices += fmt.Sprintf(" %s=%s", name, strings.Join(lo.Map(zones, func(c int64, _ int) string { return lo.Ternary(c == 0, "-", fmt.Sprintf("0.%02d", c)) }), "/"))
		}
		result, err := rankAgainst(request, site, rankMarket(prices))
		if err != nil {
			t.Fatal(err)
		}
		if diff := gocmp.Diff(bruteForceRank(request, site.Catalog.Types, cents), result.Names()); diff != "" {
			t.Fatal(diff)
		}
		if wantCount := lo.SumBy(result.Names(), func(name string) int { return len(lo.Compact(cents[name])) }); len(result.Offerings) != wantCount {
			t.Fatalf("%d offerings, want %d", len(result.Offerings), wantCount)
		}
	})
}

func bruteForceRank(request query.Offerings, types []*capacity.InstanceType, cents map[string][]int64) []string {
	type row struct {
		*capacity.InstanceType
		cost, list *big.Rat
	}
	var rows []row
	for _, t := range types {
		known := lo.Compact(cents[t.Name])
		if len(known) == 0 || (request.ZoneMatch == query.AllZones && len(known) < len(rankZones)) {
			continue
		}
		list := lo.Ternary(request.ZoneMatch == query.AllZones, big.NewRat(lo.Sum(known), 3), big.NewRat(lo.Min(known), 1))
		units := lo.Ternary(request.Unit == query.PerVCPU, t.VCPUs, 1)
		factor := lo.Ternary(request.Target.Valid, big.NewRat((request.Target.Decimal.IntPart()+units-1)/units, 1), big.NewRat(1, units))
		rows = append(rows, row{t, factor.Mul(factor, list), list})
	}
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(a.cost.Cmp(b.cost), a.list.Cmp(b.list), cmp.Compare(b.Generation, a.Generation), cmp.Compare(a.Name, b.Name))
	})
	return lo.Map(lo.Slice(rows, 0, request.Limit), func(r row, _ int) string { return r.Name })
}
