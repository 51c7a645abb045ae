package awsfake

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type reservation struct {
	capacity.Reservation
	zoneName string
}

var reservationByID = lookup[reservation]{param: "CapacityReservationId", value: reservationID, notFound: "InvalidCapacityReservationId.NotFound", prefix: "cr-"}

var reservationTable = table[reservation]{
	set:     "capacityReservationSet",
	sizes:   pageSizes{least: 1, most: 1000, usual: 1000},
	lookups: []lookup[reservation]{reservationByID},
	filters: filterSet[reservation]{
		fields: map[string]field[reservation]{
			"instance-type":           word(func(r reservation) string { return r.InstanceType }),
			"owner-id":                word(func(r reservation) string { return r.OwnerID }),
			"instance-platform":       word(func(r reservation) string { return spell(r.Platform).product }),
			"availability-zone":       word(func(r reservation) string { return r.zoneName }),
			"tenancy":                 word(func(r reservation) string { return string(r.Tenancy) }),
			"outpost-arn":             word(func(r reservation) string { return r.OutpostARN }),
			"state":                   word(func(r reservation) string { return r.State }),
			"start-date":              word(func(r reservation) string { return isoTime(r.Start) }),
			"end-date":                word(func(r reservation) string { return isoTime(r.End) }),
			"end-date-type":           word(endDateType),
			"instance-match-criteria": word(func(r reservation) string { return string(r.Match) }),
			"placement-group-arn":     word(func(r reservation) string { return r.PlacementGroupARN }),
		},
		tags: func(r reservation) map[string]string { return r.Tags },
	},
	rows: func(c *call) ([]reservation, *refusal) {
		return lo.Map(c.view.Reservations, func(r capacity.Reservation, _ int) reservation { return completeReservation(c, r) }), nil
	},
	key:    reservationID,
	render: renderReservation,
}

func reservationID(r reservation) string { return r.ID }

func endDateType(r reservation) string { return lo.Ternary(r.End.IsZero(), "unlimited", "limited") }

func completeReservation(c *call, r capacity.Reservation) reservation {
	account := c.server.account
	r.OwnerID, r.State, r.Tenancy = cmp.Or(r.OwnerID, account), cmp.Or(r.State, "active"), cmp.Or(r.Tenancy, capacity.DefaultTenancy)
	r.ARN = cmp.Or(r.ARN, strings.Replace(c.arn("capacity-reservation/"+r.ID), account, r.OwnerID, 1))
	r.Match = cmp.Or(r.Match, lo.Ternary(cmp.Or(r.Type, capacity.DefaultReservation) == capacity.DefaultReservation, capacity.Open, capacity.Targeted))
	name, id := c.view.spellings(r.ZoneID)
	r.ZoneID = cmp.Or(id, r.ZoneID)
	if notBegun(r) {
		size := strconv.FormatInt(cmp.Or(r.Requested, r.Total), 10)
		r.Tags = lo.Assign(map[string]string{"aws:ec2capacityreservation:incrementalRequestedQuantity": size}, r.Tags)
		r.Total, r.Available = 0, 0
	}
	if r.OwnerID != account {
		r.Tags = nil
		// The owner's name for the zone need not be ours, so give it another zone's.
		if other, found := lo.Find(c.view.Zones, func(z Zone) bool { return z.ID != r.ZoneID }); found {
			name = other.Name
		}
	}
	return reservation{r, name}
}

// notBegun reports whether a reservation is a Capacity Block or a future-dated one that has never been active.
func notBegun(r capacity.Reservation) bool {
	return slices.Contains([]string{"scheduled", "payment-pending", "payment-failed", "assessing", "delayed", "unsupported"}, r.State) ||
		(r.State == "pending" && r.Type == capacity.CapacityBlock)
}

func renderReservation(c *call, r reservation) string {
	interruptible := r.Type == capacity.InterruptibleReservation
	return text("capacityReservationId", r.ID) + text("capacityReservationArn", r.ARN) + text("ownerId", r.OwnerID) +
		text("instanceType", r.InstanceType) + text("instancePlatform", spell(r.Platform).product) +
		text("availabilityZone", r.zoneName) + text("availabilityZoneId", r.ZoneID) + text("tenancy", string(r.Tenancy)) +
		integer("totalInstanceCount", r.Total) + integer("availableInstanceCount", r.Available) +
		boolean("ebsOptimized", false) + boolean("ephemeralStorage", false) + text("state", r.State) +
		timestamp("createDate", c.orStart(r.Start)) + timestamp("startDate", r.Start) + timestamp("endDate", r.End) +
		text("endDateType", endDateType(r)) + text("instanceMatchCriteria", string(r.Match)) +
		text("reservationType", lo.Ternary(interruptible, "default", string(r.Type))) +
		when(interruptible, boolean("interruptible", true)) + when(r.Unlaunchable, text("launchStatus", "unlaunchable")) +
		text("placementGroupArn", r.PlacementGroupARN) + text("outpostArn", r.OutpostARN) + c.view.tagSet(r.Tags)
}
