package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/provider"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// indent is four spaces, which nest a list in every dialect of Markdown. Two do not.
const indent = "    "

// markdown lists a data source's arguments under their purposes, and then its results.
func markdown(reference provider.Reference, purposes []string) string {
	byPurpose := lo.GroupBy(reference.Arguments, func(a query.Declaration) string { return a.Purpose })
	paragraphs := []string{"## Arguments", whatIsRequired(reference.Arguments)}
	for _, purpose := range purposes {
		if len(byPurpose[purpose]) == 0 {
			continue
		}
		if purpose != "" {
			paragraphs = append(paragraphs, "### "+purpose)
		}
		paragraphs = append(paragraphs, list(byPurpose[purpose], ""))
	}
	return strings.Join(append(paragraphs, "## Results", list(reference.Results, "")), "\n\n")
}

func whatIsRequired(arguments []query.Declaration) string {
	if slices.ContainsFunc(arguments, isOrHoldsRequired) {
		return "An argument is optional unless it is marked as required. Null is the same as unset."
	}
	return "Every argument is optional. Null is the same as unset."
}

func isOrHoldsRequired(d query.Declaration) bool {
	return d.Required || slices.ContainsFunc(d.Nested, isOrHoldsRequired)
}

// list gives each entry a bullet, with a block's own arguments below it.
func list(declarations []query.Declaration, margin string) string {
	var lines []string
	for _, e := range entries(declarations) {
		lines = append(lines, margin+e.bullet(margin))
		if len(e.Nested) > 0 {
			lines = append(lines, list(e.Nested, margin+indent))
		}
	}
	return strings.Join(lines, "\n")
}

// entry is one declaration, or a minimum and its maximum.
type entry struct {
	query.Declaration
	names []string
}

// entries joins a minimum to the maximum that follows it, if they are described alike.
// A pair that is not stays apart, so that neither description is lost.
func entries(declarations []query.Declaration) []entry {
	var joined []entry
	for _, d := range declarations {
		if last := len(joined) - 1; last >= 0 && isMaximumOf(d, joined[last].Declaration) {
			joined[last].names = append(joined[last].names, d.Name)
			joined[last].Description = "Minimum and maximum" + strings.TrimPrefix(d.Description, "Maximum")
			continue
		}
		joined = append(joined, entry{d, []string{d.Name}})
	}
	return joined
}

func isMaximumOf(upper, lower query.Declaration) bool {
	measure, named := strings.CutPrefix(lower.Name, "min_")
	meaning, described := strings.CutPrefix(lower.Description, "Minimum")
	return named && described && upper.Name == "max_"+measure && upper.Description == "Maximum"+meaning
}

// fieldMargin matches the margin of an object's fields, which its description lists two spaces deep for each level.
var fieldMargin = regexp.MustCompile(`\n(  )+`)

func (e entry) bullet(margin string) string {
	description := fieldMargin.ReplaceAllStringFunc(e.Description, func(fields string) string {
		return "\n" + margin + strings.Repeat(indent, strings.Count(fields, "  "))
	})
	return fmt.Sprintf("- `%s` (%s%s) %s", strings.Join(e.names, "`, `"), e.Form, lo.Ternary(e.Required, ", required", ""), description)
}
