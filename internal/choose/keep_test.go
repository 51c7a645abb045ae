package choose_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// keepHolding has five types, in this order of price, of which an object holds some. It
// is not adopted, so any type can replace any other; stand_in_test.go has the rules on which may.
func keepHolding(kind capacity.ObjectKind, held string) *keepWorld {
	w := keepNewWorld(kind)
	for name, price := range map[string]string{"c5.large": "0.10", "c6i.large": "0.11", "m5.large": "0.12", "m6i.large": "0.14", "m5.xlarge": "0.20"} {
		w.addType(name, keepZones...)
		w.setPrice(name, price)
	}
	w.request.Limit, w.request.Place.VPCID = 10, "vpc"
	w.deployed = &capacity.Deployed{InstanceTypes: strings.Fields(held)}
	return w
}

// setPrice sets an on-demand price, and spot prices of half that.
func (w *keepWorld) setPrice(name, price string) {
	w.market.OnDemand.ByType[name] = decimal.RequireFromString(price)
	for _, zone := range keepZones {
		w.market.Spot[capacity.Pool{InstanceType: name, ZoneID: zone}] = w.market.OnDemand.ByType[name].Div(decimal.NewFromInt(2))
	}
}

func (w *keepWorld) exclude(names ...string) {
	w.request.Filters = lo.Assign(w.request.Filters, map[string]query.Setting{"excluded_instance_types": {Words: names}})
}

func (w *keepWorld) want(types ...capacity.Type) { w.request.CapacityTypes = types }

type keepCase struct {
	held  string
	given func(*keepWorld)
	// want is the list, or for a single object the type, subnet, capacity type and reservation.
	want   string
	status choose.Status
	// savings is checked if set.
	savings string
	// warned is fragments of the warnings. With none, there must be no warning.
	warned []string
}

func keepCheck(t *testing.T, kind capacity.ObjectKind, describe func(*choose.Result) string, cases map[string]keepCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			w := keepHolding(kind, c.held)
			c.given(w)
			result, err := w.plan()
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(result); got != c.want || result.Held.Status != c.status {
				t.Errorf("got %s (%s), want %s (%s)", got, result.Held.Status, c.want, c.status)
			}
			if got := lo.Ternary(result.Held.SavingsPercent.Valid, result.Held.SavingsPercent.Decimal.String(), "null"); c.savings != "" && got != c.savings {
				t.Errorf("savings are %s, want %s", got, c.savings)
			}
			text := strings.Join(lo.Map(result.Warnings, func(w capacity.Warning, _ int) string { return w.Title + ": " + w.Detail }), "\n")
			if (text == "") != (c.warned == nil) || slices.ContainsFunc(c.warned, func(part string) bool { return !strings.Contains(text, part) }) {
				t.Errorf("want warnings with %q, got:\n%s", c.warned, text)
			}
		})
	}
}

func keepList(r *choose.Result) string { return strings.Join(keepTypeNames(r), " ") }

func TestKeep_repairsAGroup(t *testing.T) {
	const held = "m6i.large m5.large m5.xlarge"
	keepCheck(t, capacity.AutoScalingGroupKind, keepList, map[string]keepCase{
		"nothing deployed is new": {
			given: func(w *keepWorld) { w.deployed, w.request.Limit = nil, 2 },
			want:  "c5.large c6i.large", status: choose.New, savings: "null", warned: []string{`no Auto Scaling group "web" in test-1`, "check the name"},
		},
		"a healthy list keeps its order and length, silently": {held: held, given: func(*keepWorld) {}, want: held, status: choose.Kept, savings: "28.26"},
		"a filtered type is refilled in place": {
			held: held, given: func(w *keepWorld) { w.exclude("m5.large") },
			want: "m6i.large c5.large m5.xlarge", status: choose.Repaired, warned: []string{"m5.large left: rejected by excluded_instance_types", "c5.large came in"},
		},
		"so is one that a zone no longer offers": {
			held: held, given: func(w *keepWorld) { w.catalog.Offered["m6i.large"] = keepZones[1:] },
			want: "c5.large m5.large m5.xlarge", status: choose.Repaired, warned: []string{"m6i.large left: not offered in name-az1"},
		},
		"or that the region no longer has": {
			held: "m4.large m5.large", given: func(*keepWorld) {},
			want: "c5.large m5.large", status: choose.Repaired, warned: []string{"m4.large left: not an instance type of test-1"},
		},
		"or that is marked unavailable": {
			held: held, given: func(w *keepWorld) {
				w.request.Unavailable = []query.Unavailable{{Scope: capacity.Scope{InstanceType: "m5.*"}}}
			},
			want: "m6i.large c5.large c6i.large", status: choose.Repaired, warned: []string{"m5.xlarge left: marked unavailable", "c5.large, c6i.large came in"},
		},
		"a refill is available": {
			held: held, given: func(w *keepWorld) { w.exclude("m5.large"); w.runShort(capacity.Scope{InstanceType: "c5.large"}) },
			want: "m6i.large c6i.large m5.xlarge", status: choose.Repaired, warned: []string{"c6i.large came in"},
		},
		"with nothing to refill it, the list shrinks": {
			held: held, given: func(w *keepWorld) { w.exclude("m5.large", "c*") },
			want: "m6i.large m5.xlarge", status: choose.Repaired, warned: []string{"m5.large left"},
		},
		"reservations that are too small do not fail a refill": {
			held: "m5.large", given: func(w *keepWorld) {
				w.want(capacity.Reserved)
				w.request.Target = keepNumber(3)
				w.reserve("cr-small", "c5.large", "az1", 1, 1)
				w.reserve("cr-large", "m6i.large", "az1", 3, 3)
			},
			want: "m6i.large c5.large", status: choose.Repaired, warned: []string{"m5.large left: no reservation"},
		},
		"a lower limit cuts the tail": {
			held: held, given: func(w *keepWorld) { w.request.Limit = 2 },
			want: "m6i.large m5.large", status: choose.Repaired, warned: []string{"m5.xlarge left: limit is 2"},
		},
		"min_instance_types adds to the tail": {
			held: held, given: func(w *keepWorld) { w.request.MinTypes = 4 },
			want: held + " c5.large", status: choose.Repaired, warned: []string{"c5.large came in: min_instance_types is 4"},
		},
		"min_values takes only the places that it needs": {
			held: held, given: func(w *keepWorld) {
				w.request.Limit = 3
				w.request.Requirements = []node.Requirement{{Key: node.LabelCategory, Operator: node.Exists, MinValues: 2}}
			},
			want: "m6i.large m5.large c5.large", status: choose.Repaired, warned: []string{"m5.xlarge left", "c5.large came in"},
		},
		"a type listed twice counts once": {held: "m5.large m6i.large m5.large", given: func(*keepWorld) {}, want: "m5.large m6i.large", status: choose.Kept},
		"reselect starts over, up to the limit": {
			held: held, given: func(w *keepWorld) { w.keep.Reselect, w.request.Limit = true, 4 },
			want: "c5.large c6i.large m5.large m6i.large", status: choose.Switched, savings: "0",
			warned: []string{"reselect is set", "m5.xlarge left", "c5.large, c6i.large came in", "the order is now"},
		},
		"reselect that finds the same is silent": {
			held: "c5.large", given: func(w *keepWorld) { w.keep.Reselect, w.request.Limit = true, 1 }, want: "c5.large", status: choose.Kept,
		},
		"a bare list says what to write next": {
			held: "m5.large m6i.large", given: func(w *keepWorld) { w.keep.Kind = capacity.TypeListKind; w.exclude("m5.large") },
			want: "c5.large m6i.large", status: choose.Repaired, warned: []string{`set it to ["c5.large", "m6i.large"]`},
		},
	})
}

func TestKeep_savings(t *testing.T) {
	threshold := func(w *keepWorld, percent string) {
		w.request.Limit, w.keep.SwitchAtSavingsPercent = 3, decimal.NewNullDecimal(decimal.RequireFromString(percent))
	}
	keepCheck(t, capacity.AutoScalingGroupKind, keepList, map[string]keepCase{
		"the threshold is inclusive": {
			held: "m5.xlarge", given: func(w *keepWorld) { threshold(w, "50"); w.request.Unit = query.PerInstance },
			want: "c5.large c6i.large m5.large", status: choose.Switched, savings: "50", warned: []string{"saves 50%", "m5.xlarge left"},
		},
		"just under it, nothing moves": {held: "m5.xlarge", given: func(w *keepWorld) { threshold(w, "50.001"); w.request.Unit = query.PerInstance }, want: "m5.xlarge", status: choose.Kept, savings: "50"},
		"without a threshold, it is only reported": {
			held: "m6i.large", given: func(*keepWorld) {}, want: "m6i.large", status: choose.Kept, savings: "28.57",
		},
		"only the cheapest can be compared": {
			held: "m6i.large c5.large m5.large", given: func(w *keepWorld) { threshold(w, "1"); w.keep.CompareCheapest = 1 },
			want: "m6i.large c5.large m5.large", status: choose.Kept, savings: "0",
		},
		"and when those save enough, the whole list is fresh": {
			held: "m6i.large c6i.large", given: func(w *keepWorld) { threshold(w, "9"); w.keep.CompareCheapest = 1 },
			want: "c5.large c6i.large m5.large", status: choose.Switched, savings: "9.09", warned: []string{"saves 9.09%"},
		},
		"without a target, a limited discount is no saving": {
			held: "c5.large", given: func(w *keepWorld) {
				threshold(w, "1")
				w.request.Discounts = []query.Discount{{Percent: keepNumber(100), UpToVCPUs: keepNumber(2), InstanceTypes: []string{"m6i.*"}}}
			},
			want: "c5.large", status: choose.Kept, savings: "0",
		},
		// With one xlarge free, six of each cost 1.00 and 0.72, and two xlarge 0.20.
		"with pods, it covers only its part of the group": {
			held: "m5.xlarge m5.large", given: func(w *keepWorld) {
				w.runPods(6)
				w.request.Discounts = []query.Discount{{Percent: keepNumber(100), UpToVCPUs: keepNumber(4), InstanceTypes: []string{"m5.xlarge"}}}
			},
			want: "m5.xlarge m5.large", status: choose.Kept, savings: "76.74",
		},
		// Six pods need 6 large nodes or 2 xlarge ones, and a group of both needs 6.
		"with pods, whole groups are compared": {
			held: "m5.xlarge m5.large", given: func(w *keepWorld) { w.runPods(6) }, want: "m5.xlarge m5.large", status: choose.Kept, savings: "58.33",
		},
		"as many fresh types count as are held": {
			held: "c5.large m6i.large", given: func(w *keepWorld) { threshold(w, "13") }, want: "c5.large m6i.large", status: choose.Kept, savings: "12.5",
		},
		"prices are per unit": {
			held: "m5.xlarge", given: func(w *keepWorld) {
				threshold(w, "1")
				w.request.Unit, w.deployed.Weights = query.PerVCPU, map[string]int64{"m5.xlarge": 4}
			}, want: "m5.xlarge", status: choose.Kept, savings: "0",
		},
		"and after discounts": {
			held: "m5.xlarge", given: func(w *keepWorld) {
				w.request.Discounts = []query.Discount{{Percent: keepNumber(50), InstanceTypes: []string{"m5.xlarge"}}}
			},
			want: "m5.xlarge", status: choose.Kept, savings: "0",
		},
		"a threshold of 0 does not reorder": {
			held: "c6i.large c5.large", given: func(w *keepWorld) { threshold(w, "0") }, want: "c6i.large c5.large", status: choose.Kept, savings: "0",
		},
		"an unpriced type has no savings": {
			held: "m5.xlarge", given: func(w *keepWorld) { threshold(w, "1"); delete(w.market.OnDemand.ByType, "m5.xlarge") },
			want: "m5.xlarge", status: choose.Kept, savings: "null", warned: []string{"no on-demand price"},
		},
		"a reservation that holds the target is free": {
			held: "c5.large", given: func(w *keepWorld) {
				w.want(capacity.Reserved, capacity.OnDemand)
				w.request.Target = keepNumber(2)
				w.reserve("cr-1", "m5.large", "az1", 2, 2)
			},
			want: "c5.large", status: choose.Kept, savings: "100",
		},
		"one that does not is not": {
			held: "c5.large", given: func(w *keepWorld) {
				w.want(capacity.Reserved, capacity.OnDemand)
				w.request.Target = keepNumber(3)
				w.reserve("cr-1", "m5.large", "az1", 2, 2)
			},
			want: "c5.large", status: choose.Kept, savings: "0",
		},
	})
}

func TestKeep_whatTheMarketDoesMovesAGroupOnlyWithTheSwitch(t *testing.T) {
	const held = "m6i.large m5.xlarge m5.large"
	cases := map[string]keepCase{}
	for why, strike := range map[string]func(*keepWorld){
		"a launch failed recently": func(w *keepWorld) { w.runShort(capacity.Scope{InstanceType: "m5.xlarge", Zone: "az2"}) },
		"no on-demand price":       func(w *keepWorld) { delete(w.market.OnDemand.ByType, "m5.xlarge") },
		"costs over 0.15":          func(w *keepWorld) { w.request.MaxPrice = decimal.NewNullDecimal(decimal.New(15, -2)) },
		"the on-demand vCPU quota is 0": func(w *keepWorld) {
			w.catalog.Type("m5.xlarge").Category = "x"
			w.market.Quotas[capacity.Quota{Class: "x", Market: capacity.OnDemand}] = 0
		},
	} {
		cases[why] = keepCase{held: held, given: strike, want: held, status: choose.Kept, warned: []string{"m5.xlarge: " + why, "Set switch_on_shortage"}}
		cases[why+", with the switch"] = keepCase{
			held: held, given: func(w *keepWorld) { strike(w); w.keep.SwitchOnShortage = true },
			want: "m6i.large c5.large m5.large", status: choose.Switched, warned: []string{"switch_on_shortage is set", "m5.xlarge left: " + why, "c5.large came in"},
		}
	}
	cases["nothing to switch to"] = keepCase{
		held: held, given: func(w *keepWorld) { clear(w.market.OnDemand.ByType); w.keep.SwitchOnShortage = true },
		want: held, status: choose.Kept, warned: []string{"Nothing available could replace it"},
	}
	keepCheck(t, capacity.AutoScalingGroupKind, keepList, cases)
}

func TestKeep_impairedZone(t *testing.T) {
	subnets := func(r *choose.Result) string { return strings.Join(r.UsableSubnetIDs, " ") }
	keepCheck(t, capacity.AutoScalingGroupKind, subnets, map[string]keepCase{
		"stays": {
			held: "m5.large", given: func(w *keepWorld) { w.catalog.Zones[0].Impaired = true },
			want: "az1-a az1-b az2-a az2-b az3-a az3-b", status: choose.Kept, warned: []string{"name-az1 (az1) is impaired"},
		},
		"leaves with the switch": {
			held: "m5.large", given: func(w *keepWorld) { w.catalog.Zones[0].Impaired, w.keep.SwitchOnShortage = true, true },
			want: "az2-a az2-b az3-a az3-b", status: choose.Kept, warned: []string{"does without it"},
		},
	})
}

func TestKeep_nodeGroupCapacityType(t *testing.T) {
	describe := func(r *choose.Result) string { return keepList(r) + " " + r.Selected.EKSCapacityType() }
	keepCheck(t, capacity.NodeGroupKind, describe, map[string]keepCase{
		"is held although spot is cheaper": {
			held: "c5.large", given: func(w *keepWorld) {
				w.want(capacity.Spot, capacity.OnDemand)
				w.buy("ON_DEMAND")
			},
			want: "c5.large ON_DEMAND", status: choose.Kept, savings: "50",
		},
		"follows an edit, and the types stay": {
			held: "m5.large", given: func(w *keepWorld) { w.want(capacity.Spot); w.buy("ON_DEMAND") },
			want: "m5.large SPOT", status: choose.Repaired, warned: []string{"from on-demand to spot"},
		},
		"is the next best where the best has too few types": {
			given: func(w *keepWorld) {
				w.want(capacity.Spot, capacity.OnDemand)
				w.deployed, w.request.Limit = nil, 1
				w.runShort(capacity.Scope{InstanceType: "*.*", Zone: "az1", CapacityType: capacity.Spot})
			},
			want: "c5.large ON_DEMAND", status: choose.New, warned: []string{"no node group"},
		},
	})
}
