package provider

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/shopspring/decimal"
)

// maxEntries is the most entries in a list or a map, and the most blocks of one type.
const maxEntries = 1000

// arguments reads one block of configuration, and reports each problem on the
// argument at fault. A value that is null or not yet known reads as unset, so
// the same decoding serves `terraform validate` and the read.
type arguments struct {
	path   path.Path
	values map[string]tftypes.Value
	diags  *diag.Diagnostics
}

func newArguments(block tftypes.Value, at path.Path, diags *diag.Diagnostics) arguments {
	values, _ := as[map[string]tftypes.Value](block)
	return arguments{path: at, values: values, diags: diags}
}

// as unwraps a value that is known and not null.
func as[T any](value tftypes.Value) (target T, ok bool) {
	ok = value.IsKnown() && !value.IsNull() && value.As(&target) == nil
	return target, ok
}

// set reports whether an argument has a value, known or not.
func (a arguments) set(name string) bool { return !a.values[name].IsNull() }

// known reports whether all of the arguments can be read yet.
func (a arguments) known(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !a.values[name].IsFullyKnown() })
}

func (a arguments) refuse(name, format string, values ...any) {
	a.refuseAt(a.path.AtName(name), name, fmt.Errorf(format, values...))
}

func (a arguments) refuseAt(at path.Path, name string, err error) {
	a.diags.AddAttributeError(at, "Invalid "+name, sentence(err.Error()))
}

// parser turns what a user typed, less surrounding spaces, into a value.
type parser[T any] = func(string) (T, error)

var errEmptyText = errors.New("the text is empty; use null to leave an argument unset")

func parseAt[T any](a arguments, at path.Path, name, text string, parse parser[T]) (value T, ok bool) {
	err := errEmptyText
	if text = strings.TrimSpace(text); text != "" {
		value, err = parse(text)
	}
	if err != nil {
		a.refuseAt(at, name, err)
	}
	return value, err == nil
}

// parsed reads a string argument.
func parsed[T any](a arguments, name string, parse parser[T]) (value T) {
	if text, ok := as[string](a.values[name]); ok {
		value, _ = parseAt(a, a.path.AtName(name), name, text, parse)
	}
	return value
}

// parsedUnlessEmpty is for the provider's arguments, where hashicorp/aws takes "" as unset.
func parsedUnlessEmpty[T any](a arguments, name string, parse parser[T]) (value T) {
	if text, _ := as[string](a.values[name]); strings.TrimSpace(text) == "" {
		return value
	}
	return parsed(a, name, parse)
}

// elements returns the known entries of a list of strings, by index.
func (a arguments) elements(name string, each func(at path.Path, text string)) {
	list, _ := as[[]tftypes.Value](a.values[name])
	// The schema's validator refuses a longer list.
	if len(list) > maxEntries {
		return
	}
	for i, element := range list {
		at := a.path.AtName(name).AtListIndex(i)
		if text, ok := as[string](element); ok {
			each(at, text)
		} else if element.IsKnown() {
			a.refuseAt(at, name, errors.New("the list holds a null; compact() removes nulls"))
		}
	}
}

// optionalList reads a list of strings, without repeats. Empty is the same as unset.
func optionalList[T comparable](a arguments, name string, parse parser[T]) (values []T) {
	a.elements(name, func(at path.Path, text string) {
		if value, ok := parseAt(a, at, name, text, parse); ok && !slices.Contains(values, value) {
			values = append(values, value)
		}
	})
	return values
}

// parsedList reads a list that must not be empty, since an empty one is more often a mistake than a wish for everything.
func parsedList[T comparable](a arguments, name string, parse parser[T]) []T {
	if list, ok := as[[]tftypes.Value](a.values[name]); ok && len(list) == 0 {
		a.refuse(name, "it is empty, and an empty list never means everything; to leave it unset, use null")
	}
	return optionalList(a, name, parse)
}

// entries visits the known entries of a map of strings, in order. Null entries are unset.
func (a arguments) entries(name string, each func(key, value string) error) {
	entries, _ := as[map[string]tftypes.Value](a.values[name])
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if text, ok := as[string](entries[key]); ok {
			if err := each(key, text); err != nil {
				a.refuseAt(a.path.AtName(name).AtMapKey(key), name, err)
			}
		}
	}
}

// tags reads tags to match, which AWS compares exactly.
func (a arguments) tags(name string) map[string]string {
	tags := map[string]string{}
	a.entries(name, func(key, value string) error {
		tags[key] = value
		return nil
	})
	return tags
}

func (a arguments) flag(name string) bool {
	value, _ := as[bool](a.values[name])
	return value
}

// optionalFlag is nil when unset.
func (a arguments) optionalFlag(name string) *bool {
	if value, ok := as[bool](a.values[name]); ok {
		return &value
	}
	return nil
}

// integer reads a whole number, whose range the schema's validator checks.
func (a arguments) integer(name string, unset int64) int64 {
	number, ok := as[big.Float](a.values[name])
	if !ok {
		return unset
	}
	value, _ := number.Int64()
	return value
}

// largestNumber is above any real size or price, and keeps arithmetic on them in range.
const largestNumber = 1_000_000_000

// numberPlaces is where the binary noise of an expression such as 0.032 * 3 is rounded off.
const numberPlaces = 18

// number reads a decimal from 0 to most.
func (a arguments) number(name string, most int64) decimal.NullDecimal {
	number, ok := as[big.Float](a.values[name])
	if !ok {
		return decimal.NullDecimal{}
	}
	if number.Sign() < 0 || number.Cmp(new(big.Float).SetInt64(most)) > 0 {
		a.refuse(name, "it must not be negative, and can be at most %d", most)
		return decimal.NullDecimal{}
	}
	return decimal.NewNullDecimal(decimal.RequireFromString(strings.TrimSuffix(strings.TrimRight(number.Text('f', numberPlaces), "0"), ".")))
}

func (a arguments) percent(name string) decimal.NullDecimal { return a.number(name, 100) }

// block reads a block that appears at most once.
func (a arguments) block(name string) (arguments, bool) {
	block := newArguments(a.values[name], a.path.AtName(name), a.diags)
	return block, block.values != nil
}

// blocks reads a block that can repeat.
func (a arguments) blocks(name string) []arguments {
	list, _ := as[[]tftypes.Value](a.values[name])
	if len(list) > maxEntries {
		return nil
	}
	blocks := make([]arguments, len(list))
	for i, block := range list {
		blocks[i] = newArguments(block, a.path.AtName(name).AtListIndex(i), a.diags)
	}
	return blocks
}
