//go:build bench && unix

package bench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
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

// commonTypes are those that the estate runs.
var commonTypes = lo.CrossJoinBy2([]string{"t3", "m5", "m6i", "m6g", "c5", "c6i", "r5", "r6i", "i3"}, []string{"large", "xlarge", "2xlarge", "4xlarge"},
	func(family, size string) string {
		return family + "." + lo.Ternary(family == "t3" && size == "4xlarge", "medium", size)
	})

// furnishEstate adds plain instances of 36 types, from 300 images and in three zones, with one to four volumes.
// A tenth are spot, and a tenth of the others Windows. It also adds 20 Auto Scaling groups, each with its own template.
func furnishEstate(r *awsfake.Region, instances int) {
	const images = 300
	random := rand.New(rand.NewPCG(1, 2))
	imageID := func(n int) string { return fmt.Sprintf("ami-1%016x", n) }
	for n := range images {
		r.Images = append(r.Images, awsfake.Image{
			ID: imageID(n), ENA: true, Volumes: map[string]int64{"/dev/xvda": int64(8 + n)},
			Architecture: lo.Ternary(n%10 == 0, capacity.ARM64, capacity.X8664), Platform: lo.Ternary(n%10 == 1, capacity.Windows, capacity.Linux),
		})
	}
	zones := []string{"use1-az1", "use1-az2", "use1-az4"}
	for n := range instances {
		name, zone, image := commonTypes[random.IntN(len(commonTypes))], zones[random.IntN(len(zones))], 10*random.IntN(images/10)
		if r.Type(name).Architecture() == capacity.X8664 {
			image += 1 + random.IntN(9)
		}
		r.Instances = append(r.Instances, awsfake.Instance{
			ID: fmt.Sprintf("i-%017x", n), InstanceType: name, Zone: zone, SubnetID: awsfake.SubnetID(zone), ImageID: imageID(image),
			Lifecycle: lo.Ternary(image%10 != 1 && random.IntN(10) == 0, "spot", ""),
			Launch:    capacity.LaunchSettings{EBSDevices: []string{"/dev/sdf", "/dev/sdg", "/dev/sdh", "/dev/xvda"}[random.IntN(4):]},
			Tags:      map[string]string{"Name": fmt.Sprint("server-", n), "team": fmt.Sprint("team-", n%40), "env": "production"},
		})
	}
	for n := range 20 {
		template := awsfake.LaunchTemplate{ID: fmt.Sprintf("lt-%017x", n), Name: fmt.Sprint("group-", n), Versions: []capacity.TemplateVersion{{InstanceType: "m5.xlarge", ImageID: imageID(10*n + 2)}}}
		r.Templates = append(r.Templates, template)
		r.Groups = append(r.Groups, awsfake.AutoScalingGroup{
			Name: template.Name, Template: capacity.TemplateRef{ID: template.ID, Version: "$Latest"},
			Size: capacity.GroupSize{Desired: 3, Max: 9}, SubnetIDs: lo.Map(zones, func(zone string, _ int) string { return awsfake.SubnetID(zone) }),
		})
	}
}

func (s *session) savings(b *testing.B) {
	report := func(instances int) (requests int, measured sample) {
		fake := newFake(b)
		fake.Update(region, func(r *awsfake.Region) { furnishEstate(r, instances) })
		stdout, measured := s.command(b, liveEnvironment(fake), "savings", "--regions", region, "--output", "json", "--read-timeout", "20m")
		var answer struct {
			Objects []struct {
				Saving *float64 `json:"saving_per_month"`
			}
		}
		check(b, json.Unmarshal(stdout, &answer))
		if len(answer.Objects) != instances+20 || lo.FromPtr(answer.Objects[0].Saving) <= 0 {
			b.Fatalf("%d instances gave %d objects, or no saving", instances, len(answer.Objects))
		}
		return fake.Count(), measured
	}
	requests, measured := report(5_000)
	s.report.atMost(fmt.Sprintf("savings, 5,000 instances, in %.1f s of CPU: requests", measured.providerCPU.Seconds()), float64(requests), 80)
	_, measured = report(50_000)
	s.report.atMost(fmt.Sprintf("savings, 50,000 instances, in %.1f s of CPU: memory in MiB", measured.providerCPU.Seconds()), mebibytes(measured.peakBytes), 300)
}
