package choose_test

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

var virginia = sync.OnceValue(func() *snapshot.Region { return lo.Must(lo.Must(snapshot.BuiltIn()).Region("us-east-1")) })

// estate is one deployed object in us-east-1, with real types at list prices. Spot costs 40% of those.
type estate struct {
	kind     capacity.ObjectKind
	deployed *capacity.Deployed
	catalog  capacity.Catalog
	subnets  []capacity.Subnet
	market   rank.Market
}

var estateZones = []string{"use1-az1", "use1-az2", "use1-az4"}

// newEstate runs on-demand: a group in three subnets, or one instance in the second of them.
func newEstate(kind capacity.ObjectKind, types ...string) *estate {
	e := &estate{kind: kind, catalog: *virginia().Catalog, deployed: &capacity.Deployed{Name: "web", InstanceTypes: types, Purchase: new(capacity.PurchaseAs(""))}}
	e.subnets = lo.Map(estateZones, func(id string, _ int) capacity.Subnet { return capacity.Subnet{ID: "subnet-" + id, ZoneID: id} })
	e.market = rank.Market{OnDemand: capacity.OnDemandPrices{ByType: map[string]decimal.Decimal{}}, Spot: capacity.SpotPrices{}}
	for name, price := range virginia().OnDemand[0].Prices {
		e.price(name, price)
	}
	switch d := e.deployed; kind {
	case capacity.InstanceKind:
		d.Zone, d.SubnetID, d.Subnets, d.Instances, d.Purchase.InTemplate = estateZones[1], e.subnets[1].ID, e.subnets[1:2], []capacity.Instance{{State: "running"}}, true
	case capacity.AutoScalingGroupKind, capacity.NodeGroupKind:
		d.Subnets, d.Size = e.subnets, &capacity.GroupSize{Desired: 10}
	default:
	}
	return e
}

func (e *estate) price(name string, onDemand decimal.Decimal) {
	e.market.OnDemand.ByType[name] = onDemand
	for _, zone := range estateZones {
		e.market.Spot[capacity.Pool{InstanceType: name, ZoneID: zone}] = onDemand.Mul(decimal.New(4, -1))
	}
}

// plan decodes arguments such as "min_vcpus=4 categories=c,m keep.reselect=true", and answers them.
func (e *estate) plan(arguments string) (*choose.Result, error) {
	named := map[capacity.ObjectKind]string{
		capacity.AutoScalingGroupKind: "keep.autoscaling_group_name=web", capacity.NodeGroupKind: "keep.node_group_name=web keep.cluster_name=main",
		capacity.InstanceKind: "keep.instance_name=web", capacity.LaunchTemplateKind: "keep.launch_template_name=web",
	}
	given := query.Value{Fields: map[string]query.Value{}}
	for _, setting := range strings.Fields(named[e.kind] + " " + arguments) {
		path, text, _ := strings.Cut(setting, "=")
		setArgument(given, query.OfferingsArguments().Declarations(), path, text)
	}
	q, problems := query.OfferingsArguments().Decode(given)
	if len(problems) > 0 {
		panic(fmt.Sprint(problems))
	}
	result, err := answer(q, resolve.Facts{Now: e.market.Now, Catalog: &e.catalog, Subnets: e.subnets, Deployed: e.deployed}, e.market)
	if err == nil {
		result.Warnings = wording.Warnings(&engine.OfferingsAnswer{Result: result, Query: q})
	}
	return result, err
}

func setArgument(block query.Value, declared []query.Declaration, path, text string) {
	name, rest, _ := strings.Cut(path, ".")
	d := declared[slices.IndexFunc(declared, func(d query.Declaration) bool { return d.Name == name })]
	value := block.Fields[name]
	switch d.Form {
	case query.BlockForm:
		value.Fields = lo.CoalesceMapOrEmpty(value.Fields)
		setArgument(value, d.Nested, rest, text)
	case query.BlocksForm:
		value.List = lo.CoalesceSliceOrEmpty(value.List, []query.Value{{Fields: map[string]query.Value{}}})
		setArgument(value.List[0], d.Nested, rest, text)
	case query.NumberForm:
		value.Number, _ = new(big.Float).SetString(text)
	case query.FlagForm:
		value.Flag = new(text == "true")
	case query.ListForm:
		value.List = lo.Map(strings.Split(text, ","), func(entry string, _ int) query.Value { return query.Value{Text: &entry} })
	default:
		value.Text = &text
	}
	block.Fields[name] = value
}

// launched returns the types that an answer gives the object, with their weights.
func (e *estate) launched(r *choose.Result) string {
	return strings.Join(lo.Map(lo.Slice(r.Types, 0, lo.Ternary(e.kind.HoldsOneOffering(), 1, len(r.Types))), func(t choose.ChosenType, _ int) string {
		return t.Name + lo.Ternary(t.Weight > 0, fmt.Sprint("=", t.Weight), "")
	}), " ")
}

const switching = "keep.switch_at_savings_percent=5 "

type standInCase struct {
	kind                capacity.ObjectKind
	deployed, arguments string
	given               func(*estate)
	// want is the status and the types. Without it, the plan must fail.
	want string
	// says holds fragments of the error, or of the warnings and explanations. A kept plan without any must not warn.
	says []string
}

func checkStandIns(t *testing.T, cases map[string]standInCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newEstate(cmp.Or(c.kind, capacity.AutoScalingGroupKind), strings.Fields(c.deployed)...)
			if c.given != nil {
				c.given(e)
			}
			var got, said string
			if result, err := e.plan(c.arguments); err != nil {
				said = wording.Face{}.Error(err).Detail
			} else {
				got = string(result.Held.Status) + " " + e.launched(result)
				said = strings.Join(append(lo.Map(result.Warnings, func(w capacity.Warning, _ int) string { return w.Title + ": " + w.Detail }), lo.Values(result.Explanations)...), "\n")
			}
			quiet := c.says == nil && strings.HasPrefix(got, "kept")
			if got != c.want || (quiet && said != "") || slices.ContainsFunc(c.says, func(part string) bool { return !strings.Contains(said, part) }) {
				t.Errorf("got %q, want %q with %q in:\n%s", got, c.want, c.says, said)
			}
		})
	}
}

const instance = capacity.InstanceKind

func weighing(weights ...int64) func(*estate) {
	return func(e *estate) {
		e.deployed.Weights = lo.FromEntries(lo.ZipBy2(e.deployed.InstanceTypes, weights, func(name string, weight int64) lo.Entry[string, int64] {
			return lo.Entry[string, int64]{Key: name, Value: weight}
		}))
	}
}

func onSpot(e *estate) { e.deployed.Purchase.OnDemandPercent = 0 }

func TestStandIns_points(t *testing.T) {
	checkStandIns(t, map[string]standInCase{
		"a switch still saves":        {deployed: "m5.xlarge", arguments: switching, want: "switched m6a.xlarge", says: []string{"saves 10%", "CPU performance: 1 -> 1.4"}},
		"memory stays":                {kind: instance, deployed: "r5.2xlarge", arguments: switching, want: "switched r6a.2xlarge"},
		"the architecture stays":      {deployed: "r6g.large", arguments: switching, want: "kept r6g.large"},
		"or moves by an argument":     {deployed: "m5.xlarge", arguments: "architectures=arm64", want: "repaired m6g.xlarge", says: []string{"another architecture (arm64)"}},
		"burstable needs no argument": {kind: capacity.LaunchTemplateKind, deployed: "t3.large", arguments: switching, want: "switched t3a.large"},
		"the disk stays, and explain says how to give it up": {
			deployed: "i3.large", arguments: switching + "explain=r6a.large", want: "kept i3.large",
			says: []string{"has less or slower local disk than i3.large", "to accept that, set min_local_storage_gb"},
		},
		"which is then in the title":      {kind: instance, deployed: "i3.large", arguments: switching + "min_local_storage_gb=0", want: "switched r5a.large", says: []string{"its local disk will be erased, no local disk"}},
		"a high maximum gives up nothing": {deployed: "i3.large", arguments: switching + "max_local_storage_gb=9000 max_cpu_performance=9", want: "kept i3.large"},
		"four GPUs stay four":             {deployed: "g5.12xlarge g6.12xlarge", arguments: "excluded_instance_types=g6.* min_gpus=1", want: "repaired g5.12xlarge g5.24xlarge"},
		"or the list gets shorter": {
			deployed: "g5.12xlarge g6.12xlarge", arguments: "allowed_instance_types=g5.12*,g6f.*,g4dn.*", want: "repaired g5.12xlarge", says: []string{"1 of 2 types left"},
		},
		"with nothing left, the error names the point": {
			deployed: "i3.large", arguments: "categories=r max_vcpus=2", says: []string{"must stand in", "has less or slower local disk", "set min_local_storage_gb"},
		},
		"but blames no point where nothing could be had anyway": {
			deployed: "i3.large", arguments: "categories=r max_vcpus=2 max_price_per_hour=0.0001", says: []string{"No instance type matches.\n"},
		},
		"asking for GPUs does not ask for another maker's": {deployed: "g4dn.xlarge", arguments: switching + "accelerator_types=gpu min_accelerator_memory_gib=1 min_network_bandwidth_gbps=0 min_ebs_bandwidth_mbps=0", want: "kept g4dn.xlarge"},
		"but naming one does": {
			deployed: "g4dn.xlarge", arguments: "accelerator_manufacturers=amd min_accelerator_memory_gib=1 min_network_bandwidth_gbps=0 min_ebs_bandwidth_mbps=0", want: "repaired g4ad.xlarge",
		},
		"a slice of a GPU is no GPU":                             {deployed: "g6.xlarge", arguments: switching + "allowed_instance_types=g6.*,g6f.*", want: "kept g6.xlarge"},
		"naming families of both architectures moves to neither": {deployed: "m6a.xlarge", arguments: switching + "allowed_instance_types=m6a.*,m7g.*", want: "kept m6a.xlarge"},
		"naming only the other's does":                           {deployed: "m6a.xlarge", arguments: "allowed_instance_types=m7g.*", want: "repaired m7g.xlarge"},
		"a whole name needs to stand in for nothing": {
			deployed: "r5.2xlarge", arguments: "allowed_instance_types=c5.large", want: "repaired c5.large", says: []string{"is repaired: 25% of the vCPUs, 6% of the memory"},
		},
		"like takes the place of what is deployed": {deployed: "i3.large", arguments: "like=m5.large", want: "repaired m6a.large"},
		"and leaves a type of its shape alone":     {deployed: "m5a.xlarge", arguments: "like=m7i.xlarge", want: "kept m5a.xlarge"},
		"adopt = false leaves the object out":      {deployed: "r5.2xlarge", arguments: switching + "keep.adopt=false limit=1", want: "switched c7a.medium"},
		"an unknown type is an error":              {deployed: "zz9.large", says: []string{"has zz9.large", "adopt = false"}},
		"no step leads further down": {
			// Each has 4% less EBS bandwidth than the one before, and costs a tenth less.
			deployed: "m6i.large", arguments: switching + "allowed_instance_types=m6i.*,m6id.*,m6in.* explain=m6id.large", want: "kept m6i.large", says: []string{"the next plan would switch"},
			given: func(e *estate) {
				e.catalog.Types = lo.Map(e.catalog.Types, func(t *capacity.InstanceType, _ int) *capacity.InstanceType {
					if step := slices.Index([]string{"m6i.large", "m6id.large", "m6in.large"}, t.Name); step > 0 {
						weaker := *e.catalog.Type("m6i.large")
						weaker.Name, weaker.EBS.BandwidthMbps = t.Name, weaker.EBS.BandwidthMbps*int64(100-4*step)/100
						e.price(t.Name, decimal.New(int64(96-10*step), -3))
						return &weaker
					}
					return t
				})
			},
		},
	})
}

func TestStandIns_size(t *testing.T) {
	const loose = "min_vcpus=4 max_vcpus=16 min_memory_gib=16 "
	checkStandIns(t, map[string]standInCase{
		"a low minimum is no leave to shrink":       {deployed: "r5.4xlarge", arguments: loose + switching, given: onSpot, want: "switched r6a.4xlarge"},
		"nor in a repair":                           {deployed: "r5.4xlarge", arguments: loose + "excluded_instance_types=r5.*", want: "repaired r6a.4xlarge"},
		"nor is reselect alone":                     {deployed: "r5.4xlarge", arguments: "keep.reselect=true", want: "switched r6a.4xlarge"},
		"nor a target that counts instances":        {deployed: "r5.4xlarge", arguments: switching + "target_capacity=3 capacity_unit=instance", want: "switched r6a.4xlarge"},
		"nor a unit without weights":                {kind: capacity.NodeGroupKind, deployed: "r5.4xlarge", arguments: switching + "capacity_unit=vcpu", want: "switched r6a.4xlarge=16"},
		"reselect with a minimum is":                {deployed: "r5.4xlarge", arguments: loose + "keep.reselect=true", want: "switched m6a.xlarge", says: []string{"25% of the vCPUs, 13% of the memory"}},
		"and the title counts the GPUs":             {deployed: "g5.12xlarge", arguments: "keep.reselect=true min_gpus=1 min_vcpus=4 min_local_storage_gb=0 min_ebs_bandwidth_mbps=0 min_network_bandwidth_gbps=0 allowed_instance_types=g5.*", want: "switched g5.xlarge", says: []string{"is switched: 25% of the GPUs"}},
		"and keeps the memory per vCPU":             {deployed: "r5.4xlarge", arguments: "min_vcpus=4 keep.reselect=true", want: "switched r6a.xlarge"},
		"a maximum shrinks no further than it must": {deployed: "r5.8xlarge", arguments: loose, want: "repaired r6a.4xlarge", says: []string{"half the vCPUs"}},
		"also one on memory":                        {deployed: "r5.4xlarge", arguments: "max_memory_gib=100", want: "repaired m6a.4xlarge", says: []string{"half the memory"}},
		"a higher minimum keeps the shape":          {deployed: "r5.xlarge", arguments: "min_vcpus=8", want: "repaired r6a.2xlarge"},
		"and a family can grow":                     {deployed: "m5.large", arguments: "min_vcpus=4 allowed_instance_types=m5.*", want: "repaired m5.xlarge"},
		"a unit lets the size change":               {deployed: "r5.4xlarge", arguments: switching + "capacity_unit=vcpu", given: weighing(16), want: "switched r6a.large=2"},
		"no weight is above the largest": {
			deployed: "m5.large m5.xlarge m6i.large m5.2xlarge", arguments: switching, want: "switched m6a.large=1 m6a.xlarge=2 m6a.2xlarge=4 m6i.large=1",
			given: func(e *estate) {
				weighing(1, 2, 1, 4)(e)
				e.price("m6a.16xlarge", decimal.New(1, -2))
			},
		},
		"an on-demand group's first type, which is what runs, does not shrink": {deployed: "m5.4xlarge m5.large", arguments: switching, want: "switched m6a.4xlarge m6a.large"},
		"nor by a repair":                              {deployed: "m5.4xlarge m5.large", arguments: "excluded_instance_types=m5.4xlarge", want: "repaired m6a.4xlarge m5.large"},
		"nor by reselect alone":                        {deployed: "m5.4xlarge m5.large", arguments: "keep.reselect=true", want: "switched m6a.4xlarge m6a.large"},
		"and under a maximum, no further than it must": {deployed: "m5.4xlarge m5.large", arguments: "max_vcpus=8", want: "repaired m6a.2xlarge m5.large"},
		"nor does the new first type cost the list its variety": {
			deployed: "m5.4xlarge m6a.large", arguments: "min_families=2 excluded_instance_types=m5.*", want: "repaired m6a.4xlarge m6i.large",
		},
		"a spot group has said that its weakest type will do": {
			deployed: "m5.4xlarge m5.large", arguments: switching, given: onSpot, want: "switched m6a.large m6i.large", says: []string{"22% of the vCPUs", "vCPUs: 2 to 16 -> 2"},
		},
	})
}

func TestStandIns_place(t *testing.T) {
	const everywhere = "subnet_ids=subnet-use1-az1,subnet-use1-az2,subnet-use1-az4 "
	offeredIn := func(name string, zones ...string) func(*estate) {
		return func(e *estate) { e.catalog.Offered = lo.Assign(e.catalog.Offered, map[string][]string{name: zones}) }
	}
	checkStandIns(t, map[string]standInCase{
		"an instance takes what its own zone sells": {kind: instance, deployed: "r5.2xlarge", arguments: everywhere + switching, given: offeredIn("r6a.2xlarge", "use1-az1"), want: "kept r5.2xlarge"},
		"whatever the others do":                    {kind: instance, deployed: "r5.2xlarge", arguments: everywhere + switching, given: offeredIn("r6a.2xlarge", "use1-az2"), want: "switched r6a.2xlarge"},
		"a repair changes its type before its zone": {kind: instance, deployed: "r5.2xlarge", arguments: everywhere, given: offeredIn("r5.2xlarge", "use1-az1"), want: "repaired r6a.2xlarge"},
		"it leaves if the arguments say so":         {kind: instance, deployed: "r5.2xlarge", arguments: "subnet_ids=subnet-use1-az1", want: "repaired r5.2xlarge", says: []string{"is repaired: an instance will be replaced"}},
		"or mark its zone": {
			kind: instance, deployed: "r5.2xlarge", arguments: "unavailable.availability_zone=use1-az2", want: "repaired r5.2xlarge", says: []string{"an instance will be replaced"},
		},
		"but not once the mark has lapsed": {
			kind: instance, deployed: "r5.2xlarge", arguments: switching + "unavailable.availability_zone=use1-az2 unavailable.until=2026-01-01T00:00:00Z",
			given: func(e *estate) {
				offeredIn("r6a.2xlarge", "use1-az1")(e)
				e.market.Now = time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)
			},
			want: "kept r5.2xlarge",
		},
		"a group's new types are in all of its zones": {deployed: "m5.xlarge", arguments: switching, given: offeredIn("m6a.xlarge", "use1-az1", "use1-az2", "use1-az6"), want: "kept m5.xlarge"},
		"a type that none of them sells is repaired":  {deployed: "m5.xlarge", given: offeredIn("m5.xlarge", "use1-az6"), want: "repaired m6a.xlarge"},
		"one that only some sell stays":               {deployed: "m5.xlarge", given: offeredIn("m5.xlarge", "use1-az1"), want: "kept m5.xlarge"},
	})
}

func TestKeep_aTemplatesZonesFollowItsOwnType(t *testing.T) {
	e := newEstate(capacity.LaunchTemplateKind, "m5.xlarge")
	e.catalog.Offered = map[string][]string{"m5.xlarge": estateZones, "m6a.xlarge": estateZones[:1]}
	result := lo.Must(e.plan(""))
	stockEqual(t, "types", result.Names(), []string{"m5.xlarge", "m6a.xlarge"})
	stockEqual(t, "zones", lo.Map(result.UsableZones, func(z capacity.Zone, _ int) string { return z.ID }), estateZones)
}

func TestSavings_commitmentsAndSplit(t *testing.T) {
	committed := func(e *estate) {
		end := time.Date(2027, time.June, 30, 0, 0, 0, 0, time.UTC)
		e.deployed.Commitments = []capacity.Commitment{{Family: "m5", Kind: capacity.ReservedInstance, End: end.AddDate(0, -3, 0)}, {Family: "m5", Kind: capacity.EC2InstanceSavingsPlan, End: end}}
	}
	unchecked := func(e *estate) { e.deployed.Unchecked = []string{"ec2:DescribeImages"} }
	// Only spot is cheaper, by half.
	split := func(onDemandPercent int64) func(*estate) {
		return func(e *estate) {
			e.deployed.Purchase.OnDemandPercent = onDemandPercent
			e.price("m6a.xlarge", decimal.New(96, -3))
			e.market.OnDemand.ByType["m6a.xlarge"] = decimal.New(192, -3)
		}
	}
	checkStandIns(t, map[string]standInCase{
		"a commitment is not a saving":         {deployed: "m5.xlarge", arguments: switching, given: committed, want: "kept m5.xlarge", says: []string{"m5 is paid for until 2027-06-30", "Savings Plan"}},
		"nor is leaving it for spot":           {kind: instance, deployed: "m5.xlarge", arguments: switching + "capacity_types=spot,on-demand allowed_instance_types=m5.*", given: committed, want: "kept m5.xlarge", says: []string{"paid for"}},
		"it is silent without a switch":        {deployed: "m5.xlarge", given: committed, want: "kept m5.xlarge"},
		"a discount on the held type wins":     {deployed: "m5.xlarge", arguments: switching + "discount.percent=1 discount.instance_types=m5.*", given: committed, want: "switched m6a.xlarge"},
		"and a repair is not for price":        {deployed: "m5.xlarge", arguments: "excluded_instance_types=m5.*", given: committed, want: "repaired m6a.xlarge"},
		"what was not checked does not switch": {deployed: "m5.xlarge", arguments: switching + "keep.reselect=true", given: unchecked, want: "kept m5.xlarge", says: []string{"is held, for lack of ec2:DescribeImages"}},
		"and its repair waits":                 {deployed: "m5.xlarge", arguments: "excluded_instance_types=m5.*", given: unchecked, want: "kept m5.xlarge", says: []string{"AWS denied", "m6a.xlarge came in"}},
		"a mostly spot group saves":            {deployed: "m5.xlarge", arguments: switching, given: split(20), want: "switched m6a.xlarge", says: []string{"saves 30.76%"}},
		"a mostly on-demand one does not":      {deployed: "m5.xlarge", arguments: switching, given: split(90), want: "kept m5.xlarge"},
		"whatever capacity_types says":         {deployed: "m5.xlarge", arguments: switching + "capacity_types=spot", given: split(90), want: "kept m5.xlarge"},
	})
}

func TestKeep_onlyAName(t *testing.T) {
	checkStandIns(t, map[string]standInCase{
		"a Graviton group": {deployed: "m7g.large c7g.xlarge", want: "kept m7g.large c7g.xlarge"},
		"a weighted group": {deployed: "m5.large m5.2xlarge", given: weighing(1, 4), want: "kept m5.large=1 m5.2xlarge=4"},
		"a GPU node group": {kind: capacity.NodeGroupKind, deployed: "g5.xlarge", want: "kept g5.xlarge"},
		"a t3 template":    {kind: capacity.LaunchTemplateKind, deployed: "t3.micro", want: "kept t3.micro"},
		"an r6g instance":  {kind: instance, deployed: "r6g.2xlarge", want: "kept r6g.2xlarge"},
	})
}

func TestKeep_podSizedGroupMovesToSpotWithItsOwnTypes(t *testing.T) {
	checkStandIns(t, map[string]standInCase{"a larger type is cheapest": {
		kind: capacity.NodeGroupKind, deployed: "r5.large r5a.large r6i.large",
		arguments: "capacity_types=spot min_instance_types=3 allowed_instance_types=r5.*,r5a.large,r6i.large kubernetes.pod.cpu=1 kubernetes.pod.memory=4Gi kubernetes.pod.count=20",
		given:     func(e *estate) { e.price("r5.8xlarge", decimal.New(1, -2)) },
		want:      "repaired r5.large r5a.large r6i.large", says: []string{"spot"},
	}})
}

func TestKeep_pricesATypeThatIsHeldAgainstTheArguments(t *testing.T) {
	for want, given := range map[string]func(*estate){"0.096 0.048": func(*estate) {}, "0.0384 0.0192": onSpot} {
		e := newEstate(capacity.AutoScalingGroupKind, "m5.large")
		given(e)
		selected := lo.Must(e.plan("min_vcpus=4 keep.on_repair=warn discount.percent=50 discount.capacity_types=spot,on-demand")).Selected
		stockEqual(t, "prices", selected.Price.Decimal.String()+" "+selected.EffectivePrice.Decimal.String(), want)
	}
}

func TestDeployedCost(t *testing.T) {
	// An m5.large lists at 0.096, and so costs 0.0384 as spot.
	for want, change := range map[string]func(*capacity.Deployed){
		"0.96":   func(*capacity.Deployed) {},
		"0.4992": func(d *capacity.Deployed) { d.Purchase.OnDemandPercent = 20 },
		"0.672":  func(d *capacity.Deployed) { d.Purchase.OnDemandBase, d.Purchase.OnDemandPercent = 3, 20 },
		"0.288":  func(d *capacity.Deployed) { d.Weights = map[string]int64{"m5.large": 4} },
		"0.576": func(d *capacity.Deployed) {
			d.InstanceTypes, d.Purchase.OnDemandPercent = []string{"m5.large", "m5.xlarge"}, 0
		},
		"0":    func(d *capacity.Deployed) { d.Size.Desired = 0 },
		"null": func(d *capacity.Deployed) { d.Size = nil },
	} {
		e := newEstate(capacity.AutoScalingGroupKind, "m5.large")
		change(e.deployed)
		cost := lo.Must(e.plan("")).Held.DeployedCost
		stockEqual(t, "cost", lo.Ternary(cost.Valid, cost.Decimal.String(), "null"), want)
	}
}
