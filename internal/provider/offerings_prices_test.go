package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func offeringsByName(bodies map[string]string) string {
	return strings.Join(lo.MapToSlice(bodies, func(name, body string) string {
		return fmt.Sprintf("data \"ec2capacity_offerings\" %q {\n%s\n}\n", name, body)
	}), "")
}

func pricedFake(t *testing.T) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t)
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.KeepTypes("m5.large", "c5.large", "r5.large", "r5.xlarge")
		r.AddLocalZone("use1-bos1-az1", "us-east-1-bos-1a", "c5.large")
		r.RemovePrices("r5.xlarge")
		r.SetOnDemandPrice("m5.large", "1.00")
		r.SetSpotPrice("m5.large", "0.70")
		r.SetSpotPrice("c5.large", "0.03")
		r.SetSpotPrice("r5.large", "0.04")
		r.SetSpotHistory("c5.large", "use1-az1",
			awsfake.SpotRecord{Time: awsfake.Now.Add(-99 * time.Hour), Price: decimal.New(11, -2)},
			awsfake.SpotRecord{Time: awsfake.Now.Add(-time.Hour), Price: decimal.New(1, -2)})
		r.Interruptions[capacity.Linux] = map[string]int64{"c5.large": 4, "m5.large": 1}
		r.OnDemand[capacity.Windows]["m5.large"], r.Dedicated[capacity.Linux]["m5.large"] = decimal.New(2, 0), decimal.New(3, 0)
	})
	return fake
}

func TestAccPrices_options(t *testing.T) {
	t.Parallel()
	const (
		zone, local = "availability_zones = [\"use1-az1\"]\n", "availability_zones = [\"us-east-1-bos-1a\"]\n"
		m5          = zone + "allowed_instance_types = [\"m5.large\"]\n"
		spot, both  = "capacity_types = [\"spot\"]\n", "capacity_types = [\"spot\", \"on-demand\"]\n"
		fortyOff    = "discount {\npercent = 40\ncapacity_types = [\"on-demand\"]\n}\n"
		window      = zone + spot + "spot_price_window = \"10h\"\n"
	)
	cases := map[string]struct{ body, want string }{
		"list":      {zone, "c5.large 0.085, r5.large 0.126, m5.large 1"},
		"windows":   {m5 + `platform = " Windows"`, "m5.large 2"},
		"image":     {m5 + `image_id = "` + awsfake.WindowsImageID + `"`, "m5.large 2"},
		"dedicated": {m5 + both + `tenancy = "dedicated"`, "m5.large 3"},
		"discount":  {m5 + both + fortyOff + "discount { percent = 10 }", "m5.large 0.6, m5.large 0.63"},
		"saves":     {m5 + spot + "min_spot_savings_percent = 30", "m5.large 0.7"},
		"saves_not": {m5 + both + fortyOff + "min_spot_savings_percent = 0", "m5.large 0.6"},
		"now":       {zone + spot + "limit = 2", "c5.large 0.01, r5.large 0.04"},
		"window":    {window + `allowed_instance_types = ["c5.large", "r5.large"]`, "r5.large 0.04, c5.large 0.1"},
		"window_2":  {window + `allowed_instance_types = ["c5.large"]`, "c5.large 0.1"},
		"calm":      {zone + spot + "max_spot_interruption_percent = 10", "m5.large 0.7"},
		"local":     {local + both, "c5.large 0.03"},
		"local_cap": {local + spot + "max_spot_interruption_percent = 100\nmin_instance_types = 0", ""},
	}
	fake := pricedFake(t)
	bodies := lo.MapValues(cases, func(c struct{ body, want string }, _ string) string { return c.body })
	bodies["china"] = `region = "cn-northwest-1"`
	fake.Update("cn-northwest-1", func(r *awsfake.Region) { r.KeepTypes("m5.large") })
	run := acctest.New(t, acctest.Provider(fake)).Apply(offeringsByName(bodies)).Succeeded()
	for name, c := range cases {
		rows := lo.Map(run.Offerings(name).Offerings, func(r acctest.Row, _ int) string { return r.InstanceType + " " + r.EffectivePrice.String() })
		acctest.Equal(t, name, strings.Join(rows, ", "), c.want)
	}
	acctest.Equal(t, "China's currency", run.Offerings("china").Currency, "CNY")
	histories := lo.FlatMap(fake.Requests("DescribeSpotPriceHistory"), func(r awsfake.Request, _ int) []string {
		return lo.Ternary(r.Page == 1, r.List("InstanceType"), nil)
	})
	slices.Sort(histories)
	acctest.Equal(t, "types whose history was read", histories, []string{"c5.large", "r5.large"})
	acctest.Equal(t, "Spot Advisor downloads", fake.Count(awsfake.SpotAdvisorAction), 1)
}

func TestAccPrices_withoutThePricingAPI(t *testing.T) {
	t.Parallel()
	config := offeringsByName(map[string]string{"a": "allowed_instance_types = [\"m5.large\"]\ncapacity_types = [\"spot\", \"on-demand\"]"})
	fake := pricedFake(t)
	for kind, timeout := range map[awsfake.FaultKind]string{awsfake.Denied: "2m", awsfake.Silent: "10s"} {
		fault := fake.Inject(awsfake.Fault{Kind: kind, Action: "GetProducts", Region: "us-east-1"})
		acctest.New(t, acctest.Provider(fake, `read_timeout = "`+timeout+`"`)).Plan(config).FailedWith("pricing_region", "on_demand_prices")
		fault.Remove()
	}
	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "GetProducts", Region: "us-east-1"})
	for setting, want := range map[string]string{`pricing_region = "eu-central-1"`: "api  0.7 1", `on_demand_prices = "snapshot"`: "snapshot 2026-07-06 0.096 0.7"} {
		got := acctest.New(t, acctest.Provider(fake, setting)).Apply(config).Quiet().Offerings("a")
		prices := lo.Uniq(lo.Map(got.Offerings, func(r acctest.Row, _ int) string { return r.Price.String() }))
		acctest.Equal(t, setting, got.PriceSource+" "+got.SnapshotDate+" "+strings.Join(prices, " "), want)
	}
}

func TestAccPrices_oldOnesWarnOnEveryRead(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	fake.Update("cn-north-1", func(r *awsfake.Region) { r.KeepTypes("m5.large") })
	run := acctest.New(t, acctest.Provider(fake, `on_demand_prices = "snapshot"`)).
		Plan(offeringsByName(map[string]string{"a": `region = "cn-north-1"`, "b": `region = "cn-north-1"`})).Succeeded()
	acctest.Equal(t, "warnings", len(run.Warned("The recorded prices for cn-north-1 are old", "2024-11-06").Warnings), 2)
}
