package choose_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

func keepOffering(r *choose.Result) string {
	o := r.Selected
	switch {
	case o == nil:
		return "none"
	case o.InstanceType.Name != r.Types[0].Name:
		return "a type that does not lead the list"
	}
	return strings.TrimSpace(fmt.Sprintln(o.InstanceType.Name, o.SubnetID, o.CapacityType, o.ReservationID()))
}

// template deploys m5.large in the second subnet of the second zone.
func (w *keepWorld) template(reservationID string) {
	launchFrom(w.deployed, capacity.TemplateVersion{InstanceType: "m5.large", Zone: "name-az2", SubnetID: "az2-b", ReservationID: reservationID})
}

func (w *keepWorld) runOwn(states ...string) {
	for _, state := range states {
		w.deployed.Instances = append(w.deployed.Instances, capacity.Instance{ReservationID: "cr-1", State: state})
	}
}

func TestKeep_single(t *testing.T) {
	const deployed = "m5.large az2-b on-demand"
	keepCheck(t, capacity.LaunchTemplateKind, keepOffering, map[string]keepCase{
		"holds all that the object fixes": {
			given: func(w *keepWorld) { w.template(""); w.want(capacity.Spot, capacity.OnDemand) }, want: deployed, status: choose.Kept, savings: "58.33",
		},
		"and lets the rest follow the market": {
			given: func(w *keepWorld) {
				launchFrom(w.deployed, capacity.TemplateVersion{InstanceType: "m5.large", MarketType: "spot"})
				w.want(capacity.Spot)
				w.request.ZoneMatch = query.AnyZone
				w.runShort(capacity.Scope{InstanceType: "m5.large", Zone: "az1"})
			},
			want: "m5.large az2-a spot", status: choose.Kept,
		},
		"with no zone of its own, a shortage in any zone warns": {
			held: "m5.large", given: func(w *keepWorld) { w.runShort(capacity.Scope{InstanceType: "m5.large", Zone: "az3"}) },
			want: "m5.large az1-a on-demand", status: choose.Kept, warned: []string{"m5.large: a launch failed recently in name-az3"},
		},
		"with one, the others do not matter": {
			given: func(w *keepWorld) { w.template(""); w.runShort(capacity.Scope{InstanceType: "m5.large", Zone: "az3"}) }, want: deployed, status: choose.Kept,
		},
		"nor does what the others sell": {
			given: func(w *keepWorld) { w.template(""); w.catalog.Offered["m5.large"] = keepZones[1:] }, want: deployed, status: choose.Kept,
		},
		"but its own zone must sell the type": {
			given: func(w *keepWorld) { w.template(""); w.catalog.Offered["m5.large"] = keepZones[:1] },
			want:  "c5.large az2-b on-demand", status: choose.Repaired, warned: []string{"m5.large left: not offered in name-az2"},
		},
		"a template with no type is new": {given: func(*keepWorld) {}, want: "c5.large az1-a on-demand", status: choose.New, warned: []string{"names no instance type"}},
		"a filtered type goes": {
			given: func(w *keepWorld) { w.template(""); w.exclude("m5.*") },
			want:  "c5.large az2-b on-demand", status: choose.Repaired, warned: []string{"m5.large left: rejected by excluded", "c5.large came in"},
		},
		"a new place keeps the type": {
			given: func(w *keepWorld) { w.template(""); w.request.Place.Zones = []string{"az3"} },
			want:  "m5.large az3-a on-demand", status: choose.Repaired, warned: []string{"the zone goes from name-az2 to name-az3"},
		},
		"even through a shortage": {
			given: func(w *keepWorld) {
				w.template("")
				w.request.Place.Zones = []string{"az3"}
				w.runShort(capacity.Scope{InstanceType: "m5.large"})
			},
			want: "m5.large az3-a on-demand", status: choose.Repaired, warned: []string{"m5.large: a launch failed"},
		},
		"a full subnet warns": {
			given: func(w *keepWorld) { w.template(""); w.subnets[3].Unusable = "is full" }, want: deployed, status: choose.Kept, warned: []string{"az2-b is not usable"},
		},
		"a switch within one type says why": {
			given: func(w *keepWorld) {
				w.template("")
				w.exclude("c*")
				w.want(capacity.Spot, capacity.OnDemand)
				w.runShort(capacity.Scope{CapacityType: capacity.OnDemand})
				w.keep.SwitchOnShortage = true
			},
			want: "m5.large az2-b spot", status: choose.Switched, warned: []string{"as deployed, m5.large: a launch failed recently in name-az2"},
		},
		"not even a shortage moves it to another zone": {
			given: func(w *keepWorld) {
				w.template("")
				w.exclude("c*")
				w.catalog.Zones[1].Impaired, w.keep.SwitchOnShortage = true, true
			},
			want: deployed, status: choose.Kept, warned: []string{"the zone is impaired in name-az2", "Nothing available could replace it"},
		},
		"savings switch it": {
			given: func(w *keepWorld) { w.template(""); w.keep.SwitchAtSavingsPercent = keepNumber(15) },
			want:  "c5.large az2-b on-demand", status: choose.Switched, savings: "16.66", warned: []string{"saves 16.66%"},
		},
	})
}

func TestKeep_reservations(t *testing.T) {
	// Each case wants two instances, from reservations or on demand.
	wantingTwo := func(more func(*keepWorld)) func(*keepWorld) {
		return func(w *keepWorld) {
			w.want(capacity.Reserved, capacity.OnDemand)
			w.request.Target = keepNumber(2)
			more(w)
		}
	}
	const reserved, onDemand = "m5.large az2-b reserved cr-1", "m5.large az2-b on-demand"
	keepCheck(t, capacity.LaunchTemplateKind, keepOffering, map[string]keepCase{
		"our own instances are room": {
			given: wantingTwo(func(w *keepWorld) {
				w.template("cr-1")
				w.reserve("cr-1", "m5.large", "az2", 2, 0)
				w.runOwn("running", "pending")
				w.keep.SwitchOnShortage = true
			}),
			want: reserved, status: choose.Kept, savings: "0",
		},
		"stopped ones are not": {
			given: wantingTwo(func(w *keepWorld) {
				w.template("cr-1")
				w.reserve("cr-1", "m5.large", "az2", 2, 0)
				w.runOwn("running", "stopped")
			}),
			want: reserved, status: choose.Kept, savings: "16.66", warned: []string{"cr-1 has room for 1 of 2"},
		},
		"one that is gone is replaced": {
			given: wantingTwo(func(w *keepWorld) {
				w.template("cr-1")
				w.exclude("c*")
				w.reserve("cr-1", "m5.large", "az2", 2, 2).State = "expired"
			}),
			want: onDemand, status: choose.Repaired, warned: []string{"from cr-1 to none", "reservation cr-1 is expired"},
		},
		"one that holds the target displaces on-demand, the held type first": {
			given: wantingTwo(func(w *keepWorld) {
				w.template("")
				w.reserve("cr-0", "c5.large", "az2", 2, 2)
				w.reserve("cr-1", "m5.large", "az2", 2, 2)
			}),
			want: reserved, status: choose.Switched, warned: []string{"reservation cr-1 can hold the target"},
		},
		"one in another zone does not": {
			given: wantingTwo(func(w *keepWorld) { w.template(""); w.reserve("cr-1", "m5.large", "az3", 2, 2) }), want: onDemand, status: choose.Kept,
		},
		"one that is too small does not": {
			given: wantingTwo(func(w *keepWorld) { w.template(""); w.reserve("cr-1", "m5.large", "az2", 2, 1) }), want: onDemand, status: choose.Kept,
		},
		"nothing displaces an instance": {
			given: wantingTwo(func(w *keepWorld) {
				w.keep.Kind = capacity.InstanceKind
				w.template("")
				w.reserve("cr-1", "m5.large", "az2", 2, 2)
			}),
			want: onDemand, status: choose.Kept, savings: "100",
		},
		"an instance that an open reservation took in has nothing to save": {
			given: wantingTwo(func(w *keepWorld) {
				w.keep.Kind, w.keep.SwitchAtSavingsPercent = capacity.InstanceKind, keepNumber(5)
				w.template("")
				w.reserve("cr-0", "c5.large", "az1", 2, 2)
				w.reserve("cr-1", "m5.large", "az2", 2, 1)
				w.runOwn("running")
			}),
			want: onDemand, status: choose.Kept, savings: "0",
		},
		"a group stays in the one that its instances use": {
			held: "m5.large", given: wantingTwo(func(w *keepWorld) {
				w.keep.Kind = capacity.NodeGroupKind
				w.reserve("cr-0", "m5.large", "az1", 2, 2)
				w.reserve("cr-1", "m5.large", "az2", 2, 0)
				w.runOwn("running", "running")
			}),
			want: "m5.large az2-a reserved cr-1", status: choose.Kept,
		},
		"a node group's on-demand template does not drift into one": {
			given: wantingTwo(func(w *keepWorld) {
				w.keep.Kind = capacity.NodeGroupKind
				w.template("")
				w.reserve("cr-1", "m5.large", "az2", 2, 2)
			}),
			want: onDemand, status: choose.Kept,
		},
		"a group spread over small ones selects none, silently": {
			held: "m5.large", given: wantingTwo(func(w *keepWorld) {
				w.keep.Kind, w.request.MinTypes = capacity.AutoScalingGroupKind, 0
				w.want(capacity.Reserved)
				w.reserve("cr-0", "m5.large", "az1", 1, 1)
				w.reserve("cr-1", "m5.large", "az2", 1, 1)
			}),
			want: "none", status: choose.Kept,
		},
		"a bare list cannot tell its own instances": {
			held: "m5.large", given: wantingTwo(func(w *keepWorld) { w.keep.Kind = capacity.TypeListKind }),
			want: "m5.large az1-a on-demand", status: choose.Kept, warned: []string{"Applying this plan can undo it"},
		},
	})
}
