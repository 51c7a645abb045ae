package choose_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

// fed is the five things that the status "kept" makes a promise about.
type fed struct {
	Types           []string
	Weights         map[string]int64
	Market, AMIType string
}

func fedBy(r *choose.Result, target capacity.ObjectKind, d *capacity.Deployed) (got, want fed) {
	got = fed{Types: lo.Slice(r.Names(), 0, lo.Ternary(target.HoldsOneOffering(), 1, len(r.Types))), Weights: map[string]int64{}}
	want = fed{Types: d.InstanceTypes, Weights: lo.Assign(d.Weights)}
	if target == capacity.AutoScalingGroupKind {
		got.Weights = weightsOf(r)
	}
	switch {
	case r.Selected == nil:
	case target == capacity.NodeGroupKind:
		got.Market, want.Market = r.Selected.EKSCapacityType(), d.Purchase.EKSCapacityType()
	case d.Purchase != nil && len(d.Purchase.Markets()) == 1:
		got.Market, want.Market = string(r.Selected.Market()), string(d.Purchase.Markets()[0])
	}
	if r.Node != nil && d.AMIType != "" {
		got.AMIType, want.AMIType = r.EKSAMIType, d.AMIType
	}
	return got, want
}

// drawGroup draws a group that AWS would accept, from real types of every kind.
func drawGroup(t *rapid.T, catalog *capacity.Catalog) (capacity.ObjectKind, *capacity.Deployed) {
	market := rapid.SampledFrom([]capacity.Type{capacity.OnDemand, capacity.Spot}).Draw(t, "market")
	pool := lo.Filter(catalog.Types, func(it *capacity.InstanceType, _ int) bool {
		return it.SoldAs(market) && len(catalog.Offered[it.Name]) > 0
	})
	some := func(most int) []*capacity.InstanceType {
		return rapid.SliceOfNDistinct(rapid.SampledFrom(pool), 1, most, rapid.ID).Draw(t, "types")
	}
	if rapid.Bool().Draw(t, "node group") {
		amiType := rapid.SampledFrom([]string{
			"AL2023_x86_64_STANDARD", "AL2023_ARM_64_STANDARD", "AL2023_x86_64_NVIDIA", "AL2_x86_64", "BOTTLEROCKET_ARM_64",
			"BOTTLEROCKET_x86_64_FIPS", "BOTTLEROCKET_x86_64_NVIDIA_FIPS", "WINDOWS_CORE_2022_x86_64", "CUSTOM",
		}).Draw(t, "ami_type")
		pool = lo.Filter(pool, func(it *capacity.InstanceType, _ int) bool {
			_, err := node.Settings{AMIFamily: node.FamilyOfAMIType(amiType)}.Model(it)
			return err == nil && it.Architecture() == lo.Ternary(strings.Contains(amiType, "ARM"), capacity.ARM64, capacity.X8664) &&
				(!strings.Contains(amiType, "NVIDIA") || len(it.GPUs()) > 0)
		})
		return capacity.NodeGroupKind, &capacity.Deployed{InstanceTypes: capacity.Names(some(20)), AMIType: amiType, Purchase: new(capacity.PurchaseAs(string(market)))}
	}
	types, weights := some(40), map[string]int64{}
	weighing := rapid.SampledFrom([]string{"none", "by vCPUs", "at random"}).Draw(t, "weights")
	for _, it := range types {
		if weighing != "none" {
			weights[it.Name] = lo.Ternary(weighing == "by vCPUs", min(it.VCPUs, 999), rapid.Int64Range(1, 999).Draw(t, "weight"))
		}
	}
	return capacity.AutoScalingGroupKind, &capacity.Deployed{InstanceTypes: capacity.Names(types), Weights: weights, Purchase: new(capacity.PurchaseAs(string(market)))}
}

func TestKeepLaw_adoptingAGroupChangesNothing(t *testing.T) {
	t.Parallel()
	recorded := lo.Must(lo.Must(snapshot.BuiltIn()).Region("us-east-1"))
	catalog := *recorded.Catalog
	catalog.Types = lo.Filter(catalog.Types, func(_ *capacity.InstanceType, i int) bool { return i%5 == 0 })
	proptest.Check(t, func(t *rapid.T) {
		target, deployed := drawGroup(t, &catalog)
		w := keepNewWorld(target)
		w.catalog, w.deployed, w.keep.Adopt = catalog, deployed, true
		// There are no spot prices, and metal has no on-demand price. Neither may matter.
		w.market.OnDemand.ByType = recorded.OnDemand[0].Prices
		w.keep.OnRepair = rapid.SampledFrom(query.OnRepairs.Words).Draw(t, "on_repair")
		if rapid.Bool().Draw(t, "zones given") {
			w.request.Place.Zones = lo.Map(catalog.Zones, func(z capacity.Zone, _ int) string { return z.ID })
		}
		if rapid.Bool().Draw(t, "bounded") {
			w.request.Filters["min_vcpus"] = query.Setting{Number: decimal.NewFromInt(1)}
		}
		if target == capacity.NodeGroupKind && rapid.Bool().Draw(t, "kubernetes") {
			w.request.Kubernetes = &query.Kubernetes{Settings: node.Settings{ManagedNodeGroup: true}}
		}
		result, err := w.plan()
		if err != nil {
			t.Fatal(err)
		}
		repair := slices.ContainsFunc(result.Warnings, func(w capacity.Warning) bool { return w.Kind == wording.RepairWithheld })
		if got, want := fedBy(result, target, deployed); result.Held.Status != choose.Kept || repair || result.Selected == nil || !cmp.Equal(got, want) {
			t.Fatalf("the plan is %s (-deployed +fed):\n%s\n%v", result.Held.Status, cmp.Diff(want, got), result.Warnings)
		}
	})
}

// The group is deployed under one set of arguments, and planned under another.
func TestKeepLaw_keptMeansThatNothingFedChanges(t *testing.T) {
	keepStories(t, choose.Kept, func(s *keepStory) {
		for range 4 {
			s.edit()
			s.moveMarket()
			s.keep.OnRepair = keepPick(s.keepDice, "on_repair", query.OnRepairs.Words...)
			result, err := s.plan()
			if _, refused := errors.AsType[*choose.RepairError](err); refused != (err != nil) && s.keep.OnRepair != query.ApplyRepair {
				s.Fatalf("under on_repair = %s: %v", s.keep.OnRepair, err)
			}
			if err != nil {
				continue
			}
			s.seen[string(result.Held.Status)]++
			if got, want := fedBy(result, s.object.kind, s.deployed); result.Held.Status == choose.Kept && !cmp.Equal(got, want) {
				s.Fatalf("kept, but (-deployed +fed):\n%s", cmp.Diff(want, got))
			}
			if result.Held.Status == choose.Repaired && s.keep.OnRepair != query.ApplyRepair {
				s.Fatalf("repaired under on_repair = %s", s.keep.OnRepair)
			}
		}
	})
}
