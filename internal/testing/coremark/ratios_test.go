package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"
)

func TestTable_mediansAndSiblings(t *testing.T) {
	scores := map[string]int64{
		"m5.large": 90, "m5.xlarge": 100, "m5.metal": 500, "c6i.large": 110, "c6i.xlarge": 130, "m6i.large": 150, "t3.large": 100,
	}
	usual := processor{"Intel", "3.5", 2}
	s := &survey{
		perVCPU: lo.MapValues(scores, func(score int64, _ string) decimal.Decimal { return decimal.NewFromInt(score) }),
		processors: map[string]processor{
			"c6i.large": usual, "m6i.large": usual, "c6id.large": usual, "m6id.large": usual, "r6i.large": usual,
			"c7i.large": usual, "p6.large": usual, "t3a.large": usual,
			"c6a.large": {"AMD", "3.5", 2}, "c6iz.large": {"Intel", "4", 2}, "hpc6id.large": {"Intel", "3.5", 1},
		},
	}
	_, rows, _ := strings.Cut(s.table(), "sibling\n")
	want := []string{"c6i,1.20,", "c6id,1.20,c6i", "m5,1.00,", "m6i,1.50,", "m6id,1.50,m6i", "r6i,1.20,c6i"}
	if diff := cmp.Diff(want, strings.Fields(rows)); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
}
