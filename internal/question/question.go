// Package question declares each question once, for both faces: its arguments, the function
// of the engine that answers it, its warnings, and the names and types of its results.
package question

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// Question is all that differs between data sources: each decodes a Query,
// asks the engine, and encodes the Answer.
type Question[Query, Answer any] struct {
	Name, Description string
	// AcrossRegions leaves out the region argument. The run then need not have a region.
	AcrossRegions bool
	Arguments     query.Arguments[Query]
	// Warnings may be nil.
	Warnings func(Answer) []capacity.Warning

	results []field[Answer]
	// ask is given the question's own region, or else the run's.
	ask func(ctx context.Context, facts *inventory.Inventory, region string, q *Query) (Answer, error)
}

// Ask answers within the run's read timeout. It returns as soon as the user presses Ctrl-C, since the
// pure packages take no context. A read that runs out of time reports that itself, with its cause.
func (d *Question[Query, Answer]) Ask(ctx context.Context, run *engine.Run, region string, q *Query) (none Answer, _ error) {
	ctx, cancel := context.WithTimeout(ctx, run.ReadTimeout)
	defer cancel()
	answered := lo.Async2(func() (Answer, error) { return d.ask(ctx, run.Inventory, region, q) })
	select {
	case result := <-answered:
		return result.Unpack()
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return none, ctx.Err()
	}
	return (<-answered).Unpack()
}

// Result is what the schema and the manual say of one.
type Result struct {
	Name, Description string
	Type              tftypes.Type
}

// Results lists them in the order of the manual.
func (d *Question[Query, Answer]) Results() []Result {
	return lo.Map(d.results, func(f field[Answer], _ int) Result { return Result{f.name, f.description + f.fieldDocs, f.typ} })
}

// Encode returns an answer's results for Terraform, by name.
func (d *Question[Query, Answer]) Encode(answer Answer) map[string]tftypes.Value {
	return encodeFields(d.results, answer)
}

// JSON returns the same results as one compact object. It starts with the region that was asked, if the question is about one.
func (d *Question[Query, Answer]) JSON(region string, answer Answer) []byte {
	asked := []field[Answer]{fieldOf("region", text, "", func(Answer) string { return region })}
	return objectOf(slices.Concat(lo.Ternary(d.AcrossRegions, nil, asked), d.results)...).appendJSON(nil, answer)
}
