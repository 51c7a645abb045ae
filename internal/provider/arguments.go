package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"
)

// maxEntries is the most entries in a list or a map, and the most blocks of one type.
const maxEntries = 1000

// Declaration is what the schema and the manual say of an argument or a block.
type Declaration struct {
	Name, Description   string
	Form                Form
	Required, Sensitive bool
	// Purpose is the heading under which the manual lists it.
	Purpose string
	// Nested holds a block's own arguments.
	Nested []Declaration
}

// Form is the Terraform type of an argument.
//
// There are no nested attributes, since Terraform drops a misspelt key in one without
// a word. Fractions are Numbers and never Float64, under which 0.096 > 0.096.
type Form string

// The forms.
const (
	textForm      Form = "String"
	numberForm    Form = "Number"
	flagForm      Form = "Boolean"
	listForm      Form = "List of String"
	textMapForm   Form = "Map of String"
	numberMapForm Form = "Map of Number"
	blockForm     Form = "Block"
	blocksForm    Form = "Block List"
)

// argument is declared once, and gives both its part of the schema and its part of decoding a Q.
type argument[Q any] struct {
	Declaration
	decode func(input, *Q)
}

// argumentOf declares an argument that sets one field. While the argument is unset, the field stays as it is.
func argumentOf[Q, V any](name string, k kind[V], description string, field func(*Q) *V) argument[Q] {
	return argumentWith(name, k, description, func(query *Q, value V) { *field(query) = value })
}

// argumentWith declares an argument that is stored in some other way.
func argumentWith[Q, V any](name string, k kind[V], description string, store func(*Q, V)) argument[Q] {
	declaration := k.Declaration
	declaration.Name, declaration.Description = name, description
	return argument[Q]{declaration, func(in input, query *Q) {
		if value, set := k.read(in); set {
			store(query, value)
		}
	}}
}

// partOf lifts the arguments of a part of Q to Q.
func partOf[Q, Part any](arguments []argument[Part], part func(*Q) *Part) []argument[Q] {
	return lo.Map(arguments, func(a argument[Part], _ int) argument[Q] {
		return argument[Q]{a.Declaration, func(in input, query *Q) { a.decode(in, part(query)) }}
	})
}

// under puts arguments under one heading of the manual.
func under[Q any](purpose string, arguments ...argument[Q]) []argument[Q] {
	return lo.Map(arguments, func(a argument[Q], _ int) argument[Q] {
		a.Purpose = purpose
		return a
	})
}

// body is the arguments of a data source, of the provider or of a block.
type body[Q any] struct {
	arguments []argument[Q]
	// finish, if set, runs after them. It refuses arguments that cannot go together.
	finish func(block, *Q)
}

func (b body[Q]) declarations() []Declaration {
	return lo.Map(b.arguments, func(a argument[Q], _ int) Declaration { return a.Declaration })
}

// decode reports each problem on the argument at fault. A value that is null or not
// yet known reads as unset, so the same decoding serves `terraform validate` and the read.
func (b body[Q]) decode(given block) *Q {
	query := new(Q)
	for _, a := range b.arguments {
		a.decode(given.argument(a.Name), query)
	}
	if b.finish != nil {
		b.finish(given, query)
	}
	return query
}

// input is the value of one argument, or of one of its entries.
type input struct {
	tftypes.Value
	name  string
	path  path.Path
	diags *diag.Diagnostics
}

func (in input) refuse(format string, values ...any) {
	in.diags.AddAttributeError(in.path, "Invalid "+in.name, sentence(fmt.Errorf(format, values...).Error()))
}

// as unwraps a value that is known and not null.
func as[T any](value tftypes.Value) (target T, ok bool) {
	ok = value.IsKnown() && !value.IsNull() && value.As(&target) == nil
	return target, ok
}

// block is the values of one block of configuration.
type block struct {
	values map[string]tftypes.Value
	path   path.Path
	diags  *diag.Diagnostics
}

func newBlock(value tftypes.Value, at path.Path, diags *diag.Diagnostics) block {
	values, _ := as[map[string]tftypes.Value](value)
	return block{values, at, diags}
}

// argument panics on a name that the schema lacks, so that a slip fails a test and does not read as unset.
func (b block) argument(name string) input {
	value, declared := b.values[name]
	if !declared {
		panic("the schema has no argument " + b.path.AtName(name).String())
	}
	return input{value, name, b.path.AtName(name), b.diags}
}

// nested returns a block that appears at most once. It must be there.
func (b block) nested(name string) block {
	in := b.argument(name)
	return newBlock(in.Value, in.path, in.diags)
}

// set reports whether an argument has a value, known or not.
func (b block) set(name string) bool { return !b.argument(name).IsNull() }

// known reports whether all of the arguments can be read yet.
func (b block) known(names ...string) bool {
	return lo.EveryBy(names, func(name string) bool { return b.argument(name).IsFullyKnown() })
}

func (b block) refuse(name, format string, values ...any) { b.argument(name).refuse(format, values...) }
