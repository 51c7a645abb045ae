package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/provider"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// indent is four spaces, which nest a list in every dialect of Markdown. Two do not.
const indent = "    "

// worthALink is the fewest words for which a reader is sent elsewhere. Fewer are repeated.
const worthALink = 30

// place is where a list stands: on a page, under a heading, and perhaps within a block or an object.
type place struct{ page, heading, within string }

// places holds where each entry was first described, by its whole text.
type places map[string]place

// markdown lists a page's arguments under their purposes, and then its results.
func (described places) markdown(reference provider.Reference) string {
	byPurpose := lo.GroupBy(reference.Arguments, func(a query.Declaration) string { return a.Purpose })
	paragraphs := []string{"## Arguments"}
	for _, purpose := range query.Purposes {
		if arguments := byPurpose[purpose]; len(arguments) > 0 {
			here := place{page: reference.Name, heading: cmp.Or(purpose, "Arguments")}
			paragraphs = append(paragraphs, lo.Ternary(purpose == "", "", "### "+purpose+"\n\n")+described.list(arguments, here, ""))
		}
	}
	if len(reference.Results) > 0 {
		paragraphs = append(paragraphs, "## Results", described.list(lo.Map(reference.Results, withFields), place{page: reference.Name, heading: "Results"}, ""))
	}
	return strings.Join(paragraphs, "\n\n")
}

// list gives each new entry a bullet, with its own parts below it. Those that were described before share a bullet that says where.
func (described places) list(declarations []query.Declaration, here place, margin string) string {
	all := entries(declarations)
	earlier := lo.PickBy(lo.GroupBy(all, func(e entry) place { return described[e.text()] }), func(there place, shared []entry) bool {
		return there != place{} && lo.SumBy(shared, func(e entry) int { return len(strings.Fields(e.text())) }) >= worthALink
	})
	var lines, links []string
	for _, e := range all {
		there := described[e.text()]
		if shared, found := earlier[there]; found {
			links = append(links, fmt.Sprintf("%s- %s: as in %s.", margin, quoted(lo.FlatMap(shared, func(e entry, _ int) []string { return e.names })), there.linkFrom(here)))
			continue
		}
		described[e.text()] = cmp.Or(there, here)
		lines = append(lines, margin+e.bullet())
		if len(e.Nested) > 0 {
			lines = append(lines, described.list(e.Nested, place{here.page, here.heading, strings.TrimPrefix(here.within+"."+e.Name, ".")}, margin+indent))
		}
	}
	return strings.Join(append(lines, lo.Uniq(links)...), "\n")
}

var anchorOf = strings.NewReplacer(" ", "-", ",", "")

func (p place) linkFrom(here place) string {
	if p.page == here.page && p.within != "" {
		return "`" + p.within + "`"
	}
	return fmt.Sprintf("[`%s`](%s.md#%s)", strings.TrimSuffix("ec2capacity_"+p.page+"."+p.within, "."), p.page, anchorOf.Replace(strings.ToLower(p.heading)))
}

// withFields takes an object's fields out of its description, which lists them two spaces deep for each level.
func withFields(d query.Declaration, _ int) query.Declaration {
	parts := strings.Split(d.Description, "\n  - `")
	d.Description = parts[0]
	for _, field := range parts[1:] {
		name, description, _ := strings.Cut(strings.ReplaceAll(field, "\n  ", "\n"), "`: ")
		d.Nested = append(d.Nested, withFields(query.Declaration{Name: name, Description: description}, 0))
	}
	return d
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
			joined[last].Description = "Bounds on the" + strings.TrimPrefix(d.Description, "Maximum")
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

// noEffect matches a default under which an argument does nothing. The index page says that once, for all of them.
var noEffect = regexp.MustCompile(` Default: (none|false|all|any|any or none|either|no (bound|cap|limit|minimum)|every \w+)\.$`)

func (e entry) bullet() string {
	form := ":" // A field's type is not known here.
	if e.Form != "" {
		form = fmt.Sprintf(" (%s%s%s)", e.Form, lo.Ternary(e.Required, ", required", ""), lo.Ternary(e.Sensitive, ", sensitive", ""))
	}
	return fmt.Sprintf("- %s%s %s", quoted(e.names), form, noEffect.ReplaceAllString(e.Description, ""))
}

// text is all that the manual would say of the entry.
func (e entry) text() string {
	return strings.Join(append([]string{e.bullet()}, lo.Map(entries(e.Nested), func(part entry, _ int) string { return part.text() })...), "\n")
}

func quoted(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
