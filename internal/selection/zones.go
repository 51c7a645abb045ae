package selection

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// boardZone is a zone of the place, with its state today.
type boardZone struct {
	placeZone
	subnetIDs, brokenSubnetIDs []string
	// down says why the zone has left the place, or is "".
	down string
	// ruledOut is set when the user's own unavailable blocks are the cause.
	ruledOut bool
}

// surveyZones finds the zones where nothing at all can launch. They leave the
// place, or else zone_match = "all" would reject every type.
func (b *board) surveyZones() {
	userScopes, allScopes := wholeZoneScopes(b.userScopes), wholeZoneScopes(b.userScopes, b.observedScopes)
	for _, zone := range b.Shortlist.zones {
		z := &boardZone{placeZone: zone}
		var faults []string
		for _, subnet := range zone.subnets {
			z.subnetIDs = append(z.subnetIDs, subnet.ID)
			if subnet.Unusable != "" {
				z.brokenSubnetIDs = append(z.brokenSubnetIDs, subnet.ID)
				faults = append(faults, subnet.ID+" "+subnet.Unusable)
			}
		}
		working := lo.Without(z.subnetIDs, z.brokenSubnetIDs...)
		switch {
		case b.closed(z, z.subnetIDs, userScopes):
			z.down, z.ruledOut = "is marked unavailable", true
		case z.Impaired:
			z.down = "is impaired"
		case len(working) == 0:
			z.down = "has no usable subnet (" + strings.Join(faults, ", ") + ")"
		case b.closed(z, working, allScopes):
			z.down = "has a shortage that covers all of it"
		}
		b.zones = append(b.zones, z)
	}
	b.live = zonesOrAll(b.zones, func(z *boardZone) bool { return z.down == "" })
	// A held type must suit a zone that is only down for now, or its return would drop the type.
	b.lasting = lo.Ternary(b.request.Keep == nil, b.live, zonesOrAll(b.zones, func(z *boardZone) bool { return !z.ruledOut }))
}

// zonesOrAll leaves the last zones in the place, so that the funnel can say what is wrong with them.
func zonesOrAll(zones []*boardZone, such func(*boardZone) bool) []*boardZone {
	some := lo.Filter(zones, func(z *boardZone, _ int) bool { return such(z) })
	return lo.Ternary(len(some) > 0, some, zones)
}

func wholeZoneScopes(lists ...[]capacity.Scope) []capacity.Scope {
	return lo.Filter(lo.Flatten(lists), func(s capacity.Scope, _ int) bool {
		return (s.InstanceType == "" || s.InstanceType == "*") && s.QuotaClass == "" && s.ReservationID == ""
	})
}

func (b *board) closed(zone *boardZone, subnetIDs []string, scopes []capacity.Scope) bool {
	return lo.EveryBy(b.capacityTypes, func(capacityType capacity.Type) bool {
		probe := capacity.Offering{InstanceType: &capacity.InstanceType{}, Zone: zone.Zone, CapacityType: capacityType}
		return len(uncovered(probe, subnetIDs, scopes)) == 0
	})
}

// zoneWarnings reports the zones that left the place. With held set, they stay in the results.
func (b *board) zoneWarnings(held bool) []Warning {
	var warnings []Warning
	for _, zone := range b.zones {
		switch {
		case zone.down == "":
		case held && !zone.ruledOut:
			warnings = append(warnings, Warning{"A zone is down", fmt.Sprintf(
				"%s %s. keep leaves it among the usable zones and subnets; set switch_on_shortage to drop it.", zone, zone.down)})
		default:
			warnings = append(warnings, Warning{"A zone has left the place", fmt.Sprintf("%s %s, so the answer does without it.", zone, zone.down)})
		}
	}
	return warnings
}

// narrowZoneWarnings reports a zone that alone rejects most of the candidates.
func (b *board) narrowZoneWarnings() []Warning {
	var warnings []Warning
	for _, zone := range b.zones {
		if removed := b.removedOnlyBy[zone]; removed > len(b.ranked) && len(b.live) > 1 {
			warnings = append(warnings, Warning{"One zone removes most candidates", fmt.Sprintf(
				`%s lacks %d of the %d matching types that every other zone has. Leave it out of the place, or set zone_match = "any".`,
				zone, removed, removed+len(b.ranked))})
		}
	}
	return warnings
}
