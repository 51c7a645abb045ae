//go:build bench

package replay

import (
	"bytes"
	"math"
	"os"
	"strings"
	"text/template"

	"github.com/samber/lo"
)

// The plotting area, in pixels.
const left, right, top, bottom = 70.0, 610.0, 40.0, 330.0

type mark struct {
	X, Y  float64
	Label string
}

type series struct {
	Limit  int
	Colour string
	// LegendY is where its name goes.
	LegendY int
	Points  []mark
}

type tick struct{ At, Value float64 }

type plot struct {
	Left, Right, Top, Bottom float64
	XTicks, YTicks           []tick
	Series                   []series
}

var plotTemplate = template.Must(template.New("").Parse(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 660 385" width="660" height="385" font-family="Helvetica, Arial, DejaVu Sans, sans-serif" font-size="12" fill="#222">
<title>Changed plans against extra cost, for each way to use keep</title>
<rect width="660" height="385" fill="#fff"/>
{{- range .XTicks}}
<path d="M{{.At}} {{$.Top}}V{{$.Bottom}}" stroke="#e2e2e2"/><text x="{{.At}}" y="{{$.Bottom}}" dy="19" text-anchor="middle">{{.Value}}%</text>
{{- end}}
{{- range .YTicks}}
<path d="M{{$.Left}} {{.At}}H{{$.Right}}" stroke="#e2e2e2"/><text x="{{$.Left}}" y="{{.At}}" dx="-9" dy="4" text-anchor="end">{{.Value}}%</text>
{{- end}}
<text x="340" y="373" text-anchor="middle">Daily plans that change the list (square-root scale)</text>
<text transform="translate(22 185) rotate(-90)" text-anchor="middle">Cost above always taking the cheapest</text>
{{- range .Series}}
<g fill="{{.Colour}}">
<circle cx="530" cy="{{.LegendY}}" r="4"/><text x="540" y="{{.LegendY}}" dy="4">limit = {{.Limit}}</text>
<polyline fill="none" stroke="{{.Colour}}" stroke-opacity="0.3" stroke-width="1.5" points="{{range .Points}}{{.X}},{{.Y}} {{end}}"/>
{{- range .Points}}
<circle cx="{{.X}}" cy="{{.Y}}" r="4"/><text x="{{.X}}" y="{{.Y}}" dx="7" dy="-6">{{.Label}}</text>
{{- end}}
</g>
{{- end}}
</svg>
`))

// merged gives the policies that share a point one label.
func merged(marks []mark) []mark {
	return lo.Map(lo.PartitionBy(marks, func(m mark) mark { return mark{X: m.X, Y: m.Y} }), func(same []mark, _ int) mark {
		return mark{same[0].X, same[0].Y, strings.Join(lo.Map(same, func(m mark, _ int) string { return m.Label }), ", ")}
	})
}

func writePlot(path string, rows []row) error {
	// Most points lie near zero, where a square root spreads them out.
	x := func(percent float64) float64 { return math.Round(left + (right-left)*math.Sqrt(percent/100)) }
	step := max(1, math.Ceil(lo.Max(lo.Map(rows, func(r row, _ int) float64 { return r.meanExtra().InexactFloat64() }))/3))
	y := func(percent float64) float64 { return math.Round(bottom - (bottom-top)*percent/(3*step)) }

	p := plot{Left: left, Right: right, Top: top, Bottom: bottom}
	for _, percent := range []float64{0, 1, 5, 10, 25, 50, 75, 100} {
		p.XTicks = append(p.XTicks, tick{x(percent), percent})
	}
	for i := range 4 {
		p.YTicks = append(p.YTicks, tick{y(float64(i) * step), float64(i) * step})
	}
	for i, group := range lo.PartitionBy(rows, func(r row) int { return r.limit }) {
		p.Series = append(p.Series, series{
			Limit: group[0].limit, Colour: []string{"#0b62a4", "#b8500a"}[i], LegendY: 58 + 20*i,
			Points: merged(lo.Map(group, func(r row, _ int) mark {
				return mark{x(r.changedPercent().InexactFloat64()), y(r.meanExtra().InexactFloat64()), r.policy}
			})),
		})
	}
	var svg bytes.Buffer
	if err := plotTemplate.Execute(&svg, p); err != nil {
		return err
	}
	return os.WriteFile(path, svg.Bytes(), 0o600)
}
