package selection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// HasUnknownWords reports whether an argument holds a word or a name that no type of the catalog has.
func (r *Request) HasUnknownWords(catalog *capacity.Catalog) bool {
	return r.checkOpenWords(catalog.Types) != nil || len(r.misspeltNames(Site{Catalog: catalog})) > 0
}

// misspeltNames reports each argument's first name that no region has, and that
// therefore matches nothing. It is not an error, since lists outlive the types in them.
func (r *Request) misspeltNames(site Site) []Warning {
	var warnings []Warning
	elsewhere := capacity.Catalog{Types: site.Elsewhere}
	check := func(argument string, names []string) {
		if name, found := lo.Find(names, func(name string) bool {
			return name != "" && !strings.Contains(name, "*") && site.Catalog.Type(name) == nil && elsewhere.Type(name) == nil
		}); found {
			warnings = append(warnings, Warning{"Unknown instance type", fmt.Sprintf("%s has %s, which is %s.", argument, name, noSuchType(name, site.Catalog))})
		}
	}
	for _, filter := range Filters {
		if filter.Kind == Patterns {
			check(filter.Name, r.Filters[filter.Name].Words)
		}
	}
	check("unavailable", lo.Map(r.Unavailable, func(u Unavailable, _ int) string { return string(u.InstanceType) }))
	check("discount", lo.FlatMap(r.Discounts, func(d Discount, _ int) []string { return d.InstanceTypes }))
	check("observed_node", lo.Map(lo.FromPtr(r.Kubernetes).Observed, func(o node.Observation, _ int) string { return o.InstanceType }))
	return warnings
}

func (c *Criteria) checkOpenWords(types []*capacity.InstanceType) error {
	for _, filter := range Filters {
		if filter.Kind != OpenWords || !c.has(filter.Name) {
			continue
		}
		known := lo.Uniq(lo.Compact(lo.FlatMap(types, func(t *capacity.InstanceType, _ int) []string { return filter.wordsOf(t) })))
		slices.Sort(known)
		for _, word := range c.Filters[filter.Name].Words {
			if _, err := (capacity.Vocabulary[string]{Words: known}).Parse(word); err != nil {
				return argumentError(filter.Name, "%v.", err)
			}
		}
	}
	return nil
}
