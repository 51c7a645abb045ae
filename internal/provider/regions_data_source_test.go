package provider_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

type regionRow struct {
	acctest.Row
	Region string
	Cost   json.Number `json:"cost_per_hour"`
}

type regionsResult struct {
	Ranking           []regionRow
	Rejected          map[string]string `json:"rejected_regions"`
	Currency, Summary string
}

func (r regionsResult) order() []string {
	return lo.Map(r.Ranking, func(row regionRow, _ int) string { return row.Region })
}

func regionsOf(run *acctest.Run, name string) regionsResult {
	return acctest.Data[regionsResult](run, "ec2capacity_regions."+name)
}

func dataBlock(dataSource, name string, lines ...string) string {
	return fmt.Sprintf("data \"ec2capacity_%s\" %q {\n%s\n}\n", dataSource, name, strings.Join(lines, "\n"))
}

// threeRegions sell m5 and c6i. All but eu-west-1 sell p5.48xlarge.
var threeRegions = []string{"eu-west-1", "us-east-1", "us-west-2"}

// fakeWithRegions enables only threeRegions, in which m5.large is cheapest from west to east.
func fakeWithRegions(t *testing.T, options ...awsfake.Option) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t, options...)
	fake.EnableOnly(threeRegions...)
	for region, price := range map[string]string{"us-west-2": "0.09", "us-east-1": "0.096", "eu-west-1": "0.107"} {
		fake.Update(region, func(r *awsfake.Region) {
			r.KeepTypes("m5.*", "c6i.*", "m8g.*", "p5.48xlarge", "p4d.24xlarge")
			r.SetOnDemandPrice("m5.large", price)
		})
	}
	return fake
}

const onlyM5Large = `allowed_instance_types = ["m5.large"]`

var regionQueries = map[string]string{
	"narrow":     "accelerator_names = [\"h100\"]\nmin_gpus = 8\ncapacity_types = [\"on-demand\", \"spot\"]",
	"like":       "like = \"m5.xlarge\"\ncapacity_types = [\"spot\"]\nmin_spot_savings_percent = 30",
	"work":       "capacity_unit = \"vcpu_equivalent\"\narchitectures = [\"arm64\", \"x86_64\"]\ncapacity_types = [\"on-demand\", \"spot\"]",
	"commitment": "capacity_unit = \"vcpu\"\ntarget_capacity = 20\ndiscount {\npercent = 100\nup_to_vcpus = 12\ninstance_types = [\"m5.*\"]\n}",
	"target": "capacity_unit = \"memory_gib\"\ntarget_capacity = 100\nmax_price_per_hour = 1\nrequired_features = [\"hibernation\"]\n" +
		"discount {\npercent = 40\ninstance_types = [\"c6i.*\"]\n}",
}

// Each side has a run of its own, so that they share no facts.
func TestAccRegions_rowsEqualOfferings_liveAndRecorded(t *testing.T) {
	t.Parallel()
	fake := fakeWithRegions(t, awsfake.WithRealClock(), awsfake.WithoutThrottling())
	var across, each string
	for name, query := range regionQueries {
		across += dataBlock("regions", name, query)
		for _, region := range threeRegions {
			each += dataBlock("offerings", name+"_"+region, query, "min_instance_types = 0", fmt.Sprintf("region = %q", region))
		}
	}
	offerings := acctest.New(t, acctest.Provider(fake)).Apply(each).Succeeded()
	live := acctest.New(t, acctest.Provider(fake)).Apply(across).Quiet()
	file := recordSnapshot(t, fake, "regions.json", "--region", strings.Join(threeRegions, ","))
	recorded := acctest.New(t, fmt.Sprintf("provider \"ec2capacity\" {\noffline = true\nsnapshot_file = %q\n}\n", file)).Apply(across).Quiet()

	for name := range regionQueries {
		var want []regionRow
		rankedBy := map[string]decimal.Decimal{}
		for _, region := range threeRegions {
			if o := offerings.Offerings(name + "_" + region); o.Selected != nil {
				s := o.Selected
				row := acctest.Row{InstanceType: s.InstanceType, Zone: s.Zone, ZoneID: s.ZoneID, CapacityType: s.CapacityType, Price: s.Price, Count: o.Allocation[0].Count}
				want = append(want, regionRow{row, region, o.CostPerHour})
				rankedBy[region] = decimal.RequireFromString(lo.Ternary(strings.Contains(regionQueries[name], "target_capacity"), o.CostPerHour, s.PricePerUnit).String())
			}
		}
		slices.SortStableFunc(want, func(a, b regionRow) int { return rankedBy[a.Region].Cmp(rankedBy[b.Region]) })
		acctest.Equal(t, name+": regions with an offering", len(want), lo.Ternary(name == "narrow", 2, 3))
		acctest.Equal(t, name+", live", regionsOf(live, name).Ranking, want)
		acctest.Equal(t, name+", recorded", regionsOf(recorded, name).Ranking, want)
	}
	acctest.Equal(t, "rejected in the snapshot", regionsOf(recorded, "narrow").Rejected,
		map[string]string{"eu-west-1": "nothing matches (accelerator_names: accelerator is not h100)"})
}

func TestAccRegions_patternsAndRegionsNotEnabled(t *testing.T) {
	t.Parallel()
	fake := fakeWithRegions(t)
	run := acctest.New(t, acctest.Provider(fake)).Apply(
		dataBlock("regions", "all", onlyM5Large) +
			dataBlock("regions", "some", onlyM5Large, `regions = [" US-* "]`, `excluded_regions = ["us-east-1", "cn-*"]`, "target_capacity = 3") +
			dataBlock("regions", "none", "min_vcpus = 5000") +
			dataBlock("regions", "like", `like = "p5.48xlarge"`, `regions = ["eu-west-1", "us-east-1"]`),
	).Quiet()

	all := regionsOf(run, "all")
	acctest.Equal(t, "order", all.order(), []string{"us-west-2", "us-east-1", "eu-west-1"})
	acctest.Equal(t, "currency", all.Currency, "USD")
	acctest.Equal(t, "reasons", lo.CountValues(lo.Values(all.Rejected)), map[string]int{"not enabled for this account": 27})
	acctest.Equal(t, "summary", regionsOf(run, "some").Summary, `REGION     TYPE      CAPACITY   ZONE        USD/HOUR  COUNT  TOTAL/HOUR  TOTAL/MONTH
us-west-2  m5.large  on-demand  us-west-2d  0.09000   3      0.27000     197.10
Not ranked:
  us-east-2, us-west-1: not enabled for this account
`)
	acctest.Equal(t, "no match", regionsOf(run, "none").Rejected["us-east-1"], "nothing matches (min_vcpus: vcpus is not at least 5000)")
	acctest.Equal(t, "without the model", regionsOf(run, "like").Rejected, map[string]string{"eu-west-1": "nothing matches (like: it names something that the region lacks)"})
	acctest.Equal(t, "listings of regions", fake.Count("DescribeRegions"), 1)
}

func TestAccRegions_unreadableRegionIsNamed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault  awsfake.Fault
		reason string
	}{
		"denied":        {awsfake.Fault{Kind: awsfake.Denied, Region: "us-west-2"}, "AWS denied ec2:DescribeAvailabilityZones"},
		"denied prices": {awsfake.Fault{Kind: awsfake.Denied, Region: "us-west-2", Action: "DescribeSpotPriceHistory"}, "AWS denied ec2:DescribeSpotPriceHistory"},
		"silent":        {awsfake.Fault{Kind: awsfake.Silent, Region: "us-west-2"}, "no answer to ec2:DescribeAvailabilityZones"},
		"not enabled":   {reason: "not enabled for this account"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fake := fakeWithRegions(t)
			if c.fault.Kind == "" {
				fake.Update("us-west-2", func(r *awsfake.Region) { r.Disabled = true })
			} else {
				fake.Inject(c.fault)
			}
			query := onlyM5Large + "\ncapacity_types = [\"spot\"]\nregions = [\"us-east-1\", \"us-west-2\"]"
			workspace := acctest.New(t, acctest.Provider(fake, `read_timeout = "6s"`))
			workspace.Plan(dataBlock("regions", "it", query)).FailedWith("Cannot read us-west-2", "us-west-2: "+c.reason, "skip_unreadable_regions")

			run := workspace.Apply(dataBlock("regions", "it", query, "skip_unreadable_regions = true")).Succeeded().Warned("us-west-2 was skipped: " + c.reason)
			acctest.Equal(t, "ranked", regionsOf(run, "it").order(), []string{"us-east-1"})
			acctest.Equal(t, "rejected", regionsOf(run, "it").Rejected, map[string]string{"us-west-2": c.reason})
		})
	}
}

func TestAccRegions_noReadableRegionIsAlwaysAnError(t *testing.T) {
	t.Parallel()
	fake := fakeWithRegions(t)
	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "GetProducts"})
	acctest.New(t, acctest.Provider(fake)).Plan(dataBlock("regions", "it", onlyM5Large, "skip_unreadable_regions = true")).
		FailedWith("Cannot read 3 regions", "us-west-2: AWS denied pricing:GetProducts in us-east-1", "pricing_region")
}

func TestAccRegions_refusedBeforeAnyRegionIsRead(t *testing.T) {
	t.Parallel()
	fake := fakeWithRegions(t)
	workspace := acctest.New(t, acctest.Provider(fake))
	workspace.Validate(dataBlock("regions", "it", `regions = ["Virginia"]`, `capacity_types = ["reserved"]`, `capacity_unit = "pod"`, "target_capacity = 0")).
		FailedWith("Invalid regions", "a pattern such as eu-*").FailedWith("Invalid capacity_types").FailedWith("Invalid capacity_unit").FailedWith("Invalid target_capacity")
	workspace.Plan(
		dataBlock("regions", "pattern", `regions = ["us-*", "ue-*"]`, "skip_unreadable_regions = true")+
			dataBlock("regions", "name", `regions = ["us-east-7"]`)+
			dataBlock("regions", "china", `regions = ["us-east-1", "cn-north-1"]`, "skip_unreadable_regions = true")+
			dataBlock("regions", "government", `regions = ["us-gov-*"]`)+
			dataBlock("regions", "africa", `regions = ["af-*", "us-east-1"]`)+
			dataBlock("regions", "excluded", `excluded_regions = ["*"]`)).
		FailedWith(`"ue-*" matches no region`, "eu-west-1").FailedWith(`"us-east-7" matches no region`).
		FailedWith("cn-north-1 is in the partition aws-cn", "currency").FailedWith("us-gov-* is in the partition aws-us-gov").
		FailedWith("af-south-1: not enabled", "Opt in").FailedWith("Invalid excluded_regions", "leaves no region")
	acctest.Equal(t, "requests", fake.Counts(), map[string]int{"DescribeRegions": 1})
}

func TestAccRegions_spelling(t *testing.T) {
	t.Parallel()
	fake := fakeWithRegions(t)
	fake.Update("us-west-2", func(r *awsfake.Region) { r.AddType("m99.large", "m5.large", "0.01") })
	workspace := acctest.New(t, acctest.Provider(fake))
	run := workspace.Apply(dataBlock("regions", "it", `allowed_instance_types = ["m99.large"]`)).Quiet()
	acctest.Equal(t, "regions with a new type", regionsOf(run, "it").order(), []string{"us-west-2"})
	run = workspace.Plan(dataBlock("regions", "it", `allowed_instance_types = ["m5.lage"]`, `excluded_regions = ["eu-wst-1"]`)).
		Succeeded().Warned("m5.lage", "m5.large").Warned("No region matches eu-wst-1", "eu-west-1")
	acctest.Equal(t, "warnings", len(run.Warnings), 2)
	workspace.Plan(dataBlock("regions", "it", `accelerator_names = ["h1000"]`)).FailedWith("Invalid accelerator_names", "h100,")

	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Region: "us-west-2"})
	workspace.Plan(dataBlock("regions", "it", `like = "m99.large"`)).FailedWith("Invalid like", "us-west-2 may have it, and could not be read: AWS denied")
}

func TestAccRegions_builtInCatalogAndOtherPartitions(t *testing.T) {
	t.Parallel()
	offline := acctest.New(t, acctest.Offline)
	offline.Plan(dataBlock("regions", "it", onlyM5Large)).FailedWith("Cannot read 29 regions", "the built-in catalog lacks its on-demand prices", "snapshot --public --region")
	run := offline.Apply(dataBlock("regions", "it", onlyM5Large, `regions = ["us-*"]`, "skip_unreadable_regions = true")).Succeeded()
	acctest.Equal(t, "ranked", regionsOf(run, "it").order(), []string{"us-east-1"})
	acctest.Equal(t, "rejected", lo.Keyify(lo.Keys(regionsOf(run, "it").Rejected)), lo.Keyify([]string{"us-east-2", "us-west-1", "us-west-2"}))

	fake := awsfake.New(t)
	unplaced := acctest.New(t, strings.Replace(acctest.Provider(fake), fmt.Sprintf("%q", acctest.Region), "null", 1))
	unplaced.Plan(dataBlock("regions", "it", `regions = ["cn-*"]`)).FailedWith("No region", "put a name in regions")
	china := regionsOf(unplaced.Apply(dataBlock("regions", "it", onlyM5Large, `regions = ["cn-*", "cn-north-1"]`)).Quiet(), "it")
	acctest.Equal(t, "China", append(china.order(), china.Currency), []string{"cn-north-1", "cn-northwest-1", "CNY"})

	fake.EnableOnly("us-east-1")
	run = unplaced.Apply(dataBlock("regions", "it", onlyM5Large, `regions = ["af-south-1", "us-east-1"]`, "skip_unreadable_regions = true")).Succeeded()
	acctest.Equal(t, "after a first name that is not enabled", regionsOf(run, "it").order(), []string{"us-east-1"})

	acctest.New(t, "provider \"ec2capacity\" {\noffline = true\n}\n").Plan(dataBlock("regions", "it", onlyM5Large, `regions = ["us-gov-*"]`)).
		FailedWith("us-gov-east-1, us-gov-west-1: the built-in catalog lacks its instance types")
}

func TestAccRegions_snapshotWithTwoCurrencies(t *testing.T) {
	t.Parallel()
	file := recordSnapshot(t, snapshotFake(t, "us-east-1", "us-west-2"), "two.json", "--region", "us-east-1,us-west-2")
	workspace := acctest.New(t, "")
	workspace.Write("edited.json", strings.Replace(string(lo.Must(os.ReadFile(file))), `"USD"`, `"EUR"`, 1))
	workspace.Plan(fmt.Sprintf("provider \"ec2capacity\" {\noffline = true\nsnapshot_file = %q\n}\n", filepath.Join(workspace.Dir, "edited.json")) + dataBlock("regions", "it")).
		FailedWith("us-east-1 is priced in EUR and us-west-2 in USD")
}

func TestAccRegions_narrowQueryStaysInsideItsBudget(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	fake.EnableOnly(awsfake.DefaultRegions...)
	run := acctest.New(t, acctest.Provider(fake, `pricing_region = "us-east-1"`)).
		Apply(dataBlock("regions", "it", regionQueries["narrow"]) + dataBlock("regions", "again", regionQueries["narrow"], "target_capacity = 2")).Quiet()
	selling := lo.Filter(awsfake.DefaultRegions, func(name string, _ int) bool { return fake.Region(name).Types["p5.48xlarge"] != nil })
	acctest.Equal(t, "ranked", slices.Sorted(slices.Values(regionsOf(run, "it").order())), selling)
	if budget := 14*len(awsfake.DefaultRegions) + 20; fake.Count() > budget {
		t.Errorf("%d requests, and the budget is %d: %v", fake.Count(), budget, fake.Counts())
	}
}
