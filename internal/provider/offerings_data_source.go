package provider

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

const defaultLimit = 10

func offeringsDataSource() *definition[*inventory.OfferingsQuery, *inventory.Offerings] {
	return &definition[*inventory.OfferingsQuery, *inventory.Offerings]{
		name:        "offerings",
		description: "Ranks the cheapest available offerings of the instance types that pass some filters, and can hold that choice while prices move.",
		arguments:   lo.Assign(criteriaArguments(), offeringsArguments()),
		blocks:      lo.Assign(criteriaBlocks(), offeringsBlocks()),
		results:     offeringsResults(),
		decode:      decodeOfferings,
		ask:         (*inventory.Region).Offerings,
		warnings:    func(answer *inventory.Offerings) []selection.Warning { return answer.Warnings },
	}
}

func offeringsArguments() attributes {
	return attributes{
		"capacity_types": listArgument("Of " + wordsOf(capacity.Types) + ". Default: `on-demand`, or what a requirement on the capacity type allows."),
		"platform": textArgument("What to price and to match reservations with: " + wordsOf(capacity.Platforms) + ", or EC2's spelling of one. " +
			"Licences are included. Default: the image's, else `windows` for that AMI family, else `linux`."),
		"tenancy": textArgument("`default` or `dedicated`. EC2 publishes no spot prices for `dedicated`. Default: `default`."),
		"limit":   integerArgument(1, "Most types to choose. EKS takes 20 and Auto Scaling 40. Default: 10."),
		"min_instance_types": integerArgument(0, "Fewer types than this is an error that prints the funnel. "+
			"0 allows an empty answer, which EKS would turn into `t3.medium`. Default: 1."),
		"capacity_unit": textArgument("What to rank and weigh by: " + wordsOf(selection.Units) + ". Weights round down, and a type whose weight is outside 1 to 999 is rejected. " +
			"`pod` needs a `kubernetes` block. Default: `instance`."),
		"target_capacity":    numberArgument("How many units are wanted. When set, offerings rank by the cost of the whole instances needed. Default: one instance."),
		"max_price_per_hour": numberArgument("Highest effective price of one instance, per hour, in `currency`. Default: no cap."),
		"min_spot_savings_percent": numberArgument("Least percent by which spot must undercut the type's on-demand price, both after discounts. " +
			"A type without an on-demand price fails. Default: no cap."),
		"max_spot_interruption_percent": numberArgument("Highest monthly interruption rate of spot. The Spot Advisor's bands end at 5, 10, 15, 20 and 100, " +
			"and the whole band must fit. A type without data fails. Default: no cap."),
		"spot_price_window":   textArgument("Use the time-weighted mean spot price over this long, such as `7d`; at most `90d`. Default: the price in force."),
		"placement_group_arn": textArgument("The placement group to launch in. Reservations confined to any other are unusable. Default: none."),
		"check_quotas": flagArgument("Read vCPU quotas. A family whose quota is 0 is unavailable, and too little headroom for the target is a warning. " +
			"An unknown quota stops nothing. Default: false."),
	}
}

func offeringsBlocks() blocks {
	return blocks{
		"discount": repeatedBlock("One of your own rates. The first block that matches an offering applies.", attributes{
			"percent":        numberArgument("Percent off the list price. Without it the block is ignored."),
			"capacity_types": listArgument("Of `on-demand`, `spot`. Default: both."),
			"instance_types": listArgument("Names, or patterns with `*`. Default: every type."),
		}),
		"reservation_selector": selectorBlock("Without any, only ordinary `open` reservations count. " +
			"Capacity Blocks and interruptible reservations count only when selected by `id` or `reservation_type`."),
		"unavailable": repeatedBlock("Capacity that you know cannot be had. Unset fields match everything, and a block that names nothing is ignored. "+
			"Unlike a shortage that the provider finds, this does move a held choice.", attributes{
			"instance_type":           textArgument("A name, or a pattern with `*`. Default: every type."),
			"availability_zone":       textArgument("A name or an ID. Default: every zone."),
			"capacity_type":           textArgument("One of " + wordsOf(capacity.Types) + ". Default: all."),
			"subnet_id":               textArgument("A subnet. Its zone stays usable through the place's other subnets. Default: every subnet."),
			"capacity_reservation_id": textArgument("A reservation. Default: any or none."),
			"until":                   textArgument("When the block lapses, in RFC 3339. Default: never."),
		}),
		"avoid_shortages": schema.SingleNestedBlock{
			MarkdownDescription: "Avoid the capacity in which launches have just failed, as `ec2capacity_shortages` finds it.",
			Attributes:          shortageArguments(),
		},
		"keep": keepBlock(),
	}
}

func decodeOfferings(a arguments) *inventory.OfferingsQuery {
	query := &inventory.OfferingsQuery{
		Request: selection.Request{
			Criteria:                   decodeCriteria(a, defaultLimit),
			CapacityTypes:              parsedList(a, "capacity_types", capacity.Types.Parse),
			Platform:                   parsed(a, "platform", capacity.Platforms.Parse),
			Tenancy:                    parsed(a, "tenancy", capacity.Tenancies.Parse),
			MinTypes:                   int(a.integer("min_instance_types", 1)),
			Unit:                       parsed(a, "capacity_unit", selection.Units.Parse),
			Target:                     a.number("target_capacity", largestNumber),
			MaxPrice:                   a.number("max_price_per_hour", largestNumber),
			MinSpotSavingsPercent:      a.percent("min_spot_savings_percent"),
			MaxSpotInterruptionPercent: a.percent("max_spot_interruption_percent"),
			Discounts:                  lo.FilterMap(a.blocks("discount"), decodeDiscount),
			Selectors:                  lo.FilterMap(a.blocks("reservation_selector"), decodeSelector),
			PlacementGroupARN:          parsed(a, "placement_group_arn", parseARN),
			Unavailable:                lo.FilterMap(a.blocks("unavailable"), decodeUnavailable),
		},
		SpotPriceWindow: parsed(a, "spot_price_window", durationUpTo(capacity.MaxSpotHistory)),
		CheckQuotas:     a.flag("check_quotas"),
	}
	if block, ok := a.block("avoid_shortages"); ok {
		query.AvoidShortages = new(decodeShortageSources(block))
	}
	if block, ok := a.block("keep"); ok {
		query.Keep = decodeKeep(block)
	}
	checkOfferings(a, &query.Request)
	return query
}

// checkOfferings refuses arguments that cannot go together.
func checkOfferings(a arguments, r *selection.Request) {
	if a.known("limit") && r.Limit > 0 && r.MinTypes > r.Limit {
		a.refuse("min_instance_types", "min_instance_types (%d) is above limit (%d)", r.MinTypes, r.Limit)
	}
	if r.Target.Valid && r.Target.Decimal.IsZero() {
		a.refuse("target_capacity", "it must be above 0; for one instance, use null")
	}
	if r.Unit == selection.PerPod && !a.set("kubernetes") {
		a.refuse("capacity_unit", "counting pods needs a kubernetes {} block, which may be empty")
	}
	wanted := r.Wanted()
	if r.Kubernetes != nil && r.Kubernetes.ManagedNodeGroup && a.known("capacity_types", "requirement") && len(wanted) > 1 && slices.Contains(wanted, capacity.Spot) {
		a.refuse("capacity_types", "a managed node group cannot mix spot with other capacity types; use one data source for each group")
	}
}

var discountable = capacity.Vocabulary[capacity.Type]{Words: []capacity.Type{capacity.OnDemand, capacity.Spot}, Aliases: capacity.Types.Aliases}

func decodeDiscount(a arguments, _ int) (selection.Discount, bool) {
	percent := a.percent("percent")
	return selection.Discount{
		Percent:       percent.Decimal,
		CapacityTypes: parsedList(a, "capacity_types", discountable.Parse),
		InstanceTypes: parsedList(a, "instance_types", parsePattern),
	}, percent.Valid
}

func decodeUnavailable(a arguments, _ int) (selection.Unavailable, bool) {
	scope := capacity.Scope{
		InstanceType:  capacity.Pattern(parsed(a, "instance_type", parsePattern)),
		Zone:          parsed(a, "availability_zone", lowered),
		CapacityType:  parsed(a, "capacity_type", capacity.Types.Parse),
		SubnetID:      parsed(a, "subnet_id", parseSubnetID),
		ReservationID: parsed(a, "capacity_reservation_id", parseReservationID),
	}
	return selection.Unavailable{Scope: scope, Until: parsed(a, "until", parseTime)}, scope != capacity.Scope{}
}
