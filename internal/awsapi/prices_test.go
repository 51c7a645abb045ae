package awsapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// priceShop returns a fake whose region has only some types, and a client of it.
func priceShop(t *testing.T, region string, types ...string) (*awsfake.Server, *awsapi.Client) {
	t.Helper()
	emptyMachine(t)
	fake := awsfake.New(t)
	fake.Update(region, func(r *awsfake.Region) { r.KeepTypes(types...) })
	return fake, configuredClient(t, withMadeUpKeys(query.Connection{
		Now: awsfake.Now, MaxRetries: new(int64(1)), Endpoints: query.Endpoints{EC2: fake.URL, Pricing: fake.URL, SpotAdvisor: fake.SpotAdvisorURL()},
	}))
}

func madeUpPriceItem(name, status, unit, price string) string {
	return fmt.Sprintf(`{"product":{"attributes":{"instanceType":%q,"capacitystatus":%q,"regionCode":"us-east-1","locationType":"AWS Region",
		"tenancy":"Shared","marketoption":"OnDemand","preInstalledSw":"NA","licenseModel":"No License required","operation":"RunInstances"}},
		"terms":{"OnDemand":{"a":{"priceDimensions":{"b":{"unit":%q,"pricePerUnit":{"USD":%q}}}}}}}`, name, status, unit, price)
}

func TestOnDemandPrices_eachPlatformAndTenancy(t *testing.T) {
	for region, currency := range map[string]string{"us-east-1": "USD", "eu-west-1": "USD", "cn-northwest-1": "CNY"} {
		fake, client := priceShop(t, region, "m5.*", "c6g.large")
		fake.Update(region, func(r *awsfake.Region) { r.AddLocalZone("lz1-az1", region+"-lax-1a", "m5.large") })
		truth := fake.Region(region)
		for _, platform := range capacity.Platforms.Words {
			for tenancy, want := range map[capacity.Tenancy]map[string]decimal.Decimal{
				capacity.DefaultTenancy: truth.OnDemand[platform], capacity.DedicatedTenancy: truth.Dedicated[platform],
			} {
				got, err := client.OnDemandPrices(t.Context(), region, platform, tenancy)
				if diff := cmp.Diff(capacity.OnDemandPrices{Currency: currency, ByType: want}, got); err != nil || diff != "" || len(want) == 0 {
					t.Errorf("%s %s %s: %v (-want +got):\n%s", region, platform, tenancy, err, diff)
				}
			}
		}
	}
}

func TestOnDemandPrices_rivalRowsInAnyOrder(t *testing.T) {
	fake, client := priceShop(t, signInRegion)
	fake.Update(signInRegion, func(r *awsfake.Region) {
		r.PriceItems = []string{
			madeUpPriceItem("t2.large", "Used", "Hrs", "0.1088000000"),
			madeUpPriceItem("t2.large", "AllocatedCapacityReservation", "Hrs", "0.0"),
			madeUpPriceItem("t2.large", "Used", "Hrs", "0.0000000000"),
			madeUpPriceItem("t2.large", "Used", "Quantity", "500"),
			madeUpPriceItem("r8g.metal-48xl", "Used", "Hrs", "0.0000000000"),
			madeUpPriceItem("m5.large", "Used", "Hrs", "9.5"),
			madeUpPriceItem("m5.large", "Used", "Hrs", "10.5"),
		}
	})
	want := map[string]decimal.Decimal{"t2.large": decimal.New(1088, -4), "m5.large": decimal.New(105, -1)}
	for seed := range uint64(6) {
		fake.Shuffle(seed)
		got, err := client.OnDemandPrices(t.Context(), signInRegion, capacity.Linux, capacity.DefaultTenancy)
		if diff := cmp.Diff(want, got.ByType); err != nil || diff != "" {
			t.Errorf("order %d: %v (-want +got):\n%s", seed, err, diff)
		}
	}
}

func TestOnDemandPrices_aBadItemFailsTheList(t *testing.T) {
	fake, client := priceShop(t, signInRegion, "m5.large")
	for item, want := range map[string]string{
		`{"message":"blocked"}`: "lacks a required field",
		`{"product":`:           "an item of the price list is unreadable",
		madeUpPriceItem("c5.large", "Used", "Hrs", "-1"):   "the price of c5.large: -1 is negative",
		madeUpPriceItem("c5.large", "Used", "Hrs", "N/A"):  `"N/A" is not a decimal number`,
		madeUpPriceItem("c5.large", "Used", "Hrs", "1e99"): "out of range",
	} {
		fake.Update(signInRegion, func(r *awsfake.Region) { r.PriceItems = []string{item} })
		got, err := client.OnDemandPrices(t.Context(), signInRegion, capacity.Linux, capacity.DefaultTenancy)
		if err == nil || !strings.Contains(err.Error(), want) || len(got.ByType) > 0 {
			t.Errorf("got %v, %v; want only an error with %q", got, err, want)
		}
	}
}

func TestSpotPrices_eachPlatform(t *testing.T) {
	fake, client := priceShop(t, signInRegion, "m5.*", "c6g.*")
	for platform, want := range fake.Region(signInRegion).Spot {
		got, err := client.SpotPrices(t.Context(), awsapi.SpotMarket{Region: signInRegion, Platform: platform})
		if diff := cmp.Diff(want, got); err != nil || diff != "" || len(want) == 0 {
			t.Errorf("%s: %v (-want +got):\n%s", platform, err, diff)
		}
	}
}

func TestSpotHistory_startsWithThePriceInForce(t *testing.T) {
	fake, client := priceShop(t, signInRegion, "m5.*")
	pool := capacity.Pool{InstanceType: "m5.large", ZoneID: "use1-az1"}
	var records []awsfake.SpotRecord
	for i, age := range []time.Duration{100 * time.Hour, 50 * time.Hour, 5 * time.Hour} {
		records = append(records, awsfake.SpotRecord{Time: awsfake.Now.Add(-age), Price: decimal.New(int64(i+1), -2)})
	}
	fake.Update(signInRegion, func(r *awsfake.Region) {
		r.RemoveSpotPrice("m5.large")
		r.SetSpotHistory("m5.large", pool.ZoneID, records...)
	})
	got, err := client.SpotHistory(t.Context(), awsapi.SpotMarket{Region: signInRegion, Platform: capacity.Linux}, []string{"m5.large"}, awsfake.Now.Add(-24*time.Hour), awsfake.Now)
	// 19 hours at 0.02, and 5 at 0.03.
	want := capacity.SpotPrices{pool: decimal.RequireFromString("0.0220833333")}
	if diff := cmp.Diff(want, got.Means()); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestSpotAdvisor_bandsAfterARetry(t *testing.T) {
	fake, client := priceShop(t, signInRegion)
	fake.Update(signInRegion, func(r *awsfake.Region) {
		r.Interruptions[capacity.Linux] = map[string]int64{"a": 0, "b": 1, "c": 2, "d": 3, "e": 4, "unheard-of band": 5}
		r.Interruptions[capacity.Windows] = map[string]int64{"a": 4}
	})
	fake.Inject(awsfake.Fault{Kind: awsfake.ServerError, Times: 1})
	advisor, err := client.SpotAdvisor(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	linux := capacity.InterruptionRates{"a": 5, "b": 10, "c": 15, "d": 20, "e": 100}
	got := []capacity.InterruptionRates{
		advisor.Rates(signInRegion, capacity.Linux), advisor.Rates(signInRegion, capacity.RHEL),
		advisor.Rates(signInRegion, capacity.Windows), advisor.Rates("cn-north-1", capacity.Linux),
	}
	if diff := cmp.Diff([]capacity.InterruptionRates{linux, linux, {"a": 100}, {}}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if header := fake.Requests()[1].Header; header.Get("Authorization") != "" {
		t.Errorf("the download was signed: %v", header)
	}
}

func TestSpotAdvisor_refusals(t *testing.T) {
	emptyMachine(t)
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{http.StatusForbidden, "", "HTTP status 403"},
		{http.StatusOK, `{"spot_advisor":{"us-east-1":{`, "cut short"},
		{http.StatusOK, "<html></html>", "proxy"},
		{http.StatusOK, "{}", "not a Spot Advisor file"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = fmt.Fprint(w, c.body)
		}))
		config := query.Connection{MaxRetries: new(int64(0)), Endpoints: query.Endpoints{SpotAdvisor: server.URL}}
		if _, err := configuredClient(t, config).SpotAdvisor(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), server.URL) {
			t.Errorf("got %v; want the URL and %q", err, c.want)
		}
		server.Close()
	}
}

func TestNamesPerPriceRequest_fillsEachWithinBothLimits(t *testing.T) {
	for length, want := range map[int][]int{4: {100, 100, 50}, 24: {41, 41, 41, 41, 41, 41, 4}} {
		groups := awsapi.NamesPerPriceRequest(slices.Repeat([]string{strings.Repeat("x", length)}, 250))
		if got := lo.Map(groups, func(group []string, _ int) int { return len(group) }); !slices.Equal(got, want) {
			t.Errorf("names of %d characters: groups of %v, want %v", length, got, want)
		}
	}
}
