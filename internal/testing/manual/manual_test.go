package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/provider"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

var bulletLine = regexp.MustCompile("(?m)^( *)- (`.+?`) \\(")

// listedPaths reads a list as a person would: an indented name belongs to the block above it.
func listedPaths(text string) (paths []string) {
	var blocks []string
	for _, bullet := range bulletLine.FindAllStringSubmatch(text, -1) {
		blocks = blocks[:len(bullet[1])/len(indent)]
		names := strings.Split(strings.ReplaceAll(bullet[2], "`", ""), ", ")
		for _, name := range names {
			paths = append(paths, strings.Join(slices.Concat(blocks, []string{name}), "."))
		}
		blocks = append(blocks, names[0])
	}
	return paths
}

func schemaPaths(prefix string, block *tfprotov6.SchemaBlock) (arguments, results []string) {
	for _, attribute := range block.Attributes {
		if attribute.Optional || attribute.Required {
			arguments = append(arguments, prefix+attribute.Name)
		} else {
			results = append(results, prefix+attribute.Name)
		}
	}
	for _, nested := range block.BlockTypes {
		inner, _ := schemaPaths(prefix+nested.TypeName+".", nested.Block)
		arguments = slices.Concat(arguments, []string{prefix + nested.TypeName}, inner)
	}
	return arguments, results
}

// fieldLine matches a field of an object, which has no type after its name.
var fieldLine = regexp.MustCompile("(?m)^ +- `\\w+`: .*$")

func TestEveryNameOfTheSchemaIsListedOnce(t *testing.T) {
	served, err := provider.NewServer("test", time.Now).GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil || len(served.DataSourceSchemas) == 0 {
		t.Fatalf("the provider serves no data source: %v", err)
	}
	references := lo.KeyBy(provider.References(), func(r provider.Reference) string { return "ec2capacity_" + r.Name })
	for name, schema := range served.DataSourceSchemas {
		text := fieldLine.ReplaceAllString(markdown(references[name], query.Purposes), "")
		argumentsText, resultsText, _ := strings.Cut(text, "## Results")
		arguments, results := schemaPaths("", schema.Block)
		checkListedOnce(t, name+" arguments", listedPaths(argumentsText), arguments)
		checkListedOnce(t, name+" results", listedPaths(resultsText), results)
	}
}

func checkListedOnce(t *testing.T, what string, listed, want []string) {
	t.Helper()
	missing, unknown := lo.Difference(want, listed)
	if repeated := lo.FindDuplicates(listed); len(missing)+len(unknown)+len(repeated) > 0 {
		t.Errorf("%s: missing %v, not in the schema %v, repeated %v", what, missing, unknown, repeated)
	}
}

func TestEveryPairOfBoundsIsOneEntry(t *testing.T) {
	for _, reference := range provider.References() {
		text := markdown(reference, query.Purposes)
		for _, argument := range reference.Arguments {
			measure, isMinimum := strings.CutPrefix(argument.Name, "min_")
			if isMinimum && strings.Contains(text, "\n- `max_"+measure+"`") {
				t.Errorf("%s lists max_%s apart from its minimum; declare them side by side, and describe them alike", reference.Name, measure)
			}
		}
	}
}

func TestLayout(t *testing.T) {
	reference := provider.Reference{
		Arguments: []query.Declaration{
			{Name: "rate", Form: "Block", Purpose: "Price", Description: "A rate.", Nested: []query.Declaration{
				{Name: "percent", Form: "Number", Required: true, Description: "How much."},
			}},
			{Name: "min_cores", Form: "Number", Purpose: "Size", Description: "Minimum number of cores."},
			{Name: "max_cores", Form: "Number", Purpose: "Size", Description: "Maximum number of cores."},
			{Name: "min_disks", Form: "Number", Purpose: "Size", Description: "Minimum number of disks."},
			{Name: "max_disks", Form: "Number", Purpose: "Size", Description: "Maximum number of disks; at most 8."},
			{Name: "region", Form: "String", Description: "Where."},
		},
		Results: []query.Declaration{{Name: "best", Form: "Object", Description: "The best.\n  - `node`: As a node.\n    - `pods`: How many."}},
	}
	want := strings.ReplaceAll(`## Arguments

An argument is optional unless it is marked as required. Null is the same as unset.

- 'region' (String) Where.

### Size

- 'min_cores', 'max_cores' (Number) Minimum and maximum number of cores.
- 'min_disks' (Number) Minimum number of disks.
- 'max_disks' (Number) Maximum number of disks; at most 8.

### Price

- 'rate' (Block) A rate.
    - 'percent' (Number, required) How much.

## Results

- 'best' (Object) The best.
    - 'node': As a node.
        - 'pods': How many.`, "'", "`")
	if got := markdown(reference, []string{"", "Size", "Hardware", "Price"}); got != want {
		t.Errorf("got:\n%s\n\nwant:\n%s", got, want)
	}
}

func TestFillPage(t *testing.T) {
	reference, path := provider.References()[0], filepath.Join(t.TempDir(), "page.md")
	if fillPage(path, reference) == nil {
		t.Error("a missing page is no error")
	}
	for page, want := range map[string]string{
		"Before\n" + marker + "\nAfter\n": "Before\n" + markdown(reference, query.Purposes) + "\nAfter\n",
		"## Schema\n":                     "## Schema\n",
	} {
		lo.Must0(os.WriteFile(path, []byte(page), 0o600))
		if err := fillPage(path, reference); err != nil {
			t.Fatal(err)
		}
		if got := string(lo.Must(os.ReadFile(path))); got != want {
			t.Errorf("%q became:\n%s", page, got)
		}
	}
}
