package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const faultRegion = "us-east-1"

// faultAccount has something for every listing to find. The fake pads each
// listing with an empty page, so even these few rows take several pages.
func faultAccount(t *testing.T, options ...awsfake.Option) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t, options...)
	fake.Update(faultRegion, func(r *awsfake.Region) {
		r.KeepTypes("c5.large", "m5.large", "m5.xlarge", "m6i.large", "r7i.large", "hpc7a.12xlarge")
		r.Reservations = lo.Times(3, func(i int) capacity.Reservation {
			return capacity.Reservation{ID: fmt.Sprintf("cr-%017d", i), InstanceType: "m5.large", ZoneID: "use1-az1", Total: 4, Available: 2}
		})
		r.Groups = lo.Times(101, func(i int) awsfake.AutoScalingGroup {
			return awsfake.AutoScalingGroup{Name: fmt.Sprint("group-", i), InstanceTypes: []string{"m5.xlarge", "c5.large"}}
		})
		r.Activities = []awsfake.Activity{{Group: "group-1", Status: "Failed", Start: awsfake.Now.Add(-time.Minute), Message: faultOutOfStock}}
		r.Events = []awsfake.Event{{
			Name: "RunInstances", Time: awsfake.Now.Add(-time.Minute),
			Record: fmt.Sprintf(`{"errorCode":"Server.InsufficientInstanceCapacity","errorMessage":%q}`, faultOutOfStock),
		}}
		r.NodeGroups = []capacity.NodeGroup{{Cluster: "main", Name: "web-20261001000000000000000001", InstanceTypes: []string{"m6i.large"}}}
		r.Instances = []awsfake.Instance{{ID: "i-00000000000000001", InstanceType: "m5.large", Zone: "use1-az1"}}
		r.Quotas[capacity.Quota{Class: "hpc", Market: capacity.OnDemand}] = 0
	})
	return fake
}

const faultOutOfStock = "We do not have sufficient m6i.large capacity in the Availability Zone you requested (us-east-1a)."

// faultConfig is for a client whose retries do not wait.
func faultConfig(fake *awsfake.Server) query.Connection {
	return query.Connection{
		Region: faultRegion, AccessKey: "made-up-key", SecretKey: "made-up-secret", MaxBackoff: time.Microsecond, Now: awsfake.Now,
		SharedConfigFiles: []string{os.DevNull}, SharedCredentialsFiles: []string{os.DevNull},
		Endpoints: query.Endpoints{
			EC2: fake.URL, Pricing: fake.URL, EKS: fake.URL, AutoScaling: fake.URL, STS: fake.URL,
			CloudTrail: fake.URL, ServiceQuotas: fake.URL, SavingsPlans: fake.URL, SpotAdvisor: fake.SpotAdvisorURL(),
		},
	}
}

func faultRun(t *testing.T, fake *awsfake.Server, retries int64) *inventory.Inventory {
	t.Helper()
	config := faultConfig(fake)
	config.MaxRetries = &retries
	client, err := awsapi.New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return inventory.New(inventory.Options{Client: client})
}

// faultQuery asks for every type, so that a lost row changes the answer.
func faultQuery(capacityTypes ...capacity.Type) *query.Offerings {
	return &query.Offerings{Types: query.Types{Limit: 100}, CapacityTypes: capacityTypes, MinTypes: 1}
}

// wideQuery reads EC2, Pricing, Auto Scaling and Service Quotas.
func wideQuery() *query.Offerings {
	q := faultQuery(capacity.OnDemand, capacity.Spot, capacity.Reserved)
	q.ImageID, q.CheckQuotas = awsfake.LinuxImageID, true
	q.Place.VPCID = awsfake.VPCID
	q.AvoidShortages = &query.ShortageSources{AutoScalingGroupNames: []string{"group-1"}, Lookback: time.Hour}
	return q
}

// faultRead is one read, with its answer as text.
type faultRead func(context.Context, *inventory.Inventory) (string, error)

func describeAnswer[T any](answer T, err error) (string, error) {
	if err != nil {
		return "", err
	}
	text, err := json.MarshalIndent(answer, "", " ")
	return string(text), err
}

func offeringsRead(q *query.Offerings) faultRead {
	return func(ctx context.Context, r *inventory.Inventory) (string, error) {
		return describeAnswer(Offerings(ctx, r, faultRegion, q))
	}
}

func keepRead(request query.Keep) faultRead {
	q := faultQuery(capacity.OnDemand)
	q.Keep = &request
	return offeringsRead(q)
}

func advisorRead() faultRead {
	q := faultQuery(capacity.Spot)
	q.MaxSpotInterruptionPercent = decimal.NewNullDecimal(decimal.NewFromInt(100))
	return offeringsRead(q)
}

// listingRead is a read of one listing, whose rows are the answer.
func listingRead[V any](list func(context.Context, *inventory.Region) (V, error)) faultRead {
	return func(ctx context.Context, r *inventory.Inventory) (string, error) {
		return describeAnswer(list(ctx, r.Region(faultRegion)))
	}
}

func cleanAnswer(t *testing.T, fake *awsfake.Server, read faultRead) string {
	t.Helper()
	answer, err := read(t.Context(), faultRun(t, fake, 0))
	if err != nil || len(answer) < len(`["x"]`) {
		t.Fatalf("without faults: got %q, %v", answer, err)
	}
	return answer
}

func expectAnswer(t *testing.T, got string, err error, want string) {
	t.Helper()
	if err != nil {
		t.Errorf("want the clean answer, got: %v", err)
	} else if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the answer changed (-clean +got):\n%s", lo.Ellipsis(diff, 2000))
	}
}

func wholeCatalog(ctx context.Context, r *inventory.Region) (*capacity.Catalog, error) {
	return r.Catalog(ctx)
}

func zonesOf(ctx context.Context, r *inventory.Region) ([]capacity.Zone, error) { return r.Zones(ctx) }
