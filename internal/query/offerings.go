package query

import (
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// DefaultLimit is how many types are chosen if neither limit nor a deployed list says.
const DefaultLimit = 10

// Offerings asks which capacity to use. Null and empty fields are unset.
type Offerings struct {
	Types
	ReservationRules
	Sizing
	Caps
	CapacityTypes []capacity.Type
	Platform      capacity.Platform
	Tenancy       capacity.Tenancy
	MinTypes      int
	MinFamilies   int
	Discounts     []Discount
	Unavailable   []Unavailable
	// SpotPriceWindow is 0 for the prices in force.
	SpotPriceWindow time.Duration
	CheckQuotas     bool
	AvoidShortages  *ShortageSources
	Keep            *Keep
}

// Unavailable is a shortage that the user knows of.
type Unavailable struct {
	capacity.Scope
	// Until is zero for a shortage with no end.
	Until time.Time
}

// InForce reports whether the block has not yet lapsed.
func (u Unavailable) InForce(now time.Time) bool { return u.Until.IsZero() || now.Before(u.Until) }

// Wanted returns the capacity types that the arguments ask for. Without capacity_types,
// a requirement on the capacity type replaces the default, which is on-demand.
func (q *Offerings) Wanted() []capacity.Type {
	reservationKeys := []string{node.LabelReservationID, node.LabelReservationType, node.LabelReservationInterruptible}
	needsReservation := func(r node.Requirement) bool { return slices.Contains(reservationKeys, r.Key) && !r.Matches(nil) }
	return lo.Filter(capacity.Types.Words, func(t capacity.Type, _ int) bool {
		switch {
		case !q.Requirements.Allow(node.LabelCapacityType, string(t)):
			return false
		case len(q.CapacityTypes) > 0:
			return slices.Contains(q.CapacityTypes, t)
		case t == capacity.Reserved:
			return q.Requirements.Name(node.LabelCapacityType, string(t)) || slices.ContainsFunc(q.Requirements, needsReservation)
		}
		return t == capacity.OnDemand || q.Requirements.Mention(node.LabelCapacityType)
	})
}

// OfferingsArguments is what ec2capacity_offerings takes.
func OfferingsArguments() Arguments[Offerings] {
	return Arguments[Offerings]{offeringsArguments(), checkOfferings}
}

func offeringsArguments() []argument[Offerings] {
	type q = *Offerings
	return slices.Concat(
		partOf(typeArguments(), func(q q) *Types { return &q.Types }),
		under(pricePurpose,
			argumentOf("capacity_types", nonEmptyList(textOf(capacity.Types.Parse)),
				"How instances may be bought: any of "+capacity.Types.Markdown()+". "+
					"Default: what a requirement on the capacity type allows, else what is deployed, else `on-demand`.", func(q q) *[]capacity.Type { return &q.CapacityTypes })),
		pricingArguments(),
		under(pricePurpose,
			argumentOf("spot_price_window", textOf(durationUpTo(capacity.MaxSpotHistory)),
				"Use the time-weighted mean spot price over this long, such as `7d`; at most `90d`. Default: the current price.", func(q q) *time.Duration { return &q.SpotPriceWindow }),
			argumentOf("spot_premium_percent", percentage, "Pay up to this percent more than the cheapest list's mean price, for the list that AWS's Spot Advisor says is interrupted least. "+
				"0 only shows the rates. Default: none.", func(q q) *decimal.NullDecimal { return &q.SpotPremiumPercent })),
		under(listPurpose,
			argumentOf("limit", wholeFrom(1), "Most types to choose. EKS takes 20 and Auto Scaling 40. Default: as many as are deployed, else 10.", func(q q) *int { return &q.Limit }),
			argumentOf("min_instance_types", wholeFrom(0).or(1), "Fewer types than this is an error. "+
				"0 allows an empty answer, which EKS would turn into `t3.medium`. Default: 1.", func(q q) *int { return &q.MinTypes }),
			argumentOf("min_families", wholeFrom(0), "Fewest families, such as `m5` and `m6i`, even if that takes dearer types. "+
				"A kept list with fewer is repaired. Default: no minimum.", func(q q) *int { return &q.MinFamilies })),
		under(holdingPurpose, keepArgument()),
		under(capacityPurpose, partOf(reservationRuleArguments("Default: the one that is deployed, else ordinary `open` ones. "+
			"Capacity Blocks and interruptible ones need `id` or `reservation_type`."), func(q q) *ReservationRules { return &q.ReservationRules })...),
		under(capacityPurpose,
			argumentOf("placement_group_arn", textOf(parseARN), "The placement group to launch in. Types must support its strategy, and reservations confined to any other are unusable. Default: none.",
				func(q q) *string { return &q.PlacementGroupARN }),
			argumentOf("check_quotas", trueOrFalse, "Leave out families whose vCPU quota is 0, and warn if too little is left for the target. "+
				"An unknown quota stops nothing. Default: false.", func(q q) *bool { return &q.CheckQuotas }),
			argumentOf("unavailable", blocksOf(unavailableBlock(), func(u *Unavailable) bool { return u.Scope != capacity.Scope{} }),
				"Capacity that you know cannot be had. Unset fields match everything, but it is ignored if it names nothing. "+
					"Unlike a shortage that the provider finds, this causes a repair.", func(q q) *[]Unavailable { return &q.Unavailable }),
			argumentOf("avoid_shortages", blockOf(ShortagesArguments(), nil), "Avoid capacity in which launches have just failed.",
				func(q q) **ShortageSources { return &q.AvoidShortages })),
	)
}

// checkOfferings refuses arguments that cannot go together.
func checkOfferings(b block, q *Offerings) {
	limit := q.Limit
	if !b.set("limit") && q.Keep == nil && b.known("keep") {
		// Under keep, the default grows to suit the other arguments.
		limit = DefaultLimit
	}
	checkTypes(b, &q.Types, limit)
	checkPricing(b, q)
	if limit > 0 && q.MinTypes > limit {
		b.refuse("min_instance_types", "min_instance_types (%d) is above limit (%d)", q.MinTypes, limit)
	}
	if limit > 0 && q.MinFamilies > limit {
		b.refuse("min_families", "min_families (%d) is above limit (%d)", q.MinFamilies, limit)
	}
	if compared := lo.FromPtr(q.Keep).CompareCheapest; limit > 0 && compared > limit {
		b.argument("keep").field("compare_cheapest_types").refuse("compare_cheapest_types (%d) is above limit (%d)", compared, limit)
	}
	for _, name := range []string{"capacity_unit", "target_capacity"} {
		if q.Kubernetes.HasPods() && b.set(name) && b.known(name) {
			b.refuse(name, "the pod blocks already say how much capacity is wanted, so %s cannot be set beside them", name)
		}
	}
	if q.Unit == PerPod && !b.set("kubernetes") {
		b.refuse("capacity_unit", "counting pods needs a kubernetes {} block, which may be empty")
	}
	if wanted := q.Wanted(); q.ManagedNodeGroup() && b.known("capacity_types", "requirement") && len(wanted) > 1 && slices.Contains(wanted, capacity.Spot) {
		b.refuse("capacity_types", "a managed node group cannot mix spot with other capacity types; use one data source for each group")
	}
}

func unavailableBlock() Arguments[Unavailable] {
	type u = *Unavailable
	return Arguments[Unavailable]{arguments: []argument[Unavailable]{
		argumentWith("instance_type", textOf(parsePattern), "A name, or a pattern with `*`. Default: every type.", func(u u, pattern string) { u.InstanceType = capacity.Pattern(pattern) }),
		argumentOf("availability_zone", textOf(lowered), "A name or an ID. Default: every zone.", func(u u) *string { return &u.Zone }),
		argumentOf("capacity_type", textOf(capacity.Types.Parse), "One of "+capacity.Types.Markdown()+". Default: all.", func(u u) *capacity.Type { return &u.CapacityType }),
		argumentOf("subnet_id", textOf(parseSubnetID), "A subnet. Its zone stays usable through its other subnets. Default: every subnet.", func(u u) *string { return &u.SubnetID }),
		argumentOf("capacity_reservation_id", textOf(parseReservationID), "A reservation. Default: any or none.", func(u u) *string { return &u.ReservationID }),
		argumentOf("until", textOf(parseTime), "When this lapses, in RFC 3339. Default: never.", func(u u) *time.Time { return &u.Until }),
	}}
}
