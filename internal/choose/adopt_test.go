package choose_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

func weightedList(r *choose.Result) string {
	return strings.Join(lo.Map(r.Types, func(t choose.ChosenType, _ int) string { return fmt.Sprint(t.Name, "=", t.Weight) }), " ")
}

func TestKeep_weights(t *testing.T) {
	const held = "m5.large m5.xlarge"
	weighted := func(large, xlarge int64, more func(*keepWorld)) func(*keepWorld) {
		return func(w *keepWorld) {
			w.deployed.Weights, w.keep.Adopt = map[string]int64{"m5.large": large, "m5.xlarge": xlarge}, true
			more(w)
		}
	}
	keepCheck(t, capacity.AutoScalingGroupKind, weightedList, map[string]keepCase{
		"are adopted": {held: held, given: weighted(1, 2, func(*keepWorld) {}), want: "m5.large=1 m5.xlarge=2", status: choose.Kept},
		"are erased under adopt = false": {
			held: held, given: weighted(1, 2, func(w *keepWorld) { w.keep.Adopt = false }),
			want: "m5.large=0 m5.xlarge=0", status: choose.Repaired, warned: []string{"the weights go from 1, 2 to none", "1.5 times the vCPUs"},
		},
		"give way to capacity_unit": {
			held: held, given: weighted(1, 2, func(w *keepWorld) { w.request.Unit = query.PerVCPU }),
			want: "m5.large=2 m5.xlarge=4", status: choose.Repaired, warned: []string{"is repaired: half the vCPUs"},
		},
		"that follow both vCPUs and memory pass to a type of the same ratio": {
			held: held, given: weighted(3, 6, func(w *keepWorld) { w.exclude("m5.xlarge") }),
			want: "m5.large=3 m6i.large=3", status: choose.Repaired, warned: []string{"m6i.large came in"},
		},
		"never pass to a type with less memory": {
			held: held, given: weighted(3, 6, func(w *keepWorld) { w.exclude("m5.xlarge", "m6i.*") }),
			want: "m5.large=3", status: choose.Repaired, warned: []string{"1 of 2 types left"},
		},
		"keep out a type that has less than one unit": {
			held: held, given: weighted(1, 2, func(w *keepWorld) {
				w.exclude("m6i.*")
				w.setPrice("c5.large", "0.01")
				w.keep.SwitchAtSavingsPercent = keepNumber(5)
			}),
			want: "m5.large=1 m5.xlarge=2", status: choose.Kept, savings: "0",
		},
		"by memory do too": {
			held: "c5.large m5.large", given: func(w *keepWorld) {
				w.deployed.Weights, w.keep.Adopt = map[string]int64{"c5.large": 1, "m5.large": 2}, true
				w.exclude("c*")
			},
			want: "m6i.large=2 m5.large=2", status: choose.Repaired, warned: []string{"m6i.large came in"},
		},
		"that follow nothing pass to a type of the same size": {
			held: held, given: weighted(2, 3, func(w *keepWorld) { w.exclude("m5.xlarge") }),
			want: "m5.large=2 m6i.large=2", status: choose.Repaired, warned: []string{"m6i.large came in"},
		},
	})
}

func TestKeep_typeThatOneZoneLacks(t *testing.T) {
	const held = "m6i.large m5.large"
	lacking := func(match query.ZoneMatch) func(*keepWorld) {
		return func(w *keepWorld) {
			w.catalog.Offered["m6i.large"], w.keep.Adopt, w.request.ZoneMatch = keepZones[1:], true, match
		}
	}
	describe := func(r *choose.Result) string { return fmt.Sprint(keepList(r), " in ", len(r.UsableSubnetIDs)) }
	keepCheck(t, capacity.AutoScalingGroupKind, describe, map[string]keepCase{
		"is adopted, and takes no subnet away": {held: held, given: lacking(""), want: held + " in 6", status: choose.Kept, savings: "0"},
		"unless zone_match says otherwise": {
			held: held, given: lacking(query.AllZones), want: "m5.xlarge m5.large in 6", status: choose.Repaired, warned: []string{"not offered in name-az1"},
		},
	})
}

func TestKeep_onRepair(t *testing.T) {
	const held = "m6i.large m4.large m5.large"
	describe := func(r *choose.Result) string {
		return keepList(r) + " " + r.Selected.EKSCapacityType() + " " + strings.Join(r.UsableSubnetIDs, " ")
	}
	warn := func(more func(*keepWorld)) func(*keepWorld) {
		return func(w *keepWorld) {
			w.keep.OnRepair, w.request.Place.SubnetIDs = query.WarnOfRepair, []string{"az1-a", "az2-a"}
			w.buy("SPOT")
			more(w)
		}
	}
	keepCheck(t, capacity.NodeGroupKind, describe, map[string]keepCase{
		"warn holds even what no longer exists": {
			held: held, given: warn(func(w *keepWorld) { w.exclude("m5.*") }), want: held + " SPOT az1-a az2-a", status: choose.Kept,
			warned: []string{"is held, but needs a repair: half the memory, on-demand instead of spot", "m4.large left: not an instance type", "m5.large left: rejected by excluded"},
		},
		"and what nothing could replace": {
			held: held, given: warn(func(w *keepWorld) { w.exclude("*") }), want: held + " SPOT az1-a az2-a", status: choose.Kept,
			warned: []string{"m6i.large is not permitted", "no repair is possible"},
		},
		"without bringing back a zone that is marked unavailable": {
			held: held, given: warn(func(w *keepWorld) { w.request.Unavailable = []query.Unavailable{{Scope: capacity.Scope{Zone: "az1"}}} }),
			want: held + " SPOT az2-a", status: choose.Kept, warned: []string{"is held, but needs a repair", "is left out"},
		},
		"or one that does not offer a held type": {
			held: held, given: warn(func(w *keepWorld) {
				w.request.ZoneMatch, w.catalog.Offered["m5.large"] = query.AnyZone, keepZones[1:]
				w.exclude("m5.*")
			}),
			want: held + " SPOT az2-a", status: choose.Kept, warned: []string{"is held, but needs a repair"},
		},
		"or one in which only that type is marked": {
			held: held, given: warn(func(w *keepWorld) {
				w.request.ZoneMatch, w.request.Unavailable = query.AnyZone, []query.Unavailable{{Scope: capacity.Scope{InstanceType: "m5.large", Zone: "az1"}}}
				w.want(capacity.Spot)
				w.exclude("m5.*")
			}),
			want: held + " SPOT az2-a", status: choose.Kept, warned: []string{"is held, but needs a repair"},
		},
		"or one without a reservation, if only those are wanted": {
			held: "m5.large", given: warn(func(w *keepWorld) {
				w.buy("ON_DEMAND")
				w.want(capacity.Reserved)
				w.reserve("cr-1", "m5.large", "az2", 2, 2)
				w.exclude("m5.*")
			}),
			want: "m5.large ON_DEMAND az2-a", status: choose.Kept, warned: []string{"is held, but needs a repair"},
		},
		"and without losing the zones of a type that is marked unavailable": {
			held: held, given: warn(func(w *keepWorld) {
				w.request.Unavailable = []query.Unavailable{{Scope: capacity.Scope{InstanceType: "m5.large"}}}
			}),
			want: held + " SPOT az1-a az2-a", status: choose.Kept, warned: []string{"is held, but needs a repair"},
		},
		"a switch is not a repair": {
			held: "m6i.large", given: warn(func(w *keepWorld) {
				w.want(capacity.Spot)
				w.request.Limit, w.keep.OnRepair, w.keep.SwitchAtSavingsPercent = 1, query.RefuseRepair, keepNumber(5)
			}),
			want: "c5.large SPOT az1-a az2-a", status: choose.Switched, warned: []string{"is switched"},
		},
	})

	w := keepHolding(capacity.AutoScalingGroupKind, held)
	w.keep.OnRepair, w.keep.SwitchAtSavingsPercent = query.RefuseRepair, keepNumber(0)
	_, err := w.plan()
	if _, ok := errors.AsType[*choose.RepairError](err); !ok || !strings.Contains((wording.Face{}).Error(err).Detail, "m4.large left") {
		t.Errorf("want the repair refused, although a switch would hide it, got: %v", err)
	}
}

func TestKeep_reservationGroup(t *testing.T) {
	targeting := func(more func(w *keepWorld, member func(id, name string, free int64))) func(*keepWorld) {
		return func(w *keepWorld) {
			launchFrom(w.deployed, capacity.TemplateVersion{InstanceType: "m5.large", ReservationGroupARN: keepGroup})
			w.keep.Adopt, w.request.Target = true, keepNumber(2)
			more(w, func(id, name string, free int64) { w.reserve(id, name, "az2", 2, free).GroupARNs = []string{keepGroup} })
		}
	}
	keepCheck(t, capacity.LaunchTemplateKind, keepOffering, map[string]keepCase{
		"is held while a member is usable": {
			given: targeting(func(_ *keepWorld, member func(string, string, int64)) {
				member("cr-0", "c5.large", 2)
				member("cr-1", "m5.large", 2)
			}),
			want: "m5.large az2-a reserved cr-1", status: choose.Kept,
		},
		"whose members hold the target together": {
			given: targeting(func(_ *keepWorld, member func(string, string, int64)) {
				member("cr-0", "m5.large", 1)
				member("cr-1", "m5.large", 1)
			}),
			want: "m5.large az2-a reserved cr-0", status: choose.Kept, savings: "0",
		},
		"moves to the type of the members that are left": {
			given: targeting(func(_ *keepWorld, member func(string, string, int64)) { member("cr-0", "m6i.large", 2) }),
			want:  "m6i.large az2-a reserved cr-0", status: choose.Switched, warned: []string{"reservation cr-0 can hold the target"},
		},
	})
}
