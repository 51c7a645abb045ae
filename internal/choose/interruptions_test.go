package choose_test

import (
	"cmp"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

// spotWorld asks for spot, and holds nothing yet. Each row is a type, its price in cents and its band, which is 0 without data.
func spotWorld(limit int, premium int64, rows ...string) *keepWorld {
	w := keepNewWorld(capacity.TypeListKind)
	w.keep, w.request.CapacityTypes, w.request.Limit, w.request.SpotPremiumPercent = nil, []capacity.Type{capacity.Spot}, limit, keepNumber(premium)
	for _, row := range rows {
		var name string
		var cents, band int64
		lo.Must(fmt.Sscan(row, &name, &cents, &band))
		w.addType(name, keepZones...)
		w.setSpot(name, cents, band)
	}
	return w
}

func (w *keepWorld) setSpot(name string, cents, band int64) {
	for _, zone := range w.catalog.Offered[name] {
		w.market.Spot[capacity.Pool{InstanceType: name, ZoneID: zone}] = decimal.New(cents, -2)
	}
	if delete(w.market.Interruptions, name); band > 0 {
		w.market.Interruptions[name] = band
	}
}

func (w *keepWorld) holding(types string) *keepWorld {
	w.keep, w.deployed = &query.Keep{Kind: capacity.TypeListKind}, &capacity.Deployed{InstanceTypes: strings.Fields(types)}
	return w
}

func (w *keepWorld) expectTypes(t *testing.T, want string) *choose.Result {
	t.Helper()
	result, err := w.plan()
	if err != nil {
		t.Fatal(err)
	}
	stockEqual(t, "types", stockChosen(result), want)
	return result
}

var spotRows = []string{"m5.large 100 100", "m5a.large 100 0", "m6a.large 110 20", "m6i.large 120 5", "m7a.large 121 5", "m7i.large 200 5"}

func TestPremiumBuysFewerInterruptions(t *testing.T) {
	for premium, want := range map[int64]string{
		0: "m5.large m5a.large", 4: "m5.large m5a.large", 5: "m5.large m6a.large", 10: "m5.large m6i.large", 15: "m6a.large m6i.large", 100: "m6i.large m7a.large",
	} {
		t.Run(fmt.Sprint(premium), func(t *testing.T) { spotWorld(2, premium, spotRows...).expectTypes(t, want) })
	}
}

func TestPremiumOfZeroOnlyShowsTheBands(t *testing.T) {
	result := spotWorld(2, 0, "m5.large 100 100", "m5a.large 100 0", "m5n.large 100 5").expectTypes(t, "m5.large m5a.large")
	stockEqual(t, "bands", result.InterruptionPercent, map[string]int64{"m5.large": 100, "m5a.large": 0})
}

func TestPremiumIsNamedForATypeThatItPassesOver(t *testing.T) {
	w := spotWorld(2, 15, spotRows...)
	w.request.Explain = []string{"m5.large", "m7i.large"}
	why := w.expectTypes(t, "m6a.large m6i.large").Explanations
	if !strings.Contains(why["m5.large"], "left out by spot_premium_percent") || !strings.Contains(why["m7i.large"], "left out by limit") {
		t.Error(why)
	}
}

func TestPremiumKnowsNothingOfALocalZone(t *testing.T) {
	w := spotWorld(1, 50, spotRows...)
	w.catalog.Zones[0].Type, w.request.Place.Zones = "local-zone", keepZones[:1]
	stockEqual(t, "bands", w.expectTypes(t, "m5.large").InterruptionPercent, map[string]int64{"m5.large": 0})
}

func TestPremiumKeepsAReservedTypeWhateverItsBand(t *testing.T) {
	w := spotWorld(2, 25, spotRows...)
	w.request.CapacityTypes = []capacity.Type{capacity.Reserved, capacity.Spot}
	w.reserve("cr-1", "m5.large", "az1", 5, 5)
	w.expectTypes(t, "m5.large m6i.large")
}

func TestPremiumGoesToTheOneOfferingOfAnInstance(t *testing.T) {
	w := spotWorld(10, 10, spotRows...)
	w.keep = &query.Keep{Kind: capacity.InstanceKind, Name: "web"}
	stockEqual(t, "selected", lo.Must(w.plan()).Selected.InstanceType.Name, "m6a.large")
}

func TestPremiumOfARepairIsOnTheNewTypesAlone(t *testing.T) {
	w := spotWorld(2, 10, spotRows...).holding("m4.large m7i.large")
	// The premium on the whole list would pay for m6i.large.
	w.expectTypes(t, "m6a.large m7i.large")
}

func TestPremiumIsNoSaving(t *testing.T) {
	w := spotWorld(2, 15, spotRows...).holding("m6a.large m6i.large")
	w.keep.SwitchAtSavingsPercent = keepNumber(5)
	w.setSpot("m5.large", 100, 5)
	w.setSpot("m5a.large", 100, 5)
	stockEqual(t, "the saving after bands have moved", w.expectTypes(t, "m6a.large m6i.large").Held.SavingsPercent.Decimal.String(), "0")

	// The held list's mean is 1.15, and a fresh one's may be 0.92.
	w.setSpot("m5.large", 80, 5)
	w.setSpot("m5a.large", 80, 5)
	stockEqual(t, "the saving after prices have moved", w.expectTypes(t, "m5.large m5a.large").Held.SavingsPercent.Decimal.String(), "20")
}

func TestKeepLaw_theAdvisorMovesNothing(t *testing.T) {
	keepStories(t, choose.Kept, func(s *keepStory) {
		s.deployed, s.request.MaxSpotInterruptionPercent = nil, decimal.NullDecimal{}
		s.request.SpotPremiumPercent, s.keep.SwitchAtSavingsPercent = keepNumber(keepPick[int64](s.keepDice, "premium", 60, 20, 100)), keepNumber(0)
		// An apply takes room in reservations, which is a change of price.
		if s.market.Reservations = nil; !s.deploy() {
			return
		}
		for range 3 {
			for _, name := range s.typeNames() {
				s.market.Interruptions[name] = keepPick[int64](s.keepDice, "band", 5, 100, 10, 20)
			}
			s.expectEmpty(s.mustPlan())
		}
		s.seen[string(choose.Kept)]++
	})
}

func TestPremiumMovesAnInstanceWithinItsZone(t *testing.T) {
	w := spotWorld(10, 10, spotRows...)
	w.keep, w.deployed = &query.Keep{Kind: capacity.InstanceKind, Name: "web", Reselect: true, Adopt: true}, capacity.Instance{InstanceType: "m7i.large", Zone: "name-az2", Lifecycle: "spot"}.Deployed()
	w.request.Filters["allowed_instance_types"] = query.Setting{Words: w.typeNames()}
	selected := lo.Must(w.plan()).Selected
	stockEqual(t, "selected", selected.InstanceType.Name+" "+selected.Zone.ID, "m6a.large az2")
}

func TestMinFamiliesRepairsAListByItsRepeatedFamily(t *testing.T) {
	w := spotWorld(3, 0, "m5.large 10 5", "m5.xlarge 20 5", "m6i.large 30 5", "m6a.large 35 5", "c5.large 40 5").holding("m5.large m5.xlarge c5.large")
	w.request.MinFamilies = 3
	w.expectTypes(t, "m5.large m6i.large c5.large")
}

func TestMinFamilies(t *testing.T) {
	rows := []string{"m5.large 10 5", "m5.xlarge 20 5", "m5.2xlarge 30 5", "m6i.large 40 5", "c5.2xlarge 50 5"}
	w := spotWorld(3, 0, rows...)
	w.request.MinFamilies = 2
	w.expectTypes(t, "m5.large m5.xlarge m6i.large")

	w.request.Limit, w.request.MinFamilies = 4, 4
	if _, err := w.plan(); err == nil || !strings.HasPrefix(err.Error(), "min_families is 4, and the best 4 of 5 matching types have 3.") {
		t.Errorf("error = %v", err)
	}
}

// spotList is what exhaustive search judges a list by.
type spotList struct {
	interruptions int64
	cost          decimal.Decimal
}

func subsetsOf(names []string, length int) (lists [][]string) {
	for subset := range uint(1) << len(names) {
		if bits.OnesCount(subset) == length {
			lists = append(lists, lo.Filter(names, func(_ string, i int) bool { return subset>>i&1 == 1 }))
		}
	}
	return lists
}

func TestPremiumAgreesWithExhaustiveSearch(t *testing.T) {
	improved := 0
	proptest.Check(t, func(t *rapid.T) {
		// rapid favours small numbers, which would give most types one price and one band.
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		w := spotWorld(1+random.IntN(6), rapid.SampledFrom([]int64{20, 10, 5, 50, 1}).Draw(t, "premium"))
		cents := map[string]int64{}
		for _, family := range []string{"c5", "m5", "m6i", "r5"} {
			for size, vcpus := range map[string]int64{"large": 2, "xlarge": 4, "2xlarge": 8} {
				cents[family+"."+size] = vcpus
			}
		}
		names := slices.Sorted(slices.Values(lo.Keys(cents)))
		w.request.Unit = rapid.SampledFrom([]query.Unit{query.PerVCPU, ""}).Draw(t, "unit")
		cost := map[string]decimal.Decimal{}
		for _, name := range names {
			price := 10 + random.Int64N(12)
			w.addType(name, lo.Without(keepZones, keepZones[random.IntN(3)], keepZones[random.IntN(3)])...)
			w.setSpot(name, price*lo.Ternary(w.request.Unit == "", 1, cents[name]), []int64{0, 5, 10, 15, 20, 100}[random.IntN(6)])
			cost[name] = decimal.NewFromInt(price)
		}
		labels := map[string]func(string) []string{
			node.LabelFamily: func(name string) []string { return strings.Split(name, ".")[:1] },
			node.LabelSize:   func(name string) []string { return strings.Split(name, ".")[1:] },
			node.LabelZoneID: func(name string) []string { return w.catalog.Offered[name] },
		}
		least := map[string]int{node.LabelFamily: random.IntN(min(w.request.Limit, 4) + 1)}
		w.request.MinFamilies = least[node.LabelFamily]
		for _, key := range []string{node.LabelSize, node.LabelZoneID} {
			least[key] = random.IntN(min(w.request.Limit, 3) + 1)
			w.request.Requirements = append(w.request.Requirements, varietyOf(key, least[key]))
		}
		varied := func(list []string) bool {
			return lo.EveryBy(lo.Keys(least), func(key string) bool {
				return len(lo.Uniq(lo.FlatMap(list, func(name string, _ int) []string { return labels[key](name) }))) >= least[key]
			})
		}
		judge := func(list []string) (sum spotList) {
			for _, name := range list {
				sum = spotList{sum.interruptions + cmp.Or(w.market.Interruptions[name], 100), sum.cost.Add(cost[name])}
			}
			return sum
		}

		result, err := w.plan()
		premium := w.request.SpotPremiumPercent.Decimal
		w.request.SpotPremiumPercent = decimal.NullDecimal{}
		byPrice, errByPrice := w.plan()
		if (err == nil) != (errByPrice == nil) {
			t.Fatalf("error = %v, and without the premium %v", err, errByPrice)
		} else if err != nil {
			return
		}
		cheapest := judge(byPrice.Names())
		best, budget := cheapest, cheapest.cost.Add(cheapest.cost.Mul(premium).Shift(-2))
		for _, list := range subsetsOf(names, w.request.Limit) {
			if sum := judge(list); sum.cost.LessThanOrEqual(budget) && cmp.Or(cmp.Compare(sum.interruptions, best.interruptions), sum.cost.Cmp(best.cost)) < 0 && varied(list) {
				best = sum
			}
		}
		if got := judge(result.Names()); got.interruptions != best.interruptions || !got.cost.Equal(best.cost) || len(result.Types) != w.request.Limit || !varied(result.Names()) {
			t.Fatalf("chose %v at %v, and the best is %v", result.Names(), got, best)
		}
		improved += lo.Ternary(best.interruptions < cheapest.interruptions, 1, 0)
	})
	if improved < 30 {
		t.Errorf("the premium changed only %d lists", improved)
	}
}

func TestPremiumWithPodsPricesEveryTypeAtTheGroupsNodeCount(t *testing.T) {
	// Six pods take two xlarge nodes. One 2xlarge would hold them, but the group launches two of those as well.
	w := spotWorld(2, 10, "m5.xlarge 100 100", "m5a.xlarge 100 100", "m6i.xlarge 120 20", "m6i.2xlarge 210 5", "m7i.large 50 5")
	w.runPods(6)
	stockEqual(t, "nodes", w.expectTypes(t, "m5.xlarge m6i.xlarge").NodeCount, 2)
}

// BenchmarkPremium searches every type of the built-in catalog, in a market where the cheaper are interrupted more.
func BenchmarkPremium(b *testing.B) {
	for _, c := range []struct{ limit, families, sizes int }{{10, 0, 0}, {40, 0, 0}, {40, 30, 0}, {40, 40, 0}, {40, 30, 14}, {20, 15, 12}, {200, 0, 0}, {200, 80, 0}} {
		for _, premium := range []int64{0, 10} {
			b.Run(fmt.Sprintf("%+v/premium %d", c, premium), func(b *testing.B) {
				w, random := spotWorld(c.limit, premium), rand.New(rand.NewPCG(1, 1))
				w.catalog.Types, w.request.Unit, w.request.MinFamilies = stockTypes(), query.PerVCPU, c.families
				w.request.Requirements = []node.Requirement{varietyOf(node.LabelSize, c.sizes), {Key: node.LabelArch, Operator: node.Exists}}
				ofFamily := map[string]int64{}
				for _, t := range w.catalog.Types {
					band := random.Int64N(5)
					w.catalog.Offered[t.Name], ofFamily[t.Family] = keepZones, cmp.Or(ofFamily[t.Family], 1000+random.Int64N(2000))
					w.setSpot(t.Name, t.VCPUs*(ofFamily[t.Family]+random.Int64N(300)+200*band), []int64{100, 20, 15, 10, 5}[band])
				}
				for b.Loop() {
					lo.Must(w.plan())
				}
			})
		}
	}
}
