// Package query declares every argument once: its name, kind, text, parsing and
// checks. It knows nothing of Terraform. A face turns what the user typed into a
// Value, and gets back a query and its problems. The schema, the flags and the
// manual all follow from the declarations.
package query

import (
	"math/big"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// Value is what a user gave for an argument, an entry of one, or a block. At most one
// field is set, and the zero value is null.
type Value struct {
	// Unknown marks a value that Terraform will know only later.
	Unknown bool
	Text    *string
	Number  *big.Float
	Flag    *bool
	// List and Fields are nil unless given, even if empty. Fields holds a map's entries or a block's arguments.
	List   []Value
	Fields map[string]Value
}

func (v Value) isNull() bool {
	return !v.Unknown && v.Text == nil && v.Number == nil && v.Flag == nil && v.List == nil && v.Fields == nil
}

func (v Value) isFullyKnown() bool {
	return !v.Unknown && lo.EveryBy(v.List, Value.isFullyKnown) && lo.EveryBy(lo.Values(v.Fields), Value.isFullyKnown)
}

// Path leads from the top of a block to one value in it.
type Path []Step

// Step is an argument's name, a map's key or, if neither is set, an index into a list.
type Step struct {
	Name  string
	Key   *string
	Index int
}

// PathOf returns the path of an argument as errors name it, such as keep.on_repair.
// For an argument of a block that can repeat, as in pod[*].cpu, it leads to the blocks as a whole.
func PathOf(argument string) Path {
	argument, _, _ = strings.Cut(argument, "[*]")
	return lo.Map(lo.Compact(strings.Split(argument, ".")), func(name string, _ int) Step { return Step{Name: name} })
}

func (p Path) then(step Step) Path { return append(slices.Clip(p), step) }

// Problem is something wrong with what a user gave.
type Problem struct {
	// Path is empty if no single argument is at fault.
	Path          Path
	Title, Detail string
	// Warning is set if the query can be answered all the same.
	Warning bool
}
