//go:build bench && unix

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// command runs the binary by hand, once, and returns its standard output.
func (s *session) command(b *testing.B, environment []string, args ...string) (stdout []byte, measured sample) {
	b.Helper()
	meterLog := filepath.Join(b.TempDir(), "meter.log")
	command := exec.CommandContext(b.Context(), s.meter, args...)
	command.Env = append(append(os.Environ(), environment...), "METER_PROGRAM="+s.ours.path, "METER_LOG="+meterLog)
	started := time.Now()
	stdout, err := command.Output()
	if failed, ok := lo.ErrorsAs[*exec.ExitError](err); ok {
		b.Fatalf("%v: %s", args, failed.Stderr)
	}
	check(b, err)
	measured.elapsed = time.Since(started)
	measured.peakBytes, measured.providerCPU = readMeter(b, meterLog)
	return stdout, measured
}

func (s *session) publicSnapshot(b *testing.B) {
	fake := awsfake.New(b)
	files, out := fake.PriceFiles(b, 450e6, region), filepath.Join(b.TempDir(), "public.json.gz")
	_, measured := s.command(b, nil, "snapshot", "--public", "--region", region, "--price-list-url", files.URL, "--out", out)
	recorded := lo.Must(lo.Must(snapshot.Open(out)).Region(region))
	if got, want := len(recorded.OnDemand[0].Prices), len(fake.Region(region).OnDemand[capacity.Linux]); got != want {
		b.Fatalf("%d of %d prices were recorded", got, want)
	}
	name := fmt.Sprintf("snapshot --public, a file of %d MB, in %.1f s of CPU: memory in MiB", lo.Must(os.Stat(files.Paths[region])).Size()/1e6, measured.providerCPU.Seconds())
	s.report.atMost(name, mebibytes(measured.peakBytes), 200)
}
