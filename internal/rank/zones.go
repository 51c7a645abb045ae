package rank

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// The kinds of warning about zones.
const (
	ZoneDown    capacity.WarningKind = "zone_down"
	ZoneLeftOut capacity.WarningKind = "zone_left_out"
	NarrowZone  capacity.WarningKind = "narrow_zone"
)

// zone is one of the given zones, with its state today.
type zone struct {
	capacity.Zone
	subnetIDs, brokenSubnetIDs []string
	// down says why nothing can launch in the zone, or is "".
	down string
	// ruledOut is set when the user's own unavailable blocks are the cause.
	ruledOut bool
}

// zones is the given zones, and in which of them a type has to be.
type zones struct {
	match filter.ZoneMatch
	// A type must be available in the healthy zones, and sold in the required ones.
	all, healthy, required []*zone
}

// surveyZones finds the zones where nothing at all can launch. They do not count,
// or else zone_match = "all" would reject every type.
func surveyZones(place []filter.PlaceZone, capacityTypes []capacity.Type, known shortages, match filter.ZoneMatch, steady bool) zones {
	s := zones{match: match, all: lo.Map(place, func(z filter.PlaceZone, _ int) *zone { return surveyZone(z, capacityTypes, known) })}
	s.healthy = someOrAll(s.all, func(z *zone) bool { return z.down == "" })
	// A held type must suit a zone that is only down for now, or the zone's return would drop the type.
	s.required = lo.Ternary(steady, someOrAll(s.all, func(z *zone) bool { return !z.ruledOut }), s.healthy)
	return s
}

func surveyZone(given filter.PlaceZone, capacityTypes []capacity.Type, known shortages) *zone {
	z := &zone{Zone: given.Zone}
	var faults []string
	for _, subnet := range given.Subnets {
		z.subnetIDs = append(z.subnetIDs, subnet.ID)
		if subnet.Unusable != "" {
			z.brokenSubnetIDs = append(z.brokenSubnetIDs, subnet.ID)
			faults = append(faults, subnet.ID+" "+subnet.Unusable)
		}
	}
	closedBy := func(subnetIDs []string, scopes []capacity.Scope) bool {
		return lo.EveryBy(capacityTypes, func(capacityType capacity.Type) bool {
			anyType := capacity.Offering{InstanceType: &capacity.InstanceType{}, Zone: z.Zone, CapacityType: capacityType}
			return len(uncovered(anyType, subnetIDs, scopes)) == 0
		})
	}
	switch intact := lo.Without(z.subnetIDs, z.brokenSubnetIDs...); {
	case closedBy(z.subnetIDs, wholeZoneScopes(known.declared)):
		z.down, z.ruledOut = "is marked unavailable", true
	case z.Impaired:
		z.down = "is impaired"
	case len(intact) == 0:
		z.down = "has no usable subnet (" + strings.Join(faults, ", ") + ")"
	case closedBy(intact, wholeZoneScopes(known.declared, known.observed)):
		z.down = "has a shortage that covers all of it"
	}
	return z
}

// someOrAll returns all zones if none passes, so that the funnel can say what is wrong with them.
func someOrAll(all []*zone, passes func(*zone) bool) []*zone {
	some := lo.Filter(all, func(z *zone, _ int) bool { return passes(z) })
	return lo.Ternary(len(some) > 0, some, all)
}

// zonesOf returns the zones in which one type has to be.
func (r *rules) zonesOf(name string) zones {
	if !slices.Contains(r.options.WhereOffered, name) {
		return r.zones
	}
	own := r.zones
	own.required = someOrAll(own.required, func(z *zone) bool { return r.shortlist.Catalog.Offers(name, z.ID) })
	own.healthy = someOrAll(own.required, func(z *zone) bool { return z.down == "" })
	return own
}

// excused reports a type that zone_match = "all" would need in a zone, but for Options.WhereOffered.
func (r *rules) excused(name string, z *zone) bool {
	return r.zones.match == filter.AllZones && slices.Contains(r.options.WhereOffered, name) && !r.shortlist.Catalog.Offers(name, z.ID)
}

// sumOverZones adds up the prices of a type's representatives. Sums order types as means
// would, and are exact. A type that needs fewer zones counts as if it had its mean in the others.
func (r *rules) sumOverZones(representatives []*Offering, price func(*Offering) decimal.NullDecimal) decimal.NullDecimal {
	if r.zones.match == filter.AnyZone || len(representatives) == len(r.zones.healthy) {
		return SumPrices(representatives, price)
	}
	return Times(MeanPrice(representatives, price), int64(len(r.zones.healthy)))
}

// representatives returns the offerings that a type is priced by: its first, or
// under zone_match = "all" its first in each healthy zone. It returns nil if one is missing.
func (s zones) representatives(offerings []*Offering) []*Offering {
	if s.match == filter.AnyZone {
		return lo.Slice(offerings, 0, 1)
	}
	best := make([]*Offering, len(s.healthy))
	for i, z := range s.healthy {
		var found bool
		if best[i], found = lo.Find(offerings, func(o *Offering) bool { return o.Zone.ID == z.ID }); !found {
			return nil
		}
	}
	return best
}

// warnings reports the zones that are down. With steady set, they stay in the results.
func (s zones) warnings(steady bool) []capacity.Warning {
	var warnings []capacity.Warning
	for _, z := range s.all {
		switch {
		case z.down == "":
		case steady && !z.ruledOut:
			warnings = append(warnings, ZoneDown.Warn(fmt.Sprintf("Zone %s is down, and stays in use", z),
				"%s %s. keep leaves it among the usable zones and subnets; set switch_on_shortage to drop it.", z, z.down))
		default:
			warnings = append(warnings, ZoneLeftOut.Warn(fmt.Sprintf("Zone %s is left out", z), "%s %s, so the answer does without it.", z, z.down))
		}
	}
	return warnings
}

// narrowZoneWarnings reports a zone that alone rejects most of the candidates.
func (t *Table) narrowZoneWarnings() []capacity.Warning {
	var warnings []capacity.Warning
	for _, z := range t.zones.all {
		if removed := t.missingOnlyIn[z]; removed > len(t.Ranked) && len(t.zones.healthy) > 1 {
			warnings = append(warnings, NarrowZone.Warn(fmt.Sprintf("Zone %s lacks most of the matching types", z),
				`%s lacks %d of the %d matching types that every other zone has. Leave it and its subnets out, or set zone_match = "any".`,
				z, removed, removed+len(t.Ranked)))
		}
	}
	return warnings
}
