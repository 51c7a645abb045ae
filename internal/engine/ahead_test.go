package engine

import (
	"context"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestOfferings_namedTypesAloneGiveTheSameAnswer(t *testing.T) {
	t.Parallel()
	fake := faultAccount(t, awsfake.WithoutThrottling())
	for _, names := range [][]string{{"c5.large"}, {"m5.large", "m6i.large"}, {"m5.xlarge", "m5.larg", "r5.large"}} {
		q := wideQuery()
		q.CheckQuotas, q.Explain, q.Filters = false, []string{"r7i.large"}, map[string]query.Setting{query.FilterAllowed: {Words: names}}
		region := faultRun(t, fake, 0).Region(faultRegion)
		want := lo.Must(describeAnswer(offeringsFor(t.Context(), region, q, object{}, region.Catalog)))
		fake.ResetLog()
		got, err := offeringsRead(q)(t.Context(), faultRun(t, fake, 0))
		expectAnswer(t, got, err, want)
		for _, request := range fake.Requests("DescribeInstanceTypes") {
			if asked := request.List("InstanceType"); len(asked) == 0 || !lo.Every(names, asked) {
				t.Errorf("%v: described %v", names, asked)
			}
		}
	}
}

// Each of these would wait for ever if it came after the held one.
func TestOfferings_readsRunBesideEachOther(t *testing.T) {
	t.Parallel()
	for held, beside := range map[string]string{"DescribeAutoScalingGroups": "DescribeInstanceTypes", "DescribeAvailabilityZones": "GetProducts"} {
		fake := faultAccount(t)
		fake.Inject(awsfake.Fault{Kind: awsfake.Held, Action: held})
		reached := fake.Inject(awsfake.Fault{Kind: awsfake.Held, Action: beside})
		ctx, cancel := context.WithCancel(t.Context())
		read := startRead(ctx, faultRun(t, fake, 0), keepRead(query.Keep{Kind: capacity.AutoScalingGroupKind, Name: "group-1"}))
		select {
		case <-reached.Struck():
		case ended := <-read:
			t.Errorf("with %s held, the read ended with %v", held, ended.err)
		}
		cancel()
	}
}
