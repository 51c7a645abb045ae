package choose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// The kinds of warning about zones.
const (
	ZoneDown    capacity.WarningKind = "zone_down"
	ZoneLeftOut capacity.WarningKind = "zone_left_out"
	NarrowZone  capacity.WarningKind = "narrow_zone"
)

// zoneRule is the place's zones, and in which of them a type has to be.
type zoneRule struct {
	match query.ZoneMatch
	// A type must be available in the healthy zones, and sold in the required ones.
	all, healthy, required []*rank.Zone
}

// newZoneRule leaves out the zones where nothing at all can launch, or else zone_match = "all" would reject every type.
func newZoneRule(in *Input) zoneRule {
	s := zoneRule{match: in.ZoneMatch, all: in.Table.Zones}
	s.healthy = someOrAll(s.all, func(z *rank.Zone) bool { return z.Down == "" })
	// A type that will be held must also suit a zone that is down for now, or it would be dropped when the zone comes back.
	s.required = lo.Ternary(in.Keep != nil, someOrAll(s.all, func(z *rank.Zone) bool { return !z.RuledOut }), s.healthy)
	return s
}

// someOrAll returns all zones if none passes, so that the funnel can say what is wrong with them.
func someOrAll(all []*rank.Zone, passes func(*rank.Zone) bool) []*rank.Zone {
	some := lo.Filter(all, func(z *rank.Zone, _ int) bool { return passes(z) })
	return lo.Ternary(len(some) > 0, some, all)
}

// zonesOf returns the zones in which one type has to be.
func (r *ranking) zonesOf(name string) zoneRule {
	if !slices.Contains(r.WhereOffered, name) {
		return r.zones
	}
	own := r.zones
	own.required = someOrAll(own.required, func(z *rank.Zone) bool { return r.Catalog.Offers(name, z.ID) })
	own.healthy = someOrAll(own.required, func(z *rank.Zone) bool { return z.Down == "" })
	return own
}

// mayLack reports a type that a zone does not offer, and that can be listed all the same.
func (r *ranking) mayLack(name string, z *rank.Zone) bool {
	return r.zones.match == query.AllZones && slices.Contains(r.WhereOffered, name) && !r.Catalog.Offers(name, z.ID)
}

// sumOverZones adds up a type's price in each zone. Sums sort as means do, without rounding. A type
// that is needed in fewer zones has its mean scaled up to all healthy zones.
func (r *ranking) sumOverZones(representatives []*rank.Offering, price func(*rank.Offering) decimal.NullDecimal) decimal.NullDecimal {
	if r.zones.match == query.AnyZone || len(representatives) == len(r.zones.healthy) {
		return rank.SumPrices(representatives, price)
	}
	return rank.Times(rank.MeanPrice(representatives, price), int64(len(r.zones.healthy)))
}

// representatives returns the offerings that a type is priced by: its first, or
// under zone_match = "all" its first in each healthy zone. It returns nil if one is missing.
func (s zoneRule) representatives(offerings []*rank.Offering) []*rank.Offering {
	if s.match == query.AnyZone {
		return lo.Slice(offerings, 0, 1)
	}
	best := make([]*rank.Offering, len(s.healthy))
	for i, z := range s.healthy {
		var found bool
		if best[i], found = lo.Find(offerings, func(o *rank.Offering) bool { return o.Zone.ID == z.ID }); !found {
			return nil
		}
	}
	return best
}

// warnings reports the zones that are down. With stayInUse set, the results still list them.
func (s zoneRule) warnings(stayInUse bool) []capacity.Warning {
	var warnings []capacity.Warning
	for _, z := range s.all {
		switch {
		case z.Down == "":
		case stayInUse && !z.RuledOut:
			warnings = append(warnings, ZoneDown.Warn(fmt.Sprintf("Zone %s is down, and stays in use", z),
				"%s %s. keep leaves it among the usable zones and subnets; set switch_on_shortage to drop it.", z, z.Down))
		default:
			warnings = append(warnings, ZoneLeftOut.Warn(fmt.Sprintf("Zone %s is left out", z), "%s %s, so the answer does without it.", z, z.Down))
		}
	}
	return warnings
}

// narrowZoneWarnings reports a zone that alone rejects most of the candidates.
func (r *ranking) narrowZoneWarnings() []capacity.Warning {
	var warnings []capacity.Warning
	for _, z := range r.zones.all {
		if removed := r.missingOnlyIn[z]; removed > len(r.ranked) && len(r.zones.healthy) > 1 {
			warnings = append(warnings, NarrowZone.Warn(fmt.Sprintf("Zone %s lacks most of the matching types", z),
				`%s lacks %d of the %d matching types that every other zone has. Leave it and its subnets out, or set zone_match = "any".`,
				z, removed, removed+len(r.ranked)))
		}
	}
	return warnings
}

// zoneRejection is why a type has no offering in one zone.
type zoneRejection struct {
	filter.Rejection
	zone *rank.Zone
}

// apply rejects a type that is missing from any zone under zone_match = "all", or from all outOf zones under "any".
func (s zoneRule) apply(lacking []zoneRejection, outOf int) filter.Rejection {
	if len(lacking) == 0 || (s.match == query.AnyZone && len(lacking) < outOf) {
		return filter.Rejection{}
	}
	decisive := lacking[0]
	where := " in " + decisive.zone.String()
	if s.match == query.AnyZone {
		decisive = lo.MaxBy(lacking, func(a, b zoneRejection) bool { return a.Step > b.Step })
		where = ""
	}
	if decisive.Step == rank.StepNotOffered && s.match == query.AnyZone {
		decisive.Argument, where = "availability_zones", " in any of the zones"
	}
	var details []string
	for _, group := range lo.PartitionBy(lacking, func(z zoneRejection) string { return z.Reason }) {
		details = append(details, group[0].Reason+" in "+capacity.JoinZones(lo.Map(group, func(z zoneRejection, _ int) *rank.Zone { return z.zone })))
	}
	return filter.Rejection{Step: decisive.Step, Argument: decisive.Argument, Reason: decisive.Reason + where, Detail: strings.Join(details, "; ")}
}
