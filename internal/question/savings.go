package question

import (
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

// Savings is ec2capacity_savings.
func Savings() *Question[query.Savings, *engine.SavingsAnswer] {
	type answer = *engine.SavingsAnswer
	return &Question[query.Savings, answer]{
		Name: "savings",
		Description: "Reports what each Auto Scaling group, EKS node group and lone instance would save on cheaper types that are no worse. " +
			"It cannot see usage, private prices or a payer account's commitments. " +
			"The answer moves with prices, so do not feed it to resources.",
		AcrossRegions: true,
		Arguments:     query.SavingsArguments(),
		Warnings:      wording.SavingsWarnings,
		ask:           engine.Savings,
		results: []field[answer]{
			fieldOf("objects", listOf(objectOf(savingsFields()...)), "Largest saving first. No instance is counted twice.", func(a answer) []*engine.SavingsObject { return a.Objects }),
			fieldOf("cost_per_month", monthly, "The total of those with a price. Null if all lack one.", func(a answer) decimal.NullDecimal { return a.CostPerHour }),
			fieldOf("saving_per_month", monthly, "The total, without Graviton. Null if no object's is known.",
				func(a answer) decimal.NullDecimal { return a.SavingPerHour }),
			fieldOf("currency", text, "Such as `USD`. Null if unknown.", func(a answer) string { return a.Currency }),
			fieldOf("skipped_regions", textMap, "Why each could not be read.", wording.SkippedRegions),
			fieldOf("summary", text, "A table of the largest savings, not for parsing.", wording.SavingsSummary),
		},
	}
}

var monthly = via(number, wording.PerMonth)

func savingsFields() []field[*engine.SavingsObject] {
	type row = *engine.SavingsObject
	return []field[row]{
		fieldOf("region", text, "Its region.", func(o row) string { return o.Region }),
		fieldOf("kind", text, "`instance`, `autoscaling_group` or `node_group`.", func(o row) string { return string(o.Kind) }),
		fieldOf("name", text, "Its name. Null for an instance without a Name tag.", func(o row) string { return o.Name }),
		fieldOf("id", text, "An instance's ID, an Auto Scaling group's name, or a node group's `cluster:name`.", func(o row) string { return o.ID }),
		fieldOf("instance_types", texts, "Its types, in order.", func(o row) []string { return o.InstanceTypes }),
		fieldOf("instance_count", integer, "A group's desired size or, if it has weights or lists no types, its running instances.", func(o row) int64 { return o.InstanceCount }),
		fieldOf("cost_per_month", monthly, "Its `deployed_cost_per_hour` for 730 hours. Null if it is unpriced.", func(o row) decimal.NullDecimal { return o.CostPerHour }),
		fieldOf("suggested_instance_types", texts, "What `keep` would switch it to. Empty if nothing is suggested.", func(o row) []string { return o.Suggested.InstanceTypes }),
		fieldOf("saving_per_month", monthly, "What that saves. 0 if nothing is suggested, and null if it is unpriced or not checked.",
			func(o row) decimal.NullDecimal { return o.Suggested.SavingPerHour }),
		fieldOf("graviton_instance_types", texts, "What it could run on an arm64 image. Empty if none is cheaper.",
			func(o row) []string { return o.Graviton.InstanceTypes }),
		fieldOf("graviton_saving_per_month", monthly, "What those save on its present cost.", func(o row) decimal.NullDecimal { return o.Graviton.SavingPerHour }),
		fieldOf("note", text, "Why nothing is suggested, such as a commitment. Null if something is, or if nothing is cheaper.",
			func(o row) string { return wording.SavingsNote(o.Verdict) }),
	}
}

// SavingsRows gives each object's fields as text, after a row of their names. A null is empty, and a list has spaces between its entries.
func SavingsRows(a *engine.SavingsAnswer, write func([]string) error) error {
	return rowsOf(savingsFields(), a.Objects, write)
}
