//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

// TestSavings has a moto of its own, since the report takes in the whole account.
func TestSavings(t *testing.T) {
	t.Parallel()
	d := deployFrom(t, newAccount(t), byHand, filepath.Join("testdata", "adoption"))
	d.Write("instance.tf", testdata("savings_instance.tf"))
	d.Run("apply", "-json", "-input=false", "-auto-approve").Succeeded()
	d.setPrice("0.01", "m6a.xlarge")

	binary := lo.Must(filepath.Glob(filepath.Join(mirror, "registry.terraform.io", "ec2capacity", "*", "*", "*", "*")))[0]
	command := exec.CommandContext(t.Context(), binary, "savings", "--regions", acctest.Region, "--output", "hcl")
	command.Env, command.Stderr = append(os.Environ(), d.Env...), t.Output()
	blocks := string(lo.Must(command.Output()))
	t.Log(blocks)
	d.Write("pasted.tf", blocks)
	succeed(t, d.Workspace, "fmt", "-check", "pasted.tf")
	d.planIsEmpty()

	// The plan stays empty when the results feed the objects, and moves once the switch is turned on.
	result := func(label string) string {
		return "data.ec2capacity_offerings." + regexp.MustCompile(`"ec2capacity_offerings" "(` + label + `\w*)"`).FindStringSubmatch(blocks)[1]
	}
	d.Write("pasted_override.tf", fmt.Sprintf("locals {\nweb_overrides = %s.overrides\nnode_types = %s.instance_types\ninstance_type = %s.selected.instance_type\n}\n",
		result("weighted"), result("graviton"), result("build")))
	acctest.Equal(t, "the diff with the results in use", d.plan().Quiet().Changes, nil)
	d.Write("pasted.tf", strings.ReplaceAll(blocks, "# To take the saving: ", ""))
	acctest.Equal(t, "the instance is resized", slices.Contains(d.plan().Changes, "update aws_instance.this"), true)
}
