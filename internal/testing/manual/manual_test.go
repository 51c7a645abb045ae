package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/provider"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

var (
	bulletLine = regexp.MustCompile("^( *)- ((?:`\\w+`(?:, )?)+)(.*)")
	pointer    = regexp.MustCompile("^: as in (?:`([\\w.]+)`|\\[`ec2capacity_\\w+\\.?([\\w.]*)`\\]\\((\\w+\\.md)#([a-z-]+)\\))\\.$")
)

// mention is one name on a page, as a person reads it: an indented name belongs to the one above it.
type mention struct {
	path, anchor, rest string
	isResult           bool
}

func mentionsIn(text string) (found []mention) {
	var parents []string
	var anchor string
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, "#") {
			anchor = strings.Join(regexp.MustCompile(`\w+`).FindAllString(strings.ToLower(line), -1), "-")
		} else if bullet := bulletLine.FindStringSubmatch(line); bullet != nil {
			parents = parents[:len(bullet[1])/len(indent)]
			names := strings.Split(strings.ReplaceAll(bullet[2], "`", ""), ", ")
			for _, name := range names {
				found = append(found, mention{strings.Join(append(slices.Clone(parents), name), "."), anchor, bullet[3], anchor == "results"})
			}
			parents = append(parents, names[0])
		}
	}
	return found
}

// describedFrom returns the paths whose descriptions a reader finds on a page, or by following its pointers.
func describedFrom(texts map[string]string, page string) (paths []string) {
	for _, m := range mentionsIn(texts[page]) {
		prefix := lo.Ternary(m.isResult, "result ", "")
		to := pointer.FindStringSubmatch(m.rest)
		if to == nil {
			paths = append(paths, prefix+m.path)
			continue
		}
		target := strings.TrimPrefix(to[1]+to[2]+"."+m.path[strings.LastIndex(m.path, ".")+1:], ".")
		for _, there := range mentionsIn(texts[lo.Ternary(to[3] == "", page, "data-sources/"+to[3])]) {
			part, within := strings.CutPrefix(there.path, target)
			if within && there.anchor == cmp.Or(to[4], m.anchor) && (strings.HasPrefix(part, ".") || (part == "" && !pointer.MatchString(there.rest))) {
				paths = append(paths, prefix+m.path+part)
			}
		}
	}
	return paths
}

func schemaPaths(prefix string, block *tfprotov6.SchemaBlock) (paths []string) {
	for _, attribute := range block.Attributes {
		paths = append(paths, fieldPaths(lo.Ternary(attribute.Optional || attribute.Required, prefix, "result ")+attribute.Name, attribute.Type)...)
	}
	for _, nested := range block.BlockTypes {
		paths = slices.Concat(paths, []string{prefix + nested.TypeName}, schemaPaths(prefix+nested.TypeName+".", nested.Block))
	}
	return paths
}

func fieldPaths(path string, typ tftypes.Type) []string {
	paths := []string{path}
	switch typ := typ.(type) {
	case tftypes.List:
		return fieldPaths(path, typ.ElementType)
	case tftypes.Map:
		return fieldPaths(path, typ.ElementType)
	case tftypes.Object:
		for name, field := range typ.AttributeTypes {
			paths = append(paths, fieldPaths(path+"."+name, field)...)
		}
	}
	return paths
}

func TestEveryNameOfTheSchemaCanBeFoundFromItsPage(t *testing.T) {
	served, err := provider.NewServer("test", time.Now).GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil || len(served.DataSourceSchemas) == 0 {
		t.Fatalf("the provider serves no data source: %v", err)
	}
	schemas := lo.MapKeys(served.DataSourceSchemas, func(_ *tfprotov6.Schema, name string) string {
		return "data-sources/" + strings.TrimPrefix(name, "ec2capacity_") + ".md"
	})
	schemas["index.md"] = served.Provider
	texts := pages()
	for page, schema := range schemas {
		// The description of selected says in words that it has the fields of offerings.
		want := lo.Reject(schemaPaths("", schema.Block), func(path string, _ int) bool { return strings.HasPrefix(path, "result selected.") })
		found := describedFrom(texts, page)
		missing, unknown := lo.Difference(want, found)
		if repeated := lo.FindDuplicates(found); len(missing)+len(unknown)+len(repeated) > 0 {
			t.Errorf("%s: missing %v, not in the schema %v, repeated %v", page, missing, unknown, repeated)
		}
	}
}

func TestFiltersAreDescribedOnOnePage(t *testing.T) {
	var elsewhere []string
	for page, text := range lo.OmitByKeys(pages(), []string{"data-sources/instance_types.md"}) {
		for _, m := range mentionsIn(text) {
			if !pointer.MatchString(m.rest) && slices.ContainsFunc(query.Filters, func(f query.Filter) bool { return f.Name == m.path }) {
				elsewhere = append(elsewhere, page+" "+m.path)
			}
		}
	}
	// This one has another default there.
	if want := []string{"data-sources/capacity_blocks.md accelerated"}; !slices.Equal(elsewhere, want) {
		t.Errorf("got %v, want %v", elsewhere, want)
	}
}

func TestEveryPairOfBoundsIsOneEntry(t *testing.T) {
	for page, text := range pages() {
		for _, maximum := range regexp.MustCompile("\n- `max_(\\w+)` ").FindAllStringSubmatch(text, -1) {
			if strings.Contains(text, "\n- `min_"+maximum[1]+"`") {
				t.Errorf("%s lists max_%s apart from its minimum; declare them side by side, and describe them alike", page, maximum[1])
			}
		}
	}
}

func TestLayout(t *testing.T) {
	long := "A" + strings.Repeat(" very", worthALink) + " long text."
	shared := []query.Declaration{
		{Name: "min_cores", Form: "Number", Purpose: "Size", Description: "Minimum number of cores. Default: no bound."},
		{Name: "max_cores", Form: "Number", Purpose: "Size", Description: "Maximum number of cores. Default: no bound."},
		{Name: "like", Form: "String", Purpose: "Size", Description: long},
		{Name: "key", Form: "String", Sensitive: true, Description: "Short. Default: `k`."},
	}
	described := places{}
	got := described.markdown(provider.Reference{
		Name: "first",
		Arguments: append([]query.Declaration{
			{Name: "rate", Form: "Block", Purpose: "Price", Description: "A rate.", Nested: []query.Declaration{
				{Name: "percent", Form: "Number", Required: true, Description: "How much."},
			}},
			{Name: "min_disks", Form: "Number", Purpose: "Size", Description: "Minimum number of disks."},
			{Name: "max_disks", Form: "Number", Purpose: "Size", Description: "Maximum number of disks; at most 8."},
		}, shared...),
		Results: []query.Declaration{
			{Name: "best", Form: "Object", Description: "The best.\n  - `node`: As a node.\n    - `pods`: " + long},
			{Name: "worst", Form: "Object", Description: "The worst.\n  - `pods`: " + long},
		},
	}) + "\n\n" + described.markdown(provider.Reference{
		Name:      "second",
		Arguments: append(shared, query.Declaration{Name: "unit", Form: "String", Purpose: "Size", Description: "Its own."}),
	})
	want := strings.NewReplacer("'", "`", "LONG", long).Replace(`## Arguments

- 'key' (String, sensitive) Short. Default: 'k'.

### Size

- 'min_disks' (Number) Minimum number of disks.
- 'max_disks' (Number) Maximum number of disks; at most 8.
- 'min_cores', 'max_cores' (Number) Bounds on the number of cores.
- 'like' (String) LONG

### Price

- 'rate' (Block) A rate.
    - 'percent' (Number, required) How much.

## Results

- 'best' (Object) The best.
    - 'node': As a node.
        - 'pods': LONG
- 'worst' (Object) The worst.
    - 'pods': as in 'best.node'.

## Arguments

- 'key' (String, sensitive) Short. Default: 'k'.

### Size

- 'unit' (String) Its own.
- 'min_cores', 'max_cores', 'like': as in ['ec2capacity_first'](first.md#size).`)
	if got != want {
		t.Errorf("got:\n%s\n\nwant:\n%s", got, want)
	}
}

func TestFillPage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.md")
	if fillPage(path, "Text") == nil {
		t.Error("a missing page is no error")
	}
	lo.Must0(os.WriteFile(path, []byte("Before\n"+marker+"\nAfter\n"), 0o600))
	if err, got := fillPage(path, "Text"), string(lo.Must(os.ReadFile(path))); err != nil || got != "Before\nText\nAfter\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if fillPage(path, "Text") == nil {
		t.Error("a page without the marker is no error")
	}
}
