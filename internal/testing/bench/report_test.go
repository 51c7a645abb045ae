//go:build bench && unix

package bench

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/samber/lo"
)

// report is what a whole run prints.
type report struct {
	// groups holds the plans that ran side by side. The first of each is its yardstick.
	groups  [][]*plan
	targets []target
}

type target struct {
	name, goal, measured string
	met                  bool
}

func (r *report) atMost(name string, measured, most float64) {
	r.targets = append(r.targets, target{name, "at most " + figure(most), figure(measured), measured <= most})
}

func (r *report) atLeast(name string, measured, least float64) {
	r.targets = append(r.targets, target{name, "at least " + figure(least), figure(measured), measured >= least})
}

func figure(number float64) string { return strconv.FormatFloat(number, 'g', 3, 64) }

func ratio[N int | int64 | time.Duration](part, whole N) float64 {
	return float64(part) / float64(whole)
}

func mebibytes(bytes int64) float64 { return ratio(bytes, 1<<20) }

// String gives two Markdown tables: the figures, and the targets.
func (r *report) String() string {
	figures := [][]string{{"plan", "runs", "median time", "ratio", "provider CPU", "requests", "throttled", "in a row", "provider memory", "state"}}
	for _, group := range r.groups {
		for _, p := range group {
			figures = append(figures, p.row(group[0]))
		}
	}
	targets := [][]string{{"measure", "target", "measured", "met"}}
	for _, t := range r.targets {
		targets = append(targets, []string{t.name, t.goal, t.measured, lo.Ternary(t.met, "yes", "NO")})
	}
	return "\n" + markdown(figures) + "\n" + markdown(targets)
}

func (p *plan) row(yardstick *plan) []string {
	s := p.summary()
	return []string{
		p.name,
		strconv.Itoa(len(p.samples)),
		fmt.Sprintf("%.2f s", s.elapsed.Seconds()),
		figure(ratio(s.elapsed, yardstick.summary().elapsed)),
		fmt.Sprintf("%.2f s", s.providerCPU.Seconds()),
		strconv.Itoa(s.requests),
		strconv.Itoa(s.throttled),
		lo.Ternary(p.roundTrips > 0, strconv.Itoa(p.roundTrips), ""),
		fmt.Sprintf("%.0f MiB", mebibytes(s.peakBytes)),
		fmt.Sprintf("%.1f kB", ratio(len(p.state), 1000)),
	}
}

func markdown(rows [][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	rule := lo.Map(rows[0], func(string, int) string { return "---" })
	for _, row := range append([][]string{rows[0], rule}, rows[1:]...) {
		_, _ = fmt.Fprintf(table, "| %s\t|\n", strings.Join(row, "\t| "))
	}
	_ = table.Flush()
	return text.String()
}
