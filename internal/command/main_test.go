package command_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestMain(m *testing.M) { acctest.Main(m) }

// process is a run of the built binary, in a folder of its own.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

// prepare gives the binary the account of a fake, or with nil no credentials. Each of more is one argument.
func prepare(t *testing.T, fake *awsfake.Server, line string, more ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), acctest.Binary(t), append(strings.Fields(line), more...)...), t: t}
	p.Env, p.Dir, p.Stdout, p.Stderr = os.Environ(), t.TempDir(), &p.stdout, &p.stderr
	if fake != nil {
		p.Env = append(p.Env, "AWS_ENDPOINT_URL="+fake.URL, "AWS_REGION="+acctest.Region, "AWS_ACCESS_KEY_ID=AKIAMADEUP", "AWS_SECRET_ACCESS_KEY=made-up-secret")
	}
	return p
}

func run(t *testing.T, fake *awsfake.Server, line string, more ...string) *process {
	t.Helper()
	p := prepare(t, fake, line, more...)
	if err := p.Run(); p.ProcessState == nil {
		t.Fatal(err)
	}
	return p
}

// printed checks for success, with these fragments on standard output.
func (p *process) printed(fragments ...string) *process {
	p.t.Helper()
	return p.expect(0, p.stdout.String(), fragments)
}

// said checks the exit status, and for these fragments on standard error. A failure may print no answer.
func (p *process) said(status int, fragments ...string) *process {
	p.t.Helper()
	if status != 0 && p.stdout.Len() > 0 {
		p.t.Errorf("%q failed, and printed:\n%s", p.Args[1:], &p.stdout)
	}
	return p.expect(status, p.stderr.String(), fragments)
}

func (p *process) expect(status int, text string, fragments []string) *process {
	p.t.Helper()
	if got := p.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("%q: want status %d, got %d\n%s%s", p.Args[1:], status, got, &p.stdout, &p.stderr)
	}
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			p.t.Errorf("%q: want %q in:\n%s", p.Args[1:], fragment, text)
		}
	}
	if all := p.stdout.String() + p.stderr.String(); strings.ContainsAny(all, "\x1b\r\u009b\u202e") || strings.Contains(all, "made-up-secret") {
		p.t.Errorf("%q wrote a terminal code or a secret to a pipe:\n%q", p.Args[1:], all)
	}
	return p
}
