//go:build bench

package replay

import (
	"fmt"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
)

// row is one policy at one limit, over all queries.
type row struct {
	limit          int
	policy         string
	plans, changed int
	// listExtra is what each query's list costs above a fresh one every day, in percent.
	listExtra []decimal.Decimal
	// cheapestExtra is the same for the cheapest types of each list.
	cheapestExtra []decimal.Decimal
	// worstDay is the most that any query's list cost above a fresh one on one day.
	worstDay decimal.Decimal
}

func (r *row) add(kept, fresh run) {
	r.plans, r.changed = r.plans+kept.plans, r.changed+kept.changed
	r.listExtra = append(r.listExtra, percentAbove(mean(kept.listCosts), mean(fresh.listCosts)))
	r.cheapestExtra = append(r.cheapestExtra, percentAbove(mean(kept.cheapestCosts), mean(fresh.cheapestCosts)))
	for i, cost := range kept.listCosts {
		r.worstDay = decimal.Max(r.worstDay, percentAbove(cost, fresh.listCosts[i]))
	}
}

func percentAbove(cost, least decimal.Decimal) decimal.Decimal {
	return cost.Sub(least).Shift(2).Div(least)
}

func mean(values []decimal.Decimal) decimal.Decimal { return decimal.Avg(values[0], values[1:]...) }

func highest(values []decimal.Decimal) decimal.Decimal { return decimal.Max(values[0], values[1:]...) }

func printTable(rows []row) {
	percent := func(d decimal.Decimal) string { return d.StringFixed(2) + "%" }
	fmt.Printf("| `limit` | policy | plans that change | extra cost | worst query | worst day | extra cost of the cheapest %d | its worst query |\n", cheapestTypes)
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- | --- |")
	for _, r := range rows {
		cheapest := percent(mean(r.cheapestExtra)) + " | " + percent(highest(r.cheapestExtra))
		fmt.Printf("| %d | %s | %.1f%% (%d of %d) | %s | %s | %s | %s |\n", r.limit, r.policy, 100*float64(r.changed)/float64(r.plans), r.changed, r.plans,
			percent(mean(r.listExtra)), percent(highest(r.listExtra)), percent(r.worstDay), lo.Ternary(r.limit < cheapestTypes, "- | -", cheapest))
	}
	fmt.Println()
}
