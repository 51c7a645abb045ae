package choose_test

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

var standardOnDemandQuota = capacity.Quota{Class: "standard", Market: capacity.OnDemand}

func TestQuotaOfZeroStopsOnlyItsOwnMarket(t *testing.T) {
	s := newStock(capacity.Types.Words...)
	s.Limit, s.Place.Zones = 1, []string{"az1"}
	s.reserve("cr-1", "m5.large", "az1", 1)
	s.market.Quotas = map[capacity.Quota]int64{standardOnDemandQuota: 0}
	stockEqual(t, "offerings", stockPools(s.ranked(t)), []string{"m5.large az1 cr-1", "m5.large az1 spot"})
}

func TestQuotaHeadroom(t *testing.T) {
	s := newStock(capacity.Reserved, capacity.OnDemand)
	s.reserve("cr-1", "m5.large", "az1", 0)
	s.want(4, query.PerInstance)
	own := []capacity.Instance{
		{ID: "replaced", InstanceType: "m5.large", State: "running"},
		{ID: "stays", InstanceType: "m5.large", State: "running", ReservationID: "cr-1"},
	}
	s.Keep, s.site.Deployed = &query.Keep{Kind: capacity.AutoScalingGroupKind}, &capacity.Deployed{Instances: own}
	s.market.Instances = append([]capacity.Instance{
		{ID: "counts", State: "running", InstanceType: "m5.2xlarge"},
		{ID: "spot", State: "running", InstanceType: "m5.2xlarge", Lifecycle: "spot"},
		{ID: "block", State: "running", InstanceType: "m5.2xlarge", Lifecycle: "capacity-block"},
		{ID: "other class", State: "running", InstanceType: "g5.xlarge"},
	}, own...)
	for limit, want := range map[int64]string{
		16: "",
		15: "The target needs 6 vCPUs, for 3 on-demand c5.large. The on-demand quota for standard instances in test-1 is 15, " +
			"of which other instances and reservations use 10. Ask Service Quotas for more.",
	} {
		s.market.Quotas = map[capacity.Quota]int64{standardOnDemandQuota: limit}
		stockEqual(t, "warning", stockWarning(s.ranked(t), choose.LowQuota), want)
	}
}

func TestQuotaCountsOwnReservationsWhole(t *testing.T) {
	s := newStock(capacity.OnDemand)
	s.want(1, query.PerInstance)
	s.market.OwnReservations = []*capacity.Reservation{
		{ID: "cr-1", InstanceType: "m5.2xlarge", Total: 3, Available: 2},
		{ID: "cr-2", InstanceType: "m5.2xlarge", Total: 5, Type: capacity.CapacityBlock},
	}
	s.market.Instances = []capacity.Instance{
		{ID: "in ours", State: "running", InstanceType: "m5.2xlarge", ReservationID: "cr-1"},
		{ID: "in another account's", State: "running", InstanceType: "m5.2xlarge", ReservationID: "cr-3"},
	}
	for limit, warns := range map[int64]bool{3*8 + 2: false, 3*8 + 1: true} {
		s.market.Quotas = map[capacity.Quota]int64{standardOnDemandQuota: limit}
		stockEqual(t, "a warning", stockWarning(s.ranked(t), choose.LowQuota) != "", warns)
	}
}
