package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

// launchFamilies span Xen, Nitro and bare metal, both architectures, and one or many cards.
var launchFamilies = []string{
	"m1.*", "m4.*", "t2.*", "t3.*", "m5.*", "m5d.*", "m6a.*", "r6in.*", "m7i-flex.*", "m8i.*", "c8a.*", "a1.*", "m6g.*", "r8gb.*", "g5.*", "g6.*", "p4d.*", "p5.*", "hpc7a.*",
}

// demands each add one thing to an estate, to a degree n from 1 to 64.
var demands = []func(e *estate, s *settings, first *nic, n int64){
	func(_ *estate, s *settings, _ *nic, n int64) { s.CoreCount, s.ThreadsPerCore = 1+n/2, 1+n%2 },
	func(_ *estate, s *settings, _ *nic, n int64) {
		s.Interfaces = append(s.Interfaces[:1], interfaces(int(n%16), func(i int64) nic { return nic{Device: 1 + i} })...)
	},
	func(_ *estate, s *settings, _ *nic, n int64) {
		s.Interfaces = append(s.Interfaces[:1], interfaces(int(n%4), func(i int64) nic { return nic{Card: 1 + i, Type: "efa-only"} })...)
	},
	func(_ *estate, _ *settings, first *nic, _ int64) { first.Type = "efa" },
	func(_ *estate, _ *settings, first *nic, n int64) { first.IPv4Addresses = 1 + n },
	func(_ *estate, _ *settings, first *nic, n int64) { first.IPv6Addresses = n },
	func(_ *estate, _ *settings, first *nic, n int64) { first.IPv4Prefixes, first.IPv6Prefixes = n/2, n%3 },
	func(_ *estate, _ *settings, first *nic, n int64) { first.ENAQueues = n },
	func(_ *estate, _ *settings, first *nic, _ int64) { first.ENAExpress = true },
	func(_ *estate, _ *settings, first *nic, _ int64) { first.TrackingTimeouts = true },
	func(_ *estate, s *settings, _ *nic, n int64) { s.EBSDevices = devices(int(20 + n%22)) },
	func(_ *estate, s *settings, _ *nic, _ int64) { s.EBSDevices, s.LastEBSCard = devices(1), 1 },
	func(e *estate, s *settings, _ *nic, n int64) {
		e.image.Volumes = lo.Assign(e.image.Volumes, lo.SliceToMap(devices(int(20+n%10)), func(device string) (string, int64) { return device, 1 }))
		s.OmittedDevices = lo.Without(devices(int(n%3)), s.EBSDevices...)
	},
	func(e *estate, s *settings, _ *nic, n int64) {
		s.Hibernation, e.template.Volumes = true, map[string]int64{"/dev/xvda": 8 * n}
	},
	func(_ *estate, s *settings, _ *nic, n int64) {
		s.PlacementGroup = []string{"close", "pg-1", "apart"}[n%3]
	},
	func(_ *estate, s *settings, _ *nic, _ int64) { s.BandwidthWeighting = "vpc-1" },
	func(_ *estate, s *settings, _ *nic, _ int64) { s.EBSOptimized = true },
	func(_ *estate, s *settings, _ *nic, _ int64) { s.Enclaves = true },
	func(_ *estate, s *settings, _ *nic, _ int64) { s.NestedVirtualization = true },
	func(_ *estate, s *settings, _ *nic, _ int64) { s.AMDSEVSNP = true },
	func(_ *estate, s *settings, _ *nic, _ int64) { s.CPUCredits = true },
	func(_ *estate, s *settings, _ *nic, _ int64) { s.MetadataOverIPv6 = true },
	func(e *estate, _ *settings, _ *nic, _ int64) { e.ipv6Subnet = true },
	func(e *estate, _ *settings, _ *nic, n int64) {
		e.image.BootMode = []string{"", "uefi", "legacy-bios"}[n%3]
	},
	func(e *estate, _ *settings, _ *nic, _ int64) { e.image.ENA = false },
	func(e *estate, _ *settings, _ *nic, _ int64) { e.image.TPM = true },
	func(e *estate, _ *settings, _ *nic, _ int64) { e.image.Paravirtual = true },
	func(e *estate, _ *settings, _ *nic, _ int64) { e.image.RootDeviceType = "instance-store" },
	func(e *estate, _ *settings, _ *nic, _ int64) { e.image.UnsupportedTypes = []string{"m6a.*", "t3.*"} },
	func(e *estate, _ *settings, _ *nic, _ int64) { e.image.Platform = "Linux with SQL Server Enterprise" },
}

// refusals asks the fake why the estate could not launch a type.
func (e estate) refusals(r *awsfake.Region, name string) []string {
	e.furnish(r)
	return r.Refusals(awsfake.Launch{InstanceType: name, Template: e.version(), SubnetIDs: []string{ownSubnet}})
}

// drawEstate piles demands on a type, and keeps those under which it still launches.
func drawEstate(t *rapid.T, r *awsfake.Region) estate {
	e := estate{deployed: rapid.SampledFrom(slices.Sorted(slices.Values(lo.Keys(r.Types)))).Draw(t, "deployed")}
	e.image, e.template.Launch.Interfaces = plainImage(e.deployed), []nic{{}}
	for _, demand := range rapid.Permutation(demands).Draw(t, "demands")[:rapid.IntRange(1, 6).Draw(t, "how many")] {
		more := e
		more.image, more.template.Launch.Interfaces = new(*e.image), slices.Clone(e.template.Launch.Interfaces)
		demand(&more, &more.template.Launch, &more.template.Launch.Interfaces[0], rapid.Int64Range(1, 64).Draw(t, "degree"))
		if len(more.refusals(r, e.deployed)) == 0 {
			e = more
		}
	}
	return e
}

// moves are the ways in which keep brings a type in. Each lifts the criteria that would hide a need.
var moves = []func(q *query.Offerings, deployed string){
	func(q *query.Offerings, deployed string) {
		q.Filters["excluded_instance_types"] = query.Setting{Words: []string{deployed}}
	},
	func(q *query.Offerings, _ string) {
		q.Keep.SwitchAtSavingsPercent = decimal.NewNullDecimal(decimal.Zero)
	},
	func(q *query.Offerings, _ string) {
		q.Keep.Reselect, q.Limit = true, query.MaxNodeGroupTypes
		for _, class := range []string{query.FilterBareMetal, query.FilterBurstable, query.FilterAccelerated, query.FilterLegacy} {
			q.Filters[class] = query.Setting{Words: []string{query.Included}}
		}
		q.Filters["min_vcpus"], q.Filters["min_memory_gib"] = query.Setting{}, query.Setting{}
	},
}

func TestLaunch_whateverComesInCanLaunch(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t, awsfake.WithoutThrottling())
	fake.Update(faultRegion, func(r *awsfake.Region) {
		r.KeepTypes(launchFamilies...)
		for name := range r.Types {
			r.Offer(name, "use1-az1")
		}
	})
	region, cameIn, heldBack := fake.Region(faultRegion), 0, 0
	proptest.Check(t, func(rt *rapid.T) {
		e, kind := drawEstate(rt, region), rapid.SampledFrom(everyKind).Draw(rt, "kind")
		// EC2 does not report an instance's credit specification, and drops it when the type changes.
		e.template.Launch.CPUCredits = e.template.Launch.CPUCredits && kind != capacity.InstanceKind
		fake.Update(faultRegion, e.furnish)
		q := keeping(kind)
		rapid.SampledFrom(moves).Draw(rt, "move")(q, e.deployed)
		q.Platform = capacity.Linux
		s, err := settleOn(t, fake, q)
		if err != nil {
			rt.Fatal(err)
		}
		if kind == capacity.InstanceKind {
			e = e.asResized(region.Type(e.deployed))
		}

		// The rules are tried on every type, since the stand-ins alone are too few to show every need.
		for name := range region.Types {
			refusals, causes := e.refusals(region, name), s.causes(name)
			refused := strings.Contains(causes, "the launch template has") || strings.Contains(causes, "the instance has") || strings.Contains(causes, "IPv6-only")
			// The size of an instance's root volume is unknown, so the provider is stricter than EC2.
			if stricter := kind == capacity.InstanceKind && e.template.Launch.Hibernation; refused != (len(refusals) > 0) && (!stricter || !refused) {
				rt.Fatalf("%s: the fake refuses %q, and the provider %q, for %+v and %+v", name, refusals, causes, e, e.image)
			}
			heldBack += len(refusals)
		}

		// The deployed type is the dearest, so that a switch has every reason to leave it.
		prices := lo.Assign(region.OnDemand[capacity.Linux], map[string]decimal.Decimal{e.deployed: decimal.NewFromInt(1000)})
		market := &rank.Market{Now: awsfake.Now, OnDemand: capacity.OnDemandPrices{ByType: prices}}
		result, err := choose.Offerings(choose.NewInput(s.Criteria, s.shortlist, market, q.Keep, s.deployed))
		if err != nil {
			// Nothing is left to move to, which fails the plan and launches nothing wrong.
			return
		}
		for _, chosen := range result.Types {
			if refusals := e.refusals(region, chosen.Name); len(refusals) > 0 {
				rt.Fatalf("%s came in, and is refused for %q", chosen.Name, refusals)
			}
			cameIn += lo.Ternary(chosen.Name == e.deployed, 0, 1)
		}
	})
	if cameIn < 20 || heldBack < 1000 {
		t.Errorf("only %d types came in and %d refusals were met, which proves too little", cameIn, heldBack)
	}
}

// asResized drops the settings of an instance that equal its type's defaults. They cannot be told from unset ones, and follow the type.
func (e estate) asResized(own *capacity.InstanceType) estate {
	s := &e.template.Launch
	if s.CoreCount == own.CPUOptions.DefaultCores && s.ThreadsPerCore == own.CPUOptions.DefaultThreadsPerCore {
		s.CoreCount, s.ThreadsPerCore = 0, 0
	}
	if s.Interfaces[0].ENAQueues == own.Network.Cards[0].DefaultENAQueues {
		s.Interfaces[0].ENAQueues = 0
	}
	return e
}
