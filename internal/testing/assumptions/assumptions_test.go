package assumptions

import (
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

func fakeConfig(t *testing.T, fake *awsfake.Server, region string) query.Connection {
	t.Helper()
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_PROFILE", "")
	return query.Connection{
		Region: region, AccessKey: "made-up-key", SecretKey: "made-up-secret", Now: LocalTime, MaxBackoff: time.Millisecond,
		SharedConfigFiles: []string{os.DevNull}, SharedCredentialsFiles: []string{os.DevNull},
		Endpoints: query.Endpoints{
			EC2: fake.URL, Pricing: fake.URL, EKS: fake.URL, AutoScaling: fake.URL, STS: fake.URL,
			CloudTrail: fake.URL, ServiceQuotas: fake.URL, SavingsPlans: fake.URL, SpotAdvisor: fake.SpotAdvisorURL(),
		},
	}
}

func named(outcomes []Outcome, verdict Verdict) []string {
	return lo.FilterMap(outcomes, func(o Outcome, _ int) (string, bool) { return o.Assumption, o.Verdict == verdict })
}

func TestCheck_findsWhatIsWrong(t *testing.T) {
	const region = "us-east-1"
	fake := awsfake.New(t, awsfake.WithoutThrottling())
	fake.Update(region, func(r *awsfake.Region) {
		r.KeepTypes("m6i.*", "c5.large")
		r.RemovePrices("m6i.metal")
		r.OnDemand[capacity.Windows]["m6i.xlarge"] = r.OnDemand[capacity.Linux]["m6i.xlarge"]
		clear(r.Interruptions[capacity.Windows])
	})
	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "GetServiceQuota"})
	fake.Inject(awsfake.Fault{Kind: awsfake.NoResult, Action: "DescribeCapacityReservations"})
	client, err := awsapi.New(t.Context(), fakeConfig(t, fake, region))
	if err != nil {
		t.Fatal(err)
	}
	outcomes := Check(t.Context(), client, region)
	want := []string{"An empty page still holds its list", "Bare metal has a price at shared tenancy", "The Spot Advisor file has the region's bands", "There is a windows price at default tenancy"}
	if diff := cmp.Diff(want, named(outcomes, Broken)); diff != "" {
		t.Errorf("broken (-want +got):\n%s\n%s", diff, Table(outcomes))
	}
	if !lo.Contains(named(outcomes, Unchecked), "The standard vCPU quotas have the known codes") {
		t.Errorf("want denied quotas left unchecked:\n%s", Table(outcomes))
	}
}
