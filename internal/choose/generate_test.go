package choose_test

import (
	"fmt"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// keepObject is a kind of object, and the way that it is wired.
type keepObject struct {
	kind   capacity.ObjectKind
	wiring keepWiring
}

var keepObjects = map[string]keepObject{
	"Auto Scaling group":               {capacity.AutoScalingGroupKind, keepWiring{list: true}},
	"Auto Scaling group with template": {capacity.AutoScalingGroupKind, keepWiring{list: true, offering: true}},
	"node group":                       {capacity.NodeGroupKind, keepWiring{list: true}},
	"node group with template":         {capacity.NodeGroupKind, keepWiring{list: true, offering: true}},
	"list":                             {capacity.TypeListKind, keepWiring{list: true}},
	"launch template":                  {capacity.LaunchTemplateKind, keepWiring{offering: true}},
	"launch template with zone":        {capacity.LaunchTemplateKind, keepWiring{offering: true, zone: true}},
	"launch template with subnet":      {capacity.LaunchTemplateKind, keepWiring{offering: true, subnet: true}},
	"launch template with a group":     {capacity.LaunchTemplateKind, keepWiring{offering: true, group: true}},
	"instance":                         {capacity.InstanceKind, keepWiring{offering: true, zone: true, subnet: true}},
}

// keepDice draws the parts of a world.
type keepDice struct {
	*rapid.T
	*keepWorld
	object keepObject
}

func keepPick[V any](d keepDice, label string, values ...V) V {
	return rapid.SampledFrom(values).Draw(d.T, label)
}

func (d keepDice) between(label string, low, high int64) int64 {
	return rapid.Int64Range(low, high).Draw(d.T, label)
}

// oneIn avoids the ends of the range, which rapid favours.
func (d keepDice) oneIn(n int64, label string) bool { return d.between(label, 0, n-1) == n/2 }

func (d keepDice) anyType() string { return keepPick(d, "type", d.typeNames()...) }

func (d keepDice) anyZone() string { return keepPick(d, "zone", keepZones...) }

// price has few values, so that ties are common.
func (d keepDice) price() decimal.Decimal { return decimal.New(d.between("cents", 1, 24), -2) }

func (d keepDice) reprice(name string) {
	d.market.OnDemand.ByType[name] = d.price().Mul(decimal.NewFromInt(2))
	d.market.Interruptions[name] = keepPick[int64](d, "interruptions", 5, 5, 10, 20)
	for _, zone := range d.catalog.Offered[name] {
		d.market.Spot[capacity.Pool{InstanceType: name, ZoneID: zone}] = d.price()
	}
}

func (d keepDice) addFamily(family string) {
	for _, size := range []string{"large", "xlarge", "2xlarge"}[:d.between("sizes", 2, 3)] {
		d.addType(family+"."+size, lo.Without(keepZones, lo.Ternary(d.oneIn(4, "gap"), d.anyZone(), ""))...)
		d.reprice(family + "." + size)
	}
}

func (d keepDice) scope() capacity.Scope {
	return keepPick(d, "scope",
		capacity.Scope{InstanceType: capacity.Pattern(d.anyType())},
		capacity.Scope{InstanceType: capacity.Pattern(d.anyType()), Zone: d.anyZone(), CapacityType: capacity.Spot},
		capacity.Scope{Zone: d.anyZone()},
		capacity.Scope{InstanceType: "m*", Zone: d.anyZone()},
		capacity.Scope{Zone: d.anyZone(), CapacityType: capacity.Spot},
		capacity.Scope{SubnetID: d.anyZone() + "-a"},
		capacity.Scope{ReservationID: "cr-0"},
	)
}

// keepGenerate draws a region, its market and a request with no switch on.
func keepGenerate(t *rapid.T, object keepObject) keepDice {
	d := keepDice{t, keepNewWorld(object.kind), object}
	for _, family := range []string{"c5", "m5", "m6i", "g4"} {
		d.addFamily(family)
	}
	for i := range d.between("reservations", 2, 5) {
		total := 7 - d.between("total", 1, 6)
		r := d.reserve(fmt.Sprint("cr-", i), d.anyType(), d.anyZone(), total, total-d.between("used", 0, total))
		if d.oneIn(5, "block") {
			r.Type = capacity.CapacityBlock
		} else if !d.oneIn(3, "outside the group") {
			r.GroupARNs = []string{keepGroup}
		}
	}
	d.drawArguments()
	for range d.between("history", 0, 3) {
		d.moveMarket()
	}
	return d
}

// drawArguments replaces every argument but the object's name and the switches.
func (d keepDice) drawArguments() {
	const onDemand, spot, reserved = capacity.OnDemand, capacity.Spot, capacity.Reserved
	d.request = query.Offerings{}
	r := &d.request
	r.CapacityTypes = keepPick(d, "capacity_types", [][]capacity.Type{
		{spot}, {reserved, onDemand}, {spot, onDemand}, {reserved, spot, onDemand}, {onDemand}, {reserved, spot}, {reserved},
	}...)
	r.Selectors = lo.Ternary(slices.Contains(r.CapacityTypes, reserved), []query.ReservationSelector{{Type: capacity.DefaultReservation}, {Type: capacity.CapacityBlock}}, nil)
	if d.object.wiring.group {
		r.CapacityTypes, r.Selectors = []capacity.Type{reserved, onDemand}, []query.ReservationSelector{{GroupARN: keepGroup}}
	}
	d.keep.Adopt, d.keep.CompareCheapest = !d.oneIn(3, "adopt = false"), keepPick(d, "compare_cheapest_types", 0, 0, 1, 2)
	if d.keep.Adopt && !d.object.wiring.group && d.oneIn(3, "capacity_types unset") {
		r.CapacityTypes, r.Selectors = nil, nil
	}
	r.Limit = keepPick(d, "limit", 3, 5, 2, 1, 10)
	if d.object.wiring.list && d.object.wiring.offering {
		r.Limit = 1 // A template has room for one type.
	}
	r.MinTypes = min(r.Limit, keepPick(d, "min_instance_types", 1, 1, 2, 0, 3))
	if r.Limit > 1 && d.oneIn(3, "limit unset") {
		r.Limit = 0
	}
	r.Unit = keepPick(d, "unit", "", query.PerInstance, query.PerVCPU, query.PerMemoryGiB)
	if d.object.kind != capacity.InstanceKind && d.oneIn(2, "targeted") {
		r.Target = keepNumber(d.between("target", 1, 12))
	}
	switch d.between("kubernetes", 0, 4) {
	case 1:
		r.Kubernetes = &query.Kubernetes{Settings: node.Settings{AMIFamily: keepPick(d, "ami_family", "", node.Bottlerocket)}}
	case 2:
		r.Sizing = query.Sizing{}
		d.runPods(lo.Ternary(d.object.kind == capacity.InstanceKind, 1, d.between("pods", 1, 12)))
	}
	r.ZoneMatch = keepPick(d, "zone_match", "", query.AnyZone, query.AllZones)
	r.Place = keepPick(d, "place", []query.Place{
		{VPCID: "vpc"}, {}, {Zones: keepZones[:2]}, {SubnetIDs: []string{"az2-b", "az3-a", "az3-b"}}, {Zones: keepZones[2:]},
	}...)
	for range d.between("unavailable", 0, 2) {
		r.Unavailable = append(r.Unavailable, query.Unavailable{Scope: d.scope()})
	}
	if d.oneIn(3, "filtered") {
		r.Filters = map[string]query.Setting{"excluded_instance_types": {Words: []string{d.anyType(), keepPick(d, "family", "c5.*", "m6i.*")}}}
	}
	if r.Limit != 1 && d.oneIn(3, "varied") {
		key := keepPick(d, "key", "karpenter.k8s.aws/instance-family", node.LabelZoneID, "node.kubernetes.io/instance-type")
		r.Requirements = []node.Requirement{{Key: key, Operator: node.Exists, MinValues: 2}}
	}
	if r.Limit != 1 && d.oneIn(4, "families") {
		r.MinFamilies = 2
	}
	if d.oneIn(3, "premium") {
		r.SpotPremiumPercent = keepNumber(keepPick[int64](d, "spot_premium_percent", 50, 10, 100))
	}
	if d.oneIn(3, "discounted") {
		r.Discounts = []query.Discount{{Percent: keepNumber(40), CapacityTypes: []capacity.Type{onDemand}}}
	}
	if d.oneIn(3, "committed") {
		r.Discounts = append([]query.Discount{{Percent: keepNumber(100), InstanceTypes: []string{"m*"}, UpToVCPUs: keepNumber(d.between("vcpus", 0, 9))}}, r.Discounts...)
	}
	switch d.between("cap", 0, 6) {
	case 2:
		r.MaxPrice = decimal.NewNullDecimal(decimal.New(18, -2))
	case 3:
		r.MinSpotSavingsPercent = keepNumber(10)
	case 4:
		r.MaxSpotInterruptionPercent = keepNumber(10)
	}
}

// moveMarket makes one change that the user has no part in.
func (d keepDice) moveMarket() {
	m, name := &d.market, d.anyType()
	if d.deployed != nil && d.oneIn(2, "aim at what is held") {
		name = keepPick(d, "held", d.deployed.InstanceTypes...)
	}
	switch keepPick(d, "event", "prices", "shortage", "spot record", "zone", "family", "subnet", "quota", "room", "unpriced", "recovery", "pages") {
	case "prices":
		lo.ForEach(d.typeNames(), func(name string, _ int) { d.reprice(name) })
	case "shortage":
		d.runShort(keepPick(d, "shortage", capacity.Scope{InstanceType: capacity.Pattern(name)}, d.scope()))
	case "spot record":
		delete(m.Spot, capacity.Pool{InstanceType: name, ZoneID: d.anyZone()})
	case "unpriced":
		delete(m.OnDemand.ByType, name)
		delete(m.Interruptions, name)
	case "zone":
		zone := &d.catalog.Zones[slices.Index(keepZones, d.anyZone())]
		zone.Impaired = !zone.Impaired
	case "family":
		d.addFamily(fmt.Sprintf("m%da", len(d.catalog.Types)))
	case "subnet":
		subnet := &d.subnets[d.between("subnet", 0, int64(len(d.subnets)-1))]
		subnet.Unusable = lo.Ternary(subnet.Unusable == "", "is full", "")
	case "quota":
		quota := capacity.Quota{Class: d.catalog.Type(name).QuotaClass(), Market: keepPick(d, "market", capacity.Spot, capacity.OnDemand)}
		m.Quotas[quota] = keepPick[int64](d, "quota", 0, 4)
	case "room":
		r := keepPick(d, "reservation", m.Reservations...)
		own := lo.CountBy(lo.FromPtr(d.deployed).Instances, func(i capacity.Instance) bool { return i.ReservationID == r.ID })
		r.Available = d.between("free", 0, r.Total-int64(own))
	case "recovery":
		m.Shortages = nil
		clear(m.Quotas)
	case "pages":
		m.Reservations = rapid.Permutation(m.Reservations).Draw(d.T, "reservations")
		m.Shortages = rapid.Permutation(m.Shortages).Draw(d.T, "shortages")
	}
}

// edit makes one change that keep may answer with a repair.
func (d keepDice) edit() {
	switch keepPick(d, "edit", "unavailable", "arguments", "withdrawal", "cancellation") {
	case "unavailable":
		held := capacity.Scope{InstanceType: capacity.Pattern(keepPick(d, "held", d.deployed.InstanceTypes...))}
		d.request.Unavailable = append(d.request.Unavailable, query.Unavailable{Scope: keepPick(d, "block", held, d.scope())})
	case "arguments":
		d.drawArguments()
	case "withdrawal":
		name := keepPick(d, "held", d.deployed.InstanceTypes...)
		d.catalog.Offered[name] = lo.Without(d.catalog.Offered[name], d.anyZone())
	case "cancellation":
		keepPick(d, "reservation", d.market.Reservations...).State = "cancelled"
	}
}
