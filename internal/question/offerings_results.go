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
	zoneNameDoc = "The zone's name in this account. Null with the built-in catalog, which knows only IDs."
	weightDoc   = "Its units, rounded down, or its weight in an adopted group. Null when instances are not weighted."
)

func offeringsResults() []field[*engine.OfferingsAnswer] {
	type answer = *engine.OfferingsAnswer
	offer := offerShape()
	selected := orNull(offer)
	selected.fieldDocs = ""
	return slices.Concat(within(typeListResults("best first"), func(a answer) *choose.TypeList { return &a.TypeList }), []field[answer]{
		fieldOf("offerings", listOf(via(offer, lo.FromPtr[rank.Offering])), "The available offerings of the chosen types, cheapest first. Available never means in stock.",
			func(a answer) []*rank.Offering { return a.Offerings }),
		fieldOf("selected", selected, "The one offering to launch: the best that can hold the whole target, unless `keep` holds another. "+
			"It has the fields of `offerings`. Null if there is none and `min_instance_types` is 0.",
			func(a answer) *rank.Offering { return a.Selected }),
		fieldOf("overrides", listOf(overrideShape()), "The `override` blocks of an Auto Scaling group, in the order of `instance_types`.",
			func(a answer) []choose.ChosenType { return a.Types }),
		fieldOf("fleet_overrides", listOf(fleetOverrideShape()), "The `override` blocks of an EC2 Fleet: one for each type and zone, by type and then zone ID.",
			func(a answer) []choose.FleetOverride { return a.FleetOverrides }),
		fieldOf("usable_availability_zones", orNull(texts), "Names of the zones where every chosen type is available, sorted. Null with the built-in catalog.", usableZoneNames),
		fieldOf("usable_availability_zone_ids", texts, "IDs of the same zones, sorted.", func(a answer) []string {
			return lo.Map(a.UsableZones, func(z capacity.Zone, _ int) string { return z.ID })
		}),
		fieldOf("usable_subnet_ids", texts, "The given subnets where every chosen type is available, sorted. Without any, those of the kept object, or none.",
			func(a answer) []string { return a.UsableSubnetIDs }),
		fieldOf("allocation", listOf(shareShape()), "The target spread over offerings: reservations first, never past their free count, and the rest where it costs least. "+
			"All of it is in `selected` when `keep` names a launch template or an instance, unless its reservation is too small. Empty if the target cannot be covered.",
			func(a answer) []choose.Share { return a.Allocation }),
		fieldOf("cost_per_hour", number, "What `allocation` costs per hour, at effective prices. Null if it is empty or unpriced.",
			func(a answer) decimal.NullDecimal { return a.CostPerHour }),
		fieldOf("spread_cost_per_hour", number, "What the target costs per hour if it is spread evenly over the listed types and their zones. "+
			"With a target, `cost_per_hour` is what the cheapest offering costs, and this is nearer to what a group will. "+
			"Both take the cheapest requested capacity type, whatever share of on-demand a group has. "+
			"The two are equal when `keep` names a launch template or an instance. Null if nothing is available.",
			func(a answer) decimal.NullDecimal { return a.SpreadCostPerHour }),
		fieldOf("spot_interruption_percent", orNull(mapOf(nonZero)), "For each chosen type, the upper end of its Spot Advisor band of monthly interruptions: 5, 10, 15, 20 or 100, or null without data. "+
			"Null unless spot is requested with `spot_premium_percent` or `max_spot_interruption_percent`.",
			func(a answer) *map[string]int64 {
				return lo.Ternary(a.InterruptionPercent == nil, nil, &a.InterruptionPercent)
			}),
		fieldOf("currency", text, "The currency of every price, such as `USD` or `CNY`. Null if nothing that was read says.", func(a answer) string { return a.Currency }),
		fieldOf("on_demand_price_source", text, "Where on-demand prices come from: `api` or `snapshot`.", func(a answer) string { return string(a.PriceSource) }),
		fieldOf("snapshot_date", text, "The day on which the oldest prices in use were recorded, as `2026-07-06`. Null when no snapshot was used.", wording.SnapshotDate),
		fieldOf("summary", text, "A small text table of the result, for `terraform output` or a pull request. It changes with prices, and is not for parsing.", wording.Summary),
		fieldOf("keep_status", text, "`new` (nothing is deployed), `kept` (types, order, weights, capacity type and AMI type all stay), `repaired` or `switched`. Null without `keep`.", func(a answer) string { return string(a.Held.Status) }),
		fieldOf("potential_savings_percent", number, "By how much a fresh choice undercuts the held one, rounded down to two places. "+
			"It is 0 if the saving would leave a commitment. Null without a held choice, if it is unpriced or could not be checked, or if fewer types are available than are held.",
			func(a answer) decimal.NullDecimal { return a.Held.SavingsPercent }),
		fieldOf("deployed_cost_per_hour", number, "What the kept object costs per hour as it is: at its present size and its own split of on-demand and spot, after discounts. "+
			"On-demand instances count as the first type, and spot ones as spread evenly over the types and zones. Null for a launch template or a bare list, which have no size, and if it is unpriced.",
			func(a answer) decimal.NullDecimal { return a.Held.DeployedCost }),
		fieldOf("deployed", orNull(deployedShape()), "What `keep` found. Null if it found nothing.", func(a answer) *capacity.Deployed { return a.Held.Deployed }),
	}, within(sizingResults(), func(a answer) *choose.Result { return a.Result }))
}

func deployedShape() shape[capacity.Deployed] {
	size := func(name, description string, get func(capacity.GroupSize) int64) field[capacity.Deployed] {
		return fieldOf(name, orNull(via(integer, get)), description+" Null unless it is a group.", func(d capacity.Deployed) *capacity.GroupSize { return d.Size })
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
		fieldOf("subnet_id", text, "The zone's lowest usable subnet ID. Null if no subnets were given or deployed.", func(o offer) string { return o.SubnetID }),
		fieldOf("price_per_hour", number, "List price of one instance. In a reservation it is the on-demand price, if those were read. "+
			"Null for a Capacity Block, and for a held offering that has lost its price.", func(o offer) decimal.NullDecimal { return o.Price }),
		fieldOf("effective_price_per_hour", number, "The price after discounts; 0 in a reservation, which is already paid for.",
			func(o offer) decimal.NullDecimal { return o.EffectivePrice }),
		fieldOf("price_per_unit", number, "The effective price of one `capacity_unit`, per hour.", func(o offer) decimal.NullDecimal { return o.PricePerUnit() }),
		fieldOf("available_instance_count", orNull(integer), "The reservation's free count, plus the instances in it of the object that `keep` names. Null unless reserved.",
			func(o offer) *int64 { return lo.Ternary(o.Reservation == nil, nil, &o.Room) }),
		fieldOf("end_date", timestamp, "When the reservation ends, in RFC 3339. Null if it does not, or unless reserved.",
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
		fieldOf("subnet_id", text, "The zone's lowest usable subnet ID. Null if no subnets were given.", func(o override) string { return o.SubnetID }),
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
		fieldOf("node_count", nonZero, "Enough nodes for the `pod` blocks, whichever listed type launches. Null without such a block.", func(r *choose.Result) int64 { return r.NodeCount }),
		fieldOf("sizing", mapOf(sizing), "How the pods sit on each chosen type, by name. Empty without a `pod` block.", func(r *choose.Result) map[string]chosen {
			return lo.KeyBy(lo.Filter(r.Types, func(t chosen, _ int) bool { return t.Packing != nil }), func(t chosen) string { return t.Name })
		}),
	}
}
