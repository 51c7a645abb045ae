package awsfake

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"sync"

	"github.com/samber/lo"
)

// row renders one row of a listing, the first time that a page needs it.
type row func() string

// listing is the whole answer to a query.
type listing struct {
	rows    []row
	refused *refusal
}

func listOf[T any](values []T, render func(T) string) listing {
	return listing{rows: lo.Map(values, func(value T, _ int) row {
		return sync.OnceValue(func() string { return render(value) })
	})}
}

// pageSizes is what an operation allows. Its zero value is an operation without pages.
type pageSizes struct {
	least, most int
	// usual applies when no size is sent. Zero means everything at once.
	usual int
	// lenient operations cut a size that is too large, instead of refusing it.
	lenient bool
}

type page struct {
	rows  []string
	token string
	// hasToken can be set on a last page, whose token is then empty.
	hasToken bool
}

// position is what a token holds.
type position struct {
	query        uint64
	page, offset int
}

const tokenFormat = "%x %d %d"

func (p position) token() string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, tokenFormat, p.query, p.page, p.offset))
}

func parseToken(token string) (position, bool) {
	var p position
	plain, err := base64.StdEncoding.DecodeString(token)
	if err == nil {
		_, err = fmt.Sscanf(string(plain), tokenFormat, &p.query, &p.page, &p.offset)
	}
	return p, err == nil && p.offset >= 0
}

func (c *call) sizeParam() string {
	return cmp.Or(c.Params.Get("MaxResults"), c.Params.Get("maxResults"), c.Params.Get("MaxRecords"))
}

func (c *call) pageSize(sizes pageSizes) (int, *refusal) {
	if c.sizeParam() == "" {
		return sizes.usual, nil
	}
	size, err := strconv.Atoi(c.sizeParam())
	if err != nil || size < sizes.least || (size > sizes.most && !sizes.lenient) {
		return 0, c.invalid("Value ( %s ) for the page size is invalid. Expecting a value from %d to %d.", c.sizeParam(), sizes.least, sizes.most)
	}
	return min(size, sizes.most), nil
}

// position returns where the request's token points. An empty token starts again.
func (c *call) position() (position, *refusal) {
	first := position{query: hash(c.query), page: 1}
	if c.token() == "" {
		return first, nil
	}
	at, ok := parseToken(c.token())
	if !ok || at.query != first.query {
		return at, badRequest(c.service.badTokenCode, "The pagination token is not valid for this request.")
	}
	return at, nil
}

// page cuts the requested page from a listing, which is built once for each query.
func (c *call) page(sizes pageSizes, build func() listing) (page, *refusal) {
	size, badSize := c.pageSize(sizes)
	at, badToken := c.position()
	if refused := cmp.Or(badSize, badToken); refused != nil {
		return page{}, refused
	}
	all := c.view.listings.get(c.query, build)
	if all.refused != nil {
		return page{}, all.refused
	}
	start, end := min(at.offset, len(all.rows)), len(all.rows)
	switch {
	case size > 0 && c.leavesEmpty(at.page):
		end = start
	case size > 0:
		end = min(end, start+size)
	}
	var p page
	if c.Fault == RepeatedRow && start < end {
		p.rows = append(p.rows, all.rows[max(start-1, 0)]())
	}
	for _, render := range all.rows[start:end] {
		p.rows = append(p.rows, render())
	}
	if sizes != (pageSizes{}) {
		p.token = c.nextToken(position{at.query, at.page + 1, end}, end < len(all.rows))
		p.hasToken = p.token != "" || (size > 0 && !c.server.tidy)
	}
	return p, nil
}

// leavesEmpty picks the one empty page of a listing: the first if EC2 has to
// filter it, and otherwise the second.
func (c *call) leavesEmpty(page int) bool {
	return !c.server.tidy && page == lo.Ternary(c.Params.Has("Filter.1.Name"), 1, 2)
}

func (c *call) nextToken(next position, more bool) string {
	switch {
	case c.Fault == RepeatedToken:
		return cmp.Or(c.token(), next.token())
	case more || c.Fault == EndlessTokens:
		return next.token()
	}
	return ""
}
