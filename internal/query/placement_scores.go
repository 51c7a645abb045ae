package query

import "github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"

// Scores is a spot request to rate in some regions.
type Scores struct {
	capacity.ScoreRequest
	// Regions holds names and patterns.
	Regions []string
}

// ScoresArguments is what ec2capacity_placement_scores takes.
func ScoresArguments() Arguments[Scores] {
	return Arguments[Scores]{placementScoresArguments(), scoreInMiB}
}

// scoreUnits has EC2's word for each unit that it can score.
var scoreUnits = map[Unit]capacity.ScoreUnit{PerInstance: capacity.ScoreInstances, PerVCPU: capacity.ScoreVCPUs, PerMemoryGiB: capacity.ScoreMemoryMiB}

func placementScoresArguments() []argument[Scores] {
	type q = *Scores
	units := capacity.Vocabulary[Unit]{
		Words:   []Unit{PerInstance, PerVCPU, PerMemoryGiB},
		Aliases: map[string]Unit{"instances": PerInstance, "vcpus": PerVCPU},
	}
	return []argument[Scores]{
		argumentOf("instance_types", nonEmptyList(typeName).required(), "The types that the request could use. Fewer than three score low, and warn.",
			func(q q) *[]string { return &q.InstanceTypes }),
		argumentOf("target_capacity", wholeFrom[int64](1).required(), "How many whole units you want.", func(q q) *int64 { return &q.Target }),
		argumentWith("capacity_unit", textOf(units.Parse).or(PerInstance), "What the target counts: "+units.Markdown()+". Default: `instance`.",
			func(q q, unit Unit) { q.Unit = scoreUnits[unit] }),
		argumentOf("regions", nonEmptyList(regionEntry), "The regions to score: names, or patterns such as `eu-*`, all in one partition. "+
			"Default: those enabled in the account.", func(q q) *[]string { return &q.Regions }),
		argumentOf("single_availability_zone", trueOrFalse, "Score zones and not regions, for a request that must stay in one. Default: false.",
			func(q q) *bool { return &q.SingleZone }),
	}
}

// scoreInMiB turns gibibytes into the mebibytes that EC2 takes.
func scoreInMiB(b block, q *Scores) {
	const mibPerGiB = 1024
	if q.Unit != capacity.ScoreMemoryMiB {
		return
	}
	if q.Target *= mibPerGiB; q.Target > capacity.MaxScoreTarget {
		b.refuse("target_capacity", "AWS scores at most %d GiB", capacity.MaxScoreTarget/mibPerGiB)
	}
}
