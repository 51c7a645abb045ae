package acctest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/provider"
)

const requiredProviders = `terraform {
  required_providers {
    ec2capacity = { source = "ec2capacity/ec2capacity" }
  }
}
`

// Workspace is a Terraform working directory. Its state carries over between commands.
type Workspace struct {
	Dir string
	// Env is added to the environment of the CLI and, with NewWithBinary, of the provider.
	Env []string
	tb  testing.TB
}

// New makes a workspace around a provider block. The provider runs inside the
// test, under the race detector and with the clock awsfake.Now.
func New(tb testing.TB, providerBlock string) *Workspace {
	tb.Helper()
	w := newWorkspace(tb, providerBlock)
	w.Env = []string{"TF_REATTACH_PROVIDERS=" + serve(tb), fmt.Sprint("GOGC=", gcPercent)}
	return w
}

// NewWithBinary has the CLI start the real binary, on the real clock. That is
// needed for provider aliases, environment variables and logs.
func NewWithBinary(tb testing.TB, providerBlock string) *Workspace {
	tb.Helper()
	w := newWorkspace(tb, providerBlock)
	w.Write("cli.tfrc", fmt.Sprintf("provider_installation {\n  dev_overrides {\n    \"ec2capacity/ec2capacity\" = %q\n  }\n}\n", filepath.Dir(Binary(tb))))
	w.Env = []string{"TF_CLI_CONFIG_FILE=" + filepath.Join(w.Dir, "cli.tfrc")}
	return w
}

func newWorkspace(tb testing.TB, providerBlock string) *Workspace {
	tb.Helper()
	if scratch == "" {
		tb.Fatal("TestMain must call acctest.Main")
	}
	w := &Workspace{Dir: tb.TempDir(), tb: tb}
	w.Write("provider.tf", requiredProviders+providerBlock)
	return w
}

// serve starts the provider, and returns the setting that attaches a CLI to it.
func serve(tb testing.TB) string {
	tb.Helper()
	ctx, stop := context.WithCancel(context.Background())
	started, stopped := make(chan *plugin.ReattachConfig), make(chan struct{})
	go func() {
		if err := tf6server.Serve(provider.Address, NewServer, tf6server.WithDebug(ctx, started, stopped),
			tf6server.WithGoPluginLogger(hclog.NewNullLogger()), tf6server.WithoutLogStderrOverride(), tf6server.WithLoggingSink(quiet{tb})); err != nil {
			tb.Error(err)
		}
	}()
	tb.Cleanup(func() {
		stop()
		<-stopped
	})
	server := <-started
	attach := fmt.Sprintf(`{"Protocol":"grpc","ProtocolVersion":6,"Pid":%d,"Test":true,"Addr":{"Network":%q,"String":%q}}`,
		server.Pid, server.Addr.Network(), server.Addr.String())
	return fmt.Sprintf(`{"ec2capacity/ec2capacity":%s}`, attach)
}

// quiet adds the one method that the logging sink's idea of a test has beyond testing.TB.
type quiet struct{ testing.TB }

func (quiet) Parallel() {}

// Write puts a file in the workspace.
func (w *Workspace) Write(name, content string) {
	w.tb.Helper()
	path := filepath.Join(w.Dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		w.tb.Fatal(err)
	}
}

// Command prepares any command of the CLI.
func (w *Workspace) Command(args ...string) *exec.Cmd {
	command := exec.CommandContext(w.tb.Context(), CLI(), args...)
	command.Dir, command.Env = w.Dir, append(os.Environ(), w.Env...)
	return command
}

// Validate runs `terraform validate` on a configuration.
func (w *Workspace) Validate(config string) *Run {
	w.tb.Helper()
	w.Write("main.tf", config)
	return w.Run("validate", "-json")
}

// Plan runs `terraform plan` on a configuration, and saves the plan as tfplan.
func (w *Workspace) Plan(config string) *Run {
	w.tb.Helper()
	w.Write("main.tf", config)
	return w.Run("plan", "-json", "-input=false", "-out=tfplan")
}

// Apply runs `terraform apply` on a configuration, after which its data sources can be read.
func (w *Workspace) Apply(config string) *Run {
	w.tb.Helper()
	w.Write("main.tf", config)
	return w.Run("apply", "-json", "-input=false", "-auto-approve")
}

// Run runs a command that was given -json.
func (w *Workspace) Run(args ...string) *Run {
	w.tb.Helper()
	var stderr bytes.Buffer
	command := w.Command(args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	run := &Run{tb: w.tb, Failed: err != nil, Stdout: string(stdout), Stderr: stderr.String()}
	for decoder := json.NewDecoder(bytes.NewReader(stdout)); decoder.More(); {
		var line event
		if err := decoder.Decode(&line); err != nil {
			w.tb.Fatalf("terraform %v did not print JSON: %v\n%s%s", args, err, stdout, run.Stderr)
		}
		run.note(line)
	}
	// Most commands leave no state.
	run.State, _ = os.ReadFile(filepath.Join(w.Dir, "terraform.tfstate"))
	return run
}
