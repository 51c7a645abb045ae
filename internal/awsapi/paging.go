package awsapi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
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

// maxChains keeps the requests of one listing well inside EC2's burst of 100.
const maxChains = 16

// list follows the chains to their ends, side by side, and returns their rows
// sorted by key. If any page fails, so does the whole.
func list[Row any](ctx context.Context, c *Client, what call, chains ...chain[Row]) ([]Row, error) {
	rows := map[string]Row{}
	if err := walk(ctx, c, what, func(more map[string]Row) { maps.Copy(rows, more) }, chains...); err != nil {
		return nil, err
	}
	return lo.Map(slices.Sorted(maps.Keys(rows)), func(key string, _ int) Row { return rows[key] }), nil
}

// walk is list for a caller that does not keep every row. It visits one page at a time.
func walk[Row any](ctx context.Context, c *Client, what call, visit func(map[string]Row), chains ...chain[Row]) error {
	var (
		started     = time.Now()
		mutex       sync.Mutex
		pages, rows int
	)
	collect := func(p page[Row]) error {
		mutex.Lock()
		defer mutex.Unlock()
		visit(p.rows)
		if pages, rows = pages+1, rows+len(p.rows); pages > MaxPages {
			return fmt.Errorf("the listing passed the limit of %d pages", MaxPages)
		}
		return nil
	}
	ctx = begin(ctx, what)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxChains)
	for _, fetch := range chains {
		group.Go(func() error { return follow(groupCtx, fetch, collect) })
	}
	if err := group.Wait(); err != nil {
		if errors.Is(context.Cause(ctx), context.Canceled) {
			return context.Canceled
		}
		return c.fail(ctx, err)
	}
	logListing(ctx, what, pages, rows, started)
	return nil
}

var errRepeatedToken = errors.New("the server repeated a page token, so the listing would never end")

func follow[Row any](ctx context.Context, fetch chain[Row], collect func(page[Row]) error) error {
	var token *string
	seen := map[string]bool{}
	for {
		p, err := fetch(ctx, token)
		if err != nil {
			return err
		}
		if err := collect(p); err != nil {
			return err
		}
		// An empty page can carry a token, and sending "" would start over.
		next := aws.ToString(p.next)
		if next == "" {
			return nil
		}
		if seen[next] {
			return errRepeatedToken
		}
		seen[next], token = true, p.next
	}
}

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
