package question

import (
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

const (
	zoneNameDoc = "The zone's name. Null with the built-in catalog."
	weightDoc   = "Its weight. Null when instances are not weighted."
)

func offeringsResults() []field[*engine.OfferingsAnswer] {
	type answer = *engine.OfferingsAnswer
	offer := offerShape()
	selected := orNull(offer)
	selected.fieldDocs = ""
	return slices.Concat(within(typeListResults("best first"), func(a answer) *choose.TypeList { return &a.TypeList }), []field[answer]{
		fieldOf("offerings", listOf(via(offer, lo.FromPtr[rank.Offering])), "The available offerings of the chosen types, cheapest first. Available does not mean in stock.",
			func(a answer) []*rank.Offering { return a.Offerings }),
		fieldOf("selected", selected, "The one offering to launch, with the fields of `offerings`: the kept one, else the best that can hold the whole target. "+
			"Null if there is none.",
			func(a answer) *rank.Offering { return a.Selected }),
		fieldOf("overrides", listOf(overrideShape()), "The `override` blocks of an Auto Scaling group, in the order of `instance_types`.",
			func(a answer) []choose.ChosenType { return a.Types }),
		fieldOf("fleet_overrides", listOf(fleetOverrideShape()), "The `override` blocks of an EC2 Fleet: one for each type and zone, by type and then zone ID.",
			func(a answer) []choose.FleetOverride { return a.FleetOverrides }),
		fieldOf("usable_availability_zones", orNull(texts), "The zones where every chosen type is available, sorted. Null with the built-in catalog.", usableZoneNames),
		fieldOf("usable_availability_zone_ids", texts, "IDs of the same zones, sorted.", func(a answer) []string {
			return lo.Map(a.UsableZones, func(z capacity.Zone, _ int) string { return z.ID })
		}),
		fieldOf("usable_subnet_ids", texts, "The given or deployed subnets where every chosen type is available, sorted.",
			func(a answer) []string { return a.UsableSubnetIDs }),
		fieldOf("allocation", listOf(shareShape()), "Where to launch the target: free reservations first, then wherever costs least. "+
			"For a kept launch template or instance, all in `selected`, unless its reservation is too small. Empty if the target cannot be covered.",
			func(a answer) []choose.Share { return a.Allocation }),
		fieldOf("cost_per_hour", number, "What `allocation` costs, after discounts. Null if it is empty or unpriced.",
			func(a answer) decimal.NullDecimal { return a.CostPerHour }),
		fieldOf("spread_cost_per_hour", number, "What the target costs if spread evenly over the types and their zones, which is nearer to what a group pays. "+
			"Like `cost_per_hour`, it takes the cheapest requested capacity type, and equals it for a kept launch template or instance. Null if nothing is available.",
			func(a answer) decimal.NullDecimal { return a.SpreadCostPerHour }),
		fieldOf("spot_interruption_percent", orNull(mapOf(nonZero)), "The upper end of each type's band of monthly interruptions, or null without data. "+
			"Null unless `spot_premium_percent` or `max_spot_interruption_percent` is set for spot.",
			func(a answer) *map[string]int64 {
				return lo.Ternary(a.InterruptionPercent == nil, nil, &a.InterruptionPercent)
			}),
		fieldOf("currency", text, "Such as `USD`. Null if unknown.", func(a answer) string { return a.Currency }),
		fieldOf("on_demand_price_source", text, "`api` or `snapshot`.", func(a answer) string { return string(a.PriceSource) }),
		fieldOf("snapshot_date", text, "When the oldest prices in use were recorded, as `2026-07-06`. Null without a snapshot.", wording.SnapshotDate),
		fieldOf("summary", text, "A table for people, not for parsing. It changes with prices.", wording.Summary),
		fieldOf("keep_status", text, "`new` (nothing is deployed), `kept` (types, order, weights, capacity type and AMI type all stay), `repaired` or `switched`. Null without `keep`.", func(a answer) string { return string(a.Held.Status) }),
		fieldOf("potential_savings_percent", number, "What a switch to stand-ins would save, rounded down to two places; 0 if it would leave a commitment. "+
			"Null if nothing is deployed, it is unpriced or unchecked, or too few stand-ins are available.",
			func(a answer) decimal.NullDecimal { return a.Held.SavingsPercent }),
		fieldOf("deployed_cost_per_hour", number, "What the kept object costs at its present size and split of on-demand and spot, after discounts. "+
			"On-demand instances count as the first type, and spot ones as spread evenly. Null for a launch template, a bare list, or without a price.",
			func(a answer) decimal.NullDecimal { return a.Held.DeployedCost }),
		fieldOf("deployed", orNull(deployedShape()), "What `keep` found. Null if it found nothing.", func(a answer) *capacity.Deployed { return a.Held.Deployed }),
	}, within(sizingResults(), func(a answer) *choose.Result { return a.Result }))
}

func deployedShape() shape[capacity.Deployed] {
	size := func(name, description string, get func(capacity.GroupSize) int64) field[capacity.Deployed] {
		return fieldOf(name, orNull(via(integer, get)), description+" Groups only.", func(d capacity.Deployed) *capacity.GroupSize { return d.Size })
	}
	return objectOf(
		fieldOf("name", text, "The object's whole name. Null for `keep.instance_types`.", func(d capacity.Deployed) string { return d.Name }),
		fieldOf("instance_types", texts, "Its types, in order.", func(d capacity.Deployed) []string { return d.InstanceTypes }),
		fieldOf("capacity_type", text, "One of "+capacity.Types.Markdown()+". Null if it mixes on-demand and spot, or does not say.", func(d capacity.Deployed) string {
			return string(d.Purchase.SoleCapacityType())
		}),
		fieldOf("ami_type", text, "A node group's AMI type. Null for other objects.", func(d capacity.Deployed) string { return d.AMIType }),
		size("desired_size", "Its desired size now, at which a replacement should start.", func(s capacity.GroupSize) int64 { return s.Desired }),
		size("min_size", "Its minimum size.", func(s capacity.GroupSize) int64 { return s.Min }),
		size("max_size", "Its maximum size.", func(s capacity.GroupSize) int64 { return s.Max }),
	)
}

func usableZoneNames(a *engine.OfferingsAnswer) *[]string {
	names := lo.Map(a.UsableZones, func(z capacity.Zone, _ int) string { return z.Name })
	slices.Sort(names)
	return lo.Ternary(slices.Contains(names, ""), nil, &names)
}

// poolFields say which offering a row is about.
var poolFields = []field[capacity.Offering]{
	fieldOf("instance_type", text, "The type.", func(o capacity.Offering) string { return o.InstanceType.Name }),
	fieldOf("availability_zone", text, zoneNameDoc, func(o capacity.Offering) string { return o.Zone.Name }),
	fieldOf("capacity_type", text, "One of "+capacity.Types.Markdown()+".", func(o capacity.Offering) string { return string(o.CapacityType) }),
	fieldOf("capacity_reservation_id", text, "The reservation. Null unless reserved.", func(o capacity.Offering) string { return o.ReservationID() }),
}

func offerShape() shape[rank.Offering] {
	type offer = rank.Offering
	return objectOf(append(within(poolFields, func(o offer) capacity.Offering { return o.Offering }),
		fieldOf("architecture", text, "The type's architecture.", func(o offer) string { return string(o.InstanceType.Architecture()) }),
		fieldOf("availability_zone_id", text, "The zone's ID.", func(o offer) string { return o.Zone.ID }),
		fieldOf("subnet_id", text, "The zone's lowest usable subnet ID. Null without subnets.", func(o offer) string { return o.SubnetID }),
		fieldOf("price_per_hour", number, "List price of one instance; in a reservation, the on-demand price if that was read. "+
			"Null for a Capacity Block, or a kept offering that has lost its price.", func(o offer) decimal.NullDecimal { return o.Price }),
		fieldOf("effective_price_per_hour", number, "The price after discounts; 0 in a reservation, which is already paid for.",
			func(o offer) decimal.NullDecimal { return o.EffectivePrice }),
		fieldOf("price_per_unit", number, "The same for one `capacity_unit`.", func(o offer) decimal.NullDecimal { return o.PricePerUnit() }),
		fieldOf("available_instance_count", orNull(integer), "The reservation's free instances, plus the kept object's own. Null unless reserved.",
			func(o offer) *int64 { return lo.Ternary(o.Reservation == nil, nil, &o.Room) }),
		fieldOf("end_date", timestamp, "When the reservation ends, if it does.",
			func(o offer) time.Time { return lo.FromPtr(o.Reservation).End }),
		fieldOf("market_type", text, "A launch template's `market_type`: `spot`, `capacity-block` or `interruptible-capacity-reservation`. Null when it needs none.",
			func(o offer) string { return o.MarketType() }),
		fieldOf("eks_capacity_type", text, "A node group's `capacity_type`: `ON_DEMAND`, `SPOT` or `CAPACITY_BLOCK`.", func(o offer) string { return o.EKSCapacityType() }),
	)...)
}

var overrideFields = []field[choose.ChosenType]{
	fieldOf("instance_type", text, "The type.", func(t choose.ChosenType) string { return t.Name }),
	fieldOf("weighted_capacity", nonZero, weightDoc, func(t choose.ChosenType) int64 { return t.Weight }),
}

func overrideShape() shape[choose.ChosenType] { return objectOf(overrideFields...) }

func fleetOverrideShape() shape[choose.FleetOverride] {
	type override = choose.FleetOverride
	return objectOf(append(within(overrideFields, func(o override) choose.ChosenType { return o.ChosenType }),
		fieldOf("availability_zone", text, zoneNameDoc, func(o override) string { return o.Zone.Name }),
		fieldOf("subnet_id", text, "The zone's lowest usable subnet ID. Null without subnets.", func(o override) string { return o.SubnetID }),
		fieldOf("priority", integer, "The type's position in `instance_types`, from 1.", func(o override) int64 { return o.Priority }),
	)...)
}

func shareShape() shape[choose.Share] {
	return objectOf(append(within(poolFields, func(s choose.Share) capacity.Offering { return s.Offering }),
		fieldOf("instance_count", integer, "How many instances to launch there.", func(s choose.Share) int64 { return s.Count }),
	)...)
}

func sizingResults() []field[*choose.Result] {
	type chosen = choose.ChosenType
	percent := via(number, decimal.NewNullDecimal)
	sizing := objectOf(
		fieldOf("node_count", integer, "How many nodes of this type hold the pods.", func(t chosen) int64 { return t.Count }),
		fieldOf("pods_per_node", integer, "The mean, rounded up, without the DaemonSets.", func(t chosen) int64 { return t.Packing.PodsPerNode }),
		fieldOf("cpu_used_percent", percent, "What pods and DaemonSets request of the nodes' allocatable CPU.", func(t chosen) decimal.Decimal { return t.Packing.CPUUsedPercent }),
		fieldOf("memory_used_percent", percent, "The same for memory.", func(t chosen) decimal.Decimal { return t.Packing.MemoryUsedPercent }),
		fieldOf("limited_by", text, "The resource that runs out first, such as `cpu`, `memory` or `pods`.", func(t chosen) string { return t.Packing.LimitedBy }),
		fieldOf("cost_per_hour", number, "What those nodes cost at the price that the type ranks by. Null if it is not available.",
			func(t chosen) decimal.NullDecimal { return t.Cost(t.Price()) }),
	)
	return []field[*choose.Result]{
		fieldOf("node_count", nonZero, "Enough nodes for the `pod` blocks, on any mix of the chosen types. Null without pods.", func(r *choose.Result) int64 { return r.NodeCount }),
		fieldOf("sizing", mapOf(sizing), "How the pods sit on each chosen type, by name. Empty without a `pod` block.", func(r *choose.Result) map[string]chosen {
			return lo.KeyBy(lo.Filter(r.Types, func(t chosen, _ int) bool { return t.Packing != nil }), func(t chosen) string { return t.Name })
		}),
	}
}
