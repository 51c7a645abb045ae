//go:build bench && unix

package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// plan is one configuration, and what its runs have measured.
type plan struct {
	name   string
	plugin plugin
	config string
	// variables holds values by name, in HCL.
	variables map[string]string
	// fake is nil for a plan that makes no request.
	fake *awsfake.Server
	// copies is how many run at once, if more than one.
	copies int
	// rounds is how many runs are timed.
	rounds int

	dir string
	// endpoint replaces the fake's own URL.
	endpoint string
	state    []byte
	samples  []sample
	// roundTrips is counted only for a plan that runs several times. AWS's rate limits set the pace of the others.
	roundTrips int
	// actions counts the answered requests of the last run.
	actions map[string]int
}

// sample is one run.
type sample struct {
	elapsed, providerCPU time.Duration
	peakBytes            int64
	requests, throttled  int
}

func (s sample) sent() int { return s.requests + s.throttled }

// race times plans in turn, so that a change in the machine's load strikes all
// alike. An apply goes first: it yields the state, and lets the fake build and
// cache its replies.
func (s *session) race(b *testing.B, plans ...*plan) {
	b.Helper()
	for _, p := range plans {
		s.prepare(b, p)
		s.run(b, p, 1, "apply", "-auto-approve", "-state-out=applied.json")
		p.state = read(b, filepath.Join(p.dir, "applied.json"))
		if p.fake != nil && p.rounds > 1 {
			p.roundTrips = s.countRoundTrips(b, p)
		}
	}
	for round := range slices.Max(lo.Map(plans, func(p *plan, _ int) int { return p.rounds })) {
		for _, p := range plans {
			if round < p.rounds {
				p.samples = append(p.samples, s.run(b, p, max(p.copies, 1), "plan", "-lock=false"))
			}
		}
	}
	s.report.groups = append(s.report.groups, plans)
}

func (s *session) countRoundTrips(b *testing.B, p *plan) int {
	b.Helper()
	gate := &inRounds{fake: p.fake}
	server := httptest.NewServer(gate)
	defer server.Close()
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	rounds := lo.Async(func() int { return gate.count(ctx) })
	behindGate := *p
	behindGate.endpoint = server.URL
	s.run(b, &behindGate, 1, "plan", "-lock=false")
	stop()
	return <-rounds
}

// prepare makes a working directory, in which Terraform takes the meter for the provider.
func (s *session) prepare(b *testing.B, p *plan) {
	b.Helper()
	p.dir = b.TempDir()
	name := path.Base(p.plugin.source)
	files := map[string]string{
		"main.tf":          p.config,
		"cli.tfrc":         fmt.Sprintf("provider_installation {\n dev_overrides {\n %q = %q\n }\n}\n", p.plugin.source, p.dir),
		"terraform.tfvars": strings.Join(lo.MapToSlice(p.variables, func(name, value string) string { return name + " = " + value }), "\n"),
	}
	if !strings.Contains(p.config, "required_providers") {
		files["versions.tf"] = fmt.Sprintf("terraform {\n required_providers {\n %s = { source = %q }\n }\n}\n", name, p.plugin.source)
	}
	for file, content := range files {
		check(b, os.WriteFile(filepath.Join(p.dir, file), []byte(content), 0o600))
	}
	check(b, os.Symlink(s.meter, filepath.Join(p.dir, "terraform-provider-"+name)))
}

func (s *session) run(b *testing.B, p *plan, copies int, args ...string) (measured sample) {
	b.Helper()
	meterLog := filepath.Join(p.dir, "meter.log")
	check(b, os.WriteFile(meterLog, nil, 0o600))
	environment := append(os.Environ(), "TF_CLI_CONFIG_FILE="+filepath.Join(p.dir, "cli.tfrc"), "METER_PROGRAM="+p.plugin.path, "METER_LOG="+meterLog)
	if p.fake != nil {
		environment = append(environment, liveEnvironment(p.fake)...)
		environment = append(environment, "AWS_ENDPOINT_URL="+cmp.Or(p.endpoint, p.fake.URL))
		p.fake.ResetLog()
	}

	var commands errgroup.Group
	started := time.Now()
	for range copies {
		commands.Go(func() error {
			command := exec.CommandContext(b.Context(), s.terraform, slices.Concat(args, []string{"-input=false", "-no-color"})...)
			command.Dir, command.Env = p.dir, environment
			if out, err := command.CombinedOutput(); err != nil {
				return fmt.Errorf("%s: terraform %s: %w\n%s", p.name, args[0], err, out)
			}
			return nil
		})
	}
	check(b, commands.Wait())
	measured.elapsed = time.Since(started)

	measured.peakBytes, measured.providerCPU = readMeter(b, meterLog)
	if p.fake != nil {
		answered, refused := lo.FilterReject(p.fake.Requests(), func(r awsfake.Request, _ int) bool { return r.Status == http.StatusOK })
		measured.requests, measured.throttled = len(answered), len(refused)
		p.actions = lo.CountValuesBy(answered, func(r awsfake.Request) string { return r.Action })
	}
	return measured
}

func liveEnvironment(fake *awsfake.Server) []string {
	return []string{"AWS_ENDPOINT_URL=" + fake.URL, "AWS_REGION=" + region, "AWS_ACCESS_KEY_ID=AKIAMADEUP", "AWS_SECRET_ACCESS_KEY=made-up-secret"}
}

// readMeter joins the lines of a run, in which Terraform starts the provider several times.
func readMeter(b *testing.B, file string) (peakBytes int64, cpu time.Duration) {
	b.Helper()
	for line := range strings.Lines(string(read(b, file))) {
		var bytes, nanoseconds int64
		_, err := fmt.Sscan(line, &bytes, &nanoseconds)
		check(b, err)
		peakBytes, cpu = max(peakBytes, bytes), cpu+time.Duration(nanoseconds)
	}
	if peakBytes == 0 {
		b.Fatal("the meter recorded nothing")
	}
	return peakBytes, cpu
}

// summary has the median of each time, and the worst of each other figure.
func (p *plan) summary() sample {
	var total sample
	for _, s := range p.samples {
		total.peakBytes, total.requests = max(total.peakBytes, s.peakBytes), max(total.requests, s.requests)
		total.throttled = max(total.throttled, s.throttled)
	}
	total.elapsed = median(lo.Map(p.samples, func(s sample, _ int) time.Duration { return s.elapsed }))
	total.providerCPU = median(lo.Map(p.samples, func(s sample, _ int) time.Duration { return s.providerCPU }))
	return total
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// answer returns the output of that name, which is a list of text.
func (p *plan) answer(b *testing.B) []string {
	b.Helper()
	var state struct {
		Outputs struct{ Answer struct{ Value []string } }
	}
	check(b, json.Unmarshal(p.state, &state))
	return state.Outputs.Answer.Value
}

func read(b *testing.B, file string) []byte {
	b.Helper()
	content, err := os.ReadFile(file)
	check(b, err)
	return content
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
