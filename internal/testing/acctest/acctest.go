// Package acctest drives the real Terraform CLI against the provider and
// awsfake, with nothing but loopback in reach.
//
//	func TestMain(m *testing.M) { acctest.Main(m) }
//
//	fake := awsfake.New(t)
//	run := acctest.New(t, acctest.Provider(fake)).Apply(`data "ec2capacity_offerings" "web" {}`).Succeeded()
//	web := run.Offerings("web")
//
// TF_ACC_TERRAFORM_PATH names another CLI to test, such as OpenTofu.
package acctest

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/provider"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// Region is the one that Provider configures.
const Region = "us-east-1"

// gcPercent trades memory for time: both the tests and the CLI make much garbage and keep little.
const gcPercent = 250

// scratch lives as long as the test binary.
var scratch string

// Main runs a package's tests with the machine's own AWS and Terraform settings out of reach.
func Main(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "acctest"); err == nil {
		err = isolate()
	}
	if err != nil {
		log.Fatal(err)
	}
	debug.SetGCPercent(gcPercent)
	status := m.Run()
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

func isolate() error {
	cli := CLI()
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "TF_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			if err := os.Unsetenv(name); err != nil {
				return err
			}
		}
	}
	cliConfig := filepath.Join(scratch, "cli.tfrc")
	settings := map[string]string{
		"AWS_EC2_METADATA_DISABLED":   "true",
		"AWS_CONFIG_FILE":             os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		// Nothing listens here, so a call without an endpoint of its own fails on this machine.
		"AWS_ENDPOINT_URL":      "http://127.0.0.1:1",
		"CHECKPOINT_DISABLE":    "1",
		"TF_IN_AUTOMATION":      "1",
		"TF_CLI_CONFIG_FILE":    cliConfig,
		"TF_ACC_TERRAFORM_PATH": cli,
	}
	if filepath.Base(cli) == "tofu" {
		settings["TF_ACC_PROVIDER_HOST"], settings["TF_ACC_PROVIDER_NAMESPACE"] = "registry.opentofu.org", "hashicorp"
	}
	for name, value := range settings {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return os.WriteFile(cliConfig, fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", scratch), 0o600)
}

// CLI returns the path of the CLI under test.
func CLI() string {
	name := cmp.Or(os.Getenv("TF_ACC_TERRAFORM_PATH"), "terraform")
	path, err := exec.LookPath(name)
	if err != nil {
		log.Fatalf("acceptance tests need %s on the PATH: %v", name, err)
	}
	return path
}

var build = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("EC2CAPACITY_BINARY"); path != "" {
		// Go reuses a test's result until a file that it has looked at changes.
		_, err := os.Stat(path)
		return path, err
	}
	path := filepath.Join(scratch, "bin", "terraform-provider-ec2capacity")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "github.com/ec2capacity/terraform-provider-ec2capacity").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the provider: %w\n%s", err, out)
	}
	return path, nil
})

// Binary returns the path of the provider. It builds one, once, unless EC2CAPACITY_BINARY names one.
func Binary(tb testing.TB) string {
	tb.Helper()
	path, err := build()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// NewServer returns the provider as a protocol server, with the fake's clock.
func NewServer() tfprotov6.ProviderServer {
	return provider.NewServer("test", func() time.Time { return awsfake.Now })
}

// Factories serves the provider to terraform-plugin-testing.
var Factories = map[string]func() (tfprotov6.ProviderServer, error){
	"ec2capacity": func() (tfprotov6.ProviderServer, error) { return NewServer(), nil }, //nolint:unparam // The library fixes the signature.
}

// Provider returns a provider block for a fake, with made-up keys and any further arguments.
func Provider(fake *awsfake.Server, arguments ...string) string {
	return fmt.Sprintf(`
provider "ec2capacity" {
  region     = %q
  access_key = "AKIAMADEUP"
  secret_key = "made-up-secret"
  %s
  %s
}
`, Region, strings.Join(arguments, "\n  "), Endpoints(fake))
}

// Endpoints returns an endpoints block that sends every call to a fake.
func Endpoints(fake *awsfake.Server) string {
	block := fmt.Sprintf("endpoints {\n    spot_advisor = %q\n", fake.SpotAdvisorURL())
	for _, service := range []string{"ec2", "pricing", "eks", "autoscaling", "sts", "cloudtrail", "servicequotas", "savingsplans"} {
		block += fmt.Sprintf("    %s = %q\n", service, fake.URL)
	}
	return block + "  }"
}

// Offline is a provider block that answers from the built-in catalog.
const Offline = `
provider "ec2capacity" {
  region  = "` + Region + `"
  offline = true
}
`
