package selection_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

var (
	keepZones = []string{"az1", "az2", "az3"}
	keepVCPUs = map[string]int64{"large": 2, "xlarge": 4, "2xlarge": 8}
)

// keepWorld is a request and a small region, in which an answer can be applied.
type keepWorld struct {
	request selection.Request
	catalog capacity.Catalog
	subnets []capacity.Subnet
	market  selection.Market
}

// keepNewWorld has three zones with two subnets each, and no types yet.
func keepNewWorld(kind selection.KeepKind) *keepWorld {
	w := &keepWorld{
		request: selection.Request{MinTypes: 1, Keep: &selection.Keep{Kind: kind, Name: "web", Cluster: "prod"}},
		catalog: capacity.Catalog{Region: "test-1", Offered: map[string][]string{}},
		market: selection.Market{
			Now:      time.Date(2026, time.October, 1, 0, 0, 0, 0, time.UTC),
			OnDemand: capacity.OnDemandPrices{ByType: map[string]decimal.Decimal{}},
			Spot:     capacity.SpotPrices{}, Interruptions: capacity.InterruptionRates{}, Quotas: map[capacity.Quota]int64{},
		},
	}
	w.request.Filters = map[string]selection.Value{}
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

func (w *keepWorld) plan() (*selection.Result, error) {
	shortlist, err := w.request.Shortlist(selection.Site{Catalog: &w.catalog, Subnets: w.subnets})
	if err != nil {
		return nil, err
	}
	return shortlist.Rank(&w.request, &w.market)
}

// keepWiring says which results a configuration passes to its resource.
type keepWiring struct {
	// list is set for a group that takes instance_types, and offering where a template or an instance takes selected.
	list, offering bool
	zone, subnet   bool
}

// keepInputs is what the resources are given. Terraform plans a change if any of it differs.
type keepInputs struct {
	Types, Zones, Subnets, Overrides                               []string
	Selected, Zone, Subnet, Market, Reservation, NodeGroupCapacity string
}

func keepTypeNames(r *selection.Result) []string {
	return lo.Map(r.Types, func(t selection.ChosenType, _ int) string { return t.Name })
}

func (w *keepWorld) inputs(r *selection.Result, wiring keepWiring) (in keepInputs) {
	if wiring.list {
		in.Types, in.Subnets = keepTypeNames(r), r.UsableSubnetIDs
		in.Zones = lo.Map(r.UsableZones, func(z capacity.Zone, _ int) string { return z.ID })
		in.Overrides = lo.Map(r.FleetOverrides, func(o selection.FleetOverride, _ int) string {
			return fmt.Sprint(o.Name, " ", o.Zone.ID, " ", o.SubnetID, " ", o.Weight, " ", o.Priority)
		})
	}
	o := r.Selected
	if o != nil && w.request.Keep.Kind == selection.KeepNodeGroup {
		in.NodeGroupCapacity = o.EKSCapacityType()
	}
	if o != nil && wiring.offering {
		in.Selected, in.Market, in.Reservation = o.InstanceType.Name, o.MarketType(), o.ReservationID()
		in.Zone, in.Subnet = lo.Ternary(wiring.zone, o.Zone.Name, ""), lo.Ternary(wiring.subnet, o.SubnetID, "")
	}
	return in
}

// apply deploys an answer as AWS would then describe it. Its instances replace the old ones, and fill reservations.
func (w *keepWorld) apply(r *selection.Result, wiring keepWiring) {
	in, kind := w.inputs(r, wiring), w.request.Keep.Kind
	deployed := &selection.Deployed{InstanceTypes: in.Types, EKSCapacityType: in.NodeGroupCapacity}
	switch {
	case kind == selection.KeepInstance:
		deployed = selection.FromInstance(capacity.Instance{
			InstanceType: in.Selected, Zone: r.Selected.Zone.Name, SubnetID: cmp.Or(in.Subnet, "default"),
			Lifecycle: in.Market, TargetReservationID: in.Reservation,
		})
	case wiring.offering:
		deployed.FromTemplate(capacity.TemplateVersion{
			InstanceType: in.Selected, Zone: in.Zone, SubnetID: in.Subnet, MarketType: in.Market, ReservationID: in.Reservation,
		})
	}
	own := lo.FromPtr(w.market.Deployed).Instances
	deployed.Instances = nil
	for _, reservation := range w.market.Reservations {
		reservation.Available += int64(lo.CountBy(own, func(i capacity.Instance) bool { return i.ReservationID == reservation.ID }))
	}
	// A bare list has no instances that could be told from anyone else's.
	for _, share := range lo.Ternary(kind == selection.KeepList, nil, r.Allocation) {
		for n := int64(0); share.Reservation != nil && n < share.Count && share.Reservation.Available > 0; n++ {
			share.Reservation.Available--
			deployed.Instances = append(deployed.Instances, capacity.Instance{InstanceType: share.InstanceType.Name, State: "running", ReservationID: share.ReservationID()})
		}
	}
	w.market.Deployed = deployed
}

func keepNumber(n int64) decimal.NullDecimal { return decimal.NewNullDecimal(decimal.NewFromInt(n)) }
