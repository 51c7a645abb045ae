package provider

import (
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

func placementScoresDataSource() *definition[engine.ScoresQuery, *engine.ScoresAnswer] {
	type answer = *engine.ScoresAnswer
	type row = capacity.PlacementScore
	score := objectOf(
		fieldOf("region", text, "The region.", func(s row) string { return s.Region }),
		fieldOf("availability_zone", text, "The zone's name in this account. Null in a score of a whole region, and if the region's zones cannot be read.",
			func(s row) string { return s.Zone.Name }),
		fieldOf("availability_zone_id", text, "The zone's ID. Null in a score of a whole region.", func(s row) string { return s.Zone.ID }),
		fieldOf("score", integer, "From 1, unlikely to succeed, to 10, very likely.", func(s row) int64 { return s.Score }),
	)
	return &definition[engine.ScoresQuery, answer]{
		name: "placement_scores",
		description: "Asks AWS how likely a spot request is to succeed in each region or zone. AWS scores only so many different requests in 24 hours, " +
			"so keep the arguments fixed. Scores move and cannot be held, so do not feed them to resources.",
		acrossRegions: true,
		body:          body[engine.ScoresQuery]{placementScoresArguments(), finishPlacementScores},
		results: []field[answer]{
			fieldOf("scores", listOf(score), "The scores, best first, and then by region and zone ID. AWS returns the ten best places for every ten regions, so a missing place has no known score.",
				func(a answer) []row { return a.Scores }),
		},
		ask:      engine.PlacementScores,
		warnings: func(a answer) []capacity.Warning { return a.Warnings },
	}
}

// scoreUnits has EC2's word for each unit that it can score.
var scoreUnits = map[rank.Unit]capacity.ScoreUnit{rank.PerInstance: capacity.ScoreInstances, rank.PerVCPU: capacity.ScoreVCPUs, rank.PerMemoryGiB: capacity.ScoreMemoryMiB}

func placementScoresArguments() []argument[engine.ScoresQuery] {
	type q = *engine.ScoresQuery
	units := capacity.Vocabulary[rank.Unit]{
		Words:   []rank.Unit{rank.PerInstance, rank.PerVCPU, rank.PerMemoryGiB},
		Aliases: map[string]rank.Unit{"instances": rank.PerInstance, "vcpus": rank.PerVCPU},
	}
	return []argument[engine.ScoresQuery]{
		argumentOf("instance_types", nonEmptyList(typeName).required(), "Names of the types that the request could use. Fewer than three warns, since AWS scores such a request low.",
			func(q q) *[]string { return &q.InstanceTypes }),
		argumentOf("target_capacity", wholeFrom[int64](1).required(), "How many units are wanted, as a whole number.", func(q q) *int64 { return &q.Target }),
		argumentWith("capacity_unit", textOf(units.Parse).or(rank.PerInstance), "What the target counts: "+wordsOf(units)+". Default: `instance`.",
			func(q q, unit rank.Unit) { q.Unit = scoreUnits[unit] }),
		argumentOf("regions", nonEmptyList(regionEntry), "The regions to score: names, or patterns such as `eu-*`, all in one partition. "+
			"A pattern covers those that are enabled. Default: all that are enabled in the account.", func(q q) *[]string { return &q.Regions }),
		argumentOf("single_availability_zone", trueOrFalse, "Score each zone by itself, for a request that must stay in one. Default: false, which scores whole regions.",
			func(q q) *bool { return &q.SingleZone }),
	}
}

// finishPlacementScores turns gibibytes into the mebibytes that EC2 takes.
func finishPlacementScores(b block, q *engine.ScoresQuery) {
	const mibPerGiB = 1024
	if q.Unit != capacity.ScoreMemoryMiB {
		return
	}
	if q.Target *= mibPerGiB; q.Target > capacity.MaxScoreTarget {
		b.refuse("target_capacity", "AWS scores at most %d GiB", capacity.MaxScoreTarget/mibPerGiB)
	}
}
