package question

import (
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

// CapacityBlocks is ec2capacity_capacity_blocks.
func CapacityBlocks() *Question[query.Blocks, *engine.BlocksAnswer] {
	return &Question[query.Blocks, *engine.BlocksAnswer]{
		Name: "capacity_blocks",
		Description: "Finds Capacity Blocks for sale, and buys nothing. " +
			"The answer changes with each search, so do not feed it to resources.",
		AcrossRegions: true,
		Arguments:     query.BlocksArguments(),
		results:       capacityBlocksResults(),
		ask:           engine.CapacityBlocks,
		Warnings: func(answer *engine.BlocksAnswer) []capacity.Warning {
			return slices.Concat(wording.SkippedWarnings(answer.Skipped), answer.Warnings)
		},
	}
}

func capacityBlocksResults() []field[*engine.BlocksAnswer] {
	type answer = *engine.BlocksAnswer
	type row = rank.Block
	offering := objectOf(
		fieldOf("offering_id", text, "The ID to buy it with. Never give it to a resource, which would buy again when it changes.", func(b row) string { return b.ID }),
		fieldOf("region", text, "The region.", func(b row) string { return b.Region }),
		fieldOf("availability_zone", text, "The zone's name in this account.", func(b row) string { return b.ZoneName }),
		fieldOf("instance_type", text, "The type.", func(b row) string { return b.InstanceType }),
		fieldOf("instance_count", integer, "How many instances it holds.", func(b row) int64 { return b.InstanceCount }),
		fieldOf("start_date", timestamp, "When it starts.", func(b row) time.Time { return b.Start }),
		fieldOf("end_date", timestamp, "When it ends. AWS starts to terminate its instances 30 minutes earlier.", func(b row) time.Time { return b.End }),
		fieldOf("upfront_fee", number, "The price of the whole Block. A paid operating system is billed on top.",
			func(b row) decimal.NullDecimal { return decimal.NewNullDecimal(b.UpfrontFee) }),
		fieldOf("price_per_instance_hour", number, "The fee for one instance and hour, over the Block's real length, to six places.",
			func(b row) decimal.NullDecimal { return b.PerInstanceHour }),
		fieldOf("price_per_accelerator_hour", number, "The same for one accelerator. Null for a type without any.", func(b row) decimal.NullDecimal { return b.PerAcceleratorHour }),
	)
	return []field[answer]{
		fieldOf("blocks", listOf(offering), "The Blocks for sale, cheapest per accelerator and hour first, and then soonest. "+
			"An empty list means that none is for sale only if `unknown` is empty too.", func(a answer) []row { return a.Blocks }),
		fieldOf("unknown", textMap, "Why something could not be searched. A key is a region, or a region and a type such as `us-east-1/p5.48xlarge`.",
			wording.UnknownBlocks),
		fieldOf("currency", text, "Such as `USD`. Null if unknown.", func(a answer) string { return a.Currency }),
		fieldOf("summary", text, "A table for people, not for parsing.", wording.BlocksSummary),
	}
}
