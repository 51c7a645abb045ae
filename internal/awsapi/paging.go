package awsapi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/samber/lo"
)

// MaxPages is the most pages that one listing may have.
const MaxPages = 10_000

// page is one page of converted rows, by a key that is unique to each row. Pages
// can repeat a row, and come in any order.
type page[Row any] struct {
	rows map[string]Row
	next *string
}

func newPage[Row any](next *string) page[Row] { return page[Row]{rows: map[string]Row{}, next: next} }

// chain fetches the page that a token leads to; nil leads to the first.
type chain[Row any] func(ctx context.Context, token *string) (page[Row], error)

// list follows a chain to its end, and returns its rows sorted by key. If any page fails, so does the whole.
func list[Row any](ctx context.Context, c *Client, what call, fetch chain[Row]) ([]Row, error) {
	rows := map[string]Row{}
	if err := walk(ctx, c, what, func(more map[string]Row) { maps.Copy(rows, more) }, fetch); err != nil {
		return nil, err
	}
	return lo.Map(slices.Sorted(maps.Keys(rows)), func(key string, _ int) Row { return rows[key] }), nil
}

// walk is list for a caller that does not keep every row.
func walk[Row any](ctx context.Context, c *Client, what call, visit func(map[string]Row), fetch chain[Row]) error {
	ctx, over := c.begin(ctx, what)
	defer over()
	started, rows, seen := time.Now(), 0, map[string]bool{}
	var token *string
	for pages := 1; pages <= MaxPages; pages++ {
		p, err := fetch(ctx, token)
		if errors.Is(context.Cause(ctx), context.Canceled) {
			return context.Canceled
		}
		if err != nil {
			return c.fail(ctx, err)
		}
		visit(p.rows)
		rows += len(p.rows)
		// An empty page can carry a token, and sending "" would start over.
		next := aws.ToString(p.next)
		if next == "" {
			logListing(ctx, what, pages, rows, started)
			return nil
		}
		if seen[next] {
			return c.fail(ctx, errRepeatedToken)
		}
		seen[next], token = true, p.next
	}
	return c.fail(ctx, fmt.Errorf("the listing passed the limit of %d pages", MaxPages))
}

var errRepeatedToken = errors.New("the server repeated a page token, so the listing would never end")

func logListing(ctx context.Context, what call, pages, rows int, started time.Time) {
	tflog.Debug(ctx, "Listed "+what.action, map[string]any{
		"region": what.region, "pages": pages, "rows": rows, "duration_ms": time.Since(started).Milliseconds(),
	})
}

// first returns the only row of a look-up, or nil if there is none or AWS
// answered with one of the codes that mean so.
func first[Row any](rows []Row, err error, notFound ...string) (*Row, error) {
	if err != nil && !hasCode(err, notFound...) {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, nil
	}
	return &rows[0], nil
}

func tagMap(tags []ec2types.Tag) map[string]string {
	converted := make(map[string]string, len(tags))
	for _, tag := range tags {
		converted[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return converted
}

// errIncompleteRow is for a row without the fields that identify it. Skipping
// such a row would give a shorter list that looks whole.
var errIncompleteRow = errors.New("a row of the reply lacks a required field")
