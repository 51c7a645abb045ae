package provider_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// snapshotProcess prepares the real binary, pointed at a fake.
func snapshotProcess(t *testing.T, fake *awsfake.Server, args ...string) (process *exec.Cmd, stdout, stderr *bytes.Buffer) {
	t.Helper()
	process, stdout, stderr = exec.CommandContext(t.Context(), acctest.Binary(t), args...), &bytes.Buffer{}, &bytes.Buffer{}
	process.Env = append(os.Environ(), "AWS_ENDPOINT_URL="+fake.URL, "AWS_ACCESS_KEY_ID=AKIAMADEUP", "AWS_SECRET_ACCESS_KEY=made-up-secret")
	process.Stdout, process.Stderr = stdout, stderr
	return process, stdout, stderr
}

func recordSnapshot(t *testing.T, fake *awsfake.Server, name string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	process, stdout, stderr := snapshotProcess(t, fake, append([]string{"snapshot", "--out", path}, args...)...)
	if err := process.Run(); err != nil || stdout.Len() > 0 || !strings.Contains(stderr.String(), "(1 of ") {
		t.Fatalf("want only progress on standard error; got %v\n%s\n%s", err, stdout, stderr)
	}
	return path
}

func snapshotFake(t *testing.T, regions ...string) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t, awsfake.WithRealClock())
	for _, region := range regions {
		fake.Update(region, func(r *awsfake.Region) { r.KeepTypes("m5.*", "c6g.*", "g4dn.*", "g6f.*", "inf2.*") })
	}
	return fake
}

func TestAccSnapshot_answersEqualLiveOnes(t *testing.T) {
	t.Parallel()
	fake := snapshotFake(t, acctest.Region, "cn-northwest-1", "us-gov-west-1")
	fake.Update(acctest.Region, func(r *awsfake.Region) { r.AddLocalZone("use1-bos1-az1", "us-east-1-bos-1a", "m5.large") })
	path := recordSnapshot(t, fake, "all.json.gz", "--region=us-east-1,cn-northwest-1,us-gov-west-1", "--platform=linux,Windows", "--tenancy=default,dedicated")
	const both = "capacity_types = [\"spot\", \"on-demand\"]\n"
	cases := map[string]string{
		"every":     both + "limit = 100\naccelerated = \"included\"\nbare_metal = \"included\"\narchitectures = [\"x86_64\", \"arm64\"]",
		"windows":   both + "platform = \"windows\"\navailability_zones = [\"us-east-1a\", \"use1-az1\"]\nkubernetes { ami_family = \"Windows\" }",
		"dedicated": `tenancy = "dedicated"`,
		"local":     both + `availability_zones = ["us-east-1-bos-1a"]`,
		"china":     both + `region = "cn-northwest-1"`,
		"gov":       both + `region = "us-gov-west-1"`,
	}
	config := offeringsByName(cases)
	live := acctest.NewWithBinary(t, acctest.Provider(fake)).Apply(config).Succeeded()
	fake.ResetLog()
	offline := acctest.NewWithBinary(t, acctest.Provider(fake, "offline = true", fmt.Sprintf("snapshot_file = %q", path))).Apply(config).Succeeded()
	acctest.Equal(t, "requests when offline", fake.Count(), 0)
	for name := range cases {
		answer := func(run *acctest.Run) map[string]json.RawMessage {
			all := acctest.Data[map[string]json.RawMessage](run, "ec2capacity_offerings."+name)
			// These say where prices came from; the funnel does for a missing price.
			return lo.OmitByKeys(all, []string{"on_demand_price_source", "snapshot_date", "summary", "rejected"})
		}
		acctest.Equal(t, name, answer(offline), answer(live))
	}
}

func TestAccSnapshot_isRepeatable(t *testing.T) {
	t.Parallel()
	fake := snapshotFake(t, "us-east-1", "eu-west-1")
	undated := func(args ...string) string {
		return regexp.MustCompile(`"recorded_at": "[^"]+"`).ReplaceAllString(string(lo.Must(os.ReadFile(recordSnapshot(t, fake, "a.json", args...)))), "")
	}
	first := undated("--region", "us-east-1", "--region", "eu-west-1")
	fake.Shuffle(7)
	acctest.Equal(t, "the second file", undated("--region", " EU-West-1,us-east-1,eu-west-1"), first)
}

func TestAccSnapshot_leavesTheOldFileWhole(t *testing.T) {
	t.Parallel()
	for kind, want := range map[awsfake.FaultKind]string{awsfake.Denied: "--pricing-region", awsfake.Silent: "interrupted"} {
		fake := snapshotFake(t, acctest.Region)
		fault := fake.Inject(awsfake.Fault{Kind: kind, Action: "GetProducts"})
		path := filepath.Join(t.TempDir(), "old.json")
		lo.Must0(os.WriteFile(path, []byte("old"), 0o600))
		process, _, stderr := snapshotProcess(t, fake, "snapshot", "--region", acctest.Region, "--out", path)
		lo.Must0(process.Start())
		if kind == awsfake.Silent {
			<-fault.Struck()
			lo.Must0(process.Process.Signal(os.Interrupt))
		}
		if err := process.Wait(); process.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: got %v\n%s", kind, err, stderr)
		}
		acctest.Equal(t, "the old file", string(lo.Must(os.ReadFile(path))), "old")
		acctest.Equal(t, "files in the folder", len(lo.Must(os.ReadDir(filepath.Dir(path)))), 1)
	}
}

func TestAccSnapshot_regionThatIsNotEnabled(t *testing.T) {
	t.Parallel()
	fake := snapshotFake(t, "ap-east-1")
	fake.Update("ap-east-1", func(r *awsfake.Region) { r.Disabled = true })
	process, _, stderr := snapshotProcess(t, fake, "snapshot", "--region", "ap-east-1", "--out", filepath.Join(t.TempDir(), "a.json"))
	if err := process.Run(); err == nil || !strings.Contains(stderr.String(), "is enabled for the account") {
		t.Errorf("got %v\n%s", err, stderr)
	}
}

func TestAccDebug_printsHowToAttach(t *testing.T) {
	t.Parallel()
	process := exec.CommandContext(t.Context(), acctest.Binary(t), "-debug")
	lines := bufio.NewScanner(lo.Must(process.StdoutPipe()))
	lo.Must0(process.Start())
	for lines.Scan() {
		if strings.Contains(lines.Text(), "TF_REATTACH_PROVIDERS=") {
			break
		}
	}
	acctest.Equal(t, "the address is in "+lines.Text(), strings.Contains(lines.Text(), "ec2capacity/ec2capacity"), true)
	lo.Must0(process.Process.Signal(os.Interrupt))
	_ = process.Wait()
}

func TestAccSnapshot_commandLine(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	const start = "snapshot --region us-east-1 --out "
	for _, c := range []struct {
		line, want string
		status     int
	}{
		{"snapshot", "--region and --out are required", 2},
		{start + "absent/a.json", "cannot write in the folder absent", 2},
		{start + ".", "not a regular file", 2},
		{start + "a.json --platform mac", "linux, windows, rhel, suse", 2},
		{start + "a.json --region us-east-1a", "not the name of a region", 2},
		{start + "a.json --timeout 0s", "--timeout must be above 0", 2},
		{start + "a.json --profile misspelt", "misspelt", 1},
	} {
		process, stdout, stderr := snapshotProcess(t, fake, strings.Fields(c.line)...)
		process.Dir = t.TempDir()
		err := process.Run()
		if process.ProcessState.ExitCode() != c.status || !strings.Contains(lo.Ternary(c.status == 0, stdout, stderr).String(), c.want) {
			t.Errorf("%q: got %v\n%s%s", c.line, err, stdout, stderr)
		}
	}
	acctest.Equal(t, "requests", fake.Count(), 0)
}

func TestAccSnapshot_aBadFileNamesItself(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "cut.json")
	lo.Must0(os.WriteFile(path, []byte(`{"format_version": 1, "regions": {`), 0o600))
	acctest.New(t, acctest.Provider(awsfake.New(t), "offline = true", fmt.Sprintf("snapshot_file = %q", path))).Plan(anyOfferings).FailedWith(path, "truncated")
}
