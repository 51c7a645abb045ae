package provider

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/keep"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

const defaultLimit = 10

func offeringsDataSource() *definition[engine.OfferingsQuery, *engine.OfferingsAnswer] {
	return &definition[engine.OfferingsQuery, *engine.OfferingsAnswer]{
		name:        "offerings",
		description: "Finds the instance types that meet your requirements, ranks them by price, and can keep the deployed choice while prices move.",
		body:        body[engine.OfferingsQuery]{offeringsArguments(), finishOfferings},
		results:     offeringsResults(),
		ask:         engine.Offerings,
		warnings:    func(answer *engine.OfferingsAnswer) []capacity.Warning { return answer.Warnings },
	}
}

func offeringsArguments() []argument[engine.OfferingsQuery] {
	type q = *engine.OfferingsQuery
	return slices.Concat(
		partOf(criteriaArguments(), func(q q) *filter.Criteria { return &q.Criteria }),
		under(pricePurpose,
			argumentOf("capacity_types", nonEmptyList(textOf(capacity.Types.Parse)),
				"How instances may be bought: any of "+wordsOf(capacity.Types)+". "+
					"Default: what a requirement on the capacity type allows, else what is deployed under `keep.adopt`, else `on-demand`.", func(q q) *[]capacity.Type { return &q.CapacityTypes })),
		partOf(pricingArguments(), func(q q) *rank.Request { return &q.Request }),
		under(pricePurpose,
			argumentOf("spot_price_window", textOf(durationUpTo(capacity.MaxSpotHistory)),
				"Use the time-weighted mean spot price over this long, such as `7d`; at most `90d`. Default: the price in force.", func(q q) *time.Duration { return &q.SpotPriceWindow })),
		under(listPurpose,
			argumentOf("limit", wholeFrom(1).or(defaultLimit), "Most types to choose. EKS takes 20 and Auto Scaling 40. Default: as many as are deployed under `keep.adopt`, else 10.", func(q q) *int { return &q.Limit }),
			argumentOf("min_instance_types", wholeFrom(0).or(1), "Fewer types than this is an error, which lists what rejected the others. "+
				"0 allows an empty answer, which EKS would turn into `t3.medium`. Default: 1.", func(q q) *int { return &q.MinTypes })),
		under(holdingPurpose, keepArgument()),
		under(capacityPurpose, partOf(reservationRuleArguments("Without any, only ordinary `open` reservations count. "+
			"Capacity Blocks and interruptible reservations count only when selected by `id` or `reservation_type`."), func(q q) *filter.ReservationRules { return &q.ReservationRules })...),
		under(capacityPurpose,
			argumentOf("placement_group_arn", textOf(parseARN), "The placement group to launch in. Reservations confined to any other are unusable. Default: none.",
				func(q q) *string { return &q.PlacementGroupARN }),
			argumentOf("check_quotas", trueOrFalse, "Read vCPU quotas. A family whose quota is 0 is unavailable, and too little headroom for the target is a warning. "+
				"An unknown quota stops nothing. Default: false.", func(q q) *bool { return &q.CheckQuotas }),
			argumentOf("unavailable", blocksOf(unavailableBody(), func(u *rank.Unavailable) bool { return u.Scope != capacity.Scope{} }),
				"Capacity that you know cannot be had. Unset fields match everything, and a block that names nothing is ignored. "+
					"Unlike a shortage that the provider finds, this does move a choice that `keep` holds.", func(q q) *[]rank.Unavailable { return &q.Unavailable }),
			argumentOf("avoid_shortages", blockOf(shortagesBody(), nil), "Avoid the capacity in which launches have just failed, as `ec2capacity_shortages` finds it.",
				func(q q) **inventory.ShortageSources { return &q.AvoidShortages })),
	)
}

// finishOfferings refuses arguments that cannot go together.
func finishOfferings(b block, q *engine.OfferingsQuery) {
	held := lo.FromPtr(q.Keep)
	if q.LimitIsDefault = !b.set("limit"); q.LimitIsDefault && (held.Adopt || !b.known("keep")) {
		// The deployed length will be the limit. Until there is a group, the default grows to suit the other arguments.
		q.Limit = max(q.Limit, q.LeastLength(), held.CompareCheapest)
	}
	finishCriteria(b, &q.Criteria, q.Limit)
	finishPricing(b, &q.Request)
	if q.Limit > 0 && q.MinTypes > q.Limit {
		b.refuse("min_instance_types", "min_instance_types (%d) is above limit (%d)", q.MinTypes, q.Limit)
	}
	if q.Limit > 0 && held.CompareCheapest > q.Limit {
		b.nested("keep").refuse("compare_cheapest_types", "compare_cheapest_types (%d) is above limit (%d)", held.CompareCheapest, q.Limit)
	}
	for _, name := range []string{"capacity_unit", "target_capacity"} {
		if q.Kubernetes.HasPods() && b.set(name) && b.known(name) {
			b.refuse(name, "the pod blocks already say how much capacity is wanted, so %s cannot be set beside them", name)
		}
	}
	if q.Unit == rank.PerPod && !b.set("kubernetes") {
		b.refuse("capacity_unit", "counting pods needs a kubernetes {} block, which may be empty")
	}
	if wanted := q.Wanted(); q.ManagedNodeGroup() && b.known("capacity_types", "requirement") && len(wanted) > 1 && slices.Contains(wanted, capacity.Spot) {
		b.refuse("capacity_types", "a managed node group cannot mix spot with other capacity types; use one data source for each group")
	}
	// EKS's pod caps apply before the group exists too, or its first plan would count too few nodes.
	if held.Adopt && held.Target == keep.NodeGroup && q.Kubernetes.HasPods() && !b.nested("kubernetes").set("managed_node_group") {
		q.Kubernetes.ManagedNodeGroup, q.Kubernetes.ManagedByDefault = true, true
	}
}

func unavailableBody() body[rank.Unavailable] {
	type u = *rank.Unavailable
	return body[rank.Unavailable]{arguments: []argument[rank.Unavailable]{
		argumentWith("instance_type", textOf(parsePattern), "A name, or a pattern with `*`. Default: every type.", func(u u, pattern string) { u.InstanceType = capacity.Pattern(pattern) }),
		argumentOf("availability_zone", textOf(lowered), "A name or an ID. Default: every zone.", func(u u) *string { return &u.Zone }),
		argumentOf("capacity_type", textOf(capacity.Types.Parse), "One of "+wordsOf(capacity.Types)+". Default: all.", func(u u) *capacity.Type { return &u.CapacityType }),
		argumentOf("subnet_id", textOf(parseSubnetID), "A subnet. Its zone stays usable through its other subnets. Default: every subnet.", func(u u) *string { return &u.SubnetID }),
		argumentOf("capacity_reservation_id", textOf(parseReservationID), "A reservation. Default: any or none.", func(u u) *string { return &u.ReservationID }),
		argumentOf("until", textOf(parseTime), "When the block lapses, in RFC 3339. Default: never.", func(u u) *time.Time { return &u.Until }),
	}}
}
