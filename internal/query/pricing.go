package query

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Unit is what capacity is counted in.
type Unit string

// The units. The zero value counts instances too.
const (
	PerInstance  Unit = "instance"
	PerVCPU      Unit = "vcpu"
	PerMemoryGiB Unit = "memory_gib"
	PerGPU       Unit = "gpu"
	PerPod       Unit = "pod"
	// PerVCPUEquivalent is the work that one vCPU of the m5 family does.
	PerVCPUEquivalent Unit = "vcpu_equivalent"
)

// Units reads a unit.
var Units = capacity.Vocabulary[Unit]{
	Words:   []Unit{PerInstance, PerVCPU, PerVCPUEquivalent, PerMemoryGiB, PerGPU, PerPod},
	Aliases: map[string]Unit{"instances": PerInstance, "vcpus": PerVCPU, "vcpu_equivalents": PerVCPUEquivalent, "gpus": PerGPU, "pods": PerPod},
}

// Sizing says what capacity is counted in, and how much of it is wanted.
type Sizing struct {
	Unit   Unit
	Target decimal.NullDecimal
}

// Caps bound what an offering may cost, and how often it may be interrupted. Null is no cap.
type Caps struct {
	MaxPrice                   decimal.NullDecimal
	MinSpotSavingsPercent      decimal.NullDecimal
	MaxSpotInterruptionPercent decimal.NullDecimal
	// SpotPremiumPercent is how much more than the cheapest list one that is interrupted less may cost. Null is nothing.
	SpotPremiumPercent decimal.NullDecimal
}

// AdvisorArgument names the argument that needs the Spot Advisor's file, or is "".
func (c Caps) AdvisorArgument() string {
	switch {
	case c.MaxSpotInterruptionPercent.Valid:
		return "max_spot_interruption_percent"
	case c.SpotPremiumPercent.Valid:
		return "spot_premium_percent"
	}
	return ""
}

// Discount is one of the user's own rates. Empty lists match everything.
type Discount struct {
	Percent       decimal.NullDecimal
	CapacityTypes []capacity.Type
	InstanceTypes []string
	// UpToVCPUs is how many vCPUs of the target it covers. Null covers them all.
	UpToVCPUs decimal.NullDecimal
}

// pricingArguments say what is priced, how much of it is wanted, and what it may cost.
func pricingArguments() []argument[Offerings] {
	type r = *Offerings
	return slices.Concat(
		under(sizePurpose,
			argumentOf("capacity_unit", textOf(Units.Parse), "What to count capacity in, and so rank by: "+Units.Markdown()+". A type's weight is its units, rounded down, and must be from 1 to 999. "+
				"`vcpu_equivalent` is the work of one `m5` vCPU, and `pod` needs a `kubernetes` block. Default: a kept group's weights, else `instance`.", func(r r) *Unit { return &r.Unit }),
			argumentOf("target_capacity", amount, "The target: how many units you want. Types then rank by the cost of the whole instances that it takes. Default: one instance.",
				func(r r) *decimal.NullDecimal { return &r.Target })),
		under(pricePurpose,
			argumentOf("platform", textOf(capacity.Platforms.Parse), "The operating system, for prices and reservations: "+capacity.Platforms.Markdown()+", or EC2's spelling of one. "+
				"Licences are included. Default: that of the image, of the AMI family or of what is deployed, else `linux`.", func(r r) *capacity.Platform { return &r.Platform }),
			argumentOf("tenancy", textOf(capacity.Tenancies.Parse), "`default` or `dedicated`. The latter has no spot prices. Default: what is deployed, else `default`.",
				func(r r) *capacity.Tenancy { return &r.Tenancy }),
			argumentOf("max_price_per_hour", amount, "Highest price of one instance, after discounts. Default: no cap.",
				func(r r) *decimal.NullDecimal { return &r.MaxPrice }),
			argumentOf("min_spot_savings_percent", percentage, "Least percent by which spot must undercut the type's on-demand price, both after discounts. "+
				"A type without an on-demand price fails. Default: no cap.", func(r r) *decimal.NullDecimal { return &r.MinSpotSavingsPercent }),
			argumentOf("max_spot_interruption_percent", percentage, "Highest monthly rate of interruptions. AWS's Spot Advisor gives bands that end at 5, 10, 15, 20 and 100, "+
				"and the whole band must fit. A type without data fails. Default: no cap.", func(r r) *decimal.NullDecimal { return &r.MaxSpotInterruptionPercent }),
			argumentOf("discount", blocksOf(discountBlock(), func(d *Discount) bool { return d.Percent.Valid }),
				"One of your own rates. The first matching block without `up_to_vcpus` sets the price. "+
					"Before that, any earlier blocks with `up_to_vcpus` cover what they can, the largest percent first.", func(r r) *[]Discount { return &r.Discounts })),
	)
}

func checkPricing(b block, r *Offerings) {
	if r.Target.Valid && r.Target.Decimal.IsZero() {
		b.refuse("target_capacity", "it must be above 0; for one instance, use null")
	}
}

// Markets is the capacity types that have a price.
var Markets = capacity.Vocabulary[capacity.Type]{Words: []capacity.Type{capacity.OnDemand, capacity.Spot}, Aliases: capacity.Types.Aliases}

func discountBlock() Arguments[Discount] {
	type d = *Discount
	return Arguments[Discount]{arguments: []argument[Discount]{
		argumentOf("percent", percentage, "Percent off the list price. Without it the block is ignored.", func(d d) *decimal.NullDecimal { return &d.Percent }),
		argumentOf("capacity_types", nonEmptyList(textOf(Markets.Parse)), "`on-demand` or `spot`. Default: both, or `on-demand` with `up_to_vcpus`.", func(d d) *[]capacity.Type { return &d.CapacityTypes }),
		argumentOf("instance_types", typePatterns, "Names, or patterns with `*`. Default: every type.", func(d d) *[]string { return &d.InstanceTypes }),
		argumentOf("up_to_vcpus", amount, "Cover only this many vCPUs of the target; the rest pays the next matching rate. "+
			"With `percent = 100`, this states an unused Reserved Instance or Savings Plan. Default: no limit.", func(d d) *decimal.NullDecimal { return &d.UpToVCPUs }),
	}}
}
