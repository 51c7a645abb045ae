package provider

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// pricingArguments say what is priced, how much of it is wanted, and what it may cost.
func pricingArguments() []argument[rank.Request] {
	type r = *rank.Request
	return slices.Concat(
		under(sizePurpose,
			argumentOf("capacity_unit", textOf(rank.Units.Parse), "What to rank and weigh by: "+wordsOf(rank.Units)+". Weights round down, and a type whose weight is outside 1 to 999 is rejected. "+
				"`pod` needs a `kubernetes` block. Default: `instance`.", func(r r) *rank.Unit { return &r.Unit }),
			argumentOf("target_capacity", amount, "How many units are wanted. When set, offerings rank by the cost of the whole instances needed. Default: one instance.",
				func(r r) *decimal.NullDecimal { return &r.Target })),
		under(pricePurpose,
			argumentOf("platform", textOf(capacity.Platforms.Parse), "What to price and to match reservations with: "+wordsOf(capacity.Platforms)+", or EC2's spelling of one. "+
				"Licences are included. Default: the image's, else `windows` for that AMI family, else `linux`.", func(r r) *capacity.Platform { return &r.Platform }),
			argumentOf("tenancy", textOf(capacity.Tenancies.Parse), "`default` or `dedicated`. EC2 publishes no spot prices for `dedicated`. Default: `default`.",
				func(r r) *capacity.Tenancy { return &r.Tenancy }),
			argumentOf("max_price_per_hour", amount, "Highest effective price of one instance, per hour, in `currency`. Default: no cap.",
				func(r r) *decimal.NullDecimal { return &r.MaxPrice }),
			argumentOf("min_spot_savings_percent", percentage, "Least percent by which spot must undercut the type's on-demand price, both after discounts. "+
				"A type without an on-demand price fails. Default: no cap.", func(r r) *decimal.NullDecimal { return &r.MinSpotSavingsPercent }),
			argumentOf("max_spot_interruption_percent", percentage, "Highest monthly interruption rate of spot. The Spot Advisor's bands end at 5, 10, 15, 20 and 100, "+
				"and the whole band must fit. A type without data fails. Default: no cap.", func(r r) *decimal.NullDecimal { return &r.MaxSpotInterruptionPercent }),
			argumentOf("discount", blocksOf(discountBody(), func(d *rank.Discount) bool { return d.Percent.Valid }),
				"One of your own rates. The first matching block without `up_to_vcpus` sets the price. "+
					"Before that, any earlier blocks with `up_to_vcpus` cover what they can, the largest percent first.", func(r r) *[]rank.Discount { return &r.Discounts })),
	)
}

func finishPricing(b block, r *rank.Request) {
	if r.Target.Valid && r.Target.Decimal.IsZero() {
		b.refuse("target_capacity", "it must be above 0; for one instance, use null")
	}
}

// markets is the capacity types that have a price.
var markets = capacity.Vocabulary[capacity.Type]{Words: []capacity.Type{capacity.OnDemand, capacity.Spot}, Aliases: capacity.Types.Aliases}

func discountBody() body[rank.Discount] {
	type d = *rank.Discount
	return body[rank.Discount]{arguments: []argument[rank.Discount]{
		argumentOf("percent", percentage, "Percent off the list price. Without it the block is ignored.", func(d d) *decimal.NullDecimal { return &d.Percent }),
		argumentOf("capacity_types", nonEmptyList(textOf(markets.Parse)), "Of `on-demand`, `spot`. Default: both, or `on-demand` with `up_to_vcpus`.", func(d d) *[]capacity.Type { return &d.CapacityTypes }),
		argumentOf("instance_types", typePatterns, "Names, or patterns with `*`. Default: every type.", func(d d) *[]string { return &d.InstanceTypes }),
		argumentOf("up_to_vcpus", amount, "Cover only this many vCPUs of the target; the rest pays the next matching rate. "+
			"With `percent = 100`, this states an unused Reserved Instance or Savings Plan. Default: no limit.", func(d d) *decimal.NullDecimal { return &d.UpToVCPUs }),
	}}
}
