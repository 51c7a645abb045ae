//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/samber/lo"
)

// refusal is a bad value for a variable, in HCL, and words that only its own error holds.
type refusal struct{ variable, value, words string }

var (
	badName   = refusal{"name", `"a*b"`, "a * may only end a name"}
	badImage  = refusal{"image_id", `"ami-0123456789abcdef0"`, "no image ami-0123456789abcdef0"}
	badSubnet = refusal{"subnet_ids", `["subnet-0123456789abcdef0"]`, "no subnet subnet-0123456789abcdef0"}
	badSwitch = refusal{"switch_at_savings_percent", "150", "Invalid switch_at_savings_percent"}
)

var variableBlock = regexp.MustCompile(`(?m)^variable "(\w+)"`)

// testRefusals calls the example as a module, once for each bad value, so that one plan meets them all.
func testRefusals(t *testing.T, a account, e example) {
	declared := string(lo.Must(os.ReadFile(filepath.Join(exampleFolder(e.folder), "variables.tf"))))
	for _, match := range variableBlock.FindAllStringSubmatch(declared, -1) {
		if !slices.ContainsFunc(e.refusals, func(r refusal) bool { return r.variable == match[1] }) {
			t.Errorf("no bad value is tried for %s", match[1])
		}
	}

	w := newWorkspace(t)
	a.connect(t, w)
	w.Copy("example", exampleFolder(e.folder))
	config := requiredProviders
	for i, r := range e.refusals {
		// A literal could fail in validation, which would end the plan before the other cases.
		name := fmt.Sprintf("case%d", i)
		arguments := lo.Assign(e.required(a), variables{"source": `"./example"`, r.variable: "var." + name})
		config += fmt.Sprintf("variable %q {\ndefault = %s\n}\nmodule %[1]q {\n%[3]s}\n", name, r.value, arguments)
	}
	w.Write("main.tf", config)
	succeed(t, w, "init")
	run := w.Run("plan", "-json", "-input=false")
	for _, r := range e.refusals {
		run.FailedWith(r.words)
	}
}
