package awsfake

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"
)

const (
	maxFilters      = 50
	maxFilterValues = 200
	maxFilterLength = 255
)

// field returns the values that a row has for one filter name.
type field[T any] func(T) []string

// filterSet is the filters that an EC2 operation takes.
type filterSet[T any] struct {
	fields map[string]field[T]
	// tags is nil for an operation that has no tag filters.
	tags func(T) map[string]string
}

func word[T any](get func(T) string) field[T] {
	return func(value T) []string { return []string{get(value)} }
}

func truth[T any](get func(T) bool) field[T] {
	return word(func(value T) string { return strconv.FormatBool(get(value)) })
}

func (s filterSet[T]) field(name string) field[T] {
	key, tagged := strings.CutPrefix(name, "tag:")
	switch {
	case s.tags != nil && tagged:
		return func(value T) []string { return lo.Values(lo.PickByKeys(s.tags(value), []string{key})) }
	case s.tags != nil && name == "tag-key":
		return func(value T) []string { return lo.Keys(s.tags(value)) }
	}
	return s.fields[name]
}

// test tells whether a row passes every filter of the request, by any of its
// values. The function that it returns is not safe for concurrent use.
func (s filterSet[T]) test(c *call) (func(T) bool, *refusal) {
	var tests []func(T) bool
	names, total := c.members("Filter", ".Name"), 0
	if len(names) > maxFilters {
		return nil, badRequest("FilterLimitExceeded", "The maximum number of filters specified on a single call is %d", maxFilters)
	}
	for i, name := range names {
		get, values := s.field(name), filterValues(c, i)
		total += len(values)
		switch {
		case get == nil:
			return nil, c.invalid("The filter '%s' is invalid", name)
		case len(values) == 0:
			return nil, c.invalid("The filter '%s' has no values", name)
		case total > maxFilterValues:
			return nil, badRequest("FilterLimitExceeded", "The maximum number of filter values specified on a single call is %d", maxFilterValues)
		case slices.ContainsFunc(values, func(value string) bool { return utf8.RuneCountInString(value) > maxFilterLength }):
			return nil, badRequest("FilterLimitExceeded", "The maximum length for a filter value is %d characters", maxFilterLength)
		}
		matches := matcher(values)
		tests = append(tests, func(row T) bool { return slices.ContainsFunc(get(row), matches) })
	}
	return func(row T) bool { return lo.EveryBy(tests, func(test func(T) bool) bool { return test(row) }) }, nil
}

var wildcardToken = regexp.MustCompile(`(?s)\\.|.`)

// matcher reads EC2's wildcards: * is any run, ? is at most one character, and
// a backslash takes the next character literally.
func matcher(patterns []string) func(string) bool {
	expressions := lo.Map(patterns, func(pattern string, _ int) string {
		return wildcardToken.ReplaceAllStringFunc(pattern, func(token string) string {
			switch {
			case token == "*", token == "?":
				return "." + token
			case len(token) > 1:
				token = strings.TrimPrefix(token, `\`)
			}
			return regexp.QuoteMeta(strings.ToValidUTF8(token, "\uFFFD"))
		})
	})
	expression := regexp.MustCompile(`(?s)^(?:` + strings.Join(expressions, "|") + `)$`)
	// Thousands of rows share a few values.
	seen := map[string]bool{}
	return func(value string) bool {
		matched, ok := seen[value]
		if !ok {
			matched = expression.MatchString(value)
			seen[value] = matched
		}
		return matched
	}
}

func filterValues(c *call, index int) []string {
	return c.List("Filter." + strconv.Itoa(index+1) + ".Value")
}
