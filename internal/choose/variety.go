package choose

import (
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// variety counts the distinct values that a list has for one requirement with min_values.
type variety struct {
	node.Requirement
	seen map[string]bool
}

func (v variety) missing() int { return max(0, v.MinValues-len(v.seen)) }

// unmet returns the requirements whose min_values a list does not reach.
func (r *ranking) unmet(list []*candidate) []variety {
	var unmet []variety
	for _, requirement := range r.Requirements {
		if requirement.MinValues == 0 {
			continue
		}
		v := variety{requirement, map[string]bool{}}
		for _, c := range list {
			r.note(v, c)
		}
		if v.missing() > 0 {
			unmet = append(unmet, v)
		}
	}
	return unmet
}

func (r *ranking) note(v variety, c *candidate) {
	for _, value := range r.newValues(v, c) {
		v.seen[value] = true
	}
}

// newValues returns the values that a type would add. Under keep they come from all
// that it is sold as, available or not, so that the market cannot make a held list fall short.
func (r *ranking) newValues(v variety, c *candidate) []string {
	var labels []map[string]string
	if node.IsOfferingLabel(v.Key) {
		for _, o := range lo.Ternary(r.Keep != nil, c.offerings, c.available) {
			labels = append(labels, rank.OfferingLabels(&o.Offering, r.Criteria))
		}
	} else {
		labels = append(labels, r.Labels(c.InstanceType))
	}
	return lo.Uniq(lo.FilterMap(labels, func(set map[string]string, _ int) (string, bool) {
		value, ok := set[v.Key]
		return value, ok && !v.seen[value]
	}))
}

// additions returns the best ranked types that bring a list up to size, and
// any that min_values needs. For those, the list may grow past size to the limit.
func (r *ranking) additions(list []*candidate, size int) []*candidate {
	rest := lo.Without(r.ranked, list...)
	// With pods, the first type fixes the node count. Rank the others by their cost at that count.
	lead := lo.Slice(rest, 0, lo.Ternary(len(list) == 0, 1, 0))
	if mix := mixOf(slices.Concat(list, lead)); mix.NodeCount() > 0 {
		rest = slices.Concat(lead, r.cheapestToJoin(mix, rest[len(lead):]))
	}
	var added []*candidate
	unmet := r.unmet(list)
	for _, c := range rest {
		room := r.Limit - len(list) - len(added)
		if len(unmet) == 0 || room <= 0 {
			break
		}
		helps := func(v variety) bool { return len(r.newValues(v, c)) > 0 }
		// A type must leave enough slots for the values that are still missing. The one in the last slot must bring them all.
		fits := func(v variety) bool {
			return v.missing() < room || len(r.newValues(v, c)) >= lo.Ternary(room == 1, v.missing(), 1)
		}
		if slices.ContainsFunc(unmet, helps) && lo.EveryBy(unmet, fits) {
			added = append(added, c)
			for _, v := range unmet {
				r.note(v, c)
			}
			unmet = slices.DeleteFunc(unmet, func(v variety) bool { return v.missing() == 0 })
		}
	}
	added = append(added, lo.Slice(lo.Without(rest, added...), 0, size-len(list)-len(added))...)
	isAdded := lo.Keyify(added)
	// A new list is in the order of the ranking. Where others fill gaps, the first gap gets the cheapest to launch.
	return lo.Filter(lo.Ternary(len(list) == 0, r.ranked, rest), func(c *candidate, _ int) bool { return lo.HasKey(isAdded, c) })
}

// cheapestToJoin returns the types that can join a mix without raising its node count, by what that many
// cost. A group has one size, so a large type that would need few nodes launches as many as the others.
func (r *ranking) cheapestToJoin(mix node.Mix, types []*candidate) []*candidate {
	nodes := mix.NodeCount()
	types = lo.Filter(types, func(c *candidate, _ int) bool { return c.Size.Nodes() <= nodes })
	costs := lo.SliceToMap(types, func(c *candidate) (*candidate, decimal.NullDecimal) {
		if c.Size.Nodes() == nodes {
			return c, c.key.Cost
		}
		return c, rank.Times(r.runningPrice(c, nodes), nodes)
	})
	slices.SortStableFunc(types, func(a, b *candidate) int { return rank.ComparePrices(costs[a], costs[b]) })
	return lo.Filter(types, func(c *candidate, _ int) bool {
		joined := mix.With(*c.Size.Packing)
		if joined.NodeCount() > nodes {
			return false
		}
		mix = joined
		return true
	})
}
