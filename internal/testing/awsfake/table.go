package awsfake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// table is an EC2 Describe operation.
type table[T any] struct {
	// set is the element that holds the rows.
	set     string
	sizes   pageSizes
	lookups []lookup[T]
	filters filterSet[T]
	rows    func(*call) ([]T, *refusal)
	// hidden, if set, drops rows that exist but that the request may not see.
	hidden func(*call, T) bool
	key    func(T) string
	render func(*call, T) string
}

// lookup is a parameter that names rows.
type lookup[T any] struct {
	param string
	value func(T) string
	// notFound is the error code for a name that no row has.
	notFound string
	// prefix, if set, is how a well-formed ID starts.
	prefix string
	// most, if set, is the number of names allowed.
	most int
}

func (t table[T]) serve(c *call) (string, *refusal) {
	for _, l := range t.lookups {
		if c.Params.Has(l.param+".1") && c.sizeParam() != "" {
			return "", badRequest("InvalidParameterCombination", "The parameter %s cannot be used with the parameter maxResults", l.param)
		}
	}
	p, refused := c.page(t.sizes, func() listing { return t.list(c) })
	return p.xml(t.set, "nextToken"), refused
}

func (t table[T]) list(c *call) listing {
	rows, refused := t.rows(c)
	for _, l := range t.lookups {
		if refused == nil {
			rows, refused = l.apply(c, rows)
		}
	}
	passes, badFilter := t.filters.test(c)
	if refused = cmp.Or(refused, badFilter); refused != nil {
		return listing{refused: refused}
	}
	if t.hidden != nil {
		rows = lo.Reject(rows, func(row T, _ int) bool { return t.hidden(c, row) })
	}
	return filteredListOf(shuffled(c.view, rows, t.key), passes, func(row T) string { return element("item", t.render(c, row)) })
}

func (l lookup[T]) apply(c *call, rows []T) ([]T, *refusal) {
	names := c.List(l.param)
	if len(names) == 0 {
		return rows, nil
	}
	if l.most > 0 && len(names) > l.most {
		return nil, c.invalid("The parameter %s takes at most %d values", l.param, l.most)
	}
	return l.find(rows, names)
}

// find returns the named rows, and refuses them all if one is missing.
func (l lookup[T]) find(rows []T, names []string) ([]T, *refusal) {
	if malformed, found := lo.Find(names, l.malformed); found {
		return nil, badRequest(strings.Replace(l.notFound, "NotFound", "Malformed", 1), "Invalid id: %q (expecting \"%s...\")", malformed, l.prefix)
	}
	rows = lo.Filter(rows, func(row T, _ int) bool { return slices.Contains(names, l.value(row)) })
	if missing := lo.Without(names, lo.Map(rows, func(row T, _ int) string { return l.value(row) })...); len(missing) > 0 {
		return nil, badRequest(l.notFound, "The %s '%s' does not exist", l.param, strings.Join(missing, ", "))
	}
	return rows, nil
}

func (l lookup[T]) malformed(name string) bool { return !strings.HasPrefix(name, l.prefix) }
