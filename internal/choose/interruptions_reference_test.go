//go:build reference

package choose_test

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

var premiumQueries = []struct {
	bounds map[string]int64
	unit   query.Unit
}{
	{map[string]int64{"min_vcpus": 2, "max_vcpus": 8, "min_memory_gib": 4}, ""},
	{map[string]int64{"min_vcpus": 4, "max_vcpus": 16, "min_memory_gib": 16}, ""},
	{map[string]int64{"min_vcpus": 16, "max_vcpus": 64, "min_memory_gib": 64}, ""},
	{map[string]int64{"min_vcpus": 8, "max_vcpus": 48}, query.PerVCPU},
}

// advisedMarket prices each type at us-east-1's on-demand price, less the saving that the Spot Advisor gives for the region.
func advisedMarket(t *testing.T, region string) (resolve.Facts, rank.Market) {
	t.Helper()
	text := lo.Must(io.ReadAll(reference.Open(t, "spot-advisor-data.json.gz")))
	var advisor awsapi.SpotAdvisor
	var savings struct {
		ByRegion map[string]map[string]map[string]struct{ S int64 } `json:"spot_advisor"`
	}
	lo.Must0(json.Unmarshal(text, &advisor))
	lo.Must0(json.Unmarshal(text, &savings))
	catalog := &capacity.Catalog{Region: region, Types: stockTypes(), Offered: map[string][]string{}, Zones: []capacity.Zone{{ID: "az1", Type: capacity.OrdinaryZone}}}
	market := rank.Market{Spot: capacity.SpotPrices{}, Interruptions: advisor.Rates(region, capacity.Linux)}
	for _, row := range lo.Must(csv.NewReader(reference.Open(t, "on-demand-prices.csv.gz")).ReadAll()) {
		if saving, sold := savings.ByRegion[region]["Linux"][row[1]]; sold && row[0] == "us-east-1" {
			catalog.Offered[row[1]] = []string{"az1"}
			market.Spot[capacity.Pool{InstanceType: row[1], ZoneID: "az1"}] = decimal.RequireFromString(row[2]).Mul(decimal.New(100-saving.S, -2))
		}
	}
	return resolve.Facts{Catalog: catalog}, market
}

func TestReferenceSpotPremiumIsAsTheGuideSays(t *testing.T) {
	var table string
	for _, region := range []string{"us-east-1", "us-west-2", "eu-west-1", "ap-northeast-1"} {
		facts, market := advisedMarket(t, region)
		table += "| " + region + " |"
		cheapest := map[int]decimal.Decimal{}
		for _, premium := range []int64{0, 5, 10, 20} {
			var worst, calm int
			var paid decimal.Decimal
			for i, each := range premiumQueries {
				q := query.Offerings{CapacityTypes: []capacity.Type{capacity.Spot}, MinTypes: query.DefaultLimit}
				q.Unit, q.SpotPremiumPercent = each.unit, keepNumber(premium)
				q.Filters = lo.MapValues(each.bounds, func(n int64, _ string) query.Setting { return query.Setting{Number: decimal.NewFromInt(n)} })
				result := lo.Must(answer(&q, facts, market))
				cost := rank.SumPrices(result.Types, func(t choose.ChosenType) decimal.NullDecimal { return t.Cost(t.Price()) }).Decimal
				cheapest[i] = cmp.Or(cheapest[i], cost)
				paid = paid.Add(cost.Sub(cheapest[i]).Shift(2).Div(cheapest[i]))
				worst += lo.Count(lo.Values(result.InterruptionPercent), 100)
				calm += lo.CountBy(lo.Values(result.InterruptionPercent), func(band int64) bool { return band <= 10 })
			}
			table += fmt.Sprintf(" %d / %d", worst, calm)
			table += lo.Ternary(premium == 0, " |", ", +"+paid.Div(decimal.NewFromInt(int64(len(premiumQueries)))).StringFixed(1)+"% |")
		}
		table += "\n"
	}
	if guide, err := os.ReadFile("../../templates/guides/spot.md.tmpl"); err != nil || !strings.Contains(string(guide), table) {
		t.Errorf("the guide lacks these rows (%v):\n%s", err, table)
	}
}
