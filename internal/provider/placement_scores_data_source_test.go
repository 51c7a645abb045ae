package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func scoresOf(run *acctest.Run, name string) []string {
	type score struct {
		acctest.Row
		Region string
		Score  int
	}
	return lo.Map(acctest.Data[struct{ Scores []score }](run, "ec2capacity_placement_scores."+name).Scores, func(s score, _ int) string {
		return fmt.Sprintf("%d %s/%s/%s", s.Score, s.Region, s.ZoneID, s.Zone)
	})
}

const threeTypes = `instance_types = ["m5.large", "c6i.large", "m5.xlarge"]`

func TestAccPlacementScores_regionsAndZones(t *testing.T) {
	t.Parallel()
	fake := fakeWithRegions(t)
	fake.Update("us-east-1", func(r *awsfake.Region) { r.Scores["us-east-1"] = 4 })
	fake.Update("us-west-2", func(r *awsfake.Region) { r.Scores["us-west-2"] = 9 })
	fake.Update("eu-west-1", func(r *awsfake.Region) {
		r.NameZones("euw1-az3", "euw1-az1", "euw1-az2")
		r.Scores = map[string]int64{"eu-west-1": 4, "euw1-az1": 2, "euw1-az2": 8, "euw1-az3": 8}
	})
	zones := dataBlock("placement_scores", "zones", threeTypes, "target_capacity = 2", `regions = ["eu-*"]`, "single_availability_zone = true")
	workspace := acctest.New(t, acctest.Provider(fake))
	run := workspace.Apply(zones +
		dataBlock("placement_scores", "regions", threeTypes, "target_capacity = 64", `capacity_unit = "memory_gib"`) +
		dataBlock("placement_scores", "reordered", `instance_types = ["C6i.large", "m5.xlarge", "m5.large"]`, "target_capacity = 64", `capacity_unit = "memory_gib"`)).Quiet()

	acctest.Equal(t, "regions", scoresOf(run, "regions"), []string{"9 us-west-2//", "4 eu-west-1//", "4 us-east-1//"})
	acctest.Equal(t, "zones", scoresOf(run, "zones"), []string{"8 eu-west-1/euw1-az2/eu-west-1c", "8 eu-west-1/euw1-az3/eu-west-1a", "2 eu-west-1/euw1-az1/eu-west-1b"})
	acctest.Equal(t, "targets sent", lo.CountValuesBy(fake.Requests("GetSpotPlacementScores"), func(r awsfake.Request) string {
		return r.Params.Get("TargetCapacity") + " " + r.Params.Get("TargetCapacityUnitType")
	}), map[string]int{"2 units": 1, "65536 memory-mib": 1})

	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Region: "eu-west-1"})
	run = workspace.Apply(zones).Succeeded().Warned("The zones of eu-west-1 have no names: AWS denied ec2:DescribeAvailabilityZones")
	acctest.Equal(t, "without names", scoresOf(run, "zones")[0], "8 eu-west-1/euw1-az2/")
}

func TestAccPlacementScores_everyRegionIsScored(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	fake.EnableOnly(append([]string{"cn-north-1", "cn-northwest-1"}, awsfake.DefaultRegions...)...)
	query := dataBlock("placement_scores", "it", threeTypes, "target_capacity = 1")
	acctest.Equal(t, "scores", len(scoresOf(acctest.New(t, acctest.Provider(fake)).Apply(query).Quiet(), "it")), 17)
	acctest.Equal(t, "requests", fake.Count("GetSpotPlacementScores"), 2)
	china := strings.Replace(acctest.Provider(fake), acctest.Region, "cn-north-1", 1)
	acctest.Equal(t, "scores in China", len(scoresOf(acctest.New(t, china).Apply(query).Quiet(), "it")), 2)
}

func TestAccPlacementScores_warnings(t *testing.T) {
	t.Parallel()
	fake := fakeWithRegions(t)
	fake.Update("us-east-1", func(r *awsfake.Region) { r.GivesNoScores = true })
	acctest.New(t, acctest.Provider(fake)).Plan(dataBlock("placement_scores", "it",
		`instance_types = ["p5.48xlarge", "P5.48xlarge", "p5.48large"]`, "target_capacity = 1", `regions = ["us-east-1", "eu-west-1"]`)).Succeeded().
		Warned("Scores for only p5.48xlarge may be too low", "fewer than 3").
		Warned("Unknown instance type p5.48large", "p5.48xlarge").Warned("No placement score for eu-west-1")
}

func TestAccPlacementScores_refusals(t *testing.T) {
	t.Parallel()
	workspace := acctest.New(t, acctest.Provider(fakeWithRegions(t)))
	workspace.Validate(dataBlock("placement_scores", "a", `instance_types = ["m5.*"]`, "target_capacity = 1.5", `capacity_unit = "gpu"`) +
		dataBlock("placement_scores", "b", threeTypes, "target_capacity = 2000000", `capacity_unit = "memory_gib"`)).
		FailedWith("Invalid instance_types").FailedWith("whole number").FailedWith("instance, vcpu, memory_gib").FailedWith("at most 1953125 GiB")
	workspace.Plan(dataBlock("placement_scores", "large", threeTypes, "target_capacity = 50000")+
		dataBlock("placement_scores", "unknown", `instance_types = ["zz9.nano"]`, "target_capacity = 1")+
		dataBlock("placement_scores", "disabled", threeTypes, "target_capacity = 1", `regions = ["af-south-1"]`)+
		dataBlock("placement_scores", "pattern", threeTypes, "target_capacity = 1", `regions = ["xx-*"]`)).
		FailedWith("The target is too large to score", "target_capacity = 50000").FailedWith("af-south-1: not enabled").FailedWith("matches no region").
		FailedWith("AWS knows none of these types: zz9.nano")
	workspace.Plan(dataBlock("placement_scores", "many", threeTypes, "target_capacity = count.index + 1", fmt.Sprint("count = ", awsfake.MaxScoreConfigurations+1))).
		FailedWith("daily cap on placement score configurations", "24 hours", "MaxConfigLimitExceeded")
	acctest.New(t, acctest.Offline).Plan(dataBlock("placement_scores", "it", threeTypes, "target_capacity = 1")).FailedWith("spot placement scores", "offline = true")
}
