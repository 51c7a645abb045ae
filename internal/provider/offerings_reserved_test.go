package provider_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// accountPools names each row's type, zone, and reservation or else capacity type.
func accountPools(rows []acctest.Row) []string {
	return lo.Map(rows, func(r acctest.Row, _ int) string {
		return fmt.Sprint(r.InstanceType, " ", r.Zone, " ", cmp.Or(r.ReservationID, r.CapacityType))
	})
}

func TestAccOfferingsReserved_eachKindOfReservation(t *testing.T) {
	t.Parallel()
	const group = "arn:aws:ec2:us-east-1:123456789012:placement-group/hpc"
	workspace, _ := accountWith(t, "m5.large p5.48xlarge", func(r *awsfake.Region) {
		r.SetOnDemandPrice("m5.large", "0.1")
		r.Offer("p5.48xlarge", "use1-az2")
		m5 := func(change capacity.Reservation) capacity.Reservation {
			change.InstanceType, change.ZoneID, change.Total, change.Available = "m5.large", "use1-az1", 5, 2
			return change
		}
		block := func(id string, free int64, left time.Duration) capacity.Reservation {
			return capacity.Reservation{
				ID: id, InstanceType: "p5.48xlarge", ZoneID: "use1-az2", Total: 1, Available: free,
				Type: capacity.CapacityBlock, Match: capacity.Targeted, End: awsfake.Now.Add(left),
			}
		}
		r.Reservations = []capacity.Reservation{
			m5(capacity.Reservation{ID: "cr-open"}),
			m5(capacity.Reservation{ID: "cr-targeted", Match: capacity.Targeted}),
			m5(capacity.Reservation{ID: "cr-shared", Match: capacity.Targeted, OwnerID: "999999999999"}),
			m5(capacity.Reservation{ID: "cr-dedicated", Tenancy: capacity.DedicatedTenancy}),
			m5(capacity.Reservation{ID: "cr-grouped", PlacementGroupARN: group}),
			m5(capacity.Reservation{ID: "cr-lent", Type: capacity.InterruptibleReservation}),
			block("cr-b0", 0, 24*time.Hour), block("cr-b1", 1, 24*time.Hour), block("cr-b2", 1, 24*time.Hour), block("cr-a-draining", 1, 20*time.Minute),
		}
	})
	const reserved, orOnDemand = "capacity_types = [\"reserved\"]\n", "capacity_types = [\"reserved\", \"on-demand\"]\n"
	selector := func(body string) string { return accountBlock("reservation_selector", body) }
	run := workspace.Apply(accountBlocks("offerings", map[string]string{
		"open":      reserved,
		"targeted":  orOnDemand + selector(`id = "cr-targeted"`),
		"shared":    reserved + selector(`owner_id = "999999999999"`) + `availability_zones = ["us-east-1a", "us-east-1b"]`,
		"dedicated": reserved + `tenancy = "dedicated"`,
		"grouped":   reserved + fmt.Sprintf("placement_group_arn = %q", group),
		"lent":      reserved + selector(`reservation_type = "interruptible"`),
		"blocks":    reserved + selector(`reservation_type = "capacity-block"`) + "min_gpus = 8",
		"spot":      "capacity_types = [\"spot\"]\n" + selector(`id = "cr-open"`),
		"rhel":      orOnDemand + selector(`id = "cr-open"`) + `platform = "rhel"`,
		"vanished":  orOnDemand + selector(`id = "cr-gone"`) + selector(`id = "cr-dedicated"`),
		"too_small": orOnDemand + selector(`id = "cr-open"`) + selector(`id = "cr-targeted"`) + "target_capacity = 7",
	})).Succeeded()

	for name, want := range map[string][]string{
		"open":      {"m5.large us-east-1b cr-open"},
		"shared":    {"m5.large us-east-1b cr-shared"},
		"dedicated": {"m5.large us-east-1b cr-dedicated"},
		"grouped":   {"m5.large us-east-1b cr-grouped", "m5.large us-east-1b cr-open"},
		"blocks":    {"p5.48xlarge us-east-1c cr-b1", "p5.48xlarge us-east-1c cr-b2"},
	} {
		acctest.Equal(t, name, accountPools(run.Offerings(name).Offerings), want)
	}
	acctest.Equal(t, "targeted", *run.Offerings("targeted").Selected, acctest.Row{
		InstanceType: "m5.large", Architecture: "x86_64", Zone: "us-east-1b", ZoneID: "use1-az1", CapacityType: "reserved", ReservationID: "cr-targeted",
		Price: "0.1", EffectivePrice: "0", PricePerUnit: "0", Room: "2", EKSCapacityType: "ON_DEMAND",
	})
	acctest.Equal(t, "block", *run.Offerings("blocks").Selected, acctest.Row{
		InstanceType: "p5.48xlarge", Architecture: "x86_64", Zone: "us-east-1c", ZoneID: "use1-az2", CapacityType: "reserved", ReservationID: "cr-b1",
		EffectivePrice: "0", PricePerUnit: "0", Room: "1", EndDate: "2026-10-02T12:00:00Z", MarketType: "capacity-block", EKSCapacityType: "CAPACITY_BLOCK",
	})
	acctest.Equal(t, "interruptible", run.Offerings("lent").Selected.MarketType, "interruptible-capacity-reservation")
	acctest.Equal(t, "spot for EKS", run.Offerings("spot").Selected.EKSCapacityType, "SPOT")
	for _, name := range []string{"rhel", "vanished", "too_small"} {
		acctest.Equal(t, name, run.Offerings(name).Selected.CapacityType, "on-demand")
	}

	spread := run.Offerings("too_small")
	acctest.Equal(t, "allocation", accountPools(spread.Allocation), []string{"m5.large us-east-1b cr-open", "m5.large us-east-1b cr-targeted", "m5.large us-east-1b on-demand"})
	acctest.Equal(t, "counts", lo.Map(spread.Allocation, func(r acctest.Row, _ int) int { return r.Count }), []int{2, 2, 3})
	acctest.Equal(t, "cost", spread.CostPerHour, "0.3")

	run.Warned("offerings.rhel", "cr-open is for platform linux, not rhel").
		Warned("offerings.vanished", "cr-gone does not exist in us-east-1").
		Warned("offerings.vanished", "cr-dedicated is for tenancy dedicated, not default").
		Warned("offerings.spot", "reservation_selector for cr-open has no effect").
		Warned("offerings.open", "Applying this plan can undo it")
}

func TestAccOfferingsReserved_errorsSayWhatIsInTheWay(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.large p5.48xlarge", assortedReservations)
	const reserved = "capacity_types = [\"reserved\"]\n"
	workspace.Plan(accountBlocks("offerings", map[string]string{
		"draining": reserved + accountBlock("reservation_selector", `id = "cr-7"`),
		"filtered": reserved + accountBlock("reservation_selector", `id = "cr-1"`) + "min_vcpus = 4",
		"target":   reserved + "target_capacity = 4",
	})).
		FailedWith("offerings.draining", "cr-7 is a Capacity Block in its last 70 minutes").
		FailedWith("offerings.filtered", "cr-1 is for m5.large, which is rejected by min_vcpus").
		FailedWith("target_capacity = 4", "No single offering can hold the whole target")
}
