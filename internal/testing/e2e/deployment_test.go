//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// deployment is a copy of an example, in a market that the test moves.
type deployment struct {
	*acctest.Workspace
	t    *testing.T
	fake *awsfake.Server
}

// variables maps names to values, written in HCL.
type variables map[string]string

func (v variables) String() (text string) {
	for name, value := range v {
		text += name + " = " + value + "\n"
	}
	return text
}

// literal writes a string, or a list of them, in HCL.
func literal[T string | []string](value T) string { return string(lo.Must(json.Marshal(value))) }

// Both are always the cheapest, and fit no example: one is Arm, and one is short of memory.
var decoys = []string{"m6g.xlarge", "c6i.xlarge"}

func deploy(t *testing.T, a account, e example) *deployment {
	t.Helper()
	return deployFrom(t, a, e, exampleFolder(e.folder))
}

func deployFrom(t *testing.T, a account, e example, folder string) *deployment {
	t.Helper()
	d := &deployment{Workspace: newWorkspace(t), t: t}
	d.fake = a.connect(t, d.Workspace)
	d.fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.KeepTypes(slices.Concat(e.types, decoys)...)
		// With every type in one band, the premium leaves the choice to prices.
		r.Interruptions[capacity.Linux] = lo.SliceToMap(e.types, func(name string) (string, int64) { return name, 2 })
	})
	d.setPrice("0.001", decoys...)

	d.Copy(".", folder)
	for _, name := range e.overrides {
		d.Write(strings.TrimSuffix(name, ".tf")+"_override.tf", testdata(name))
	}
	d.Write("terraform.tfvars", e.required(a).String())
	succeed(t, d.Workspace, "init")
	return d
}

func testdata(name string) string {
	return string(lo.Must(os.ReadFile(filepath.Join("testdata", name))))
}

// setPrice sets both the on-demand and the spot price.
func (d *deployment) setPrice(price string, types ...string) {
	d.fake.Update(acctest.Region, func(r *awsfake.Region) {
		for _, name := range types {
			r.SetOnDemandPrice(name, price)
			r.SetSpotPrice(name, price)
		}
	})
}

// rank makes each type a little dearer than the one before.
func (d *deployment) rank(types []string) {
	for i, name := range types {
		d.setPrice(fmt.Sprintf("0.1%02d", i), name)
	}
}

// plan saves a plan for apply and planned.
func (d *deployment) plan(args ...string) *acctest.Run {
	d.t.Helper()
	return d.Run(append([]string{"plan", "-json", "-input=false", "-out=tfplan"}, args...)...).Succeeded()
}

func (d *deployment) apply() {
	d.t.Helper()
	d.Run("apply", "-json", "-input=false", "tfplan").Succeeded()
}

// planIsEmpty also covers outputs, which -detailed-exitcode counts as changes.
func (d *deployment) planIsEmpty() {
	d.t.Helper()
	succeed(d.t, d.Workspace, "plan", "-input=false", "-detailed-exitcode")
}

// planned holds what the saved plan knows of each resource, by address. Unknown values are absent.
type planned map[string]json.RawMessage

func (d *deployment) planned() planned {
	d.t.Helper()
	var plan struct {
		ResourceChanges []struct {
			Address string
			Change  struct{ After json.RawMessage }
		} `json:"resource_changes"`
	}
	lo.Must0(json.Unmarshal([]byte(d.Run("show", "-json", "tfplan").Succeeded().Stdout), &plan))
	resources := planned{}
	for _, resource := range plan.ResourceChanges {
		resources[resource.Address] = resource.Change.After
	}
	return resources
}

var typeName = regexp.MustCompile(`[a-z0-9-]+\.[0-9]*xlarge`)

// types returns the instance types that a resource names, in order.
func (p planned) types(address string) []string {
	return lo.Uniq(typeName.FindAllString(string(p[address]), -1))
}

func decode[T any](p planned, address string) (resource T) {
	lo.Must0(json.Unmarshal(p[address], &resource), address)
	return resource
}
