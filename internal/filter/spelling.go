package filter

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// UnknownType is the kind of warning for a name that no region has.
const UnknownType capacity.WarningKind = "unknown_type"

// HasUnknownWords reports whether an argument holds a word or a name that no type of the catalog has.
func (c *Criteria) HasUnknownWords(catalog *capacity.Catalog) bool {
	return c.checkCatalogWords(catalog.Types) != nil || len(c.misspeltNames(Site{Catalog: catalog})) > 0
}

// misspeltNames reports each argument's first name that no region has, and that
// therefore matches nothing. It is not an error, since lists outlive the types in them.
func (c *Criteria) misspeltNames(site Site) []capacity.Warning {
	warnings := c.misspeltFamilies(site)
	elsewhere := capacity.Catalog{Types: site.Elsewhere}
	check := func(argument string, names []string) {
		if name, found := lo.Find(names, func(name string) bool {
			return name != "" && !strings.Contains(name, "*") && site.Catalog.Type(name) == nil && elsewhere.Type(name) == nil
		}); found {
			warnings = append(warnings, UnknownType.Warn("Unknown instance type "+name+" in "+argument, "%s has %s, which is %s.", argument, name, noSuchType(name, site.Catalog)))
		}
	}
	for _, filter := range Filters {
		if filter.Kind == Patterns {
			check(filter.Name, c.Filters[filter.Name].Words)
		}
	}
	for _, mention := range c.Mentions {
		check(mention.Argument, mention.Names)
	}
	check("observed_node", lo.Map(lo.FromPtr(c.Kubernetes).Observed, func(o node.Observation, _ int) string { return o.InstanceType }))
	return warnings
}

func (c *Criteria) checkCatalogWords(types []*capacity.InstanceType) error {
	for _, filter := range Filters {
		if filter.Kind != CatalogWords || !c.has(filter.Name) {
			continue
		}
		known := lo.Uniq(lo.Compact(lo.FlatMap(types, func(t *capacity.InstanceType, _ int) []string { return filter.wordsOf(t) })))
		known = lo.Union(known, lo.Values(filter.Words.Aliases))
		slices.Sort(known)
		for _, word := range c.Filters[filter.Name].Words {
			if _, err := (capacity.Vocabulary[string]{Words: known}).Parse(word); err != nil {
				return capacity.InvalidArgument(filter.Name, "%v.", err)
			}
		}
	}
	return nil
}
