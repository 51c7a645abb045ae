package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

func regionsDataSource() *definition[engine.RegionsQuery, *engine.RegionsAnswer] {
	return &definition[engine.RegionsQuery, *engine.RegionsAnswer]{
		name: "regions",
		description: "Ranks regions by their cheapest offering of the instance types that pass some filters. " +
			"The answer moves with prices and cannot be held, so do not feed it to resources.",
		acrossRegions: true,
		body:          body[engine.RegionsQuery]{regionsArguments(), finishRegions},
		results:       regionsResults(),
		ask:           engine.Regions,
		warnings:      func(answer *engine.RegionsAnswer) []capacity.Warning { return answer.Warnings },
	}
}

// regionalUnits leaves out pods, which need a kubernetes block.
var regionalUnits = capacity.Vocabulary[rank.Unit]{
	Words:   lo.Without(rank.Units.Words, rank.PerPod),
	Aliases: lo.OmitByValues(rank.Units.Aliases, []rank.Unit{rank.PerPod}),
}

func regionsArguments() []argument[engine.RegionsQuery] {
	type q = *engine.RegionsQuery
	// These replace the arguments of ec2capacity_offerings that speak of images, Kubernetes or reservations.
	own := slices.Concat(
		under(sizePurpose,
			argumentOf("capacity_unit", textOf(regionalUnits.Parse), "What to rank by: "+wordsOf(regionalUnits)+". "+
				"As in `ec2capacity_offerings`, a type with under 1 or over 999 of them is rejected. Default: `instance`.", func(q q) *rank.Unit { return &q.Unit })),
		under(pricePurpose,
			argumentOf("capacity_types", nonEmptyList(textOf(markets.Parse)), "Of "+wordsOf(markets)+". Default: `on-demand`.",
				func(q q) *[]capacity.Type { return &q.CapacityTypes }),
			argumentOf("platform", textOf(capacity.Platforms.Parse), "What to price: "+wordsOf(capacity.Platforms)+", or EC2's spelling of one. Licences are included. Default: `linux`.",
				func(q q) *capacity.Platform { return &q.Platform })),
	)
	return lo.UniqBy(slices.Concat(
		partOf(filterArguments(), func(q q) *filter.Criteria { return &q.Criteria }),
		partOf(regionScopeArguments("those enabled in the account or, offline, those in the snapshot", "rejected_regions"), func(q q) *engine.RegionScope { return &q.RegionScope }),
		own,
		partOf(pricingArguments(), func(q q) *rank.Request { return &q.Request }),
	), func(a argument[engine.RegionsQuery]) string { return a.Name })
}

func finishRegions(b block, q *engine.RegionsQuery) {
	q.Limit = defaultLimit
	finishFilters(b, &q.Criteria)
	finishPricing(b, &q.Request)
}

func regionsResults() []field[*engine.RegionsAnswer] {
	type answer = *engine.RegionsAnswer
	type row = rank.RegionalOffering
	best := objectOf(
		fieldOf("region", text, "The region.", func(r row) string { return r.Region }),
		fieldOf("instance_type", text, "The type.", func(r row) string { return r.InstanceType.Name }),
		fieldOf("availability_zone", text, zoneNameDoc, func(r row) string { return r.Zone.Name }),
		fieldOf("availability_zone_id", text, "The zone's ID.", func(r row) string { return r.Zone.ID }),
		fieldOf("capacity_type", text, "One of "+wordsOf(markets)+".", func(r row) string { return string(r.CapacityType) }),
		fieldOf("price_per_hour", number, "List price of one instance.", func(r row) decimal.NullDecimal { return r.Price }),
		fieldOf("instance_count", integer, "How many instances hold the target; 1 without one.", func(r row) int64 { return r.Size.Count }),
		fieldOf("cost_per_hour", number, "What the target costs, after discounts.", func(r row) decimal.NullDecimal { return r.CostPerHour }),
	)
	return []field[answer]{
		fieldOf("ranking", listOf(best), "Each region's best offering, cheapest first. It is the one that `ec2capacity_offerings` selects there. Empty if nothing matches anywhere.",
			func(a answer) []row { return a.Ranking }),
		fieldOf("rejected_regions", textMap, "Why each other region is not ranked: nothing matches there, it is not enabled, or it was skipped as unreadable. "+
			"Those that `regions` and `excluded_regions` leave out are not listed.", func(a answer) map[string]string { return a.Rejected }),
		fieldOf("currency", text, "The currency of every price, such as `USD` or `CNY`. Null if nothing that was read says.", func(a answer) string { return a.Currency }),
		fieldOf("summary", text, "A small text table of the result, for `terraform output`. It is not for parsing.", summarizeRegions),
	}
}

// summarizeRegions ends each row with the figure that it ranks by, so that the table reads as sorted.
func summarizeRegions(a *engine.RegionsAnswer) string {
	currency := cmp.Or(a.Currency, "PRICE")
	type row = rank.RegionalOffering
	targeted, perUnit := a.Sizing.Target.Valid, cmp.Or(a.Sizing.Unit, rank.PerInstance) != rank.PerInstance
	table := textTable(a.Ranking, []column[row]{
		{"REGION", true, func(r row) string { return r.Region }},
		{"TYPE", true, func(r row) string { return r.InstanceType.Name }},
		{"CAPACITY", true, func(r row) string { return string(r.CapacityType) }},
		{"ZONE", true, func(r row) string { return cmp.Or(r.Zone.Name, r.Zone.ID) }},
		{currency + "/HOUR", true, func(r row) string { return priceText(r.EffectivePrice) }},
		{currency + "/" + strings.ToUpper(string(a.Sizing.Unit)), perUnit && !targeted, func(r row) string { return fixedText(r.PricePerUnit(), 6) }},
		{"COUNT", targeted, func(r row) string { return fmt.Sprint(r.Size.Count) }},
		{"TOTAL/HOUR", targeted, func(r row) string { return priceText(r.CostPerHour) }},
		{"TOTAL/MONTH", targeted, func(r row) string { return monthlyText(r.CostPerHour) }},
	}...)
	summary := lo.Ternary(len(a.Ranking) == 0, "No region that was read has a matching offering.\n", table) + titled("Not ranked:", groupedByReason(a.Rejected))
	if !a.SnapshotDate.IsZero() {
		summary += "Prices recorded on " + a.SnapshotDate.UTC().Format(time.DateOnly) + "\n"
	}
	return summary
}
