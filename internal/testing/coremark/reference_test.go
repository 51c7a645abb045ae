//go:build reference

package main

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

func referenceSurvey(t *testing.T) *survey {
	t.Helper()
	s, err := readSurvey(reference.Path(t, ""))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestReferenceCPUPerformance_tableIsCurrent(t *testing.T) {
	committed, err := os.ReadFile(tableFile)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(referenceSurvey(t).table(), string(committed)); diff != "" {
		t.Errorf("run make cpu-performance (-want +got):\n%s", diff)
	}
}

// shareWithin logs how far figures are from their measurements, and returns the share that are within a tenth.
func shareWithin(t *testing.T, quotients []decimal.Decimal) float64 {
	t.Helper()
	gaps := lo.Map(quotients, func(q decimal.Decimal, _ int) float64 { return math.Abs(q.InexactFloat64() - 1) })
	slices.Sort(gaps)
	near := lo.CountBy(gaps, func(gap float64) bool { return gap <= 0.1 })
	t.Logf("%d of %d are within 10%%; the median gap is %.1f%%, the worst %.1f%%", near, len(gaps), 100*gaps[len(gaps)/2], 100*slices.Max(gaps))
	return float64(near) / float64(len(gaps))
}

func TestReferenceCPUPerformance_oneFigureFitsEverySize(t *testing.T) {
	s := referenceSurvey(t)
	unit := median(byFamily(s.perVCPU)[baseline])
	var quotients []decimal.Decimal
	for name, score := range s.perVCPU {
		parts, _ := capacity.ParseName(name)
		figure := capacity.CPUPerformance(nil).Of(&capacity.InstanceType{Name: name, NameParts: parts})
		if figure.Valid == (parts.Category == "t") {
			t.Errorf("%s has the figure %v; only burstable types should have none", name, figure)
		}
		if figure.Valid {
			quotients = append(quotients, score.Div(unit).Div(figure.Decimal))
		}
	}
	if share := shareWithin(t, quotients); share < 0.9 {
		t.Errorf("only %.2f of the measured types are near their family's figure", share)
	}
}

// Each measured family is given its sibling's figure, as if it had no measurement.
func TestReferenceCPUPerformance_siblingsPredictMeasuredFamilies(t *testing.T) {
	s := referenceSurvey(t)
	scores, processors := byFamily(s.perVCPU), byFamily(s.processors)
	var quotients []decimal.Decimal
	for family := range lo.PickByKeys(processors, lo.Keys(scores)) {
		if sibling := nearestSibling(family, lo.Keys(scores), processors); sibling != "" {
			quotients = append(quotients, median(scores[sibling]).Div(median(scores[family])))
		}
	}
	if share := shareWithin(t, quotients); share < 0.9 {
		t.Errorf("only %.2f of the families are near their sibling", share)
	}
}
