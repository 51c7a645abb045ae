package inventory

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const describeTypes = "DescribeInstanceTypes"

// twinRegions returns a run in an account where us-east-1 and us-west-2 sell the same three types.
func twinRegions(t *testing.T) (*awsfake.Server, *Inventory) {
	t.Helper()
	fake := awsfake.New(t)
	for _, region := range []string{"us-east-1", "us-west-2"} {
		fake.Update(region, func(r *awsfake.Region) { r.KeepTypes("c5.large", "m5.large", "r5.large") })
	}
	client, err := awsapi.New(t.Context(), query.Connection{
		AccessKey: "AKIAMADEUP", SecretKey: "made-up-secret", Now: awsfake.Now, Endpoints: query.Endpoints{EC2: fake.URL, Pricing: fake.URL},
		SharedConfigFiles: []string{os.DevNull}, SharedCredentialsFiles: []string{os.DevNull},
	})
	if err != nil {
		t.Fatal(err)
	}
	return fake, New(Options{Client: client})
}

func pickM5([]*capacity.InstanceType) []string { return []string{"m5.large"} }

func TestCatalogFor_describesEachTypeOnceAndPickedOnesInEachRegion(t *testing.T) {
	t.Parallel()
	fake, run := twinRegions(t)
	// The fake has one record of each type, so a copy of another stands in for a regional difference.
	fake.Update("us-west-2", func(r *awsfake.Region) { r.AddType("m5.large", "r5.large", "1") })
	east := lo.Must(run.Region("us-east-1").CatalogFor(t.Context(), pickM5))
	west := lo.Must(run.Region("us-west-2").CatalogFor(t.Context(), pickM5))
	if east.Type("m5.large").MemoryMiB != 8192 || west.Type("m5.large").MemoryMiB != 16384 || len(west.Types) != 3 {
		t.Errorf("each region should have all three types, and its own record of the picked one: %v, %v", east.Types, west.Types)
	}
	lo.Must(run.Region("us-east-1").Catalog(t.Context()))
	lo.Must(run.Region("us-west-2").Catalog(t.Context()))
	described := lo.Map(fake.Requests(describeTypes), func(r awsfake.Request, _ int) []string { return append(r.List("InstanceType"), r.Region) })
	want := [][]string{{"c5.large", "m5.large", "r5.large", "us-east-1"}, {"m5.large", "us-west-2"}, {"c5.large", "r5.large", "us-west-2"}}
	if diff := cmp.Diff(want, described); diff != "" {
		t.Errorf("requests (-want +got):\n%s", diff)
	}
}

func TestCatalogFor_oneRegionsFaultStaysItsOwn(t *testing.T) {
	t.Parallel()
	for _, kind := range []awsfake.FaultKind{awsfake.Denied, awsfake.Held} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			fake, run := twinRegions(t)
			fault := fake.Inject(awsfake.Fault{Kind: kind, Action: describeTypes, Region: "us-east-1"})
			east := lo.Async2(func() (*capacity.Catalog, error) { return run.Region("us-east-1").CatalogFor(t.Context(), pickM5) })
			<-fault.Struck()

			ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
			defer cancel()
			if west, err := run.Region("us-west-2").CatalogFor(ctx, pickM5); err != nil || len(west.Types) != 3 {
				t.Errorf("us-west-2 got %v, %v", west, err)
			}
			fault.Remove()
			if err := (<-east).B; (err != nil) != (kind == awsfake.Denied) {
				t.Errorf("us-east-1 ended with %v", err)
			}
		})
	}
}

func TestNamedTypes_nameThatTheRegionLacks(t *testing.T) {
	t.Parallel()
	fake, run := twinRegions(t)
	types := lo.Must(run.Region("us-east-1").NamedTypes(t.Context(), []string{"m5.large", "zz9.nano"}))
	asked := lo.Map(fake.Requests(describeTypes), func(r awsfake.Request, _ int) []string { return r.List("InstanceType") })
	if diff := cmp.Diff([][]string{{"m5.large", "zz9.nano"}, {"m5.large"}, {"m5.large"}}, append(asked, capacity.Names(types))); diff != "" {
		t.Errorf("the requests, and the answer (-want +got):\n%s", diff)
	}

	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "DescribeInstanceTypeOfferings"})
	if types, err := run.Region("us-west-2").NamedTypes(t.Context(), []string{"m5.large", "zz9.nano"}); err != nil || len(types) != 1 {
		t.Errorf("without the offerings: %v, %v", types, err)
	}
}
