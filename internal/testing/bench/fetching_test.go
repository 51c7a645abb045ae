//go:build bench && unix

package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func (s *session) besideHashicorpAWS(b *testing.B) {
	fake := newFake(b)
	ours := s.query(b, "Spot query", fake)
	padded := s.query(b, "Same, with empty pages and superseded prices", newUnkindFake(b))
	priced := s.query(b, "Same, with on-demand prices", fake)
	priced.variables["capacity_types"] = `["spot", "on-demand"]`
	// hashicorp/aws asks for each pool's price by itself. Unless that is answered directly, its plan takes many minutes.
	peer := s.peerQuery(b, "Spot query in hashicorp/aws", newFake(b, awsfake.WithDirectSpotLookups()))
	// The rate limit sets its pace, so one run tells as much as three.
	padded.rounds, priced.rounds, peer.rounds = fewRounds, fewRounds, 1
	s.race(b, s.floor(), ours, padded, priced, peer)
	if got, want := ours.answer(b), peer.answer(b); len(got) != 10 || !slices.Equal(got, want) {
		b.Fatalf("the answers differ:\nec2capacity:   %v\nhashicorp/aws: %v", got, want)
	}

	measured := ours.summary()
	s.report.atLeast("Spot query: times faster than hashicorp/aws", ratio(peer.summary().elapsed, measured.elapsed), 20)
	s.report.atMost("Spot query: requests", float64(measured.sent()), 28)
	s.report.atMost("Spot query: round trips in a row", float64(ours.roundTrips), 6)
	s.report.atMost("Spot query: provider memory in MiB", mebibytes(measured.peakBytes), 80)
	s.report.atMost("Spot query: state, over that of hashicorp/aws", ratio(len(ours.state), len(peer.state)), 0.1)
	s.report.atMost("With on-demand prices: round trips in a row", float64(priced.roundTrips), 7)
}

func (s *session) manyBlocks(b *testing.B) {
	fake := newFake(b)
	blocks := func(name string, count int, capacityTypes string) *plan {
		return &plan{name: name, plugin: s.ours, fake: fake, rounds: fewRounds, config: repeated(count, func(i int) string {
			return fmt.Sprintf(`data "ec2capacity_offerings" "b%d" {
			  min_vcpus      = 4
			  max_vcpus      = %d
			  min_memory_gib = %d
			  subnet_ids     = %s
			  capacity_types = [%s]
			}`, i, 16+8*(i/20), 16+i%20, subnetIDs, capacityTypes)
		})}
	}
	one, hundred := blocks("One spot query", 1, `"spot"`), blocks("100 different ones", 100, `"spot"`)
	priced := blocks("Same, with on-demand prices", 100, `"spot", "on-demand"`)
	s.race(b, one, hundred, priced)
	s.report.atMost("100 blocks: time, over that of one", ratio(hundred.summary().elapsed, one.summary().elapsed), 3)
	s.report.atMost("100 blocks: requests", float64(hundred.summary().requests), 30)
	s.report.atMost("100 blocks: provider memory in MiB", mebibytes(hundred.summary().peakBytes), 120)
	s.report.atMost("100 blocks: more requests with on-demand prices", float64(priced.summary().requests-hundred.summary().requests), 12)
}

// concurrentPlans shares one account's rate limits between plans. A plan that fails ends the benchmark.
func (s *session) concurrentPlans(b *testing.B) {
	const count = 8
	p := s.query(b, fmt.Sprintf("%d plans at once, with on-demand prices", count), newFake(b))
	p.variables["capacity_types"], p.copies, p.rounds = `["spot", "on-demand"]`, count, 1
	s.race(b, p)
}

func (s *session) manyInstances(b *testing.B) {
	const groups, instances, perPage = 200, 20_000, 1000
	fake := newFake(b)
	fake.Update(region, func(r *awsfake.Region) {
		r.Groups = lo.Times(groups, func(i int) awsfake.AutoScalingGroup {
			return awsfake.AutoScalingGroup{Name: fmt.Sprint("group-", i), InstanceTypes: []string{"m5.xlarge", "m6i.xlarge"}, SpotPercent: 100}
		})
		r.Instances = lo.Times(instances, func(i int) awsfake.Instance {
			return awsfake.Instance{
				ID: fmt.Sprintf("i-%017x", i), InstanceType: "m5.xlarge", Zone: "use1-az1", Lifecycle: "spot",
				Tags: map[string]string{capacity.AutoScalingGroupTag: fmt.Sprint("group-", i%groups)},
			}
		})
	})
	p := &plan{name: "200 held groups with quotas, 20,000 instances", plugin: s.ours, fake: fake, rounds: 1, config: repeated(groups, func(i int) string {
		return fmt.Sprintf(`data "ec2capacity_offerings" "b%d" {
		  like           = "m5.xlarge"
		  capacity_types = ["spot"]
		  check_quotas   = true
		  keep { autoscaling_group_name = "group-%[1]d" }
		}`, i)
	})}
	s.race(b, p)
	expectKept(b, p, groups)
	s.report.atMost("200 held groups: listings of instances", ratio(p.actions["DescribeInstances"], instances/perPage), 1)
}

func (s *session) longHistory(b *testing.B) {
	const changes, between = 90 * 4, 6 * time.Hour
	fake := newFake(b)
	fake.Update(region, func(r *awsfake.Region) {
		now := time.Now()
		for pool, price := range r.Spot[capacity.Linux] {
			prices := []decimal.Decimal{price, price.Add(decimal.New(1, -4))}
			r.SpotHistory[capacity.Linux][pool] = lo.Times(changes, func(i int) awsfake.SpotRecord {
				return awsfake.SpotRecord{Time: now.Add(-time.Duration(i) * between), Price: prices[i%2]}
			})
		}
	})
	p := &plan{name: "90 days of spot prices, every type", plugin: s.ours, fake: fake, rounds: 1, config: `
	  provider "ec2capacity" { read_timeout = "10m" }
	  data "ec2capacity_offerings" "all" {
	    architectures     = ["x86_64", "arm64"]
	    capacity_types    = ["spot"]
	    spot_price_window = "90d"
	  }`}
	s.race(b, p)
	s.report.atMost("90 days of spot prices: provider memory in MiB", mebibytes(p.summary().peakBytes), 150)
}
