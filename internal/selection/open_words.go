package selection

import (
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// HasUnknownWords reports whether an open word list holds a word that no type of the catalog has.
func (c *Criteria) HasUnknownWords(catalog *capacity.Catalog) bool {
	return c.checkOpenWords(catalog.Types) != nil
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
