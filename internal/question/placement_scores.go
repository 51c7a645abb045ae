package question

import (
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

// PlacementScores is ec2capacity_placement_scores.
func PlacementScores() *Question[query.Scores, *engine.ScoresAnswer] {
	type answer = *engine.ScoresAnswer
	type row = capacity.PlacementScore
	score := objectOf(
		fieldOf("region", text, "The region.", func(s row) string { return s.Region }),
		fieldOf("availability_zone", text, "The zone's name. Null for a whole region, or if it cannot be read.",
			func(s row) string { return s.Zone.Name }),
		fieldOf("availability_zone_id", text, "The zone's ID. Null for a whole region.", func(s row) string { return s.Zone.ID }),
		fieldOf("score", integer, "From 1, unlikely to succeed, to 10, very likely.", func(s row) int64 { return s.Score }),
	)
	return &Question[query.Scores, answer]{
		Name: "placement_scores",
		Description: "Asks AWS how likely a spot request is to succeed in each region or zone. AWS scores only so many different requests in 24 hours, " +
			"so keep the arguments fixed. Scores move, so do not feed them to resources.",
		AcrossRegions: true,
		Arguments:     query.ScoresArguments(),
		results: []field[answer]{
			fieldOf("scores", listOf(score), "Best first, then by region and zone ID. AWS returns only the ten best places for every ten regions.",
				func(a answer) []row { return a.Scores }),
		},
		ask:      engine.PlacementScores,
		Warnings: wording.ScoresWarnings,
	}
}
