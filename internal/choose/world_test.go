package choose_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

const keepGroup = "arn:aws:resource-groups:test-1:123456789012:group/g"

var (
	keepZones = []string{"az1", "az2", "az3"}
	keepVCPUs = map[string]int64{"large": 2, "xlarge": 4, "2xlarge": 8}
)

// keepWorld is a request and a small region, in which an answer can be applied.
type keepWorld struct {
	request  query.Offerings
	keep     *query.Keep
	deployed *capacity.Deployed
	catalog  capacity.Catalog
	subnets  []capacity.Subnet
	market   rank.Market
}

// keepNewWorld has three zones with two subnets each, and no types yet.
func keepNewWorld(kind capacity.ObjectKind) *keepWorld {
	w := &keepWorld{
		request: query.Offerings{MinTypes: 1},
		keep:    &query.Keep{Kind: kind, Name: "web", Cluster: "prod"},
		catalog: capacity.Catalog{Region: "test-1", Offered: map[string][]string{}},
		market: rank.Market{
			Now:      time.Date(2026, time.October, 1, 0, 0, 0, 0, time.UTC),
			OnDemand: capacity.OnDemandPrices{ByType: map[string]decimal.Decimal{}},
			Spot:     capacity.SpotPrices{}, Interruptions: capacity.InterruptionRates{}, Quotas: map[capacity.Quota]int64{},
		},
	}
	w.request.Filters = map[string]query.Setting{}
	for _, id := range keepZones {
		w.catalog.Zones = append(w.catalog.Zones, capacity.Zone{ID: id, Name: "name-" + id, Type: capacity.OrdinaryZone})
		w.subnets = append(w.subnets, capacity.Subnet{ID: id + "-a", VPCID: "vpc", ZoneID: id}, capacity.Subnet{ID: id + "-b", VPCID: "vpc", ZoneID: id})
	}
	return w
}

func (w *keepWorld) addType(name string, zones ...string) {
	parts, _ := capacity.ParseName(name)
	w.catalog.Types = append(w.catalog.Types, &capacity.InstanceType{
		Name: name, NameParts: parts, Architectures: []capacity.Architecture{"x86_64"},
		VCPUs: keepVCPUs[parts.Size], MemoryMiB: keepVCPUs[parts.Size] * lo.Ternary[int64](parts.Category == "c", 2048, 4096),
		Network:  capacity.Network{DefaultCardInterfaces: 3, IPv4PerInterface: 10},
		Features: []capacity.Feature{capacity.ENA}, UsageClasses: []string{"on-demand", "spot"},
	})
	slices.SortFunc(w.catalog.Types, func(a, b *capacity.InstanceType) int { return cmp.Compare(a.Name, b.Name) })
	w.catalog.Offered[name] = zones
}

func (w *keepWorld) typeNames() []string { return slices.Sorted(maps.Keys(w.catalog.Offered)) }

func (w *keepWorld) reserve(id, instanceType, zone string, total, free int64) *capacity.Reservation {
	r := &capacity.Reservation{
		ID: id, InstanceType: instanceType, ZoneID: zone, Total: total, Available: free, State: "active",
		Platform: capacity.Linux, Tenancy: capacity.DefaultTenancy, Type: capacity.DefaultReservation, Match: capacity.Open,
	}
	w.market.Reservations = append(w.market.Reservations, r)
	return r
}

func (w *keepWorld) runShort(scope capacity.Scope) {
	w.market.Shortages = append(w.market.Shortages, shortage.Shortage{Scope: scope})
}

// plan returns the result, with the warnings that a user would see.
func (w *keepWorld) plan() (*choose.Result, error) {
	q := w.request
	q.Keep = w.keep
	if d := w.deployed; d != nil && d.Purchase == nil && q.Keep.Kind == capacity.NodeGroupKind {
		w.buy("ON_DEMAND")
	}
	result, err := answer(&q, resolve.Facts{Catalog: &w.catalog, Subnets: w.subnets, Deployed: w.deployed}, w.market)
	if err == nil {
		result.Warnings = wording.Warnings(&engine.OfferingsAnswer{Result: result, Query: &q})
	}
	return result, err
}

// buy sets how the deployed object buys, by a node group's capacity type or a template's market type.
func (w *keepWorld) buy(market string) { w.deployed.Purchase = new(capacity.PurchaseAs(market)) }

func launchFrom(d *capacity.Deployed, version capacity.TemplateVersion) {
	d.InstanceTypes, d.Purchase = nil, cmp.Or(d.Purchase, new(capacity.PurchaseAs("")))
	d.LaunchFrom(version)
}

// keepWiring says which results a configuration passes to its resource.
type keepWiring struct {
	// list is set for a group that takes instance_types, and offering where a template or an instance takes selected.
	list, offering bool
	zone, subnet   bool
	// group is set where the template targets keepGroup, in place of the selected reservation.
	group bool
}

// keepInputs is what the resources are given. Terraform plans a change if any of it differs.
type keepInputs struct {
	Types, Zones, Subnets, Overrides                               []string
	Selected, Zone, Subnet, Market, Reservation, NodeGroupCapacity string
	AMIType                                                        string
	NodeCount                                                      int64
}

func keepTypeNames(r *choose.Result) []string {
	return lo.Map(r.Types, func(t choose.ChosenType, _ int) string { return t.Name })
}

func (w *keepWorld) inputs(r *choose.Result, wiring keepWiring) (in keepInputs) {
	if wiring.list {
		in.NodeCount, in.AMIType = r.NodeCount, lo.Ternary(w.keep.Kind == capacity.NodeGroupKind, r.EKSAMIType, "")
		in.Types, in.Subnets = keepTypeNames(r), r.UsableSubnetIDs
		in.Zones = lo.Map(r.UsableZones, func(z capacity.Zone, _ int) string { return z.ID })
		in.Overrides = lo.Map(r.FleetOverrides, func(o choose.FleetOverride, _ int) string {
			return fmt.Sprint(o.Name, " ", o.Zone.ID, " ", o.SubnetID, " ", o.Weight, " ", o.Priority)
		})
	}
	o := r.Selected
	if o != nil && w.keep.Kind == capacity.NodeGroupKind {
		in.NodeGroupCapacity = o.EKSCapacityType()
	}
	if o != nil && wiring.offering {
		in.Selected, in.Market, in.Reservation = o.InstanceType.Name, o.MarketType(), lo.Ternary(wiring.group, "", o.ReservationID())
		in.Zone, in.Subnet = lo.Ternary(wiring.zone, o.Zone.Name, ""), lo.Ternary(wiring.subnet, o.SubnetID, "")
	}
	return in
}

// apply deploys an answer as AWS would then describe it. Its instances replace the old ones, and fill reservations.
func (w *keepWorld) apply(r *choose.Result, wiring keepWiring) {
	in, kind := w.inputs(r, wiring), w.keep.Kind
	deployed := &capacity.Deployed{InstanceTypes: in.Types, AMIType: in.AMIType}
	if kind == capacity.NodeGroupKind {
		deployed.Purchase = new(capacity.PurchaseAs(in.NodeGroupCapacity))
	}
	if kind == capacity.AutoScalingGroupKind {
		deployed.Weights = weightsOf(r)
	}
	if kind == capacity.AutoScalingGroupKind && r.Selected != nil {
		deployed.Purchase = new(capacity.PurchaseAs(string(r.Selected.Market())))
	}
	switch {
	case kind == capacity.InstanceKind:
		deployed = capacity.Instance{
			InstanceType: in.Selected, Zone: r.Selected.Zone.Name, SubnetID: cmp.Or(in.Subnet, "default"),
			Lifecycle: in.Market, TargetReservationID: in.Reservation,
		}.Deployed()
	case wiring.offering:
		launchFrom(deployed, capacity.TemplateVersion{
			InstanceType: in.Selected, Zone: in.Zone, SubnetID: in.Subnet, MarketType: in.Market, ReservationID: in.Reservation,
			ReservationGroupARN: lo.Ternary(wiring.group, keepGroup, ""),
		})
	}
	own := lo.FromPtr(w.deployed).Instances
	deployed.Instances = nil
	for _, reservation := range w.market.Reservations {
		reservation.Available += int64(lo.CountBy(own, func(i capacity.Instance) bool { return i.ReservationID == reservation.ID }))
	}
	// A bare list has no instances that could be told from anyone else's.
	for _, share := range lo.Ternary(kind == capacity.TypeListKind, nil, r.Allocation) {
		for n := int64(0); share.Reservation != nil && n < share.Count && share.Reservation.Available > 0; n++ {
			share.Reservation.Available--
			deployed.Instances = append(deployed.Instances, capacity.Instance{InstanceType: share.InstanceType.Name, State: "running", ReservationID: share.ReservationID()})
		}
	}
	w.deployed = deployed
}

func keepNumber(n int64) decimal.NullDecimal { return decimal.NewNullDecimal(decimal.NewFromInt(n)) }

func weightsOf(r *choose.Result) map[string]int64 {
	weights := lo.SliceToMap(r.Types, func(t choose.ChosenType) (string, int64) { return t.Name, t.Weight })
	return lo.OmitByValues(weights, []int64{0})
}

// runPods sizes the group by so many pods of one core.
func (w *keepWorld) runPods(count int64) {
	workload := node.Workload{Pods: []node.Pod{{CPU: resource.MustParse("1"), Count: count}}, MinNodes: 1, DaemonSets: []node.Pod{{}}}
	w.request.Kubernetes = &query.Kubernetes{Workload: workload, Packer: lo.Must(node.NewPacker(workload))}
}
