//go:build reference

package awsapi_test

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

// checkPriceItems serves only the given items, and compares what the client makes of them.
func checkPriceItems(t *testing.T, region string, platform capacity.Platform, items []string, want capacity.OnDemandPrices) {
	t.Helper()
	fake, client := priceShop(t, region)
	fake.Update(region, func(r *awsfake.Region) { r.PriceItems = items })
	got, err := client.OnDemandPrices(t.Context(), region, platform, capacity.DefaultTenancy)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func dollars(name, price string) capacity.OnDemandPrices {
	return capacity.OnDemandPrices{Currency: "USD", ByType: map[string]decimal.Decimal{name: decimal.RequireFromString(price)}}
}

// The expected prices come from each item's prose, which the client never reads.
func TestReferenceGetProducts(t *testing.T) {
	text := strings.TrimSpace(string(lo.Must(io.ReadAll(reference.Open(t, "GetProducts-sample.jsonl.gz")))))
	want := capacity.OnDemandPrices{Currency: "USD", ByType: map[string]decimal.Decimal{}}
	for _, match := range regexp.MustCompile(`\$([0-9.]+) per On Demand Linux (\S+) Instance Hour`).FindAllStringSubmatch(text, -1) {
		want.ByType[match[2]] = decimal.RequireFromString(match[1])
	}
	if len(want.ByType) != 100 {
		t.Fatalf("the prose gives %d prices, want 100", len(want.ByType))
	}
	checkPriceItems(t, "us-east-1", capacity.Linux, strings.Split(text, "\n"), want)
}

// offerFileItems recasts a bulk price file as the items that GetProducts would send.
func offerFileItems(t *testing.T, name string) []string {
	t.Helper()
	var file struct {
		Products map[string]json.RawMessage
		Terms    struct{ OnDemand map[string]json.RawMessage }
	}
	if err := json.NewDecoder(reference.Open(t, name)).Decode(&file); err != nil || len(file.Products) == 0 {
		t.Fatalf("%s has %d products: %v", name, len(file.Products), err)
	}
	return lo.MapToSlice(file.Products, func(sku string, product json.RawMessage) string {
		return `{"product":` + string(product) + `,"terms":{"OnDemand":` + string(file.Terms.OnDemand[sku]) + `}}`
	})
}

func TestReferenceOfferFileWithACapacityBlock(t *testing.T) {
	checkPriceItems(t, "us-east-1", capacity.Linux, offerFileItems(t, "offerfile-us-east-1.json"), dollars("p4d.24xlarge", "32.7726"))
}

// The file's one product is a volume. Its terms, given to an instance by the hour, show that real CNY terms are read.
func TestReferenceOfferFileInYuan(t *testing.T) {
	volume := offerFileItems(t, "offerfile-cn-northwest-1.json")[0]
	instance, _, _ := strings.Cut(strings.Replace(madeUpPriceItem("m5.large", "Used", "", ""), "us-east-1", "cn-northwest-1", 1), `"terms"`)
	_, terms, _ := strings.Cut(strings.Replace(volume, "GB-Mo", "Hrs", 1), `"terms"`)
	want := dollars("m5.large", "0.5312")
	want.Currency = "CNY"
	checkPriceItems(t, "cn-northwest-1", capacity.Linux, []string{volume, instance + `"terms"` + terms}, want)
}

func TestReferenceWindowsRows(t *testing.T) {
	rows := lo.Must(csv.NewReader(reference.Open(t, "windows-price-rows.csv")).ReadAll())
	items := lo.Map(rows[1:], func(values []string, _ int) string {
		row := lo.FromEntries(lo.ZipBy2(rows[0], values, func(k, v string) lo.Entry[string, string] { return lo.Entry[string, string]{Key: k, Value: v} }))
		return strings.NewReplacer(
			`"No License required"`, strconv.Quote(row["licenseModel"]), `"RunInstances"`, strconv.Quote(row["operation"]),
		).Replace(madeUpPriceItem(row["instanceType"], row["capacitystatus"], "Hrs", row["usd"]))
	})
	checkPriceItems(t, "us-east-1", capacity.Windows, items, dollars("m5.large", "0.188"))
	checkPriceItems(t, "us-east-1", capacity.Linux, items, dollars("m5.large", "0.096"))
}

// The expected rates come from the file's own labels.
func TestReferenceSpotAdvisor(t *testing.T) {
	emptyMachine(t)
	text := lo.Must(io.ReadAll(reference.Open(t, "spot-advisor-data.json.gz")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(text) }))
	defer server.Close()
	advisor, err := configuredClient(t, query.Connection{Endpoints: query.Endpoints{SpotAdvisor: server.URL}}).SpotAdvisor(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Ranges  []struct{ Label string }
		Regions map[string]map[string]map[string]struct{ R int } `json:"spot_advisor"`
	}
	if err := json.Unmarshal(text, &file); err != nil || len(file.Regions) != 33 {
		t.Fatalf("the file has %d regions: %v", len(file.Regions), err)
	}
	tops := map[string]int64{"<5%": 5, "5-10%": 10, "10-15%": 15, "15-20%": 20, ">20%": 100}
	compared := 0
	for region, systems := range file.Regions {
		for system, bands := range systems {
			want := lo.MapValues(bands, func(band struct{ R int }, _ string) int64 { return tops[file.Ranges[band.R].Label] })
			if diff := cmp.Diff(capacity.InterruptionRates(want), advisor.Rates(region, lo.Must(capacity.Platforms.Parse(system)))); diff != "" {
				t.Errorf("%s %s (-want +got):\n%s", region, system, diff)
			}
			compared += len(want)
		}
	}
	t.Logf("compared %d rates", compared)
}
