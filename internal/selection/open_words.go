package selection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// HasUnknownWords reports whether a filter holds a word or a name that no type of the catalog has.
func (c *Criteria) HasUnknownWords(catalog *capacity.Catalog) bool {
	return c.checkOpenWords(catalog.Types) != nil || len(c.misspeltNames(Site{Catalog: catalog})) > 0
}

// misspeltNames reports the first listed name of each filter that no region has.
// It is not an error, since lists outlive the types in them.
func (c *Criteria) misspeltNames(site Site) []Warning {
	var warnings []Warning
	for _, filter := range Filters {
		if filter.Kind != Patterns {
			continue
		}
		elsewhere := capacity.Catalog{Types: site.Elsewhere}
		if name, found := lo.Find(c.Filters[filter.Name].Words, func(word string) bool {
			return !strings.Contains(word, "*") && site.Catalog.Type(word) == nil && elsewhere.Type(word) == nil
		}); found {
			warnings = append(warnings, Warning{"Unknown instance type", fmt.Sprintf("%s has %s, which is %s.", filter.Name, name, noSuchType(name, site.Catalog))})
		}
	}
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
