package choose_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

// shortfall is the oracle. It names a point on which a type is worse than the weakest of some others, or returns "". It
// follows the manual's table, and shares no code with the product. With perVCPU, what grows with size is compared per vCPU.
func shortfall(t *capacity.InstanceType, deployed []*capacity.InstanceType, perVCPU bool) string {
	type it = *capacity.InstanceType
	atLeast := func(share float64, figure func(it) float64) bool {
		return figure(t) >= share*lo.Min(lo.Map(deployed, func(d it, _ int) float64 { return figure(d) }))-1e-9
	}
	scaled := func(figure func(it) float64) func(it) float64 {
		return func(x it) float64 { return figure(x) / lo.Ternary(perVCPU, float64(x.VCPUs), 1) }
	}
	some, all := func(is func(it) bool) bool { return lo.SomeBy(deployed, is) }, func(is func(it) bool) bool { return lo.EveryBy(deployed, is) }
	devices := func(x it) float64 { return lo.FirstOrEmpty(x.Accelerators).Count.InexactFloat64() }
	maker := func(x it) string {
		return fmt.Sprint(lo.FirstOrEmpty(x.Accelerators).Type, lo.FirstOrEmpty(x.Accelerators).Manufacturer)
	}
	speed := func(x it) float64 { return capacity.CPUPerformance(nil).Of(x).Decimal.InexactFloat64() }
	flex := func(x it) bool { return strings.Contains(x.Name, "-flex") }
	failed, _ := lo.FindKey(map[string]bool{
		"architecture":   some(func(d it) bool { return d.Architecture() == t.Architecture() }),
		"vCPUs":          atLeast(1, func(x it) float64 { return float64(x.VCPUs) }),
		"memory":         atLeast(1, func(x it) float64 { return float64(x.MemoryMiB) }) && atLeast(1, scaled(func(x it) float64 { return float64(x.MemoryMiB) })),
		"accelerators":   atLeast(1, devices) && some(func(d it) bool { return devices(d) == 0 || maker(d) == maker(t) }),
		"memory on each": atLeast(1, func(x it) float64 { return float64(lo.FirstOrEmpty(x.Accelerators).MemoryMiB) / max(1, devices(x)) }),
		"disk": atLeast(0.95, scaled(func(x it) float64 { return float64(x.LocalStorage.TotalGB) })) &&
			(t.LocalStorage.Type == "ssd" || !all(func(d it) bool { return d.LocalStorage.Type == "ssd" })),
		"CPU": some(func(d it) bool {
			return lo.Ternary(speed(t) > 0 && speed(d) > 0, speed(t) >= 0.95*speed(d)-1e-9, t.Category == d.Category && t.Generation >= d.Generation)
		}),
		"network":   atLeast(0.95, scaled(func(x it) float64 { return x.Network.BandwidthGbps.InexactFloat64() })),
		"EBS":       atLeast(0.95, scaled(func(x it) float64 { return float64(x.EBS.BandwidthMbps) })),
		"burstable": !t.Burstable || some(func(d it) bool { return d.Burstable }),
		"flex":      !flex(t) || some(func(d it) bool { return d.Burstable || flex(d) }),
	}, false)
	return failed
}

// drawEstate draws an object of real types, in a region that has a few families' worth of others, at any prices.
func drawEstate(t *rapid.T) *estate {
	sold := lo.Filter(virginia().Catalog.Types, func(it *capacity.InstanceType, _ int) bool {
		return it.SoldAs(capacity.Spot) && lo.HasKey(virginia().OnDemand[0].Prices, it.Name) && lo.Every(virginia().Catalog.Offered[it.Name], estateZones)
	})
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	first := sold[random.IntN(len(sold))]
	// Types near the first one's size are the ones that could replace it.
	near := lo.Filter(sold, func(it *capacity.InstanceType, _ int) bool {
		return it == first || (it.VCPUs*2 >= first.VCPUs && it.VCPUs <= first.VCPUs*2 && random.IntN(3) == 0)
	})
	kind := rapid.SampledFrom([]capacity.ObjectKind{capacity.AutoScalingGroupKind, capacity.InstanceKind, capacity.NodeGroupKind, capacity.LaunchTemplateKind}).Draw(t, "kind")
	types := []*capacity.InstanceType{first}
	for range lo.Ternary(kind.HoldsOneOffering(), 0, random.IntN(4)) {
		if other := near[random.IntN(len(near))]; other.Architecture() == first.Architecture() {
			types = lo.Uniq(append(types, other))
		}
	}
	e := newEstate(kind, capacity.Names(types)...)
	e.catalog.Types = near
	for _, it := range near {
		e.price(it.Name, e.market.OnDemand.ByType[it.Name].Mul(decimal.New(int64(30+random.IntN(140)), -2)))
		for _, zone := range estateZones {
			e.market.Spot[capacity.Pool{InstanceType: it.Name, ZoneID: zone}] = e.market.OnDemand.ByType[it.Name].Mul(decimal.New(int64(20+random.IntN(40)), -2))
		}
	}
	e.deployed.Purchase.OnDemandPercent = []int64{100, 0, 30}[random.IntN(lo.Ternary(kind == capacity.AutoScalingGroupKind, 3, 2))]
	if kind == capacity.AutoScalingGroupKind && random.IntN(3) == 0 {
		e.deployed.Weights = lo.SliceToMap(types, func(it *capacity.InstanceType) (string, int64) {
			return it.Name, min(999, it.VCPUs+int64(random.IntN(5)/4))
		})
	}
	t.Logf("%s of %v, %d%% on-demand, weights %v", kind, e.deployed.InstanceTypes, e.deployed.Purchase.OnDemandPercent, e.deployed.Weights)
	return e
}

// drawLooseArguments draws arguments that give no leave to get worse, though some rule a deployed type out.
func drawLooseArguments(t *rapid.T, e *estate) string {
	ruledOut := rapid.SampledFrom(e.deployed.InstanceTypes).Draw(t, "ruled out")
	return strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom([]string{
		"keep.switch_at_savings_percent=5", "excluded_instance_types=" + ruledOut, "keep.switch_at_savings_percent=0", "min_vcpus=1 min_memory_gib=0.5", "max_vcpus=999 max_local_storage_gb=999999",
		"subnet_ids=subnet-use1-az1,subnet-use1-az2,subnet-use1-az4", "limit=6", "min_gpus=0", "accelerated=included", "keep.switch_on_shortage=true",
		"unavailable.instance_type=" + ruledOut + " unavailable.availability_zone=use1-az2", "target_capacity=3",
	}), 1, 5, rapid.ID).Draw(t, "arguments"), " ")
}

func expectStandIns(t *rapid.T, launched []choose.ChosenType, before capacity.Deployed, catalog *capacity.Catalog) {
	for _, chosen := range launched {
		if point := shortfall(chosen.InstanceType, before.TypesIn(catalog), before.Weights != nil); point != "" {
			t.Fatalf("%s came in, and is worse in %s", chosen.Name, point)
		}
		if before.Weights != nil && chosen.Weight > lo.Max(lo.Values(before.Weights)) {
			t.Fatalf("%s weighs %d", chosen.Name, chosen.Weight)
		}
	}
}

func TestStandInLaw_noChangeIsForTheWorse(t *testing.T) {
	t.Parallel()
	seen := map[choose.Status]int{}
	proptest.Check(t, func(t *rapid.T) {
		e := drawEstate(t)
		before := *e.deployed
		if plain, err := e.plan(""); err != nil || plain.Held.Status != choose.Kept || len(plain.Warnings) > 0 {
			t.Fatalf("with only a name: %v, %+v", err, lo.FromPtr(plain).Warnings)
		}
		arguments := drawLooseArguments(t, e)
		result, err := e.plan(arguments)
		if _, nothingLeft := errors.AsType[*choose.TooFewError](err); nothingLeft && strings.Contains(arguments, "instance_type") {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		seen[result.Held.Status]++
		launched := lo.Slice(result.Types, 0, lo.Ternary(e.kind.HoldsOneOffering(), 1, len(result.Types)))
		expectStandIns(t, launched, before, &e.catalog)
		if before.SubnetID != "" && result.Selected.SubnetID != before.SubnetID {
			t.Fatalf("the instance moves to %s", result.Selected.SubnetID)
		}

		e.deployed.InstanceTypes = result.Names()[:len(launched)]
		if before.Weights != nil {
			e.deployed.Weights = weightsOf(result)
		}
		if next, err := e.plan(arguments); err != nil || next.Held.Status != choose.Kept {
			t.Fatalf("after applying %v: %v, %+v", e.deployed.InstanceTypes, err, lo.FromPtr(next).Warnings)
		}
	})
	if seen[choose.Switched] < 10 || seen[choose.Repaired] < 10 {
		t.Errorf("too few plans change anything: %v", seen)
	}
}
