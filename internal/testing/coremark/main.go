// Command coremark works out the CPU performance of each family from measured
// CoreMark scores, and writes the table that the provider embeds. Run it with `make cpu-performance`.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
)

func main() {
	reference := flag.String("reference", "", "the `folder` of reference data")
	flag.Parse()
	if err := generate(*reference); err != nil {
		log.Fatal(err)
	}
}

// The paths are from this package's folder, where both make and the tests run.
const (
	tableFile   = "../../capacity/cpu_performance.csv"
	recordsFile = "../awsfake/testdata/instance_types.json.gz"
)

func generate(reference string) error {
	measured, err := readSurvey(reference)
	if err != nil {
		return err
	}
	return os.WriteFile(tableFile, []byte(measured.table()), 0o644)
}

const header = `# Work per vCPU, where the m5 family is 1. Written by make cpu-performance.
# Method: the median over a family's types of multi-threaded CoreMark per vCPU,
# divided by that of m5. A family with no measurement takes the figure of a
# sibling with the same processor, clock and threads per core.
# Measured: %d types, from %s to %s.
# Source: ec2instances.info (github.com/vantage-sh/ec2instances.info), MIT License.
family,cpu_performance,sibling
`

func (s *survey) table() string {
	var text strings.Builder
	fmt.Fprintf(&text, header, len(s.perVCPU), s.firstDay, s.lastDay)
	for _, row := range s.ratios() {
		fmt.Fprintf(&text, "%s,%s,%s\n", row.family, row.figure.StringFixed(places), row.sibling)
	}
	return text.String()
}
