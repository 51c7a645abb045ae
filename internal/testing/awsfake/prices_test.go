package awsfake_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	pricingtypes "github.com/aws/aws-sdk-go-v2/service/pricing/types"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func listSpot(t *testing.T, fake *awsfake.Server, input ec2.DescribeSpotPriceHistoryInput) []ec2types.SpotPrice {
	t.Helper()
	return allRows(t, ec2.NewDescribeSpotPriceHistoryPaginator(ec2Client(fake), &input),
		func(page *ec2.DescribeSpotPriceHistoryOutput) []ec2types.SpotPrice { return page.SpotPriceHistory })
}

func TestNewestSpotRecordsEqualTheRegion(t *testing.T) {
	t.Parallel()
	hourAgo := awsfake.Now.Add(-time.Hour)
	fake := prepared(t, func(r *awsfake.Region) {
		r.SetSpotHistory("m5.large", "use1-az1", awsfake.SpotRecord{Time: hourAgo, Price: decimal.New(5, -2)})
	})
	records := listSpot(t, fake, ec2.DescribeSpotPriceHistoryInput{
		StartTime: &awsfake.Now, MaxResults: aws.Int32(2000), ProductDescriptions: []string{"Linux/UNIX", "Linux/UNIX (Amazon VPC)"},
	})
	slices.SortFunc(records, func(a, b ec2types.SpotPrice) int { return a.Timestamp.Compare(*b.Timestamp) })
	got, spellings := capacity.SpotPrices{}, map[ec2types.RIProductDescription]bool{}
	for _, record := range records {
		got[capacity.Pool{InstanceType: string(record.InstanceType), ZoneID: *record.AvailabilityZoneId}] = decimal.RequireFromString(*record.SpotPrice)
		spellings[record.ProductDescription] = true
	}
	equal(t, "prices", got, fake.Region(home).Spot[capacity.Linux])
	equal(t, "spellings", len(spellings), 2)
	equal(t, "requests, one of them empty", fake.Count(), (len(records)+999)/1000+1)
	if len(records) == len(got) {
		t.Error("no pool has a superseded record")
	}
}

func TestSpotHistoryOpensWithThePriceInForce(t *testing.T) {
	t.Parallel()
	daysAgo := func(days int) time.Time { return awsfake.Now.AddDate(0, 0, -days) }
	fake := prepared(t, func(r *awsfake.Region) {
		r.SetSpotHistory("m5.large", "us-east-1a", lo.Map([]int{2, 9, 5, 8, -1}, func(days, _ int) awsfake.SpotRecord {
			return awsfake.SpotRecord{Time: daysAgo(days), Price: decimal.New(int64(10+days), -2)}
		})...)
	}, awsfake.WithoutThrottling())
	for _, test := range []struct {
		start, end int
		want       []string
	}{
		{0, 0, []string{"0.120000"}},
		{7, 0, []string{"0.120000", "0.150000", "0.180000"}},
		{5, 3, []string{"0.150000"}},
		{20, 9, []string{"0.190000"}},
		{20, 10, nil},
	} {
		records := listSpot(t, fake, ec2.DescribeSpotPriceHistoryInput{
			StartTime: aws.Time(daysAgo(test.start)), EndTime: aws.Time(daysAgo(test.end)), AvailabilityZone: aws.String("us-east-1a"),
			Filters: slices.Concat(filters("product-description", "Linux/UNIX"), filters("instance-type", "m5.l*")),
		})
		got := lo.Map(records, func(r ec2types.SpotPrice, _ int) string { return *r.SpotPrice })
		equal(t, fmt.Sprint("days ", test.start, " to ", test.end), sorted(got), test.want)
	}
}

func priceQuery(attributes map[string]string) *pricing.GetProductsInput {
	return &pricing.GetProductsInput{
		ServiceCode: aws.String("AmazonEC2"),
		Filters: lo.MapToSlice(attributes, func(field, value string) pricingtypes.Filter {
			return pricingtypes.Filter{Type: "TERM_MATCH", Field: &field, Value: &value}
		}),
	}
}

func listItems(t *testing.T, fake *awsfake.Server, endpoint string, attributes map[string]string) []string {
	t.Helper()
	return allRows(t, pricing.NewGetProductsPaginator(pricing.NewFromConfig(config(fake, endpoint)), priceQuery(attributes)),
		func(page *pricing.GetProductsOutput) []string { return page.PriceList })
}

// amounts returns the on-demand prices of items, each with its currency.
func amounts(items []string) []string {
	var all []string
	for _, text := range items {
		var item struct {
			Terms map[string]map[string]struct {
				PriceDimensions map[string]struct{ PricePerUnit map[string]decimal.Decimal }
			}
		}
		lo.Must0(json.Unmarshal([]byte(text), &item))
		for currency, amount := range lo.Values(lo.Values(item.Terms["OnDemand"])[0].PriceDimensions)[0].PricePerUnit {
			all = append(all, amount.String()+" "+currency)
		}
	}
	return sorted(all)
}

var exactRow = map[string]string{
	"regionCode": home, "instanceType": "m5.large", "locationType": "AWS Region", "tenancy": "Shared", "capacitystatus": "Used",
	"marketoption": "OnDemand", "preInstalledSw": "NA", "licenseModel": "No License required", "operatingSystem": "Linux",
}

func exactRowBut(pairs ...string) map[string]string {
	attributes := maps.Clone(exactRow)
	for pair := range slices.Chunk(pairs, 2) {
		attributes[pair[0]] = pair[1]
	}
	return lo.OmitByValues(attributes, []string{""})
}

func TestLooseFiltersFindDecoys(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t, awsfake.WithoutThrottling())
	items := listItems(t, fake, home, exactRow)
	equal(t, "the exact row", amounts(items), []string{"0.096 USD"})
	if size := len(items[0]); size < 8000 || size > 11000 {
		t.Errorf("an item has %d bytes, want about 10 kB", size)
	}
	for _, field := range []string{"regionCode", "locationType", "tenancy", "capacitystatus", "marketoption", "preInstalledSw", "operatingSystem"} {
		if got := amounts(listItems(t, fake, home, exactRowBut(field, ""))); len(lo.Without(got, "0.096 USD")) == 0 {
			t.Errorf("without %s there is no decoy: %v", field, got)
		}
	}
	equal(t, "Windows", amounts(listItems(t, fake, home, exactRowBut("operatingSystem", "Windows", "licenseModel", ""))),
		[]string{"0.094 USD", "0.094 USD", "0.188 USD"})
	equal(t, "metal", amounts(listItems(t, fake, home, exactRowBut("instanceType", "m5.metal"))), []string{"4.608 USD"})
	equal(t, "metal in the plain family", listItems(t, fake, home, exactRowBut("instanceType", "m5.metal", "productFamily", "Compute Instance")), nil)
}

func TestPricesByPlace(t *testing.T) {
	t.Parallel()
	fake := prepared(t, func(r *awsfake.Region) { r.AddLocalZone("use1-bos1-az1", "us-east-1-bos-1a", "m5.large") })
	china := fake.Region("cn-north-1").OnDemand[capacity.Linux]["m5.large"].String() + " CNY"
	equal(t, "China", amounts(listItems(t, fake, "cn-northwest-1", exactRowBut("regionCode", "cn-north-1"))), []string{china})
	equal(t, "China from outside", listItems(t, fake, home, exactRowBut("regionCode", "cn-north-1")), nil)
	equal(t, "a Local Zone", amounts(listItems(t, fake, "eu-central-1", exactRowBut("regionCode", "us-east-1-bos-1", "locationType", ""))), []string{"0.1152 USD"})
	for _, region := range []string{"us-west-2", "us-gov-west-1", "cn-north-1"} {
		_, err := pricing.NewFromConfig(config(fake, region)).GetProducts(t.Context(), priceQuery(exactRow))
		equal(t, "an endpoint in "+region, errorCode(err), "UnrecognizedClientException")
	}
}

func TestRawPriceItems(t *testing.T) {
	t.Parallel()
	const item = `{"product":{"attributes":{"regionCode":"us-east-1","instanceType":"q1.large"}}}`
	fake := prepared(t, func(r *awsfake.Region) { r.PriceItems = []string{item, "{"} })
	equal(t, "matching", sorted(listItems(t, fake, home, map[string]string{"regionCode": home, "instanceType": "q1.large"})), []string{"{", item})
	equal(t, "not matching", listItems(t, fake, home, map[string]string{"regionCode": home, "instanceType": "q2.large"}), []string{"{"})
}

func TestSpotAdvisorFile(t *testing.T) {
	t.Parallel()
	fake := prepared(t, func(r *awsfake.Region) { r.Interruptions[capacity.Linux] = map[string]int64{"m5.large": 4} })
	response, err := http.Get(fake.SpotAdvisorURL())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var file struct {
		Ranges []struct{ Label string }
		Advice map[string]map[string]map[string]struct{ R int64 } `json:"spot_advisor"`
	}
	lo.Must0(json.NewDecoder(response.Body).Decode(&file))
	equal(t, "types with a band", lo.Keys(file.Advice[home]["Linux"]), []string{"m5.large"})
	equal(t, "its band", file.Ranges[file.Advice[home]["Linux"]["m5.large"].R].Label, ">20%")
	for name, band := range fake.Region("ca-west-1").Interruptions[capacity.Windows] {
		equal(t, name+" in an untouched region", file.Advice["ca-west-1"]["Windows"][name].R, band)
	}
	equal(t, "requests", fake.Counts(), map[string]int{awsfake.SpotAdvisorAction: 1})
}
