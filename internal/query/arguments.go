package query

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// MaxEntries is the most entries in a list or a map, and the most blocks of one type.
const MaxEntries = 1000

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

// Form is the type of an argument, as the manual spells it.
//
// There are no nested attributes, since Terraform drops a misspelt key in one without
// a word. Fractions are Numbers and never Float64, under which 0.096 > 0.096.
type Form string

// The forms.
const (
	TextForm      Form = "String"
	NumberForm    Form = "Number"
	FlagForm      Form = "Boolean"
	ListForm      Form = "List of String"
	TextMapForm   Form = "Map of String"
	NumberMapForm Form = "Map of Number"
	BlockForm     Form = "Block"
	BlocksForm    Form = "Block List"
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
		if entries := max(len(in.List), len(in.Fields)); entries > MaxEntries {
			in.refuse("it must contain at most %d elements, and has %d", MaxEntries, entries)
		} else if value, set := k.read(in); set {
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

// Arguments is all that a data source, the provider or a block takes, and decodes into a Q.
type Arguments[Q any] struct {
	arguments []argument[Q]
	// check, if set, runs after them. It refuses arguments that cannot go together.
	check func(block, *Q)
}

// Declarations lists the arguments, in the order of the manual.
func (a Arguments[Q]) Declarations() []Declaration {
	return lo.Map(a.arguments, func(a argument[Q], _ int) Declaration { return a.Declaration })
}

// Decode reports each problem on the argument at fault. A value that is null or not
// yet known reads as unset, so the same decoding serves `terraform validate` and the read.
func (a Arguments[Q]) Decode(given Value) (*Q, []Problem) {
	var problems []Problem
	query := a.decode(input{Value: given, problems: &problems})
	return query, problems
}

func (a Arguments[Q]) decode(given input) *Q {
	query := new(Q)
	for _, argument := range a.arguments {
		argument.decode(given.field(argument.Name), query)
	}
	if a.check != nil {
		a.check(block{given, a.Declarations()}, query)
	}
	return query
}

// input is a value, and where to report its problems.
type input struct {
	Value
	name     string
	path     Path
	problems *[]Problem
}

func (in input) field(name string) input {
	return input{in.Fields[name], name, in.path.then(Step{Name: name}), in.problems}
}

func (in input) refuse(format string, values ...any) {
	*in.problems = append(*in.problems, Problem{Path: in.path, Title: "Invalid " + in.name, Detail: capacity.Sentence(fmt.Errorf(format, values...).Error())})
}

// block is the arguments of one block, for the checks that look at several.
type block struct {
	input
	declared []Declaration
}

// argument panics on a name that the block lacks, so that a slip fails a test and does not read as unset.
func (b block) argument(name string) input {
	if !slices.ContainsFunc(b.declared, func(d Declaration) bool { return d.Name == name }) {
		panic("no argument is named " + name)
	}
	return b.field(name)
}

// set reports whether an argument has a value, known or not.
func (b block) set(name string) bool { return !b.argument(name).isNull() }

// known reports whether all of the arguments can be read yet.
func (b block) known(names ...string) bool {
	return lo.EveryBy(names, func(name string) bool { return b.argument(name).isFullyKnown() })
}

func (b block) refuse(name, format string, values ...any) { b.argument(name).refuse(format, values...) }

// The headings under which the manual lists arguments, in its order.
const (
	sizePurpose       = "Size"
	hardwarePurpose   = "Hardware"
	kindsPurpose      = "Names and kinds"
	placePurpose      = "Zones and subnets"
	kubernetesPurpose = "Kubernetes"
	pricePurpose      = "Price"
	capacityPurpose   = "Reservations and shortages"
	listPurpose       = "Length of the list, and explanations"
	holdingPurpose    = "Keeping what is deployed"
)

// Purposes lists the headings in order. Arguments without one come first.
var Purposes = []string{"", sizePurpose, hardwarePurpose, kindsPurpose, placePurpose, pricePurpose, listPurpose, holdingPurpose, capacityPurpose, kubernetesPurpose}
