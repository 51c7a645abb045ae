package capacity

import (
	_ "embed"
	"encoding/csv"
	"strings"
	"sync"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
)

// cpuPerformanceTable is written by `make cpu-performance`. Its header gives the method, the dates and the source.
//
//go:embed cpu_performance.csv
var cpuPerformanceTable string

var builtInCPUPerformance = sync.OnceValue(func() CPUPerformance {
	reader := csv.NewReader(strings.NewReader(cpuPerformanceTable))
	reader.Comment = '#'
	figures := CPUPerformance{}
	// The table is compiled in, so a failure to read it is a broken build.
	for _, row := range lo.Must(reader.ReadAll())[1:] {
		figures[row[0]] = decimal.RequireFromString(row[1])
	}
	return figures
})

// CPUPerformance maps a family to the work that one of its vCPUs does, where one of m5 does 1.
type CPUPerformance map[string]decimal.Decimal

// Of returns the figure of a type's family: the map's own, else the built-in one, else null.
func (own CPUPerformance) Of(t *InstanceType) (figure decimal.NullDecimal) {
	if figure.Decimal, figure.Valid = own[t.Family]; !figure.Valid {
		figure.Decimal, figure.Valid = builtInCPUPerformance()[t.Family]
	}
	return figure
}
