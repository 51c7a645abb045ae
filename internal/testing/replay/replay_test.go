//go:build bench

package replay

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

var historyPath = flag.String("history", "", "gzipped CSV of spot price changes: timestamp, zone, instance_type, price")

// question is what one ec2capacity_offerings asks for, in the first three zones.
type question struct {
	name   string
	bounds map[string]int64
	// unit is empty where capacity_unit is unset.
	unit query.Unit
}

var queries = []question{
	{"2-8 vCPUs, 4+ GiB", map[string]int64{"min_vcpus": 2, "max_vcpus": 8, "min_memory_gib": 4}, ""},
	{"4-16 vCPUs, 16+ GiB", map[string]int64{"min_vcpus": 4, "max_vcpus": 16, "min_memory_gib": 16}, ""},
	{"16-64 vCPUs, 64+ GiB", map[string]int64{"min_vcpus": 16, "max_vcpus": 64, "min_memory_gib": 64}, ""},
	{"48+ vCPUs", map[string]int64{"min_vcpus": 48}, ""},
	{"8-48 vCPUs, per vCPU", map[string]int64{"min_vcpus": 8, "max_vcpus": 48}, query.PerVCPU},
	{"32-256 GiB, per GiB", map[string]int64{"min_memory_gib": 32, "max_memory_gib": 256}, query.PerMemoryGiB},
}

// policy is a way to use keep.
type policy struct {
	name string
	keep *query.Keep
}

var (
	noKeep      = policy{name: "no keep"}
	neverSwitch = policy{name: "never switch", keep: &query.Keep{Kind: capacity.AutoScalingGroupKind, Adopt: true}}
	usual       = []policy{switchAt(5), switchAt(10), switchAt(15), neverSwitch}
)

// trials lists the policies that are measured against noKeep at each limit.
var trials = []struct {
	limit    int
	policies []policy
}{
	{1, usual},
	{10, usual},
	{20, []policy{switchAt(5), onCheapest(switchAt(5)), neverSwitch}},
}

// cheapestTypes is how many of its list a group that favours low prices is taken to launch.
const cheapestTypes = 3

func (p policy) plan(q query.Offerings, facts resolve.Facts, market *rank.Market) (*choose.Result, error) {
	q.Keep = p.keep
	criteria, err := resolve.Offerings(&q, facts)
	if err != nil {
		return nil, err
	}
	shortlist, err := filter.Types(criteria)
	if err != nil {
		return nil, err
	}
	return choose.Offerings(choose.NewInput(criteria, shortlist, market, q.Keep, facts.Deployed))
}

func switchAt(percent int64) policy {
	return policy{name: fmt.Sprintf("switch at %d%%", percent), keep: &query.Keep{
		Kind: capacity.AutoScalingGroupKind, Adopt: true, SwitchAtSavingsPercent: decimal.NewNullDecimal(decimal.NewFromInt(percent)),
	}}
}

func onCheapest(p policy) policy {
	request := *p.keep
	request.CompareCheapest = cheapestTypes
	return policy{fmt.Sprintf("%s on the cheapest %d", p.name, cheapestTypes), &request}
}

// run is one question under one policy, planned and applied daily.
type run struct {
	// plans leaves out the first, which has nothing to differ from.
	plans, changed int
	// listCosts is each day's mean price per unit, over the listed types and the zones.
	listCosts []decimal.Decimal
	// cheapestCosts is the same over the listed types that are cheapest on that day.
	cheapestCosts []decimal.Decimal
}

func (h *history) replay(q question, limit int, p policy) (r run, err error) {
	zones := lo.Map(lo.Slice(h.catalog.Zones, 0, 3), func(z capacity.Zone, _ int) string { return z.ID })
	request := &query.Offerings{CapacityTypes: []capacity.Type{capacity.Spot}, MinTypes: limit, Sizing: query.Sizing{Unit: q.unit}}
	request.Limit, request.Place.Zones = limit, zones
	request.Filters = lo.MapValues(q.bounds, func(n int64, _ string) query.Setting { return query.Setting{Number: decimal.NewFromInt(n)} })
	var deployed *capacity.Deployed
	for _, spot := range h.days {
		result, err := p.plan(*request, resolve.Facts{Catalog: h.catalog, Deployed: deployed}, &rank.Market{Spot: spot})
		if err != nil {
			return r, err
		}
		if len(result.Offerings) != limit*len(zones) {
			return r, fmt.Errorf("only %d offerings are priced", len(result.Offerings))
		}
		names := lo.Map(result.Types, func(t choose.ChosenType, _ int) string { return t.Name })
		if deployed != nil {
			r.plans++
			r.changed += lo.Ternary(slices.Equal(names, deployed.InstanceTypes), 0, 1)
		}
		deployed = &capacity.Deployed{InstanceTypes: names, Purchase: new(capacity.PurchaseAs("spot")), Weights: lo.FilterSliceToMap(result.Types, func(t choose.ChosenType) (string, int64, bool) {
			return t.Name, t.Weight, t.Weight > 0
		})}
		prices := pricesByType(result.Offerings)
		r.listCosts = append(r.listCosts, mean(prices))
		r.cheapestCosts = append(r.cheapestCosts, mean(lo.Slice(prices, 0, cheapestTypes)))
	}
	return r, nil
}

// pricesByType returns each type's mean price per unit over the zones, lowest first.
func pricesByType(offerings []*rank.Offering) []decimal.Decimal {
	byType := lo.GroupByMap(offerings, func(o *rank.Offering) (string, decimal.Decimal) { return o.InstanceType.Name, o.PricePerUnit().Decimal })
	prices := lo.MapToSlice(byType, func(_ string, inZones []decimal.Decimal) decimal.Decimal { return mean(inZones) })
	slices.SortFunc(prices, decimal.Decimal.Cmp)
	return prices
}

func (h *history) measure(b *testing.B) (rows []row) {
	for _, trial := range trials {
		baseline := make([]run, len(queries))
		for _, p := range append([]policy{noKeep}, trial.policies...) {
			total := row{limit: trial.limit, policy: p.name}
			for i, q := range queries {
				r, err := h.replay(q, trial.limit, p)
				if err != nil {
					b.Fatalf("%s, limit %d, %s: %v", q.name, trial.limit, p.name, err)
				}
				if p.keep == nil {
					baseline[i] = r
				}
				total.add(r, baseline[i])
			}
			rows = append(rows, total)
		}
	}
	return rows
}

func BenchmarkReplay(b *testing.B) {
	if *historyPath == "" {
		b.Skip("needs -history")
	}
	h, err := readHistory(*historyPath)
	if err != nil {
		b.Fatal(err)
	}
	var rows []row
	for b.Loop() {
		rows = h.measure(b)
	}
	fmt.Printf("\n%d days from %s, %d types, %d queries\n\n", len(h.days), h.first.Format(time.DateOnly), len(h.catalog.Types), len(queries))
	printTable(rows)
}
