package question

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

// Regions is ec2capacity_regions.
func Regions() *Question[query.Regions, *engine.RegionsAnswer] {
	return &Question[query.Regions, *engine.RegionsAnswer]{
		Name: "regions",
		Description: "Ranks regions by their cheapest offering of the instance types that pass some filters. " +
			"The answer moves with prices and cannot be held, so do not feed it to resources.",
		AcrossRegions: true,
		Arguments:     query.RegionsArguments(),
		results:       regionsResults(),
		ask:           engine.Regions,
		Warnings: func(answer *engine.RegionsAnswer) []capacity.Warning {
			return slices.Concat(wording.SkippedWarnings(answer.Skipped), answer.Warnings)
		},
	}
}

func regionsResults() []field[*engine.RegionsAnswer] {
	type answer = *engine.RegionsAnswer
	type row = rank.RegionalOffering
	best := objectOf(
		fieldOf("region", text, "The region.", func(r row) string { return r.Region }),
		fieldOf("instance_type", text, "The type.", func(r row) string { return r.InstanceType.Name }),
		fieldOf("availability_zone", text, zoneNameDoc, func(r row) string { return r.Zone.Name }),
		fieldOf("availability_zone_id", text, "The zone's ID.", func(r row) string { return r.Zone.ID }),
		fieldOf("capacity_type", text, "One of "+query.Markets.Markdown()+".", func(r row) string { return string(r.CapacityType) }),
		fieldOf("price_per_hour", number, "List price of one instance.", func(r row) decimal.NullDecimal { return r.Price }),
		fieldOf("instance_count", integer, "How many instances hold the target; 1 without one.", func(r row) int64 { return r.Size.Count }),
		fieldOf("cost_per_hour", number, "What the target costs, after discounts.", func(r row) decimal.NullDecimal { return r.CostPerHour }),
	)
	return []field[answer]{
		fieldOf("ranking", listOf(best), "Each region's best offering, cheapest first. It is the one that `ec2capacity_offerings` selects there. Empty if nothing matches anywhere.",
			func(a answer) []row { return a.Ranking }),
		fieldOf("rejected_regions", textMap, "Why each other region is not ranked: nothing matches there, it is not enabled, or it was skipped as unreadable. "+
			"Those that `regions` and `excluded_regions` leave out are not listed.", wording.RejectedRegions),
		fieldOf("currency", text, "The currency of every price, such as `USD` or `CNY`. Null if nothing that was read says.", func(a answer) string { return a.Currency }),
		fieldOf("summary", text, "A small text table of the result, for `terraform output`. It is not for parsing.", wording.RegionsSummary),
	}
}
