package query

import (
	"errors"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
)

// kind is the form of an argument, and the way to read a V from it.
type kind[V any] struct {
	Declaration
	// read reports false for an argument that is unset or refused.
	read func(input) (V, bool)
}

func kindOf[V any](form Form, read func(input) (V, bool)) kind[V] {
	return kind[V]{Declaration{Form: form}, read}
}

func (k kind[V]) required() kind[V] {
	k.Required = true
	return k
}

func (k kind[V]) sensitive() kind[V] {
	k.Sensitive = true
	return k
}

// or gives an unset argument a default. One that is not known yet gets none.
func (k kind[V]) or(fallback V) kind[V] {
	return kind[V]{k.Declaration, func(in input) (V, bool) {
		if in.isNull() {
			return fallback, true
		}
		return k.read(in)
	}}
}

// converted reads an argument as one type, and returns it as another.
func converted[From, To any](k kind[From], convert func(From) To) kind[To] {
	return kind[To]{k.Declaration, func(in input) (To, bool) {
		value, set := k.read(in)
		return convert(value), set
	}}
}

// parser turns what a user typed into a value.
type parser[V any] = func(string) (V, error)

// exactText keeps surrounding spaces, for the names of the user's own objects.
func exactText[V any](parse parser[V]) kind[V] {
	return kindOf(TextForm, func(in input) (value V, set bool) {
		typed, set := in.text()
		if !set {
			return value, false
		}
		err := errors.New("the text is empty; use null to leave an argument unset")
		if strings.TrimSpace(typed) != "" {
			value, err = parse(typed)
		}
		if err != nil {
			in.refuse("%w", err)
		}
		return value, err == nil
	})
}

// textOf ignores surrounding spaces.
func textOf[V any](parse parser[V]) kind[V] {
	return exactText(func(typed string) (V, error) { return parse(strings.TrimSpace(typed)) })
}

// textOrEmpty is for the provider's arguments, where hashicorp/aws takes "" as unset.
func textOrEmpty[V any](parse parser[V]) kind[V] {
	return kindOf(TextForm, func(in input) (value V, set bool) {
		if typed, _ := in.text(); strings.TrimSpace(typed) == "" {
			return value, false
		}
		return textOf(parse).read(in)
	})
}

// anyString takes the text as it is, even if it is empty.
var anyString = kindOf(TextForm, func(in input) (string, bool) { return in.text() })

// listOfEach reads the known entries of a list of strings.
func listOfEach[V any](entry kind[V]) kind[[]V] {
	return kindOf(ListForm, func(in input) (values []V, set bool) {
		for _, element := range in.elements() {
			if element.isNull() {
				element.refuse("the list holds a null; compact() removes nulls")
			} else if value, ok := entry.read(element); ok {
				values = append(values, value)
			}
		}
		return values, len(values) > 0
	})
}

func (in input) elements() []input {
	// Decoding has refused a longer list.
	if len(in.List) > MaxEntries {
		return nil
	}
	return lo.Map(in.List, func(element Value, i int) input {
		return input{element, in.name, in.path.then(Step{Index: i}), in.problems}
	})
}

func (in input) text() (string, bool) { return lo.FromPtr(in.Text), in.Text != nil }

// optionalList drops repeats, and takes an empty list as unset.
func optionalList[V comparable](entry kind[V]) kind[[]V] {
	return converted(listOfEach(entry), lo.Uniq[V, []V])
}

// nonEmptyList refuses an empty list, which is more often a mistake than a wish for everything.
func nonEmptyList[V comparable](entry kind[V]) kind[[]V] {
	return kindOf(ListForm, func(in input) ([]V, bool) {
		if in.List != nil && len(in.List) == 0 {
			in.refuse("it is empty, and an empty list never means everything; to leave it unset, use null")
		}
		return optionalList(entry).read(in)
	})
}

// entriesOf reads the known entries of a map, in the order of their keys. Null entries are unset.
func entriesOf[E, V any](entry kind[E], parse func(key string, value E) (string, V, error)) kind[map[string]V] {
	return kindOf(lo.Ternary(entry.Form == NumberForm, NumberMapForm, TextMapForm), func(in input) (map[string]V, bool) {
		values := map[string]V{}
		for _, key := range slices.Sorted(maps.Keys(in.Fields)) {
			element := input{in.Fields[key], in.name, in.path.then(Step{Key: &key}), in.problems}
			if typed, ok := entry.read(element); ok {
				if key, value, err := parse(key, typed); err != nil {
					element.refuse("%w", err)
				} else {
					values[key] = value
				}
			}
		}
		return values, len(values) > 0
	})
}

var (
	// tagMap keeps keys and values as they are, since AWS compares them exactly.
	tagMap = entriesOf(anyString, func(key, value string) (string, string, error) { return key, value, nil })
	// tagsToMatch refuses an empty map, which would match everything.
	tagsToMatch = kindOf(TextMapForm, func(in input) (map[string]string, bool) {
		tags, set := tagMap.read(in)
		if !set && !in.isNull() && in.isFullyKnown() {
			in.refuse("it names no tag; to match everything, leave it out or use null")
		}
		return tags, set
	})

	trueOrFalse = kindOf(FlagForm, func(in input) (bool, bool) { return lo.FromPtr(in.Flag), in.Flag != nil })
	amount      = decimalUpTo(largestNumber)
	percentage  = decimalUpTo(100)
)

// largestNumber is above any real size or price, and keeps arithmetic on them in range.
const largestNumber = 1_000_000_000

func wholeFrom[N int | int64](least N) kind[N] { return wholeBetween(least, largestNumber) }

func wholeBetween[N int | int64](least, most N) kind[N] {
	return kindOf(NumberForm, func(in input) (N, bool) {
		typed, set := in.Number, in.Number != nil
		if !set {
			return 0, false
		}
		value, accuracy := typed.Int64()
		if accuracy != big.Exact || value < int64(least) || value > int64(most) {
			in.refuse("it must be a whole number between %d and %d, and is %s", least, most, typed.Text('g', 19))
			return 0, false
		}
		return N(value), true
	})
}

// numberPlaces is where the binary noise of an expression such as 0.032 * 3 is rounded off.
const numberPlaces = 18

// decimalUpTo reads a decimal from 0 to most.
func decimalUpTo(most int64) kind[decimal.NullDecimal] {
	return kindOf(NumberForm, func(in input) (decimal.NullDecimal, bool) {
		typed, set := in.Number, in.Number != nil
		if !set {
			return decimal.NullDecimal{}, false
		}
		if typed.Sign() < 0 || typed.Cmp(new(big.Float).SetInt64(most)) > 0 {
			in.refuse("it must not be negative, and can be at most %d", most)
			return decimal.NullDecimal{}, false
		}
		digits := strings.TrimSuffix(strings.TrimRight(typed.Text('f', numberPlaces), "0"), ".")
		return decimal.NewNullDecimal(decimal.RequireFromString(digits)), true
	})
}

// orZero is for a decimal whose default is 0.
func orZero(k kind[decimal.NullDecimal]) kind[decimal.Decimal] {
	return converted(k, func(d decimal.NullDecimal) decimal.Decimal { return d.Decimal })
}

// blockOf reads a block that appears at most once. It is ignored unless it names something; namesSomething may be nil.
func blockOf[B any](b Arguments[B], namesSomething func(*B) bool) kind[*B] {
	return kind[*B]{Declaration{Form: BlockForm, Nested: b.Declarations()}, func(in input) (*B, bool) {
		if in.Fields == nil {
			return nil, false
		}
		value := b.decode(in)
		return value, namesSomething == nil || namesSomething(value)
	}}
}

// blocksOf reads a block that can repeat.
func blocksOf[B any](b Arguments[B], namesSomething func(*B) bool) kind[[]B] {
	one := blockOf(b, namesSomething)
	return kind[[]B]{Declaration{Form: BlocksForm, Nested: one.Nested}, func(in input) (values []B, set bool) {
		for _, element := range in.elements() {
			if value, ok := one.read(element); ok {
				values = append(values, *value)
			}
		}
		return values, len(values) > 0
	}}
}
