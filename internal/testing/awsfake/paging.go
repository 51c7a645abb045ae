package awsfake

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"sync"

	"github.com/samber/lo"
)

// listing is all the rows that the pages of a query are cut from.
type listing struct {
	size int
	// row renders one row. It is empty for a row that a filter removes, which still
	// takes up its place: EC2 cuts a page first, and filters it afterwards.
	row     func(int) string
	refused *refusal
}

// listOf renders each row the first time that a page needs it.
func listOf[T any](values []T, render func(T) string) listing {
	rows := lo.Map(values, func(value T, _ int) func() string { return sync.OnceValue(func() string { return render(value) }) })
	return listing{size: len(rows), row: func(i int) string { return rows[i]() }}
}

// filteredListOf leaves the places of the rows that do not pass empty.
func filteredListOf[T any](values []T, passes func(T) bool, render func(T) string) listing {
	shown := lo.Map(values, func(value T, _ int) bool { return passes(value) })
	all := listOf(values, render)
	return listing{size: all.size, row: func(i int) string {
		return lo.TernaryF(shown[i], func() string { return all.row(i) }, lo.Empty[string])
	}}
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
	start, end := min(at.offset, all.size), all.size
	switch {
	case size > 0 && at.page == 2 && !c.server.tidy:
		// Any page may be empty, and still lead to more.
		end = start
	case size > 0:
		end = min(end, start+size)
	}
	var p page
	if c.Fault == RepeatedRow && start < end {
		p.rows = append(p.rows, all.row(max(start-1, 0)))
	}
	for i := start; i < end; i++ {
		p.rows = append(p.rows, all.row(i))
	}
	p.rows = lo.Compact(p.rows)
	if sizes != (pageSizes{}) {
		p.token = c.nextToken(position{at.query, at.page + 1, end}, end < all.size)
		p.hasToken = p.token != "" || (size > 0 && !c.server.tidy)
	}
	return p, nil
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
