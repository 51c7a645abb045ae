package awsfake

import (
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
)

// The functions here build XML as text. Those for single values return nothing
// for an absent one, since AWS leaves it out.

const xmlHeader = `<?xml version="1.0" encoding="UTF-8"?>` + "\n"

func element(name string, children ...string) string {
	return "<" + name + ">" + strings.Join(children, "") + "</" + name + ">"
}

// optional is an element that is left out when it has no content.
func optional(name string, children ...string) string {
	content := strings.Join(children, "")
	return when(content != "", element(name, content))
}

func when(condition bool, xml string) string { return lo.Ternary(condition, xml, "") }

func text(name, value string) string { return optional(name, html.EscapeString(value)) }

func boolean(name string, value bool) string { return element(name, strconv.FormatBool(value)) }

func integer(name string, value int64) string { return element(name, strconv.FormatInt(value, 10)) }

func positive(name string, value int64) string { return when(value > 0, integer(name, value)) }

func timestamp(name string, at time.Time) string {
	return when(!at.IsZero(), element(name, isoTime(at)))
}

func isoTime(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000Z") }

// each wraps the rendering of every value in an element.
func each[T any](name string, values []T, render func(T) string) string {
	return strings.Join(lo.Map(values, func(value T, _ int) string { return element(name, render(value)) }), "")
}

// words is an EC2 list of plain values, in an order that depends on the seed and its owner.
func (v *view) words(name, owner string, values []string) string {
	return optional(name, each("item", shuffled(v, values, func(word string) string { return owner + word }), html.EscapeString))
}

func (v *view) tagSet(tags map[string]string) string {
	keys := shuffled(v, slices.Collect(maps.Keys(tags)), func(key string) string { return key })
	return optional("tagSet", each("item", keys, func(key string) string {
		return text("key", key) + element("value", html.EscapeString(tags[key]))
	}))
}
