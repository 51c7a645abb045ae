package assumptions

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestCheck_aboutRegions(t *testing.T) {
	const region = "us-east-1"
	fake := awsfake.New(t)
	fake.Update(region, func(r *awsfake.Region) {
		r.KeepTypes("m6i.*", "p5.48xlarge")
		r.AddType("m5.large", "m6i.xlarge", "1")
		r.Withdraw("p5.48xlarge", r.Offered["p5.48xlarge"]...)
	})
	client, err := awsapi.New(t.Context(), fakeConfig(t, fake, region))
	if err != nil {
		t.Fatal(err)
	}
	outcomes := lo.Map(aboutRegions, func(a assumption, _ int) Outcome { return a.outcome(t.Context(), account{client, region}) })
	got := lo.Map(outcomes, func(o Outcome, _ int) Verdict { return o.Verdict })
	if diff := cmp.Diff([]Verdict{Broken, Held, Broken, Held, Held}, got); diff != "" {
		t.Errorf("verdicts (-want +got):\n%s\n%s", diff, Table(outcomes))
	}
}
