package awsapi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"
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

// list follows the chains to their ends, side by side, and returns their rows
// sorted by key. If any page fails, so does the whole.
func list[Row any](ctx context.Context, c *Client, what call, chains ...chain[Row]) ([]Row, error) {
	var (
		started = time.Now()
		mutex   sync.Mutex
		rows    = map[string]Row{}
		pages   int
	)
	collect := func(p page[Row]) error {
		mutex.Lock()
		defer mutex.Unlock()
		maps.Copy(rows, p.rows)
		if pages++; pages > MaxPages {
			return fmt.Errorf("the listing passed the limit of %d pages", MaxPages)
		}
		return nil
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for _, fetch := range chains {
		group.Go(func() error { return follow(groupCtx, fetch, collect) })
	}
	if err := group.Wait(); err != nil {
		return nil, c.fail(what, err)
	}
	logListing(ctx, what, pages, len(rows), started)
	sorted := make([]Row, 0, len(rows))
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		sorted = append(sorted, rows[key])
	}
	return sorted, nil
}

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
			return errors.New("the server repeated a page token, so the listing would never end")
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

func filter(name string, values ...string) ec2types.Filter {
	return ec2types.Filter{Name: &name, Values: values}
}

// literal keeps a user's text from acting as wildcards in an EC2 filter.
var literal = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`).Replace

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
