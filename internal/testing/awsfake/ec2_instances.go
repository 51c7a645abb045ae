package awsfake

import (
	"cmp"
	"strings"

	"github.com/samber/lo"
)

var instanceTable = table[Instance]{
	set:     "reservationSet",
	sizes:   pageSizes{least: 5, most: 1000},
	lookups: []lookup[Instance]{{param: "InstanceId", value: instanceID, notFound: "InvalidInstanceID.NotFound", prefix: "i-"}},
	filters: filterSet[Instance]{
		fields: map[string]field[Instance]{
			"instance-id":             word(instanceID),
			"instance-state-name":     word(func(i Instance) string { return i.State }),
			"instance-type":           word(func(i Instance) string { return i.InstanceType }),
			"availability-zone":       word(func(i Instance) string { return i.Zone }),
			"subnet-id":               word(func(i Instance) string { return i.SubnetID }),
			"instance-lifecycle":      func(i Instance) []string { return lo.Compact([]string{i.Lifecycle}) },
			"capacity-reservation-id": func(i Instance) []string { return lo.Compact([]string{i.ReservationID}) },
		},
		tags: func(i Instance) map[string]string { return i.Tags },
	},
	rows: func(c *call) ([]Instance, *refusal) {
		return lo.Map(c.view.Instances, func(i Instance, _ int) Instance {
			i.Zone, _ = c.view.spellings(i.Zone)
			i.State = cmp.Or(i.State, "running")
			return i
		}), nil
	},
	key: instanceID,
	render: func(c *call, i Instance) string {
		return text("reservationId", "r-"+strings.TrimPrefix(i.ID, "i-")) + text("ownerId", c.server.account) +
			element("instancesSet", element("item", renderInstance(c, i)))
	},
}

var instanceStateCodes = map[string]int64{"pending": 0, "running": 16, "shutting-down": 32, "terminated": 48, "stopping": 64, "stopped": 80}

func instanceID(i Instance) string { return i.ID }

func renderInstance(c *call, i Instance) string {
	return text("instanceId", i.ID) + text("instanceType", i.InstanceType) + timestamp("launchTime", c.orStart(i.LaunchTime)) +
		element("instanceState", integer("code", instanceStateCodes[i.State]), text("name", i.State)) +
		optional("stateReason", text("code", i.StateReason)) +
		element("placement", c.view.bothSpellings(i.Zone), text("tenancy", cmp.Or(string(i.Launch.Tenancy), "default")), renderPlacementGroup(i.Launch)) +
		text("subnetId", i.SubnetID) + text("imageId", i.ImageID) + renderBootFacts(c.view.imageOf(i)) + renderInstanceSettings(c.view, i) +
		element("operator", boolean("managed", i.Managed)) + text("instanceLifecycle", i.Lifecycle) + text("capacityReservationId", i.ReservationID) +
		element("capacityReservationSpecification", cmp.Or(reservationTarget(i.TargetReservationID, i.TargetReservationGroupARN), text("capacityReservationPreference", "open"))) +
		c.view.tagSet(i.Tags)
}

func reservationTarget(id, groupARN string) string {
	return optional("capacityReservationTarget", text("capacityReservationId", id), text("capacityReservationResourceGroupArn", groupARN))
}

func (v *view) bothSpellings(zone string) string {
	name, id := v.spellings(zone)
	return text("availabilityZone", name) + text("availabilityZoneId", id)
}

// givenSpelling is for the places where EC2 repeats what it was told.
func (v *view) givenSpelling(zone string) string {
	_, id := v.spellings(zone)
	return text(lo.Ternary(zone == id, "availabilityZoneId", "availabilityZone"), zone)
}
