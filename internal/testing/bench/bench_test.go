//go:build bench && unix

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const (
	region = "us-east-1"
	// latency is how long each request takes.
	latency = 150 * time.Millisecond
	// Plans of about a second run manyRounds times, and slower ones fewRounds times.
	manyRounds, fewRounds = 9, 3
)

var subnetIDs = fmt.Sprintf("[%q, %q, %q]", awsfake.SubnetID("use1-az1"), awsfake.SubnetID("use1-az2"), awsfake.SubnetID("use1-az4"))

func TestMain(m *testing.M) { acctest.Main(m) }

// session is one run of the benchmarks.
type session struct {
	programs
	report report
}

// BenchmarkPlans reports a missed target, and fails only on an error or a wrong answer.
func BenchmarkPlans(b *testing.B) {
	s := &session{programs: findPrograms(b)}
	b.Run("one", s.oneBlock)
	b.Run("hundred", s.hundredKept)
	b.Run("thousand", s.thousandKept)
	b.Run("peer", s.besideHashicorpAWS)
	b.Run("blocks", s.manyBlocks)
	b.Run("concurrent", s.concurrentPlans)
	b.Run("instances", s.manyInstances)
	b.Run("history", s.longHistory)
	b.Run("catalog", s.largeCatalog)
	b.Run("reservations", s.manyReservations)
	b.Run("idle", s.idleCost)
	b.Run("pods", s.manyPods)
	b.Run("regions", s.acrossRegions)
	b.Run("platforms", s.threePlatforms)
	b.Run("offline", s.offline)
	b.Run("public", s.publicSnapshot)
	b.Run("savings", s.savings)

	version, err := exec.CommandContext(b.Context(), s.terraform, "version").Output()
	check(b, err)
	cli, _, _ := strings.Cut(string(version), "\n")
	fmt.Printf("\n%s, %s, %s, %d CPUs\n%s\n", cli, filepath.Base(s.aws.path), runtime.Version(), runtime.NumCPU(), &s.report)
}

// newFake fills its pages, as EC2 does when no filter is given.
func newFake(b *testing.B, options ...awsfake.Option) *awsfake.Server {
	b.Helper()
	return awsfake.New(b, append(options, awsfake.WithDelay(latency), awsfake.WithTidyPaging(), awsfake.WithRealClock())...)
}

func (s *session) floor() *plan {
	return &plan{name: "A provider that does nothing", plugin: s.nothing, config: `data "nothing_empty" "only" {}`, rounds: manyRounds}
}

// query is the ten cheapest spot types in three subnets.
func (s *session) query(b *testing.B, name string, fake *awsfake.Server) *plan {
	b.Helper()
	return &plan{
		name: name, plugin: s.ours, fake: fake, rounds: manyRounds,
		config: string(read(b, "testdata/ec2capacity.tf")), variables: map[string]string{"subnet_ids": subnetIDs},
	}
}

func (s *session) peerQuery(b *testing.B, name string, fake *awsfake.Server) *plan {
	b.Helper()
	// These spare hashicorp/aws the requests that the job does not need.
	const provider = "provider \"aws\" {\n skip_credentials_validation = true\n skip_requesting_account_id = true\n}\n"
	p := s.query(b, name, fake)
	p.plugin, p.config, p.rounds = s.aws, provider+string(read(b, "testdata/hashicorp_aws.tf")), fewRounds
	return p
}

// repeated returns so many blocks, each made from its index.
func repeated(count int, block func(int) string) string {
	return strings.Join(lo.Times(count, block), "\n")
}

func (s *session) largeCatalog(b *testing.B) {
	large := newFake(b)
	large.Update(region, func(r *awsfake.Region) { r.Multiply(10) })
	usual := s.query(b, "Spot query", newFake(b))
	tenfold := s.query(b, fmt.Sprintf("Same, among %d types", len(large.Region(region).Types)), large)
	tenfold.rounds = fewRounds
	s.race(b, usual, tenfold)
	s.report.atMost("Ten times the catalog: time, over the usual", ratio(tenfold.summary().elapsed, usual.summary().elapsed), 12)
	s.report.atMost("Ten times the catalog: memory, over the usual", ratio(tenfold.summary().peakBytes, usual.summary().peakBytes), 12)
}

func (s *session) manyReservations(b *testing.B) {
	const reservations, teams = 5000, 50
	fake := newFake(b)
	fake.Update(region, func(r *awsfake.Region) {
		r.Reservations = lo.Times(reservations, func(i int) capacity.Reservation {
			return capacity.Reservation{
				ID: fmt.Sprintf("cr-%017x", i), InstanceType: "m5.large", ZoneID: "use1-az1", Total: 4, Available: 1,
				Tags: map[string]string{"team": fmt.Sprint(i % teams)},
			}
		})
	})
	blocks := func(name string, count int) *plan {
		return &plan{name: name, plugin: s.ours, fake: fake, rounds: fewRounds, config: repeated(count, func(i int) string {
			return fmt.Sprintf("data \"ec2capacity_reservations\" \"b%d\" {\n reservation_selector {\n tags = { team = %[1]d }\n }\n}", i)
		}) + "\noutput \"answer\" { value = data.ec2capacity_reservations.b0.ids }"}
	}
	one, fifty := blocks("One selector over 5,000 reservations", 1), blocks("50 different selectors", teams)
	s.race(b, one, fifty)
	if got := len(fifty.answer(b)); got != reservations/teams {
		b.Fatalf("a selector matched %d reservations, want %d", got, reservations/teams)
	}
	s.report.atMost("50 selectors: requests", float64(fifty.summary().requests), float64(one.summary().requests))
}

func (s *session) offline(b *testing.B) {
	config := string(read(b, "../../../examples/quickstart/main.tf"))
	floor := s.floor()
	quickstart := &plan{name: "Offline quickstart", plugin: s.ours, config: config, rounds: manyRounds}
	file, regions := s.recordSnapshot(b)
	recorded := &plan{
		name: fmt.Sprintf("Same, from a snapshot of %d regions", regions), plugin: s.ours, rounds: manyRounds,
		config: strings.Replace(config, "offline = true", fmt.Sprintf("offline = true\n snapshot_file = %q", file), 1),
	}
	s.race(b, floor, quickstart, recorded)
	if !strings.Contains(string(recorded.state), `"us-east-1a"`) {
		b.Fatal("the plan did not use the snapshot: its state has no zone names")
	}

	empty := floor.summary().elapsed
	s.report.atMost("Quickstart: time, over that of doing nothing", ratio(quickstart.summary().elapsed, empty), 2)
	s.report.atMost("Quickstart: provider memory in MiB", mebibytes(quickstart.summary().peakBytes), 100)
	s.report.atMost("Snapshot: time, over that of doing nothing", ratio(recorded.summary().elapsed, empty), 3)
	s.report.atMost("Snapshot: provider memory in MiB", mebibytes(recorded.summary().peakBytes), 150)
	s.report.atMost("Node model of every type: time, over that of doing nothing", ratio(timeNodeModel(b), empty), 0.1)
}

// recordSnapshot has the provider's own command record 30 regions, with spot prices.
func (s *session) recordSnapshot(b *testing.B) (file string, regions int) {
	b.Helper()
	builtIn, err := snapshot.BuiltIn()
	check(b, err)
	names := lo.Reject(builtIn.Regions(), func(name string, _ int) bool {
		return strings.HasPrefix(name, "cn-") || strings.HasPrefix(name, "us-gov-")
	})
	file = filepath.Join(b.TempDir(), "snapshot.json.gz")
	record := exec.CommandContext(b.Context(), s.ours.path, "snapshot", "--region", strings.Join(names, ","), "--out", file)
	record.Env = append(os.Environ(), liveEnvironment(awsfake.New(b, awsfake.WithRealClock(), awsfake.WithoutThrottling()))...)
	if out, err := record.CombinedOutput(); err != nil {
		b.Fatalf("recording a snapshot: %v\n%s", err, out)
	}
	return file, len(names)
}

func timeNodeModel(b *testing.B) time.Duration {
	b.Helper()
	builtIn, err := snapshot.BuiltIn()
	check(b, err)
	types, err := builtIn.InstanceTypes()
	check(b, err)
	return median(lo.Times(manyRounds, func(int) time.Duration {
		started := time.Now()
		nodes := lo.CountBy(types, func(t *capacity.InstanceType) bool {
			_, err := node.Settings{}.Model(t)
			return err == nil
		})
		if nodes < len(types)/2 {
			b.Fatalf("only %d of %d types make a node", nodes, len(types))
		}
		return time.Since(started)
	}))
}
