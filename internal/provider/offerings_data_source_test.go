package provider_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

var mainJobZones = []string{"use1-az1", "use1-az2", "use1-az4"}

func mainJob(name, more string) string {
	return fmt.Sprintf(`
data "ec2capacity_offerings" %q {
  min_vcpus      = 4
  max_vcpus      = 16
  min_memory_gib = 16
  capacity_types = ["spot"]
  subnet_ids     = [%q, %q, %q]
  %s
}`, name, awsfake.SubnetID(mainJobZones[2]), awsfake.SubnetID(mainJobZones[0]), awsfake.SubnetID(mainJobZones[1]), more)
}

// tenCheapestByBruteForce does the main job from the fake's own tables, with none of the product's rules.
func tenCheapestByBruteForce(region *awsfake.Region) []string {
	total := map[string]decimal.Decimal{}
	for name, t := range region.Types {
		old := !slices.Contains(t.Features, "current_generation") && !slices.Contains(t.Features, "ena")
		if t.VCPUs < 4 || t.VCPUs > 16 || t.MemoryMiB < 16*1024 || !slices.Contains(t.Architectures, "x86_64") ||
			t.BareMetal || t.Burstable || len(t.Accelerators) > 0 || old {
			continue
		}
		prices := lo.FilterMap(mainJobZones, func(zone string, _ int) (decimal.Decimal, bool) {
			price, priced := region.Spot[capacity.Linux][capacity.Pool{InstanceType: name, ZoneID: zone}]
			return price, priced && slices.Contains(region.Offered[name], zone)
		})
		if len(prices) == len(mainJobZones) {
			total[name] = decimal.Sum(decimal.Zero, prices...)
		}
	}
	return slices.SortedFunc(slices.Values(lo.Keys(total)), func(a, b string) int {
		return cmp.Or(total[a].Cmp(total[b]), cmp.Compare(region.Types[b].Generation, region.Types[a].Generation), cmp.Compare(a, b))
	})[:10]
}

func TestAccOfferings_tenCheapestSpot(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	// A three-way tie at the top, which only a total order settles the same way each time.
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		for _, name := range []string{"m5.xlarge", "m6i.xlarge", "m6a.xlarge"} {
			r.SetSpotPrice(name, "0.01")
		}
	})
	workspace := acctest.New(t, acctest.Provider(fake))
	first := workspace.Apply(mainJob("web", "")).Quiet()
	web := first.Offerings("web")
	acctest.Equal(t, "types", web.InstanceTypes, tenCheapestByBruteForce(fake.Region(acctest.Region)))
	acctest.Equal(t, "the tie", web.InstanceTypes[:3], []string{"m6a.xlarge", "m6i.xlarge", "m5.xlarge"})
	acctest.Equal(t, "offerings", len(web.Offerings), 30)
	acctest.Equal(t, "Pricing calls", fake.Count("GetProducts"), 0)

	fake.Shuffle(7)
	second := workspace.Apply(mainJob("web", "")).Quiet()
	if raw := acctest.Data[json.RawMessage]; !bytes.Equal(raw(first, "ec2capacity_offerings.web"), raw(second, "ec2capacity_offerings.web")) {
		t.Error("the result changed when the pages were shuffled")
	}
}

func TestAccOfferings_twentyBlocksMakeTheRequestsOfOne(t *testing.T) {
	t.Parallel()
	fake := fakeWithTypes(t, "m5*.*xlarge", "r5.*")
	workspace := acctest.New(t, acctest.Provider(fake))
	block := func(i int) string {
		return strings.Replace(mainJob(fmt.Sprint("b", i), fmt.Sprint("limit = ", i+1)), `"spot"`, `"spot", "on-demand"`, 1)
	}
	workspace.Plan(block(0)).Quiet()
	one := fake.Counts()
	if one["GetProducts"] == 0 || one["DescribeSpotPriceHistory"] == 0 {
		t.Fatalf("one block should read both kinds of price: %v", one)
	}

	fake.ResetLog()
	throttled := fake.Inject(awsfake.Fault{Kind: awsfake.Throttled, Action: "GetProducts", Times: 1})
	workspace.Plan(strings.Join(lo.Times(20, block), "\n")).Quiet()
	one["GetProducts"]++
	acctest.Equal(t, "throttled replies", throttled.Hits(), 1)
	acctest.Equal(t, "requests, with one retry", fake.Counts(), one)
}

func TestAccOfferings_results(t *testing.T) {
	t.Parallel()
	fake := fakeWithTypes(t, "m5.large", "m5.xlarge", "c5.large")
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.NameZones("use1-az2", "use1-az1", "use1-az4", "use1-az3", "use1-az5", "use1-az6")
		r.Subnets = append(r.Subnets, awsfake.Subnet{ID: "subnet-0000000000000000a", VPCID: awsfake.VPCID, ZoneID: "use1-az1", AvailableIPs: 9})
		r.SetSpotPrice("m5.large", "0.04")
		r.SetSpotPrice("m5.large", "0.03", "use1-az2")
		r.SetSpotPrice("m5.xlarge", "0.07")
		r.Withdraw("m5.xlarge", "use1-az2")
		r.RemoveSpotPrice("c5.large")
	})
	one, two, other := awsfake.SubnetID("use1-az1"), awsfake.SubnetID("use1-az2"), "subnet-0000000000000000a"
	got := acctest.New(t, acctest.Provider(fake)).Apply(fmt.Sprintf(`
data "ec2capacity_offerings" "web" {
  capacity_types = ["SPOT"]
  capacity_unit  = "vcpu"
  subnet_ids     = [%q, %q, %q]
  zone_match     = "any"
}`, other, two, one)).Quiet().Offerings("web")

	spot := func(name, zone, zoneID, subnet string, price, perUnit json.Number) acctest.Row {
		return acctest.Row{
			InstanceType: name, Architecture: "x86_64", Zone: zone, ZoneID: zoneID, SubnetID: subnet, CapacityType: "spot",
			Price: price, EffectivePrice: price, PricePerUnit: perUnit, MarketType: "spot", EKSCapacityType: "SPOT",
		}
	}
	offerings := []acctest.Row{
		spot("m5.large", "us-east-1a", "use1-az2", two, "0.03", "0.015"),
		spot("m5.xlarge", "us-east-1b", "use1-az1", one, "0.07", "0.0175"),
		spot("m5.large", "us-east-1b", "use1-az1", one, "0.04", "0.02"),
	}
	acctest.Equal(t, "the funnel", fmt.Sprint(got.Rejected), "[{capacity_types: no spot price 1 [c5.large]}]")
	got.TypeList = acctest.TypeList{InstanceTypes: got.InstanceTypes}
	acctest.Equal(t, "result", got, acctest.Offerings{
		TypeList:  acctest.TypeList{InstanceTypes: []string{"m5.large", "m5.xlarge"}},
		Offerings: offerings,
		Selected:  &offerings[0],
		Overrides: []acctest.Row{{InstanceType: "m5.large", Weight: "2"}, {InstanceType: "m5.xlarge", Weight: "4"}},
		FleetOverrides: []acctest.Row{
			{InstanceType: "m5.large", Zone: "us-east-1b", SubnetID: one, Weight: "2", Priority: 1},
			{InstanceType: "m5.large", Zone: "us-east-1a", SubnetID: two, Weight: "2", Priority: 1},
			{InstanceType: "m5.xlarge", Zone: "us-east-1b", SubnetID: one, Weight: "4", Priority: 2},
		},
		UsableZones:     []string{"us-east-1b"},
		UsableZoneIDs:   []string{"use1-az1"},
		UsableSubnetIDs: []string{one, other},
		Allocation:      []acctest.Row{{InstanceType: "m5.large", Zone: "us-east-1a", CapacityType: "spot", Count: 1}},
		CostPerHour:     "0.03",
		Currency:        "USD",
		PriceSource:     "api",
		Summary: "TYPE       VCPUS  GIB  CAPACITY  ZONE        USD/HOUR  USD/VCPU\n" +
			"m5.large   2      8    spot      us-east-1a  0.03000   0.015000\n" +
			"m5.xlarge  4      16   spot      us-east-1b  0.07000   0.017500\n" +
			"Selected: m5.large, spot, in us-east-1a (use1-az2)\n",
	})
}

// terraform-plugin-testing saves each plan and applies the saved file, which is where an inexact price fails.
func TestAccOfferings_exactPrice(t *testing.T) {
	t.Parallel()
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: acctest.Factories,
		Steps: []resource.TestStep{{
			Config: acctest.Provider(fakeWithTypes(t, "m5.large")) + `
data "ec2capacity_offerings" "m5" { max_price_per_hour = 0.032 * 3 }
locals { price = data.ec2capacity_offerings.m5.selected.price_per_hour }
resource "terraform_data" "budget" {
  input = { monthly = local.price * 730, text = tostring(local.price), equal = local.price == 0.096, above = local.price > 0.096 }
}`,
			ConfigPlanChecks: resource.ConfigPlanChecks{PostApplyPostRefresh: []plancheck.PlanCheck{plancheck.ExpectEmptyPlan()}},
			ConfigStateChecks: []statecheck.StateCheck{
				statecheck.ExpectKnownValue("terraform_data.budget", tfjsonpath.New("output"), knownvalue.ObjectPartial(map[string]knownvalue.Check{
					"monthly": knownvalue.Float64Exact(70.08),
					"text":    knownvalue.StringExact("0.096"),
					"equal":   knownvalue.Bool(true),
					"above":   knownvalue.Bool(false),
				})),
			},
		}},
	})
}

func TestAccOfferings_mockProvider(t *testing.T) {
	t.Parallel()
	workspace := acctest.New(t, "")
	workspace.Write("main.tf", `
data "ec2capacity_offerings" "web" {}
output "weights" { value = { for o in data.ec2capacity_offerings.web.overrides : o.instance_type => o.weighted_capacity } }`)
	workspace.Write("main.tftest.hcl", `
mock_provider "ec2capacity" {
  mock_data "ec2capacity_offerings" {
    defaults = {
      overrides = [{ instance_type = "m5.large", weighted_capacity = 2 }, { instance_type = "m5.xlarge", weighted_capacity = 4 }]
    }
  }
}
run "filled" {
  command = plan
  assert {
    condition     = output.weights == { "m5.large" = 2, "m5.xlarge" = 4 }
    error_message = "The mock did not fill overrides."
  }
}`)
	if run := workspace.Run("test", "-json").Succeeded(); !strings.Contains(run.Stdout, "1 passed, 0 failed") {
		t.Errorf("the test did not run:\n%s", run.Stdout)
	}
}

func TestAccOfferings_offline(t *testing.T) {
	t.Parallel()
	run := acctest.New(t, acctest.Offline).Apply(`
data "ec2capacity_offerings" "m5" {
  allowed_instance_types = ["m5.large", "m5.metal"]
  availability_zones     = ["use1-az2"]
  explain                = ["m5.metal"]
}
data "ec2capacity_offerings" "none" {
  min_vcpus          = 4000
  min_instance_types = 0
}
data "ec2capacity_instance_types" "elsewhere" {
  region                 = "ap-southeast-4"
  allowed_instance_types = ["m5.large"]
}`).Quiet()

	m5 := run.Offerings("m5")
	acctest.Equal(t, "offerings", m5.Offerings, []acctest.Row{{
		InstanceType: "m5.large", Architecture: "x86_64", ZoneID: "use1-az2", CapacityType: "on-demand",
		Price: "0.096", EffectivePrice: "0.096", PricePerUnit: "0.096", EKSCapacityType: "ON_DEMAND",
	}})
	acctest.Equal(t, "overrides", m5.Overrides, []acctest.Row{{InstanceType: "m5.large"}})
	acctest.Equal(t, "source", []string{m5.PriceSource, m5.SnapshotDate, m5.Currency}, []string{"snapshot", "2026-07-06", "USD"})
	acctest.Equal(t, "zone names", m5.UsableZones, nil)
	acctest.Equal(t, "an unpriced type", m5.Explanations["m5.metal"], "the built-in catalog has no on-demand price in use1-az2")
	acctest.Equal(t, "an empty answer", run.Offerings("none").InstanceTypes, []string{})
	acctest.Equal(t, "its selection", run.Offerings("none").Selected, nil)
	acctest.Equal(t, "another region", run.InstanceTypes("elsewhere").InstanceTypes, []string{"m5.large"})
}
