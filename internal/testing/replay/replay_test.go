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
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

var (
	historyPath = flag.String("history", "", "gzipped CSV of spot price changes: timestamp, zone, instance_type, price")
	plotPath    = flag.String("plot", "", "where to write the plot, as SVG")
)

// query is what one ec2capacity_offerings asks for, in the first three zones.
type query struct {
	name   string
	bounds map[string]int64
	unit   selection.Unit
}

var queries = []query{
	{"2-8 vCPUs, 4+ GiB", map[string]int64{"min_vcpus": 2, "max_vcpus": 8, "min_memory_gib": 4}, selection.PerInstance},
	{"4-16 vCPUs, 16+ GiB", map[string]int64{"min_vcpus": 4, "max_vcpus": 16, "min_memory_gib": 16}, selection.PerInstance},
	{"16-64 vCPUs, 64+ GiB", map[string]int64{"min_vcpus": 16, "max_vcpus": 64, "min_memory_gib": 64}, selection.PerInstance},
	{"48+ vCPUs", map[string]int64{"min_vcpus": 48}, selection.PerInstance},
	{"8-48 vCPUs, per vCPU", map[string]int64{"min_vcpus": 8, "max_vcpus": 48}, selection.PerVCPU},
	{"32-256 GiB, per GiB", map[string]int64{"min_memory_gib": 32, "max_memory_gib": 256}, selection.PerMemoryGiB},
}

// policy is a way to use keep. The first is the one that costs are measured against.
type policy struct {
	name string
	keep *selection.Keep
}

var (
	limits   = []int{10, 1}
	policies = []policy{
		{"no keep", nil}, switchAt(5), switchAt(10), switchAt(15),
		{"never switch", &selection.Keep{Kind: selection.KeepAutoScalingGroup}},
	}
)

func switchAt(percent int64) policy {
	return policy{fmt.Sprintf("switch at %d%%", percent), &selection.Keep{
		Kind: selection.KeepAutoScalingGroup, SwitchAtSavingsPercent: decimal.NewNullDecimal(decimal.NewFromInt(percent)),
	}}
}

// run is one query under one policy, planned and applied daily.
type run struct {
	// plans leaves out the first, which has nothing to differ from.
	plans, changed int
	// costs is each day's mean price per unit, over the listed types and the zones.
	costs []decimal.Decimal
}

func (h *history) replay(q query, limit int, p policy) (r run, err error) {
	zones := lo.Map(lo.Slice(h.catalog.Zones, 0, 3), func(z capacity.Zone, _ int) string { return z.ID })
	request := &selection.Request{CapacityTypes: []capacity.Type{capacity.Spot}, MinTypes: limit, Unit: q.unit, Keep: p.keep}
	request.Limit, request.Place.Zones = limit, zones
	request.Filters = lo.MapValues(q.bounds, func(n int64, _ string) selection.Value { return selection.Value{Number: decimal.NewFromInt(n)} })
	shortlist, err := request.Shortlist(selection.Site{Catalog: h.catalog})
	if err != nil {
		return r, err
	}
	var deployed *selection.Deployed
	for _, prices := range h.days {
		result, err := shortlist.Rank(request, &selection.Market{Spot: prices, Deployed: deployed})
		if err != nil {
			return r, err
		}
		if len(result.Offerings) != limit*len(zones) {
			return r, fmt.Errorf("only %d offerings are priced", len(result.Offerings))
		}
		names := lo.Map(result.Types, func(t selection.ChosenType, _ int) string { return t.Name })
		if deployed != nil {
			r.plans++
			r.changed += lo.Ternary(slices.Equal(names, deployed.InstanceTypes), 0, 1)
		}
		deployed = &selection.Deployed{InstanceTypes: names}
		perUnit := lo.Map(result.Offerings, func(o selection.Offer, _ int) decimal.Decimal { return o.PricePerUnit.Decimal })
		r.costs = append(r.costs, decimal.Avg(perUnit[0], perUnit[1:]...))
	}
	return r, nil
}

// row is one policy at one limit, over all queries.
type row struct {
	limit          int
	policy         string
	plans, changed int
	// extra is each query's cost above always taking the cheapest, in percent.
	extra []decimal.Decimal
	// worstDay is the same for the worst day of any query.
	worstDay decimal.Decimal
}

func (r *row) add(kept, cheapest run) {
	above := func(cost, least decimal.Decimal) decimal.Decimal { return cost.Sub(least).Mul(hundred).Div(least) }
	r.plans, r.changed = r.plans+kept.plans, r.changed+kept.changed
	r.extra = append(r.extra, above(decimal.Sum(decimal.Zero, kept.costs...), decimal.Sum(decimal.Zero, cheapest.costs...)))
	for i, cost := range kept.costs {
		r.worstDay = decimal.Max(r.worstDay, above(cost, cheapest.costs[i]))
	}
}

var hundred = decimal.NewFromInt(100)

func (r row) changedPercent() decimal.Decimal {
	return decimal.NewFromInt(int64(r.changed)).Mul(hundred).Div(decimal.NewFromInt(int64(r.plans)))
}

func (r row) meanExtra() decimal.Decimal { return decimal.Avg(r.extra[0], r.extra[1:]...) }

func (h *history) measure(b *testing.B) (rows []row) {
	for _, limit := range limits {
		cheapest := make([]run, len(queries))
		for _, p := range policies {
			total := row{limit: limit, policy: p.name}
			for i, q := range queries {
				r, err := h.replay(q, limit, p)
				if err != nil {
					b.Fatalf("%s, limit %d, %s: %v", q.name, limit, p.name, err)
				}
				if p.keep == nil {
					cheapest[i] = r
				}
				total.add(r, cheapest[i])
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
	if *plotPath != "" {
		if err := writePlot(*plotPath, rows); err != nil {
			b.Fatal(err)
		}
	}
}

func printTable(rows []row) {
	fmt.Println("| `limit` | policy | plans that change | extra cost | worst query | worst day |\n| --- | --- | --- | --- | --- | --- |")
	for _, r := range rows {
		fmt.Printf("| %d | %s | %s%% (%d of %d) | %s%% | %s%% | %s%% |\n", r.limit, r.policy,
			r.changedPercent().StringFixed(1), r.changed, r.plans, r.meanExtra().StringFixed(1),
			decimal.Max(r.extra[0], r.extra[1:]...).StringFixed(1), r.worstDay.StringFixed(1))
	}
	fmt.Println()
}
