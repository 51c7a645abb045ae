package provider

import (
	"context"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"
)

// shape says how a Go value appears in Terraform. A result is declared once, as
// a tree of shapes, and its type, its docs and its encoding all come from that.
// Results are plain objects, lists and maps, which mock_provider can fill.
type shape[V any] struct {
	typ    attr.Type
	encode func(V) tftypes.Value
	// fieldDocs describes an object's fields, which a schema has no place for.
	fieldDocs string
}

func terraformType(t attr.Type) tftypes.Type { return t.TerraformType(context.Background()) }

// wirePrecision only has to carry a decimal's digits, 48 of them: a fraction is
// sent as its shortest text, which Terraform parses at 512 bits. Printing from
// 512 bits gives the same text, far more slowly. A float64 would be sent as
// binary, and a saved plan that computes with it would fail at apply.
const wirePrecision = 160

var (
	// text is null when empty.
	text = shape[string]{typ: types.StringType, encode: func(s string) tftypes.Value {
		return tftypes.NewValue(tftypes.String, lo.EmptyableToPtr(s))
	}}
	// anyText keeps an empty string.
	anyText = shape[string]{typ: types.StringType, encode: func(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }}
	boolean = shape[bool]{typ: types.BoolType, encode: func(b bool) tftypes.Value { return tftypes.NewValue(tftypes.Bool, b) }}
	integer = shape[int64]{typ: types.NumberType, encode: func(n int64) tftypes.Value { return tftypes.NewValue(tftypes.Number, n) }}
	number  = shape[decimal.NullDecimal]{typ: types.NumberType, encode: func(d decimal.NullDecimal) tftypes.Value {
		if !d.Valid {
			return tftypes.NewValue(tftypes.Number, nil)
		}
		return tftypes.NewValue(tftypes.Number, new(big.Float).SetPrec(wirePrecision).SetRat(d.Decimal.Rat()))
	}}
	// nonZero is null when 0.
	nonZero = via(orNull(integer), lo.EmptyableToPtr[int64])
	// timestamp is null when zero.
	timestamp = via(text, func(t time.Time) string { return lo.Ternary(t.IsZero(), "", t.UTC().Format(time.RFC3339)) })
	texts     = listOf(text)
	textMap   = mapOf(anyText)
)

// via gives a value the shape of something that it converts to.
func via[From, To any](s shape[To], convert func(From) To) shape[From] {
	return shape[From]{s.typ, func(value From) tftypes.Value { return s.encode(convert(value)) }, s.fieldDocs}
}

func orNull[V any](s shape[V]) shape[*V] {
	null := tftypes.NewValue(terraformType(s.typ), nil)
	return shape[*V]{s.typ, func(value *V) tftypes.Value {
		if value == nil {
			return null
		}
		return s.encode(*value)
	}, s.fieldDocs}
}

// listOf is empty, not null, without elements, so that for expressions keep working.
func listOf[V any](element shape[V]) shape[[]V] {
	typ := types.ListType{ElemType: element.typ}
	wire := terraformType(typ)
	return shape[[]V]{typ, func(values []V) tftypes.Value {
		return tftypes.NewValue(wire, lo.Map(values, func(value V, _ int) tftypes.Value { return element.encode(value) }))
	}, element.fieldDocs}
}

func mapOf[V any](element shape[V]) shape[map[string]V] {
	typ := types.MapType{ElemType: element.typ}
	wire := terraformType(typ)
	return shape[map[string]V]{typ, func(values map[string]V) tftypes.Value {
		return tftypes.NewValue(wire, lo.MapValues(values, func(value V, _ string) tftypes.Value { return element.encode(value) }))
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

func fieldTypes[T any](fields []field[T]) map[string]attr.Type {
	return lo.SliceToMap(fields, func(f field[T]) (string, attr.Type) { return f.name, f.typ })
}

func objectOf[T any](fields ...field[T]) shape[T] {
	typ := types.ObjectType{AttrTypes: fieldTypes(fields)}
	wire := terraformType(typ)
	var docs strings.Builder
	for _, f := range fields {
		fmt.Fprintf(&docs, "\n  - `%s`: %s%s", f.name, f.description, strings.ReplaceAll(f.fieldDocs, "\n", "\n  "))
	}
	return shape[T]{typ, func(value T) tftypes.Value { return tftypes.NewValue(wire, encodeFields(fields, value)) }, docs.String()}
}

// attribute declares a field as a data source's result.
func (f field[T]) attribute() schema.Attribute {
	description := f.description + f.fieldDocs
	switch typ := f.typ.(type) {
	case types.ListType:
		return schema.ListAttribute{Computed: true, ElementType: typ.ElemType, MarkdownDescription: description}
	case types.MapType:
		return schema.MapAttribute{Computed: true, ElementType: typ.ElemType, MarkdownDescription: description}
	case types.ObjectType:
		return schema.ObjectAttribute{Computed: true, AttributeTypes: typ.AttrTypes, MarkdownDescription: description}
	case basetypes.NumberType:
		return schema.NumberAttribute{Computed: true, MarkdownDescription: description}
	case basetypes.BoolType:
		return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
	}
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}
