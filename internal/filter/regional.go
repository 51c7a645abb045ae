package filter

import (
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// regionalFilters judge features, which a region can turn on and off. The other filters judge hardware.
var regionalFilters = []string{filterRequiredFeatures, filterExcludedFeatures, filterLegacy}

// Possible names the types that the criteria may need, given records that can come from other regions.
func (c *Criteria) Possible(types []*capacity.InstanceType) []string {
	wish := c.intent(&capacity.Catalog{Types: types}, nil)
	if c.Like != "" && wish.like == nil {
		return nil
	}
	rules := lo.Reject(slices.Concat(wish.filterRules(), wish.likeRules()), func(r rule, _ int) bool { return slices.Contains(regionalFilters, r.argument) })
	passed, _, _ := (&Criteria{}).apply(rules, types, c.PlatformFor(nil))
	return lo.Compact(lo.Union(capacity.Names(passed), []string{c.Like}))
}

// NamesCatalogEntry reports whether an argument must name something that some type has, and so can be wrong in one region only.
func NamesCatalogEntry(argument string) bool {
	return argument == "like" || slices.ContainsFunc(Filters, func(f Filter) bool { return f.Name == argument && f.Kind == CatalogWords })
}

// ForBlocks returns the criteria with the default of a search for Capacity Blocks, which are sold only of types with accelerators.
func (c *Criteria) ForBlocks() *Criteria {
	criteria := *c
	criteria.Filters = lo.Assign(map[string]Value{filterAccelerated: {Words: []string{Required}}}, c.Filters)
	return &criteria
}
