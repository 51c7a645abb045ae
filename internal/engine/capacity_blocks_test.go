package engine

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestCapacityBlocks_refusedSearchesLeaveTheOthersStanding(t *testing.T) {
	t.Parallel()
	fake, start := awsfake.New(t), awsfake.Now.Add(48*time.Hour)
	markets := map[string]awsfake.BlockMarket{
		"us-east-1": {ForSale: []awsfake.Block{{InstanceType: "p4d.24xlarge", Zone: "use1-az1", Start: start, Price: "9"}}},
		"us-east-2": {Refusal: "UnsupportedOperation"},
		"us-west-2": {Refusal: "PendingVerification"},
		"eu-west-1": {StartRefused: []string{"p4d.24xlarge"}},
	}
	q := &query.Blocks{BlockTerms: capacity.BlockTerms{InstanceCount: 1, Duration: 24 * time.Hour, EarliestStart: start}}
	q.Filters = map[string]query.Setting{query.FilterAllowed: {Words: []string{"p4d.24xlarge"}}}
	for region, market := range markets {
		q.Regions = append(q.Regions, region)
		fake.Update(region, func(r *awsfake.Region) { r.KeepTypes("p4d.24xlarge"); r.Blocks = market })
	}
	answer, err := CapacityBlocks(t.Context(), faultRun(t, fake, 0), faultRegion, q)
	if err != nil || len(answer.Blocks) != 1 {
		t.Fatalf("got %v, %v; want one Block", answer, err)
	}
	want := map[string]string{
		"us-east-2/p4d.24xlarge": "the region does not know the search for Blocks",
		"us-west-2/p4d.24xlarge": "AWS has yet to verify the account for the region",
		"eu-west-1/p4d.24xlarge": "AWS refused the search (InvalidParameterValue: The start date is not valid for p4d.24xlarge.)",
	}
	if diff := cmp.Diff(want, answer.Unknown); diff != "" {
		t.Errorf("unknown (-want +got):\n%s", diff)
	}
}
