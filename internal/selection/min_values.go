package selection

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// variety counts the distinct values that a list has for one requirement with min_values.
type variety struct {
	node.Requirement
	seen map[string]bool
}

func (v variety) missing() int { return max(0, v.MinValues-len(v.seen)) }

// unmet returns the requirements whose min_values a list does not reach.
func (b *board) unmet(list []*candidate) []variety {
	var unmet []variety
	for _, requirement := range b.criteria.Requirements {
		if requirement.MinValues == 0 {
			continue
		}
		v := variety{requirement, map[string]bool{}}
		for _, c := range list {
			b.note(v, c)
		}
		if v.missing() > 0 {
			unmet = append(unmet, v)
		}
	}
	return unmet
}

func (b *board) note(v variety, c *candidate) {
	for _, value := range b.newValues(v, c) {
		v.seen[value] = true
	}
}

// newValues returns the values that a type would add. Under keep they come from
// what it is sold as, so that the market cannot make a held list fall short.
func (b *board) newValues(v variety, c *candidate) []string {
	var labels []map[string]string
	if node.IsOfferingLabel(v.Key) {
		for _, o := range lo.Ternary(b.request.Keep != nil, c.options, c.available) {
			labels = append(labels, node.OfferingLabels(&o.Offering, b.catalog.Region, b.tenancy))
		}
	} else {
		labels = append(labels, b.labelsOf(c.InstanceType))
	}
	return lo.Uniq(lo.FilterMap(labels, func(set map[string]string, _ int) (string, bool) {
		value, ok := set[v.Key]
		return value, ok && !v.seen[value]
	}))
}

// additions returns the best ranked types that bring a list up to size, and
// before them any that min_values needs, for which it may grow to the limit.
func (b *board) additions(list []*candidate, size int) []*candidate {
	rest := lo.Without(b.ranked, list...)
	var added []*candidate
	unmet := b.unmet(list)
	for _, c := range rest {
		room := b.limit() - len(list) - len(added)
		if len(unmet) == 0 || room <= 0 {
			break
		}
		helps := func(v variety) bool { return len(b.newValues(v, c)) > 0 }
		// A type must leave the places that a requirement still needs, and in the last place it must complete each one.
		fits := func(v variety) bool {
			return v.missing() < room || len(b.newValues(v, c)) >= lo.Ternary(room == 1, v.missing(), 1)
		}
		if slices.ContainsFunc(unmet, helps) && lo.EveryBy(unmet, fits) {
			added = append(added, c)
			for _, v := range unmet {
				b.note(v, c)
			}
			unmet = slices.DeleteFunc(unmet, func(v variety) bool { return v.missing() == 0 })
		}
	}
	added = append(added, lo.Slice(lo.Without(rest, added...), 0, size-len(list)-len(added))...)
	slices.SortFunc(added, b.compare)
	return added
}

func (b *board) limit() int { return lo.Ternary(b.criteria.Limit > 0, b.criteria.Limit, len(b.Types)) }

// checkSize refuses a list that is too short or not varied enough.
func (b *board) checkSize(list []*candidate) error {
	if len(list) < b.request.MinTypes {
		if len(list) == 0 {
			return b.tooFew("min_instance_types", "No instance type matches.")
		}
		return b.tooFew("min_instance_types", fmt.Sprintf("min_instance_types is %d, and only these match: %s.", b.request.MinTypes, joinNames(candidateNames(list))))
	}
	if unmet := b.unmet(list); len(unmet) > 0 {
		return b.tooFew("requirement", fmt.Sprintf("min_values asks for %d values of %s, and the best %d of %d matching types have %d. Widen the filters, or raise limit.",
			unmet[0].MinValues, unmet[0].Key, len(list), len(b.ranked), len(unmet[0].seen)))
	}
	return nil
}

// tooFew carries the warnings that could explain it, since a failed read shows none.
func (b *board) tooFew(argument, message string) error {
	for _, warning := range slices.Concat(b.misspelt, b.missedReservations()) {
		message += " " + warning.Detail
	}
	return &TooFewError{
		Argument: argument, Message: message, Region: b.catalog.Region, Considered: len(b.catalog.Types), Rejected: b.funnel.rows(),
		Explanations: b.explanations(b.funnel, b.ranked, "matches"),
	}
}
