package provider

import (
	"errors"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// largestCPUPerformance also catches a raw benchmark score, given in place of a ratio.
const largestCPUPerformance = 100

var parseFamily = shaped(`[a-z][a-z0-9-]*`, "an instance family, such as m7i; a key has no size and no *")

func cpuPerformanceArgument() argument[filter.Criteria] {
	figures := entriesOf(orZero(decimalUpTo(largestCPUPerformance)), func(key string, figure decimal.Decimal) (string, decimal.Decimal, error) {
		family, err := parseFamily(capacity.Kebab(key))
		if err == nil && figure.IsZero() {
			err = errors.New("a figure must be above 0; to leave a family out, use excluded_instance_types")
		}
		return family, figure, err
	})
	return argumentWith("cpu_performance_by_family", figures, "Your own figures for work per vCPU, where `m5` is 1, such as `{ m7a = 2.9 }`. Each replaces the built-in figure "+
		"of that family, which comes from one integer benchmark. Default: none.", func(c *filter.Criteria, own map[string]decimal.Decimal) { c.CPUPerformance = own })
}

func cpuPerformanceField() field[*rank.TypeList] {
	return fieldOf("cpu_performance", mapOf(number), "The work per vCPU of each chosen type, where the `m5` family is 1. Null for a family without a figure, such as a burstable one.",
		func(list *rank.TypeList) map[string]decimal.NullDecimal {
			return lo.SliceToMap(list.Types, func(t rank.ChosenType) (string, decimal.NullDecimal) { return t.Name, t.CPUPerformance })
		})
}
