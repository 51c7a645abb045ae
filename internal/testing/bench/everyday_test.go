//go:build bench && unix

package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// newUnkindFake has an empty page in every listing of several, and superseded spot prices.
func newUnkindFake(b *testing.B) *awsfake.Server {
	b.Helper()
	return awsfake.New(b, awsfake.WithDelay(latency), awsfake.WithRealClock())
}

func (s *session) oneBlock(b *testing.B) {
	for i, fake := range []*awsfake.Server{newFake(b), newUnkindFake(b)} {
		pages := []string{"full pages", "empty pages"}[i]
		block := func(name, body string) *plan {
			return &plan{name: name + ", " + pages, plugin: s.ours, fake: fake, rounds: fewRounds, config: "data \"ec2capacity_offerings\" \"it\" {\n" + body + "\n}"}
		}
		plain, named := block("One block, default arguments", ""), block("One named type", `allowed_instance_types = ["m5.large"]`)
		s.race(b, s.floor(), plain, named)
		s.report.atMost(plain.name+": round trips in a row", float64(plain.roundTrips), 7)
		// The zones' offerings alone are six full pages.
		s.report.atMost(named.name+": round trips in a row", float64(named.roundTrips), 6)
		s.report.atMost(named.name+": requests", float64(named.summary().sent()), 12)
	}
}

// keptObjects is so many keep blocks with only a name: two fifths Auto Scaling groups with a template each,
// two fifths instances, and a fifth node groups of one cluster, also with a template each. All have one image.
func (s *session) keptObjects(b *testing.B, count int) *plan {
	b.Helper()
	types := []string{"m5.large", "m6i.xlarge", "c5.2xlarge", "r5.large", "t3.medium", "c6a.4xlarge", "r6i.2xlarge"}
	subnets := []string{awsfake.SubnetID("use1-az1"), awsfake.SubnetID("use1-az2"), awsfake.SubnetID("use1-az4")}
	size := capacity.GroupSize{Min: 1, Desired: 3, Max: 6}
	fake := newUnkindFake(b)
	var config string
	fake.Update(region, func(r *awsfake.Region) {
		config = repeated(count, func(i int) (keep string) {
			name, instanceType := fmt.Sprint("object-", i), types[i%len(types)]
			template := func(instanceType string) capacity.TemplateRef {
				id := fmt.Sprintf("lt-%017x", i)
				r.Templates = append(r.Templates, awsfake.LaunchTemplate{ID: id, Name: name, Versions: []capacity.TemplateVersion{{ImageID: awsfake.LinuxImageID, InstanceType: instanceType}}})
				return capacity.TemplateRef{ID: id, Version: "1"}
			}
			switch i % 5 {
			case 0, 1:
				r.Groups = append(r.Groups, awsfake.AutoScalingGroup{Name: name, Template: template(instanceType), SubnetIDs: subnets, Size: size})
				keep = fmt.Sprintf("autoscaling_group_name = %q", name)
			case 2, 3:
				r.Instances = append(r.Instances, awsfake.Instance{
					ID: fmt.Sprintf("i-%017x", i), InstanceType: instanceType, Zone: "use1-az1", SubnetID: subnets[0], Tags: map[string]string{capacity.NameTag: name},
				})
				keep = fmt.Sprintf("instance_name = %q", name)
			default:
				r.NodeGroups = append(r.NodeGroups, capacity.NodeGroup{
					Cluster: "main", Name: name, InstanceTypes: []string{instanceType}, AMIType: "CUSTOM", Template: template(""), SubnetIDs: subnets, Size: size,
				})
				keep = fmt.Sprintf("cluster_name = \"main\"\nnode_group_name = %q", name)
			}
			return fmt.Sprintf("data \"ec2capacity_offerings\" \"b%d\" {\nkeep {\n%s\n}\n}", i, keep)
		})
	})
	return &plan{name: fmt.Sprintf("%d kept objects", count), plugin: s.ours, fake: fake, rounds: fewRounds, config: config}
}

func expectKept(b *testing.B, p *plan, count int) {
	b.Helper()
	if kept := strings.Count(string(p.state), `"keep_status": "kept"`); kept != count {
		b.Fatalf("%s: %d of %d were kept", p.name, kept, count)
	}
}

func (s *session) hundredKept(b *testing.B) {
	p := s.keptObjects(b, 100)
	s.race(b, s.floor(), p)
	expectKept(b, p, 100)
	s.report.atMost("100 kept objects: round trips in a row", float64(p.roundTrips), 12)
	s.report.atMost("100 kept objects: requests", float64(p.summary().sent()), 80)
	s.report.atMost("100 kept objects: provider memory in MiB", mebibytes(p.summary().peakBytes), 150)
}

func (s *session) thousandKept(b *testing.B) {
	hundred, thousand := s.keptObjects(b, 100), s.keptObjects(b, 1000)
	hundred.rounds, thousand.rounds = 1, 1
	s.race(b, hundred, thousand)
	expectKept(b, thousand, 1000)
	few, many := hundred.summary(), thousand.summary()
	s.report.atMost("1,000 kept objects: time, over that of 100", ratio(many.elapsed, few.elapsed), 10)
	s.report.atMost("1,000 kept objects: provider CPU, over that of 100", ratio(many.providerCPU, few.providerCPU), 10)
	s.report.atMost("1,000 kept objects: requests, over those of 100", ratio(many.sent(), few.sent()), 10)
	s.report.atMost("1,000 kept objects: memory, over that of 100", ratio(many.peakBytes, few.peakBytes), 10)
}
