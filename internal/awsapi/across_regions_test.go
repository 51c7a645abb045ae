package awsapi_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestRegions_listsOnePartitionWithWhatIsNotEnabled(t *testing.T) {
	fake, client := priceShop(t, "cn-north-1", "m5.large")
	fake.Update("cn-northwest-1", func(r *awsfake.Region) { r.Disabled = true })
	got, err := client.Regions(t.Context(), "cn-north-1")
	if want := []capacity.Region{{Name: "cn-north-1", Enabled: true}, {Name: "cn-northwest-1"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestPlacementScores_capAndCeiling(t *testing.T) {
	_, client := priceShop(t, "us-east-1", "m5.*")
	score := func(target int64, types ...string) error {
		request := capacity.ScoreRequest{InstanceTypes: types, Target: target, Unit: capacity.ScoreInstances}
		return lo.T2(client.PlacementScores(t.Context(), "us-east-1", request, []string{"us-east-1"})).B
	}
	if err := score(1_000_000, "m5.large"); awsapi.RefusalOf(err) != awsapi.ScoreTargetCeiling {
		t.Errorf("a huge target: %v", err)
	}
	for i := range int64(awsfake.MaxScoreConfigurations) {
		if err := score(i+1, "m5.large", "m5.xlarge"); err != nil {
			t.Fatal(err)
		}
	}
	if err := score(99, "m5.large"); awsapi.RefusalOf(err) != awsapi.DailyScoreCap {
		t.Errorf("one configuration too many: %v", err)
	}
	if err := score(1, "m5.xlarge", "m5.large", "m5.xlarge"); err != nil {
		t.Errorf("an earlier configuration in another order: %v", err)
	}
}

var twoForADay = capacity.BlockTerms{InstanceCount: 2, Duration: 24 * time.Hour}

func TestBlockOfferings_stayInsideTheRateLimit(t *testing.T) {
	fake, client := priceShop(t, "us-east-1", "p5.48xlarge")
	start := awsfake.Now.Add(4*time.Hour + 30*time.Minute)
	fake.Update("us-east-1", func(r *awsfake.Region) {
		r.Blocks.ForSale = []awsfake.Block{{InstanceType: "p5.48xlarge", Zone: "use1-az6", Start: start, Price: "30.5"}}
	})
	want := []capacity.BlockOffering{{
		Region: "us-east-1", InstanceType: "p5.48xlarge", ZoneName: "us-east-1a", InstanceCount: 2,
		Start: start, End: start.Add(19 * time.Hour), UpfrontFee: decimal.New(1159, 0), Currency: "USD",
	}}
	const searches = 3
	for range searches {
		got, err := client.BlockOfferings(t.Context(), "us-east-1", "p5.48xlarge", twoForADay)
		if err != nil || len(got) != 1 || got[0].ID == want[0].ID {
			t.Fatalf("got %v, %v; want one Block with a new ID", got, err)
		}
		want[0].ID = got[0].ID
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	if fake.Count() != searches {
		t.Errorf("%d searches took %d requests", searches, fake.Count())
	}
}

func TestBlockOfferings_refusals(t *testing.T) {
	far := awsfake.Now.AddDate(1, 0, 0)
	for name, c := range map[string]struct {
		market   awsfake.BlockMarket
		change   func(*capacity.BlockTerms)
		want     awsapi.Refusal
		requests int
	}{
		"type":   {market: awsfake.BlockMarket{Ineligible: []string{"p5.48xlarge"}}, want: awsapi.TypeWithoutBlocks, requests: 1},
		"region": {market: awsfake.BlockMarket{Absent: true}, want: awsapi.RegionWithoutBlocks, requests: 1},
		"limit":  {market: awsfake.BlockMarket{NoQuota: true}, want: awsapi.BlockSearchLimit, requests: 2},
		"start":  {change: func(terms *capacity.BlockTerms) { terms.EarliestStart = far }, want: awsapi.BadBlockStart, requests: 1},
		"end":    {change: func(terms *capacity.BlockTerms) { terms.LatestEnd = far }, want: awsapi.BadBlockEnd, requests: 1},
		"count":  {change: func(terms *capacity.BlockTerms) { terms.InstanceCount = 65 }, want: awsapi.BadBlockTerms, requests: 1},
	} {
		t.Run(name, func(t *testing.T) {
			fake, client := priceShop(t, "us-east-1", "p5.48xlarge")
			fake.Update("us-east-1", func(r *awsfake.Region) { r.Blocks = c.market })
			terms := twoForADay
			if c.change != nil {
				c.change(&terms)
			}
			_, err := client.BlockOfferings(t.Context(), "us-east-1", "p5.48xlarge", terms)
			if awsapi.RefusalOf(err) != c.want || fake.Count() != c.requests {
				t.Errorf("got %v after %d requests; want refusal %d after %d", err, fake.Count(), c.want, c.requests)
			}
		})
	}
}

func TestBlockOfferings_aRowWithoutItsFeeFailsTheSearch(t *testing.T) {
	fake, client := priceShop(t, "us-east-1", "p5.48xlarge")
	fake.Update("us-east-1", func(r *awsfake.Region) {
		r.Blocks.ForSale = []awsfake.Block{{InstanceType: "p5.48xlarge", Zone: "use1-az6", Start: awsfake.Now.Add(time.Hour), Price: "30"}}
	})
	fake.Inject(awsfake.Fault{Kind: awsfake.MissingFields, Fields: []string{"upfrontFee"}})
	if got, err := client.BlockOfferings(t.Context(), "us-east-1", "p5.48xlarge", twoForADay); err == nil {
		t.Errorf("got %v, want an error", got)
	}
}
