package rank

import (
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// variety counts the distinct values that a list has for one requirement with min_values.
type variety struct {
	node.Requirement
	seen map[string]bool
}

func (v variety) missing() int { return max(0, v.MinValues-len(v.seen)) }

// unmet returns the requirements whose min_values a list does not reach.
func (t *Table) unmet(list []*Candidate) []variety {
	var unmet []variety
	for _, requirement := range t.request.Requirements {
		if requirement.MinValues == 0 {
			continue
		}
		v := variety{requirement, map[string]bool{}}
		for _, c := range list {
			t.note(v, c)
		}
		if v.missing() > 0 {
			unmet = append(unmet, v)
		}
	}
	return unmet
}

func (t *Table) note(v variety, c *Candidate) {
	for _, value := range t.newValues(v, c) {
		v.seen[value] = true
	}
}

// newValues returns the values that a type would add. With Options.Steady they come
// from what it is sold as, so that the market cannot make a held list fall short.
func (t *Table) newValues(v variety, c *Candidate) []string {
	var labels []map[string]string
	if node.IsOfferingLabel(v.Key) {
		for _, o := range lo.Ternary(t.options.Steady, c.Offerings, c.Available) {
			labels = append(labels, t.offeringLabels(&o.Offering))
		}
	} else {
		labels = append(labels, filter.Labels(c.InstanceType, t.shortlist.Platform))
	}
	return lo.Uniq(lo.FilterMap(labels, func(set map[string]string, _ int) (string, bool) {
		value, ok := set[v.Key]
		return value, ok && !v.seen[value]
	}))
}

// Additions returns the best ranked types that bring a list up to size, and
// any that min_values needs. For those, the list may grow past size to the limit.
func (t *Table) Additions(list []*Candidate, size int) []*Candidate {
	rest := lo.Without(t.Ranked, list...)
	// The first type of a new list is the best by its own size. From then on, the list has set the size.
	lead := lo.Slice(rest, 0, lo.Ternary(len(list) == 0, 1, 0))
	if nodes := NodeCount(slices.Concat(list, lead)); nodes > 0 {
		rest = slices.Concat(lead, t.cheapestAt(nodes, rest[len(lead):]))
	}
	var added []*Candidate
	unmet := t.unmet(list)
	for _, c := range rest {
		room := t.Limit() - len(list) - len(added)
		if len(unmet) == 0 || room <= 0 {
			break
		}
		helps := func(v variety) bool { return len(t.newValues(v, c)) > 0 }
		// A type must leave enough slots for the values that are still missing. The one in the last slot must bring them all.
		fits := func(v variety) bool {
			return v.missing() < room || len(t.newValues(v, c)) >= lo.Ternary(room == 1, v.missing(), 1)
		}
		if slices.ContainsFunc(unmet, helps) && lo.EveryBy(unmet, fits) {
			added = append(added, c)
			for _, v := range unmet {
				t.note(v, c)
			}
			unmet = slices.DeleteFunc(unmet, func(v variety) bool { return v.missing() == 0 })
		}
	}
	added = append(added, lo.Slice(lo.Without(rest, added...), 0, size-len(list)-len(added))...)
	isAdded := lo.Keyify(added)
	// A new list is in the order of the ranking. Where others fill gaps, the first gap gets the cheapest to launch.
	return lo.Filter(lo.Ternary(len(list) == 0, t.Ranked, rest), func(c *Candidate, _ int) bool { return lo.HasKey(isAdded, c) })
}

// cheapestAt returns the types that hold the pods in so many nodes, by what that many cost. A
// group has one size, so a large type that would need few nodes launches as many as the others.
func (t *Table) cheapestAt(nodes int64, types []*Candidate) []*Candidate {
	types = lo.Filter(types, func(c *Candidate, _ int) bool { return c.Size.nodes() <= nodes })
	costs := lo.SliceToMap(types, func(c *Candidate) (*Candidate, decimal.NullDecimal) {
		if c.Size.nodes() == nodes {
			return c, c.cost
		}
		return c, Times(t.RunningPrice(c, nodes), nodes)
	})
	slices.SortStableFunc(types, func(a, b *Candidate) int { return ComparePrices(costs[a], costs[b]) })
	return types
}

// MeetsMinValues reports whether a list is varied enough for every requirement.
func (t *Table) MeetsMinValues(list []*Candidate) bool { return len(t.unmet(list)) == 0 }

// LeastLength is the shortest list that min_instance_types and min_values are sure to allow.
func (r *Request) LeastLength() int {
	return max(r.MinTypes, lo.Max(lo.Map(r.Requirements, func(q node.Requirement, _ int) int { return q.MinValues })))
}
