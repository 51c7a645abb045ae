package provider_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

type blockRow struct {
	acctest.Row
	Region         string
	ID             string      `json:"offering_id"`
	Start          string      `json:"start_date"`
	Fee            json.Number `json:"upfront_fee"`
	PerInstance    json.Number `json:"price_per_instance_hour"`
	PerAccelerator json.Number `json:"price_per_accelerator_hour"`
}

type blocksResult struct {
	Blocks            []blockRow
	Unknown           map[string]string
	Currency, Summary string
}

func blocksOf(run *acctest.Run, name string) blocksResult {
	return acctest.Data[blocksResult](run, "ec2capacity_capacity_blocks."+name)
}

const (
	searchBlocks = "DescribeCapacityBlockOfferings"
	h100sForADay = "duration = \"1d\"\naccelerator_names = [\"h100\"]"
)

func october(day, hour int) time.Time {
	return time.Date(2026, time.October, day, hour, 30, 0, 0, time.UTC)
}

// fakeWithBlocks has the lowest fee on the Block that is dearest by the hour, since that one runs for only 19 hours.
func fakeWithBlocks(t *testing.T) *awsfake.Server {
	t.Helper()
	fake := fakeWithRegions(t)
	fake.Update("us-east-1", func(r *awsfake.Region) {
		r.Blocks.ForSale = []awsfake.Block{
			{InstanceType: "p5.48xlarge", Zone: "us-east-1b", Start: october(1, 16), Price: "36"},
			{InstanceType: "p5.48xlarge", Zone: "us-east-1c", Start: october(9, 11), Price: "32"},
			{InstanceType: "p5.48xlarge", Zone: "us-east-1d", Start: october(3, 11), Price: "1", Instances: 1},
		}
	})
	fake.Update("us-west-2", func(r *awsfake.Region) {
		r.Blocks.ForSale = []awsfake.Block{{InstanceType: "p5.48xlarge", Zone: "us-west-2a", Start: october(5, 11), Price: "32"}}
	})
	return fake
}

func TestAccCapacityBlocks_rankedAcrossRegions(t *testing.T) {
	t.Parallel()
	fake := fakeWithBlocks(t)
	run := acctest.New(t, acctest.Provider(fake)).Apply(
		dataBlock("capacity_blocks", "it", h100sForADay, "instance_count = 2") +
			dataBlock("capacity_blocks", "past", h100sForADay, "instance_count = 2", `earliest_start = "2026-01-01T00:00:00Z"`) +
			dataBlock("capacity_blocks", "window", h100sForADay, "instance_count = 2", `earliest_start = "2026-10-02T02:00:00+02:00"`, `latest_end = "2026-10-08T00:00:00Z"`)).Quiet()

	found := blocksOf(run, "it")
	acctest.Equal(t, "blocks", lo.Map(found.Blocks, func(b blockRow, _ int) string {
		return strings.TrimSpace(fmt.Sprintln(b.Region, b.Zone, b.InstanceType, b.Count, b.Start, b.EndDate, b.Fee, b.PerInstance, b.PerAccelerator))
	}), []string{
		"us-west-2 us-west-2a p5.48xlarge 2 2026-10-05T11:30:00Z 2026-10-06T11:30:00Z 1536 32 4",
		"us-east-1 us-east-1c p5.48xlarge 2 2026-10-09T11:30:00Z 2026-10-10T11:30:00Z 1536 32 4",
		"us-east-1 us-east-1b p5.48xlarge 2 2026-10-01T16:30:00Z 2026-10-02T11:30:00Z 1368 36 4.5",
	})
	acctest.Equal(t, "unknown", len(found.Unknown), 0)
	acctest.Equal(t, "currency", found.Currency, "USD")
	acctest.Equal(t, "the summary has the ID to buy with", regexp.MustCompile(`us-west-2a .* 1536.00 +4.00000 +`+found.Blocks[0].ID).MatchString(found.Summary), true)
	acctest.Equal(t, "with a start in the past", blocksOf(run, "past").Blocks, found.Blocks)
	acctest.Equal(t, "inside a window", lo.Map(blocksOf(run, "window").Blocks, func(b blockRow, _ int) string { return b.Zone }), []string{"us-west-2a"})
}

func TestAccCapacityBlocks_searchesOnlyWhatIsSoldAsBlocks(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	fake.EnableOnly(threeRegions...)
	for _, region := range threeRegions {
		fake.Update(region, func(r *awsfake.Region) {
			r.KeepTypes("m5.large", "g5.xlarge", "p5.48xlarge", "p4d.24xlarge", "trn1.32xlarge")
		})
	}
	fake.Update("us-west-2", func(r *awsfake.Region) { r.RemoveType("trn1.32xlarge") })
	fake.Update("eu-west-1", func(r *awsfake.Region) { r.Blocks.Ineligible = []string{"p4d.24xlarge"} })
	workspace := acctest.New(t, acctest.Provider(fake))
	found := blocksOf(workspace.Apply(dataBlock("capacity_blocks", "it", `duration = "2w"`)).Quiet(), "it")

	acctest.Equal(t, "summary", strings.HasPrefix(found.Summary, "No Block is for sale on these terms.\nSearched:\n  us-east-1: p4d.24xlarge, p5.48xlarge, trn1.32xlarge\n"), true)
	// A search that came too soon would be refused, and so be counted twice.
	acctest.Equal(t, "searches", lo.CountValuesBy(fake.Requests(searchBlocks), func(r awsfake.Request) string { return r.Region + " " + r.Params.Get("InstanceType") }), map[string]int{
		"us-east-1 p4d.24xlarge": 1, "us-east-1 p5.48xlarge": 1, "us-east-1 trn1.32xlarge": 1,
		"us-west-2 p4d.24xlarge": 1, "us-west-2 p5.48xlarge": 1, "eu-west-1 p4d.24xlarge": 1,
	})
	workspace.Plan(dataBlock("capacity_blocks", "it", `duration = "1d"`, `categories = ["g"]`)).Succeeded().Warned("No matching type is sold as Capacity Blocks")
}

func TestAccCapacityBlocks_couldNotSearchIsNotNoneForSale(t *testing.T) {
	t.Parallel()
	fake := fakeWithRegions(t)
	fake.Update("us-east-1", func(r *awsfake.Region) { r.Blocks.NoQuota = true })
	fake.Update("eu-west-1", func(r *awsfake.Region) { r.Blocks.Absent = true })
	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: searchBlocks, Region: "us-west-2"})
	workspace := acctest.New(t, acctest.Provider(fake))
	workspace.Plan(dataBlock("capacity_blocks", "it", h100sForADay, `regions = ["us-west-2", "eu-west-1"]`)).
		FailedWith("Cannot read us-west-2", "AWS denied ec2:DescribeCapacityBlockOfferings", "skip_unreadable_regions")

	run := workspace.Apply(dataBlock("capacity_blocks", "it", `duration = "1d"`, `regions = ["us-*", "eu-west-1"]`, "skip_unreadable_regions = true")).Succeeded().
		Warned("Could not search us-east-1 for Blocks of p4d.24xlarge, p5.48xlarge", "too frequent").Warned("us-west-2 was skipped")
	const tooFrequent = "AWS kept refusing the search as too frequent; the account may have no quota for Blocks there"
	found := blocksOf(run, "it")
	acctest.Equal(t, "unknown", found.Unknown, map[string]string{
		"us-east-1/p4d.24xlarge": tooFrequent, "us-east-1/p5.48xlarge": tooFrequent,
		"eu-west-1/p4d.24xlarge": "the region does not know the search for Blocks",
		"us-west-2":              "AWS denied ec2:DescribeCapacityBlockOfferings",
		"us-east-2":              "not enabled for this account", "us-west-1": "not enabled for this account",
	})
	acctest.Equal(t, "summary", strings.HasPrefix(found.Summary, "No Block was found, but not everything could be searched."), true)
	acctest.Equal(t, "tries before giving the region up", lo.CountBy(fake.Requests(searchBlocks), func(r awsfake.Request) bool {
		return r.Region == "us-east-1" && r.Status == http.StatusBadRequest
	}), 3)
}

func TestAccCapacityBlocks_regionWithoutTheModelIsUnknown(t *testing.T) {
	t.Parallel()
	run := acctest.New(t, acctest.Provider(fakeWithRegions(t))).
		Apply(dataBlock("capacity_blocks", "it", `duration = "1d"`, `like = "p5.48xlarge"`, `regions = ["eu-west-1", "us-west-2"]`)).
		Succeeded().Warned("Could not search eu-west-1 for Blocks", "min_gpus")
	acctest.Equal(t, "unknown", blocksOf(run, "it").Unknown, map[string]string{"eu-west-1": "like names something that the region lacks"})
}

func TestAccCapacityBlocks_timeoutNamesThePace(t *testing.T) {
	t.Parallel()
	fake := fakeWithRegions(t)
	fake.Inject(awsfake.Fault{Kind: awsfake.Silent, Action: searchBlocks})
	acctest.New(t, acctest.Provider(fake, `read_timeout = "6s"`)).Plan(dataBlock("capacity_blocks", "it", h100sForADay, `regions = ["us-east-1"]`)).
		FailedWith("Cannot read us-east-1", "Fewer types, or fewer searches")
}

func TestAccCapacityBlocks_refusals(t *testing.T) {
	t.Parallel()
	fake := fakeWithBlocks(t)
	workspace := acctest.New(t, acctest.Provider(fake))
	const start = `earliest_start = "2026-10-20T00:00:00Z"`
	workspace.Validate(dataBlock("capacity_blocks", "hours", `duration = "36h"`, "instance_count = 65")+
		dataBlock("capacity_blocks", "month", `duration = "30d"`, `latest_end = "tomorrow"`)+
		dataBlock("capacity_blocks", "bare", `duration = 7`)+
		dataBlock("capacity_blocks", "reversed", `duration = "1d"`, start, `latest_end = "2026-10-10T00:00:00Z"`)+
		dataBlock("capacity_blocks", "short", `duration = "7d"`, start, `latest_end = "2026-10-23T00:00:00Z"`)).
		FailedWith("Invalid duration", "the nearest are 1d and 2d").FailedWith("the nearest are 28d and 35d").FailedWith("such as 3d or 2w").FailedWith("between 1 and 64").
		FailedWith(`"tomorrow" is not a time`).FailedWith("is not after earliest_start").FailedWith("No Block of that duration fits")
	workspace.Plan(dataBlock("capacity_blocks", "over", h100sForADay, `latest_end = "2026-09-30T00:00:00Z"`)+
		dataBlock("capacity_blocks", "pattern", h100sForADay, `regions = ["mars-*"]`)+
		dataBlock("capacity_blocks", "china", h100sForADay, `regions = ["cn-north-1"]`)).
		FailedWith("Invalid latest_end", "even if it starts today").FailedWith("matches no region").FailedWith("partition aws-cn")
	acctest.Equal(t, "requests", fake.Counts(), map[string]int{"DescribeRegions": 1})

	workspace.Plan(dataBlock("capacity_blocks", "it", h100sForADay, `earliest_start = "2027-06-01T00:00:00Z"`, "skip_unreadable_regions = true")).
		FailedWith("Invalid earliest_start", "eight weeks")
	acctest.New(t, acctest.Offline).Plan(dataBlock("capacity_blocks", "it", h100sForADay)).FailedWith("Capacity Block offerings", "offline = true")
}

func TestAccExamples_acrossRegions(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	fake.EnableOnly("eu-west-1", "us-east-1", "us-east-2", "us-west-2")
	fake.Update("us-east-2", func(r *awsfake.Region) {
		r.Scores["us-east-2"] = 10
		r.Blocks.ForSale = []awsfake.Block{{InstanceType: "p5.48xlarge", Zone: "us-east-2a", Start: october(5, 11), Price: "32"}}
	})
	var config string
	for _, name := range []string{"regions", "placement_scores", "capacity_blocks"} {
		config += publishedFile("examples/data-sources/ec2capacity_" + name + "/data-source.tf")
	}
	run := acctest.New(t, acctest.Provider(fake)).Apply(config).Quiet()
	acctest.Equal(t, "ranked regions", strings.Count(acctest.Output[string](run, "cheapest_regions"), "p5.48xlarge"), 3)
	acctest.Equal(t, "the likeliest region", acctest.Output[[]string](run, "likeliest_regions")[0], "us-east-2")
	acctest.Equal(t, "the fee", strings.Contains(acctest.Output[string](run, "blocks_for_sale"), "5376.00"), true)
}

func TestAccCapacityBlocks_theManualSelectsABoughtBlock(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	start := time.Date(2027, time.March, 1, 11, 30, 0, 0, time.UTC)
	fake.Update("us-east-2", func(r *awsfake.Region) {
		r.KeepTypes("p5.48xlarge")
		r.Reservations = []capacity.Reservation{{
			ID: "cr-00000000000000001", InstanceType: "p5.48xlarge", ZoneID: r.Offered["p5.48xlarge"][0], Type: capacity.CapacityBlock, State: "scheduled",
			Start: start, End: start.AddDate(0, 0, 7), Tags: map[string]string{"job": "training", "aws:ec2capacityreservation:incrementalRequestedQuantity": "2"},
		}}
	})
	snippet := regexp.MustCompile("(?s)```terraform\n(.*?)```").FindStringSubmatch(publishedFile("templates/data-sources/capacity_blocks.md.tmpl"))[1]
	selected := acctest.New(t, acctest.Provider(fake)).Apply(snippet).Succeeded().Offerings("training").Selected
	acctest.Equal(t, "selected", selected.ReservationID+" "+selected.MarketType, "cr-00000000000000001 capacity-block")
}
