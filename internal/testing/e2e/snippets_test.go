//go:build e2e

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

// published lists the files and folders whose HCL must be valid.
var published = []string{"README.md", "docs", "examples/data-sources", "examples/functions", "examples/provider"}

var (
	fence = regexp.MustCompile("(?ms)^ *```(?:terraform|hcl) *\n(.*?)^ *```")
	// A snippet of a test file is validated against the example that shows testing.
	testFileBlock = regexp.MustCompile(`(?m)^(?:run|mock_provider) "`)
)

// hashicorp/aws needs no entry: the CLIs assume it, and so load it only where it is used.
const requiredProviders = `terraform {
  required_providers {
    ec2capacity = { source = "ec2capacity/ec2capacity" }
  }
}
`

type snippet struct{ place, text string }

func snippetsIn(name, text string) []snippet {
	if path.Ext(name) == ".tf" {
		return []snippet{{name, text}}
	}
	return lo.Map(fence.FindAllStringSubmatchIndex(text, -1), func(at []int, _ int) snippet {
		return snippet{fmt.Sprintf("%s:%d", name, 1+strings.Count(text[:at[0]], "\n")), text[at[2]:at[3]]}
	})
}

func findSnippets(t *testing.T, top string) (found []snippet) {
	t.Helper()
	checkout := os.DirFS(root)
	err := fs.WalkDir(checkout, top, func(name string, _ fs.DirEntry, err error) error {
		if extension := path.Ext(name); err != nil || (extension != ".md" && extension != ".tf") {
			return err
		}
		text, err := fs.ReadFile(checkout, name)
		found = append(found, snippetsIn(name, string(text))...)
		return err
	})
	if err != nil || len(found) == 0 {
		t.Errorf("found %d snippets in %s: %v", len(found), top, err)
	}
	return found
}

var (
	moduleBlock    = regexp.MustCompile(`(?ms)^module "([\w-]+)" \{\n.*?^\}`)
	moduleAddress  = regexp.MustCompile(`(?m)^  source += .*\n  version += .*$`)
	moduleArgument = regexp.MustCompile(`(?m)^  (\w+) += `)
)

// withLocalModules replaces each registry module with an empty one that takes the same
// arguments. That checks the expressions which a snippet passes, but not the module's names for them.
func withLocalModules(w *acctest.Workspace, text string) string {
	return moduleBlock.ReplaceAllStringFunc(text, func(block string) string {
		name := moduleBlock.FindStringSubmatch(block)[1]
		var declarations string
		for _, match := range moduleArgument.FindAllStringSubmatch(moduleAddress.ReplaceAllString(block, ""), -1) {
			declarations += fmt.Sprintf("variable %q {}\n", match[1])
		}
		w.Write(name+"/variables.tf", declarations)
		return moduleAddress.ReplaceAllString(block, fmt.Sprintf("  source = %q", "./"+name))
	})
}

func TestSnippets(t *testing.T) {
	t.Parallel()
	all := lo.FlatMap(published, func(top string, _ int) []snippet { return findSnippets(t, top) })
	// The docs repeat the files that they include.
	for _, s := range lo.UniqBy(all, func(s snippet) string { return strings.TrimSpace(s.text) }) {
		t.Run(s.place, func(t *testing.T) {
			t.Parallel()
			w := lo.Ternary(strings.Contains(s.text, `"hashicorp/aws"`), newInstallingWorkspace, newWorkspace)(t)
			if testFileBlock.MatchString(s.text) {
				w.Copy(".", exampleFolder("terraform-test"))
				w.Write("snippet.tftest.hcl", s.text)
			} else {
				w.Write("main.tf", withLocalModules(w, s.text)+lo.Ternary(strings.Contains(s.text, "required_providers"), "", requiredProviders))
			}
			succeed(t, w, "init")
			w.Run("validate", "-json").Succeeded()
		})
	}
}
