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
		Description: "Ranks regions by their cheapest offering that passes your filters. " +
			"The answer moves with prices, so do not feed it to resources.",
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
		fieldOf("ranking", listOf(best), "What `ec2capacity_offerings` selects in each region, cheapest first.",
			func(a answer) []row { return a.Ranking }),
		fieldOf("rejected_regions", textMap, "Why each other region that you asked for is not ranked: "+
			"nothing matches, it is not enabled, or it is unreadable.", wording.RejectedRegions),
		fieldOf("currency", text, "Such as `USD`. Null if unknown.", func(a answer) string { return a.Currency }),
		fieldOf("summary", text, "A table for people, not for parsing.", wording.RegionsSummary),
	}
}
