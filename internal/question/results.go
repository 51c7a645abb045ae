package question

import (
	"bytes"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"
)

// shape says how a Go value appears in Terraform and in JSON. A result is declared once, as
// a tree of shapes, and its type, its docs and its encodings all come from that.
// Results are plain objects, lists and maps, which mock_provider can fill.
type shape[V any] struct {
	typ    tftypes.Type
	encode func(V) tftypes.Value
	// appendJSON does not go by way of encode, whose values take many times the memory.
	appendJSON func([]byte, V) []byte
	// fieldDocs describes an object's fields, which a schema has no place for.
	fieldDocs string
}

// wirePrecision only has to carry a decimal's digits, 48 of them: a fraction is
// sent as its shortest text, which Terraform parses at 512 bits. Printing from
// 512 bits gives the same text, far more slowly. A float64 would be sent as
// binary, and a saved plan that computes with it would fail at apply.
const wirePrecision = 160

var (
	// text is null when empty.
	text = via(orNull(anyText), lo.EmptyableToPtr[string])
	// anyText keeps an empty string.
	anyText  = primitive(tftypes.String, appendQuoted)
	boolean  = primitive(tftypes.Bool, strconv.AppendBool)
	integer  = primitive(tftypes.Number, func(out []byte, n int64) []byte { return strconv.AppendInt(out, n, 10) })
	fraction = shape[decimal.Decimal]{
		typ: tftypes.Number,
		encode: func(d decimal.Decimal) tftypes.Value {
			return tftypes.NewValue(tftypes.Number, new(big.Float).SetPrec(wirePrecision).SetRat(d.Rat()))
		},
		appendJSON: func(out []byte, d decimal.Decimal) []byte { return append(out, d.String()...) },
	}
	number = via(orNull(fraction), func(d decimal.NullDecimal) *decimal.Decimal { return lo.Ternary(d.Valid, &d.Decimal, nil) })
	// nonZero is null when 0.
	nonZero = via(orNull(integer), lo.EmptyableToPtr[int64])
	// timestamp is null when zero.
	timestamp = via(text, func(t time.Time) string { return lo.Ternary(t.IsZero(), "", t.UTC().Format(time.RFC3339)) })
	texts     = listOf(text)
	textMap   = mapOf(anyText)
)

func primitive[V string | bool | int64](typ tftypes.Type, appendJSON func([]byte, V) []byte) shape[V] {
	return shape[V]{typ: typ, encode: func(value V) tftypes.Value { return tftypes.NewValue(typ, value) }, appendJSON: appendJSON}
}

func appendQuoted(out []byte, s string) []byte {
	// The only error is invalid UTF-8, which it has then replaced.
	out, _ = jsontext.AppendQuote(out, s)
	return out
}

// appendEach puts some items between two brackets, with commas.
func appendEach[T any](out []byte, brackets string, items []T, appendItem func([]byte, T) []byte) []byte {
	out = append(out, brackets[0])
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendItem(out, item)
	}
	return append(out, brackets[1])
}

// via gives a value the shape of something that it converts to.
func via[From, To any](s shape[To], convert func(From) To) shape[From] {
	return shape[From]{
		s.typ,
		func(value From) tftypes.Value { return s.encode(convert(value)) },
		func(out []byte, value From) []byte { return s.appendJSON(out, convert(value)) },
		s.fieldDocs,
	}
}

func orNull[V any](s shape[V]) shape[*V] {
	null := tftypes.NewValue(s.typ, nil)
	return shape[*V]{s.typ, func(value *V) tftypes.Value {
		if value == nil {
			return null
		}
		return s.encode(*value)
	}, func(out []byte, value *V) []byte {
		if value == nil {
			return append(out, "null"...)
		}
		return s.appendJSON(out, *value)
	}, s.fieldDocs}
}

// listOf is empty, not null, without elements, so that for expressions keep working.
func listOf[V any](element shape[V]) shape[[]V] {
	typ := tftypes.List{ElementType: element.typ}
	return shape[[]V]{typ, func(values []V) tftypes.Value {
		return tftypes.NewValue(typ, lo.Map(values, func(value V, _ int) tftypes.Value { return element.encode(value) }))
	}, func(out []byte, values []V) []byte {
		return appendEach(out, "[]", values, element.appendJSON)
	}, element.fieldDocs}
}

func mapOf[V any](element shape[V]) shape[map[string]V] {
	typ := tftypes.Map{ElementType: element.typ}
	return shape[map[string]V]{typ, func(values map[string]V) tftypes.Value {
		return tftypes.NewValue(typ, lo.MapValues(values, func(value V, _ string) tftypes.Value { return element.encode(value) }))
	}, func(out []byte, values map[string]V) []byte {
		return appendEach(out, "{}", slices.Sorted(maps.Keys(values)), func(out []byte, key string) []byte {
			return element.appendJSON(append(appendQuoted(out, key), ':'), values[key])
		})
	}, element.fieldDocs}
}

// field is one named part of a T.
type field[T any] struct {
	name, description string
	shape[T]
}

func fieldOf[T, V any](name string, s shape[V], description string, get func(T) V) field[T] {
	return field[T]{name, description, via(s, get)}
}

// within lifts the fields of a part of T to T.
func within[T, Part any](fields []field[Part], part func(T) Part) []field[T] {
	return lo.Map(fields, func(f field[Part], _ int) field[T] { return fieldOf(f.name, f.shape, f.description, part) })
}

func encodeFields[T any](fields []field[T], value T) map[string]tftypes.Value {
	return lo.SliceToMap(fields, func(f field[T]) (string, tftypes.Value) { return f.name, f.encode(value) })
}

func objectOf[T any](fields ...field[T]) shape[T] {
	typ := tftypes.Object{AttributeTypes: lo.SliceToMap(fields, func(f field[T]) (string, tftypes.Type) { return f.name, f.typ })}
	var docs strings.Builder
	for _, f := range fields {
		fmt.Fprintf(&docs, "\n  - `%s`: %s%s", f.name, f.description, strings.ReplaceAll(f.fieldDocs, "\n", "\n  "))
	}
	return shape[T]{typ, func(value T) tftypes.Value {
		return tftypes.NewValue(typ, encodeFields(fields, value))
	}, func(out []byte, value T) []byte {
		return appendEach(out, "{}", fields, func(out []byte, f field[T]) []byte {
			return f.appendJSON(append(appendQuoted(out, f.name), ':'), value)
		})
	}, docs.String()}
}

// rowsOf writes flat objects as rows of text, after a row of the fields' names.
func rowsOf[T any](fields []field[T], values []T, write func([]string) error) error {
	err := write(lo.Map(fields, func(f field[T], _ int) string { return f.name }))
	for _, value := range values {
		if err != nil {
			break
		}
		err = write(lo.Map(fields, func(f field[T], _ int) string { return cellOf(f.appendJSON(nil, value)) }))
	}
	return err
}

func cellOf(encoded jsontext.Value) string {
	// It has just been encoded, so it decodes.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(encoded))
	var words []string
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if kind := token.Kind(); kind == '"' || kind == '0' {
			words = append(words, token.String())
		}
	}
	return strings.Join(words, " ")
}
