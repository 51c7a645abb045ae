package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

const (
	baseline = "m5"
	// The sizes of one family differ by several percent, so a third place would be noise.
	places = 2
)

// ratio is one row of the table. The sibling is empty for a family that was measured itself.
type ratio struct {
	family  string
	figure  decimal.Decimal
	sibling string
}

// ratios returns the table's rows, sorted by family.
func (s *survey) ratios() []ratio {
	medians := lo.MapValues(byFamily(s.perVCPU), func(scores []decimal.Decimal, _ string) decimal.Decimal { return median(scores) })
	processors, measured := byFamily(s.processors), lo.Keys(medians)
	var rows []ratio
	for _, family := range slices.Sorted(slices.Values(lo.Union(measured, lo.Keys(processors)))) {
		row := ratio{family: family}
		if !lo.HasKey(medians, family) {
			row.sibling = nearestSibling(family, measured, processors)
		}
		if score, known := medians[cmp.Or(row.sibling, family)]; known {
			row.figure = score.DivRound(medians[baseline], places)
			rows = append(rows, row)
		}
	}
	return rows
}

// byFamily leaves out the burstable families, whose benchmark runs on credits that a steady load would use up.
func byFamily[V any](byType map[string]V) map[string][]V {
	families := map[string][]V{}
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		if parts, ok := capacity.ParseName(name); ok && parts.Category != "t" {
			families[parts.Family] = append(families[parts.Family], byType[name])
		}
	}
	return families
}

func median(scores []decimal.Decimal) decimal.Decimal {
	sorted := slices.SortedFunc(slices.Values(scores), decimal.Decimal.Cmp)
	return decimal.Avg(sorted[(len(sorted)-1)/2], sorted[len(sorted)/2])
}

// nearestSibling returns the candidate with the same processors whose name is most alike, or "".
func nearestSibling(family string, candidates []string, processors map[string][]processor) string {
	siblings := lo.Filter(candidates, func(other string, _ int) bool {
		return other != family && sameGeneration(family, other) && lo.Every(processors[other], processors[family])
	})
	return lo.MinBy(siblings, func(a, b string) bool {
		return cmp.Or(sharedStart(family, b)-sharedStart(family, a), len(a)-len(b), cmp.Compare(a, b)) < 0
	})
}

// generalCategories number their generations by the processor. The others count their accelerators or disks.
var generalCategories = []string{"c", "m", "r", "x", "hpc"}

// sameGeneration stands in for the processor's model. A clock alone would pair p5en with m4, ten years older.
func sameGeneration(family, other string) bool {
	a, _ := capacity.ParseName(family + ".large")
	b, _ := capacity.ParseName(other + ".large")
	return a.Generation == b.Generation && (a.Category == b.Category || lo.Every(generalCategories, []string{a.Category, b.Category}))
}

func sharedStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
