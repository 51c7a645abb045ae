package choose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// variety counts the distinct values that a list has for one requirement with min_values, or for min_families.
type variety struct {
	node.Requirement
	// argument is the one that asks for it.
	argument string
	seen     map[string]bool
}

func (v variety) is(other variety) bool { return v.Key == other.Key && v.MinValues == other.MinValues }

// shortfall says what a list lacks, for an error.
func (v variety) shortfall(listed, matching int) string {
	asked := lo.Ternary(v.argument == "requirement", fmt.Sprintf("min_values asks for %d values of %s", v.MinValues, v.Key), fmt.Sprintf("min_families is %d", v.MinValues))
	return fmt.Sprintf("%s, and the best %d of %d matching types have %d. Widen the filters, or raise limit.", asked, listed, matching, len(v.seen))
}

func (v variety) missing() int { return max(0, v.MinValues-len(v.seen)) }

// unmet returns the requirements whose min_values a list does not reach.
func (r *ranking) unmet(list []*candidate) []variety {
	var unmet []variety
	wanted := lo.Map(r.Requirements, func(each node.Requirement, _ int) variety { return variety{Requirement: each, argument: "requirement"} })
	for _, v := range append(wanted, variety{Requirement: node.Requirement{Key: node.LabelFamily, MinValues: r.MinFamilies}, argument: "min_families"}) {
		if v.MinValues == 0 {
			continue
		}
		v.seen = map[string]bool{}
		for _, c := range list {
			r.note(v, c)
		}
		if v.missing() > 0 {
			unmet = append(unmet, v)
		}
	}
	return unmet
}

// leastMissed returns the last type of a list that adds nothing to its variety, or else the last of all.
func (r *ranking) leastMissed(list []*candidate) *candidate {
	lacking := func(list []*candidate) int { return lo.SumBy(r.unmet(list), variety.missing) }
	spare, _, _ := lo.FindLastIndexOf(list, func(c *candidate) bool { return lacking(lo.Without(list, c)) == lacking(list) })
	return cmp.Or(spare, list[len(list)-1])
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
	mix := mixOf(slices.Concat(list, lead))
	nodes := mix.NodeCount()
	if nodes > 0 {
		rest = slices.Concat(lead, r.cheapestToJoin(mix, rest[len(lead):]))
	}
	isAdded := lo.Keyify(r.leastInterrupted(list, r.firstVaried(list, rest, size), rest, func(c *candidate) decimal.NullDecimal { return r.costAt(nodes, c) }))
	// Return a new list in ranking order. When adding to a list, return the cheapest at
	// the group's node count first, since it fills the first vacancy.
	return lo.Filter(lo.Ternary(len(list) == 0, r.ranked, rest), func(c *candidate, _ int) bool { return lo.HasKey(isAdded, c) })
}

// firstVaried returns the first of the other types that give a list its variety, and then the first that bring it up to size.
func (r *ranking) firstVaried(list, rest []*candidate, size int) []*candidate {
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
	return append(added, lo.Slice(lo.Without(rest, added...), 0, size-len(list)-len(added))...)
}

// costAt is what a type ranks by in a group of so many nodes, which is 0 without pods.
func (r *ranking) costAt(nodes int64, c *candidate) decimal.NullDecimal {
	if c.Size.Nodes() == nodes {
		return c.key.Cost
	}
	return rank.Times(r.runningPrice(c, nodes), nodes)
}

// cheapestToJoin returns the types that can join a mix without raising its node count, by what that many
// cost. A group has one size, so a large type that would need few nodes launches as many as the others.
func (r *ranking) cheapestToJoin(mix node.Mix, types []*candidate) []*candidate {
	nodes := mix.NodeCount()
	types = lo.Filter(types, func(c *candidate, _ int) bool { return c.Size.Nodes() <= nodes })
	costs := lo.SliceToMap(types, func(c *candidate) (*candidate, decimal.NullDecimal) { return c, r.costAt(nodes, c) })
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
