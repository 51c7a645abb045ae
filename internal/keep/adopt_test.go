package keep_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/keep"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

func weightedList(r *keep.Result) string {
	return strings.Join(lo.Map(r.Types, func(t rank.ChosenType, _ int) string { return fmt.Sprint(t.Name, "=", t.Weight) }), " ")
}

func TestKeep_weights(t *testing.T) {
	const held = "m5.large m5.xlarge"
	weighted := func(large, xlarge int64, more func(*keepWorld)) func(*keepWorld) {
		return func(w *keepWorld) {
			w.deployed.Weights, w.keep.Adopt = map[string]int64{"m5.large": large, "m5.xlarge": xlarge}, true
			more(w)
		}
	}
	keepCheck(t, keep.AutoScalingGroup, weightedList, map[string]keepCase{
		"are adopted": {held: held, given: weighted(1, 2, func(*keepWorld) {}), want: "m5.large=1 m5.xlarge=2", status: keep.Kept},
		"are erased without adopt, which says so": {
			held: held, given: weighted(1, 2, func(w *keepWorld) { w.keep.Adopt = false }),
			want: "m5.large=0 m5.xlarge=0", status: keep.Repaired, warned: []string{"the weights go from 1, 2 to none", "1.5 times the compute", "set adopt = true"},
		},
		"give way to capacity_unit": {
			held: held, given: weighted(1, 2, func(w *keepWorld) { w.request.Unit = rank.PerVCPU }),
			want: "m5.large=2 m5.xlarge=4", status: keep.Repaired, warned: []string{"is repaired: half the compute"},
		},
		"that follow both vCPUs and memory pass to a type of the same ratio": {
			held: held, given: weighted(3, 6, func(w *keepWorld) { w.exclude("m5.xlarge") }),
			want: "m5.large=3 m6i.large=3", status: keep.Repaired, warned: []string{"m6i.large came in"},
		},
		"or by vCPUs if a repair finds none": {
			held: held, given: weighted(3, 6, func(w *keepWorld) { w.exclude("m5.xlarge", "m6i.*") }),
			want: "m5.large=3 c5.large=3", status: keep.Repaired, warned: []string{"c5.large came in", "75% of the memory"},
		},
		"or by memory if they are the GiB": {
			held: held, given: weighted(8, 16, func(w *keepWorld) { w.exclude("m5.xlarge", "m6i.*") }),
			want: "m5.large=8 c5.large=4", status: keep.Repaired, warned: []string{"c5.large came in"},
		},
		"also if the types are unavailable": {
			held: held, given: weighted(1, 2, func(w *keepWorld) {
				w.request.Unavailable = []rank.Unavailable{{Scope: capacity.Scope{InstanceType: "m*"}}}
			}),
			want: "c5.large=1 c6i.large=1", status: keep.Repaired, warned: []string{"c5.large, c6i.large came in"},
		},
		"or reselect finds none": {
			held: held, given: weighted(1, 2, func(w *keepWorld) {
				w.exclude("m*")
				w.keep.Reselect = true
			}),
			want: "c5.large=1 c6i.large=1", status: keep.Switched, warned: []string{"half the memory"},
		},
		"but a switch never picks a measure": {
			held: held, given: weighted(1, 2, func(w *keepWorld) {
				w.exclude("m6i.*")
				w.setPrice("c5.large", "0.01")
				w.keep.SwitchAtSavingsPercent = keepNumber(5)
			}),
			want: "m5.large=1 m5.xlarge=2", status: keep.Kept, savings: "0",
		},
		"by memory do too": {
			held: "c5.large m5.large", given: func(w *keepWorld) {
				w.deployed.Weights, w.keep.Adopt = map[string]int64{"c5.large": 1, "m5.large": 2}, true
				w.exclude("c*")
			},
			want: "m5.xlarge=4 m5.large=2", status: keep.Repaired, warned: []string{"m5.xlarge came in"},
		},
		"that follow neither only let the list shrink": {
			held: held, given: weighted(2, 3, func(w *keepWorld) { w.exclude("m5.xlarge") }),
			want: "m5.large=2", status: keep.Repaired, warned: []string{"can take no new types", "weights (2, 3)"},
		},
	})
}

func TestKeep_typeThatOneZoneLacks(t *testing.T) {
	const held = "m6i.large m5.large"
	lacking := func(match filter.ZoneMatch) func(*keepWorld) {
		return func(w *keepWorld) {
			w.catalog.Offered["m6i.large"], w.keep.Adopt, w.request.ZoneMatch = keepZones[1:], true, match
		}
	}
	describe := func(r *keep.Result) string { return fmt.Sprint(keepList(r), " in ", len(r.UsableSubnetIDs)) }
	keepCheck(t, keep.AutoScalingGroup, describe, map[string]keepCase{
		"is adopted, and takes no subnet away": {held: held, given: lacking(""), want: held + " in 6", status: keep.Kept, savings: "19.23"},
		"unless zone_match says otherwise": {
			held: held, given: lacking(filter.AllZones), want: "c5.large m5.large in 6", status: keep.Repaired, warned: []string{"not offered in name-az1"},
		},
	})
}

func TestKeep_onRepair(t *testing.T) {
	const held = "m6i.large m4.large m5.large"
	describe := func(r *keep.Result) string {
		return keepList(r) + " " + r.Selected.EKSCapacityType() + " " + strings.Join(r.UsableSubnetIDs, " ")
	}
	warn := func(more func(*keepWorld)) func(*keepWorld) {
		return func(w *keepWorld) {
			w.keep.OnRepair, w.deployed.EKSCapacityType, w.request.Place.SubnetIDs = keep.WarnOfRepair, "SPOT", []string{"az1-a", "az2-a"}
			more(w)
		}
	}
	keepCheck(t, keep.NodeGroup, describe, map[string]keepCase{
		"warn holds even what no longer exists": {
			held: held, given: warn(func(w *keepWorld) { w.exclude("m5.*") }), want: held + " SPOT az1-a az2-a", status: keep.Kept,
			warned: []string{"is held, but needs a repair: on-demand instead of spot", "m4.large left: not an instance type", "m5.large left: rejected by excluded"},
		},
		"and what nothing could replace": {
			held: held, given: warn(func(w *keepWorld) { w.exclude("*") }), want: held + " SPOT az1-a az2-a", status: keep.Kept,
			warned: []string{"m6i.large is not permitted", "no repair is possible"},
		},
		"without bringing back a zone that is marked unavailable": {
			held: held, given: warn(func(w *keepWorld) { w.request.Unavailable = []rank.Unavailable{{Scope: capacity.Scope{Zone: "az1"}}} }),
			want: held + " SPOT az2-a", status: keep.Kept, warned: []string{"is held, but needs a repair", "is left out"},
		},
		"or one that does not offer a held type": {
			held: held, given: warn(func(w *keepWorld) {
				w.request.ZoneMatch, w.catalog.Offered["m5.large"] = filter.AnyZone, keepZones[1:]
				w.exclude("m5.*")
			}),
			want: held + " SPOT az2-a", status: keep.Kept, warned: []string{"is held, but needs a repair"},
		},
		"or one in which only that type is marked": {
			held: held, given: warn(func(w *keepWorld) {
				w.request.ZoneMatch, w.request.Unavailable = filter.AnyZone, []rank.Unavailable{{Scope: capacity.Scope{InstanceType: "m5.large", Zone: "az1"}}}
				w.want(capacity.Spot)
				w.exclude("m5.*")
			}),
			want: held + " SPOT az2-a", status: keep.Kept, warned: []string{"is held, but needs a repair"},
		},
		"or one without a reservation, if only those are wanted": {
			held: "m5.large", given: warn(func(w *keepWorld) {
				w.deployed.EKSCapacityType = "ON_DEMAND"
				w.want(capacity.Reserved)
				w.reserve("cr-1", "m5.large", "az2", 2, 2)
				w.exclude("m5.*")
			}),
			want: "m5.large ON_DEMAND az2-a", status: keep.Kept, warned: []string{"is held, but needs a repair"},
		},
		"and without losing the zones of a type that is marked unavailable": {
			held: held, given: warn(func(w *keepWorld) {
				w.request.Unavailable = []rank.Unavailable{{Scope: capacity.Scope{InstanceType: "m5.large"}}}
			}),
			want: held + " SPOT az1-a az2-a", status: keep.Kept, warned: []string{"is held, but needs a repair"},
		},
		"a switch is not a repair": {
			held: "m6i.large", given: warn(func(w *keepWorld) {
				w.want(capacity.Spot)
				w.request.Limit, w.keep.OnRepair, w.keep.SwitchAtSavingsPercent = 1, keep.RefuseRepair, keepNumber(5)
			}),
			want: "c5.large SPOT az1-a az2-a", status: keep.Switched, warned: []string{"is switched"},
		},
	})

	w := keepHolding(keep.AutoScalingGroup, held)
	w.keep.OnRepair, w.keep.SwitchAtSavingsPercent = keep.RefuseRepair, keepNumber(0)
	_, err := w.plan()
	if refused, ok := errors.AsType[*keep.RepairError](err); !ok || !strings.Contains(refused.Detail, "m4.large left") {
		t.Errorf("want the repair refused, although a switch would hide it, got: %v", err)
	}
}

func TestKeep_reservationGroup(t *testing.T) {
	targeting := func(more func(w *keepWorld, member func(id, name string, free int64))) func(*keepWorld) {
		return func(w *keepWorld) {
			w.deployed.FromTemplate(capacity.TemplateVersion{InstanceType: "m5.large", ReservationGroupARN: keepGroup})
			w.keep.Adopt, w.request.Target = true, keepNumber(2)
			more(w, func(id, name string, free int64) { w.reserve(id, name, "az2", 2, free).GroupARNs = []string{keepGroup} })
		}
	}
	keepCheck(t, keep.LaunchTemplate, keepOffering, map[string]keepCase{
		"is held while a member is usable": {
			given: targeting(func(_ *keepWorld, member func(string, string, int64)) {
				member("cr-0", "c5.large", 2)
				member("cr-1", "m5.large", 2)
			}),
			want: "m5.large az2-a reserved cr-1", status: keep.Kept,
		},
		"whose members hold the target together": {
			given: targeting(func(_ *keepWorld, member func(string, string, int64)) {
				member("cr-0", "m5.large", 1)
				member("cr-1", "m5.large", 1)
			}),
			want: "m5.large az2-a reserved cr-0", status: keep.Kept, savings: "0",
		},
		"moves to the type of the members that are left": {
			given: targeting(func(_ *keepWorld, member func(string, string, int64)) { member("cr-0", "c6i.large", 2) }),
			want:  "c6i.large az2-a reserved cr-0", status: keep.Switched, warned: []string{"reservation cr-0 can hold the target"},
		},
	})
}

func TestSearch(t *testing.T) {
	const suffix = "2026100112000012340000000a"
	objects := []keep.Identity{
		{Name: "web-" + suffix, SubnetIDs: []string{"production"}, Tags: map[string]string{"env": "production"}, Created: time.Unix(2, 0)},
		{Name: "web-1" + suffix[1:], SubnetIDs: []string{"staging"}, Tags: map[string]string{"env": "staging"}, Created: time.Unix(1, 0)},
		{Name: "eks-batch-5ec9", Tags: map[string]string{"env": "staging"}},
		{Name: "web-gpu-" + suffix, Tags: map[string]string{"env": "staging"}, Created: time.Unix(3, 0)},
		{Name: "db"}, {},
	}
	staging := map[string]string{"env": "staging"}
	for _, c := range []struct {
		name    keep.ObjectName
		tags    map[string]string
		subnets []string
		want    string
	}{
		{"web-*", nil, nil, "[web-2 web-1] [] []"},
		{"web-*", nil, []string{"staging", "other"}, "[web-1] [web-2] []"},
		{"web-*", nil, []string{"other"}, "[] [web-1 web-2] []"},
		{"web-" + suffix, nil, []string{"other"}, "[web-2] [] []"},
		{"web-*", staging, []string{"production"}, "[web-1] [web-2] []"},
		{"*-batch-*", staging, nil, "[eks-b] [] []"},
		{"db", staging, nil, "[] [db] []"},
		{"web", nil, nil, "[] [] [web-*]"},
		{"Web*", nil, nil, "[] [] [web-*]"},
		{"wed-*", nil, nil, "[] [] [web-*]"},
		{"db ", nil, nil, "[] [] [db]"},
		{"eks-batch-*", nil, nil, "[] [] [eks-batch-5ec9]"},
		{"cache", nil, nil, "[] [] []"},
	} {
		search := (&keep.Request{Name: c.name, Tags: c.tags}).Search(objects, c.subnets)
		short := func(name string, _ int) string { return lo.Substring(name, 0, 5) }
		matches := lo.Map(search.Matches, func(o keep.Identity, _ int) string { return short(o.Name, 0) })
		if got := fmt.Sprint(matches, lo.Map(search.PassedOver, short), search.NearMisses); got != c.want {
			t.Errorf("%q with %v in %v: got %s, want %s", c.name, c.tags, c.subnets, got, c.want)
		}
	}
}
