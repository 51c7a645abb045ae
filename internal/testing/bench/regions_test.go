//go:build bench && unix

package bench

import (
	"fmt"
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// onePricingLimit sends every region's requests for prices to one endpoint, so that they share one rate limit.
const onePricingLimit = `provider "ec2capacity" { pricing_region = "us-east-1" }` + "\n"

const eightH100s = `
  accelerator_names = ["h100"]
  min_gpus          = 8
  capacity_types    = ["on-demand", "spot"]
`

// acrossRegions uses the fake with its empty pages and superseded prices.
func (s *session) acrossRegions(b *testing.B) {
	fake := newUnkindFake(b)
	fake.EnableOnly(awsfake.DefaultRegions...)
	regions := len(awsfake.DefaultRegions)
	ask := func(name string, rounds int, dataSource, body, answer string) *plan {
		return &plan{name: name, plugin: s.ours, fake: fake, rounds: rounds, config: onePricingLimit + fmt.Sprintf(
			"data %q \"it\" {\n%s\n}\noutput \"answer\" { value = %s }", "ec2capacity_"+dataSource, body, answer)}
	}
	const rows = `sort([for r in data.ec2capacity_regions.it.ranking : "${r.region} ${r.instance_type} ${r.availability_zone} ${r.price_per_hour}"])`
	one := ask("8 H100s in one region, with ec2capacity_offerings", fewRounds, "offerings", eightH100s, "[]")
	all := ask(fmt.Sprintf("Same in %d regions, with ec2capacity_regions", regions), fewRounds, "regions", eightH100s, rows)
	byHand := ask("Same, with for_each", 1, "offerings",
		fmt.Sprintf("for_each = toset(split(\" \", trim(\"%v\", \"[]\")))\nregion = each.key\nmin_instance_types = 0", awsfake.DefaultRegions)+eightH100s,
		`sort([for region, o in data.ec2capacity_offerings.it : "${region} ${o.selected.instance_type} ${o.selected.availability_zone} ${o.selected.price_per_hour}" if o.selected != null])`)
	wide := ask(fmt.Sprintf("Every type of 2 vCPUs or more, in %d regions", regions), 1, "regions", `
	  min_vcpus      = 2
	  architectures  = ["x86_64", "arm64"]
	  capacity_types = ["on-demand", "spot"]`, rows)
	s.race(b, one, all, byHand, wide)
	if got, want := all.answer(b), byHand.answer(b); len(got) == 0 || !slices.Equal(got, want) {
		b.Fatalf("the answers differ:\nec2capacity_regions: %v\nfor_each:            %v", got, want)
	}
	if ranked := len(wide.answer(b)); ranked != regions {
		b.Fatalf("%d of %d regions were ranked", ranked, regions)
	}

	measured := all.summary()
	s.report.atMost("8 H100s across regions: requests", float64(measured.sent()), float64(14*regions+20))
	s.report.atMost("8 H100s across regions: time, over that of one", ratio(measured.elapsed, one.summary().elapsed), 3)
	s.report.atMost("8 H100s across regions: provider memory in MiB", mebibytes(measured.peakBytes), 200)
	s.report.atMost("Hundreds of types across regions: provider memory in MiB", mebibytes(wide.summary().peakBytes), 300)
}

// threePlatforms is the most that one Pricing endpoint is asked for: its rate limit alone sets the time.
func (s *session) threePlatforms(b *testing.B) {
	builtIn, err := snapshot.BuiltIn()
	check(b, err)
	regions := lo.Filter(builtIn.Regions(), func(name string, _ int) bool { return capacity.PartitionOf(name).ID == capacity.CommercialPartition })
	fake := newUnkindFake(b)
	fake.EnableOnly(regions...)
	ask := func(what, filters string) *plan {
		return &plan{name: fmt.Sprintf("%s, in %d regions on three platforms", what, len(regions)), plugin: s.ours, fake: fake, rounds: 1, config: onePricingLimit + `
		  data "ec2capacity_regions" "it" {
		    for_each = toset(["linux", "windows", "rhel"])
		    platform = each.key
		    ` + filters + "\n}"}
	}
	sized, every := ask("4 to 16 vCPUs", "min_vcpus = 4\nmax_vcpus = 16"), ask("Default arguments", "")
	s.race(b, sized, every)
	for _, p := range []*plan{sized, every} {
		s.report.atMost(p.name+": seconds", p.summary().elapsed.Seconds(), 90)
	}
}
