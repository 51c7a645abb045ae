package provider_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestAccOfferingsQuotas_zeroUnknownAndTooSmall(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, "m5.large g5.xlarge inf2.xlarge x2iedn.xlarge", func(r *awsfake.Region) {
		onDemand := func(class capacity.QuotaClass) capacity.Quota {
			return capacity.Quota{Class: class, Market: capacity.OnDemand}
		}
		r.Quotas[capacity.Quota{Class: "standard", Market: capacity.Spot}] = 500
		r.Quotas[onDemand("g-and-vt")] = 0
		delete(r.Quotas, onDemand("inf"))
		delete(r.Quotas, onDemand("x"))
		delete(r.DefaultQuotas, onDemand("x"))
		r.Quotas[onDemand("standard")] = 10
		r.Reservations = []capacity.Reservation{
			{ID: "cr-1", InstanceType: "m5.large", ZoneID: "use1-az1", Total: 3, Available: 3},
			{ID: "cr-2", InstanceType: "m5.large", ZoneID: "use1-az1", Total: 7, Available: 7, OwnerID: "210987654321"},
		}
		r.Instances = []awsfake.Instance{
			{ID: "i-1", InstanceType: "m5.large", Zone: "us-east-1a", Lifecycle: "spot"},
			{ID: "i-2", InstanceType: "m5.large", Zone: "us-east-1a", Lifecycle: "spot", State: "stopped"},
			{ID: "i-3", InstanceType: "m5.large", Zone: "us-east-1a"},
		}
	})
	const spot = "check_quotas = true\ncapacity_types = [\"spot\"]\nallowed_instance_types = [\"m5.large\"]\n"
	run := workspace.Apply(accountBlocks("offerings", map[string]string{
		"all":      "check_quotas = true\naccelerated = \"included\"",
		"reserved": "check_quotas = true\nallowed_instance_types = [\"m5.large\"]\ntarget_capacity = 2",
		"fits":     spot + "target_capacity = 249",
		"large":    spot + "target_capacity = 500",
	})).Succeeded().Warned("offerings.large", "needs 1000 vCPUs, for 500 spot m5.large", "is 500, of which other instances and reservations use 2").
		Warned("offerings.reserved", "is 10, of which other instances and reservations use 8")

	acctest.Equal(t, "warnings", len(run.Warnings), 2)
	acctest.Equal(t, "types", run.Offerings("all").InstanceTypes, []string{"m5.large", "x2iedn.xlarge"})
	rejected := run.Offerings("all").Rejected[0]
	acctest.Equal(t, "rejected", append(rejected.Examples, rejected.Reason), []string{"g5.xlarge", "inf2.xlarge", "check_quotas: the on-demand vCPU quota is 0"})
	acctest.Equal(t, "look-ups of a quota", fake.Count("GetServiceQuota"), 5)
	acctest.Equal(t, "look-ups of a default", fake.Count("GetAWSDefaultServiceQuota"), 2)
}

func TestAccOfferingsQuotas_denied(t *testing.T) {
	t.Parallel()
	for service, action := range map[string]string{"servicequotas": "GetServiceQuota", "ec2": "DescribeInstances"} {
		workspace, fake := accountWith(t, "m5.large", nil)
		fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: action})
		workspace.Plan(accountBlocks("offerings", map[string]string{"web": "check_quotas = true"})).
			FailedWith("check_quotas = true", "AWS denied "+service+":"+action+" in us-east-1", "The argument check_quotas needs it")
	}
}

func TestAccOfferingsQuotas_accountIsReadOnlyWhenAnArgumentAsks(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, "m5.large", assortedReservations)
	workspace.Plan(accountBlocks("offerings", map[string]string{"web": "check_quotas = false" +
		accountBlock("avoid_shortages", "spot_requests = false; cloudtrail = false") +
		accountBlock("unavailable", `capacity_reservation_id = "cr-1"`) + accountBlock("kubernetes", ""),
	})).Succeeded().Warned("No source of shortages")
	acctest.Equal(t, "actions", slices.Sorted(maps.Keys(fake.Counts())),
		[]string{"DescribeAvailabilityZones", "DescribeInstanceTypeOfferings", "DescribeInstanceTypes", "GetProducts"})
}
