package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// UnknownType is the kind of warning for a name that no region has.
const UnknownType capacity.WarningKind = "unknown_type"

// HasUnknownWords reports whether an argument holds a word or a name that no type of the catalog has.
func HasUnknownWords(q *query.Offerings, catalog *capacity.Catalog) bool {
	return checkCatalogWords(&q.Types, catalog.Types) != nil || len(misspeltNames(q, Facts{Catalog: catalog})) > 0
}

// misspeltNames reports each argument's first name that no region has, and that
// therefore matches nothing. It is not an error, since lists outlive the types in them.
func misspeltNames(q *query.Offerings, facts Facts) []capacity.Warning {
	warnings := misspeltFamilies(q, facts)
	elsewhere := capacity.Catalog{Types: facts.Elsewhere}
	check := func(argument string, names []string) {
		if name, found := lo.Find(names, func(name string) bool {
			return name != "" && !strings.Contains(name, "*") && facts.Catalog.Type(name) == nil && elsewhere.Type(name) == nil
		}); found {
			warnings = append(warnings, UnknownType.Warn("Unknown instance type "+name+" in "+argument, "%s has %s, which is %s.", argument, name, facts.Catalog.NoSuchType(name)))
		}
	}
	for _, filter := range query.Filters {
		if filter.Kind == query.Patterns {
			check(filter.Name, q.Filters[filter.Name].Words)
		}
	}
	check("unavailable", lo.Map(q.Unavailable, func(u query.Unavailable, _ int) string { return string(u.InstanceType) }))
	check("discount", lo.FlatMap(q.Discounts, func(d query.Discount, _ int) []string { return d.InstanceTypes }))
	check("observed_node", lo.Map(lo.FromPtr(q.Kubernetes).Observed, func(o node.Observation, _ int) string { return o.InstanceType }))
	return warnings
}

func checkCatalogWords(q *query.Types, types []*capacity.InstanceType) error {
	for _, filter := range query.Filters {
		if filter.Kind != query.CatalogWords || !q.Has(filter.Name) {
			continue
		}
		known := lo.Uniq(lo.Compact(lo.FlatMap(types, func(t *capacity.InstanceType, _ int) []string { return filter.WordsOf(t) })))
		known = lo.Union(known, lo.Values(filter.Words.Aliases))
		slices.Sort(known)
		for _, word := range q.Filters[filter.Name].Words {
			if _, err := (capacity.Vocabulary[string]{Words: known}).Parse(word); err != nil {
				return capacity.InvalidArgument(filter.Name, "%v.", err)
			}
		}
	}
	return nil
}

// misspeltFamilies reports the first of the user's figures that applies to no type, since the built-in one would count instead.
func misspeltFamilies(q *query.Offerings, facts Facts) []capacity.Warning {
	if len(q.CPUPerformance) == 0 {
		return nil
	}
	families := lo.Uniq(lo.Map(slices.Concat(facts.Catalog.Types, facts.Elsewhere), func(t *capacity.InstanceType, _ int) string { return t.Family }))
	unknown := lo.Without(slices.Sorted(maps.Keys(q.CPUPerformance)), families...)
	if len(unknown) == 0 {
		return nil
	}
	return []capacity.Warning{UnknownType.Warn("Unknown instance family "+unknown[0],
		"cpu_performance_by_family has %s, which is not a family of %s; the nearest is %s.", unknown[0], facts.Catalog.Region, capacity.Nearest(unknown[0], families))}
}

// NamesCatalogEntry reports whether an argument's values are checked against the catalog,
// so that a value can be valid in one region and not in another.
func NamesCatalogEntry(argument string) bool {
	return argument == "like" || slices.ContainsFunc(query.Filters, func(f query.Filter) bool { return f.Name == argument && f.Kind == query.CatalogWords })
}
