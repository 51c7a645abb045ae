//go:build e2e

package e2e

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

// root is the top of the checkout.
const root = "../../.."

var (
	// programs is a conda prefix with moto and hashicorp/aws.
	programs = os.Getenv("EC2CAPACITY_PROGRAMS")
	// mirror is a plugin mirror with both providers, for both CLIs.
	mirror = os.Getenv("EC2CAPACITY_MIRROR")
)

func TestMain(m *testing.M) {
	if programs == "" || mirror == "" {
		log.Fatal("run these tests with `make e2e`")
	}
	acctest.Main(m)
}

// newWorkspace makes a workspace that installs this provider from the mirror, and reaches hashicorp/aws through a relay.
func newWorkspace(t *testing.T) *acctest.Workspace {
	t.Helper()
	w := newInstallingWorkspace(t)
	attachAWS(t, w)
	return w
}

// newInstallingWorkspace installs hashicorp/aws too, which is slow, but checks its version.
func newInstallingWorkspace(t *testing.T) *acctest.Workspace {
	t.Helper()
	w := acctest.NewEmpty(t)
	w.Write("cli.tfrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror))
	w.Env = []string{"TF_CLI_CONFIG_FILE=" + filepath.Join(w.Dir, "cli.tfrc"), "GOGC=400"}
	return w
}

// succeed runs a command of the CLI, and returns its output as people see it.
func succeed(t *testing.T, w *acctest.Workspace, args ...string) string {
	t.Helper()
	out, err := w.Command(append(args, "-no-color")...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func exampleFolder(name string) string { return filepath.Join(root, "examples", name) }
