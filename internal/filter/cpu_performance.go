package filter

import (
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// cpuPerformanceBounds are not a row of Measures, because the figure is not a
// fact of the type alone: the user can give their own.
func cpuPerformanceBounds() []Filter {
	bound := func(prefix, adjective, relation string, refused int) Filter {
		return Filter{
			Name: prefix + "cpu_performance", Kind: Bound, Topic: HardwareTopic,
			Description: adjective + " work per vCPU, where the `m5` family is 1; inclusive. A family without a figure fails. Default: no bound.",
			passes: func(v Value, t *capacity.InstanceType) bool {
				figure := v.ownFigures.Of(t)
				return figure.Valid && figure.Decimal.Cmp(v.Number) != refused
			},
			reason: func(v Value) string {
				return fmt.Sprintf("cpu_performance is unknown, or not %s %s", relation, v.Number)
			},
		}
	}
	return []Filter{bound("min_", "Minimum", "at least", -1), bound("max_", "Maximum", "at most", 1)}
}

// misspeltFamilies reports the first of the user's figures that applies to no type, since the built-in one would count instead.
func (c *Criteria) misspeltFamilies(site Site) []capacity.Warning {
	if len(c.CPUPerformance) == 0 {
		return nil
	}
	families := lo.Uniq(lo.Map(slices.Concat(site.Catalog.Types, site.Elsewhere), func(t *capacity.InstanceType, _ int) string { return t.Family }))
	unknown := lo.Without(slices.Sorted(maps.Keys(c.CPUPerformance)), families...)
	if len(unknown) == 0 {
		return nil
	}
	return []capacity.Warning{UnknownType.Warn("Unknown instance family "+unknown[0],
		"cpu_performance_by_family has %s, which is not a family of %s; the nearest is %s.", unknown[0], site.Catalog.Region, capacity.Nearest(unknown[0], families))}
}
