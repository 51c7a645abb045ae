//go:build e2e

package e2e

import (
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// launch is what a launch template says about where its instances come from.
type launch struct{ InstanceType, SubnetID, ReservationID, MarketType string }

func (p planned) launch() launch {
	template := decode[struct {
		InstanceType string        `json:"instance_type"`
		Interfaces   []acctest.Row `json:"network_interfaces"`
		Market       []acctest.Row `json:"instance_market_options"`
		Reservation  []struct {
			Target []acctest.Row `json:"capacity_reservation_target"`
		} `json:"capacity_reservation_specification"`
	}](p, gpuTemplate.address)
	target := lo.FirstOrEmpty(lo.FirstOrEmpty(template.Reservation).Target)
	return launch{template.InstanceType, template.Interfaces[0].SubnetID, target.ReservationID, lo.FirstOrEmpty(template.Market).MarketType}
}

// testReservations follows the GPU template from a reservation to a Capacity Block that has yet to begin, and then to on-demand.
func testReservations(t *testing.T, a account) {
	const reservationID, blockID = "cr-00000000000000001", "cr-00000000000000002"
	d := deploy(t, a, gpuTemplate)
	d.Write("reserved.auto.tfvars", variables{"name": `"reserved"`, "reservation_ids": literal([]string{reservationID, blockID})}.String())
	d.rank(gpuTemplate.types)
	reserve := func(reservations ...capacity.Reservation) {
		d.fake.Update(acctest.Region, func(r *awsfake.Region) { r.Reservations = reservations })
	}
	moves := func(when string, want launch) {
		t.Helper()
		d.plan()
		acctest.Equal(t, "the template "+when, d.planned().launch(), want)
	}
	// These are the IDs of zones[0] and zones[1].
	const firstZone, secondZone = "use1-az6", "use1-az1"

	reservation := capacity.Reservation{ID: reservationID, InstanceType: "g5.xlarge", ZoneID: firstZone, Match: "targeted", Total: 1, Available: 1}
	reserve(reservation)
	moves("with a reservation", launch{"g5.xlarge", a.subnetIDs[0], reservationID, ""})
	d.apply()
	reservation.Available = 0
	reserve(reservation)
	d.planIsEmpty()

	const week = 7 * 24 * time.Hour
	launchAt := func(at time.Time) {
		d.Write("launch.auto.tfvars", variables{"launch_time": literal(at.Format(time.RFC3339))}.String())
	}
	block := capacity.Reservation{
		ID: blockID, InstanceType: "g6.xlarge", ZoneID: secondZone, Type: capacity.CapacityBlock, Match: "targeted",
		State: "scheduled", Total: 1, Start: time.Now().Add(week).Truncate(time.Second), End: time.Now().Add(2 * week),
	}
	reserve(block)
	launchAt(block.Start)
	moves("with next week's Capacity Block", launch{"g6.xlarge", a.subnetIDs[1], blockID, "capacity-block"})
	d.apply()
	d.planIsEmpty()

	// The provider runs on the real clock, so a week passes by moving every date back.
	block.State, block.Available, block.Start, block.End = "active", 1, block.Start.Add(-week-time.Hour), block.End.Add(-week-time.Hour)
	reserve(block)
	launchAt(block.Start)
	d.planIsEmpty()

	reserve()
	// The cheaper types have slower CPUs.
	moves("with neither", launch{"g6.xlarge", a.subnetIDs[1], "", ""})
	d.apply()
	d.planIsEmpty()
}
