package shortage

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Definition is everything that a group or a fleet is set up to launch. It
// completes a failure whose record leaves something out. Nil is unknown.
type Definition []Specification

// Specification is the launch settings of a group, or one override of a fleet.
// An empty field is unknown, or left to the template.
type Specification struct {
	InstanceTypes []string
	// AttributeBased is set when requirements choose the type, so that it could be any.
	AttributeBased bool
	// Zones holds names or IDs.
	Zones         []string
	SubnetIDs     []string
	Markets       []capacity.Type
	ReservationID string
	// OverridesReservation is set when the template's reservation does not count.
	OverridesReservation bool
	// Isolated is as in Failure.
	Isolated bool
	// Template is zero if there is none, or once WithTemplates has applied it.
	Template capacity.TemplateRef
}

// GroupDefinition returns what an Auto Scaling group launches.
func GroupDefinition(group capacity.AutoScalingGroup) Definition {
	// EC2 reports a launch into a reservation as on-demand.
	markets := lo.Uniq(lo.ReplaceAll(group.Markets, capacity.Reserved, capacity.OnDemand))
	common := Specification{
		Zones: group.Zones, SubnetIDs: group.SubnetIDs, Markets: markets, Template: group.Template,
		ReservationID: reservationID.FindString(only(group.ReservationTargets)), OverridesReservation: len(group.ReservationTargets) > 0,
	}
	own, others := lo.FilterReject(group.InstanceTypes, func(name string, _ int) bool { return lo.HasKey(group.OwnTemplates, name) })
	definition := Definition(lo.Map(own, func(name string, _ int) Specification {
		s := common
		s.InstanceTypes, s.Template = []string{name}, group.OwnTemplates[name]
		return s
	}))
	if len(own) > 0 && len(others) == 0 && !group.AttributeBased {
		return definition
	}
	common.InstanceTypes, common.AttributeBased = others, group.AttributeBased
	return append(definition, common)
}

// Override returns the specification of a fleet's override. A pool without a
// market belongs to a fleet that may buy in either.
func Override(pool Pool) Specification {
	pool = pool.wellFormed()
	return Specification{
		InstanceTypes: listOf(pool.InstanceType), Zones: listOf(cmp.Or(pool.Zone, pool.ZoneID)), SubnetIDs: listOf(pool.SubnetID),
		Markets: lo.CoalesceSliceOrEmpty(listOf(pool.CapacityType), []capacity.Type{capacity.OnDemand, capacity.Spot}),
	}
}

// listOf returns a list of the value, or an empty list for an empty value.
func listOf[V ~string](value V) []V { return lo.Compact([]V{value}) }

// withTemplate fills in what the specification leaves to its template.
func (s Specification) withTemplate(template capacity.TemplateVersion) Specification {
	if s.leavesTypeOpen() {
		s.InstanceTypes, s.AttributeBased = listOf(template.InstanceType), template.AttributeBased
	}
	if s.leavesPlaceOpen() {
		s.Zones, s.SubnetIDs = listOf(template.Zone), listOf(template.SubnetID)
	}
	if len(s.Markets) == 0 {
		s.Markets = listOf(cmp.Or(Market(template.MarketType), capacity.OnDemand))
	}
	if !s.OverridesReservation {
		s.ReservationID = template.ReservationID
	}
	s.Template = capacity.TemplateRef{}
	return s
}

func (s Specification) leavesTypeOpen() bool { return len(s.InstanceTypes) == 0 && !s.AttributeBased }

func (s Specification) leavesPlaceOpen() bool { return len(s.Zones) == 0 && len(s.SubnetIDs) == 0 }

// templateMayGive reports whether the unread template could supply something that a failure lacks.
func (s Specification) templateMayGive(lacks lacking) bool {
	return s.Template != capacity.TemplateRef{} && ((lacks.reservation && !s.OverridesReservation) ||
		(lacks.instanceType && s.leavesTypeOpen()) || (lacks.place && s.leavesPlaceOpen()) || (lacks.market && len(s.Markets) == 0))
}

// narrowedTo drops the specifications that could not have launched in a pool. A
// test that would drop them all is skipped: the definition was edited after the failure.
func (d Definition) narrowedTo(pool Pool) Definition {
	for _, fits := range []func(Specification, int) bool{
		func(s Specification, _ int) bool {
			return s.AttributeBased || allows(s.InstanceTypes, pool.InstanceType)
		},
		func(s Specification, _ int) bool { return allows(s.SubnetIDs, pool.SubnetID) },
		func(s Specification, _ int) bool { return allowsZone(s.Zones, pool.Zone) },
	} {
		d = lo.CoalesceSliceOrEmpty(lo.Filter(d, fits), d)
	}
	return d
}

func allows(values []string, value string) bool {
	return len(values) == 0 || value == "" || slices.Contains(values, value)
}

// zoneID tells an ID, such as use1-az1, from a name, such as us-east-1a.
var zoneID = regexp.MustCompile(`^[a-z]+[0-9]+-`)

// allowsZone also allows a name beside an ID, since the two may be the same zone.
func allowsZone(zones []string, zone string) bool {
	return allows(zones, zone) || slices.ContainsFunc(zones, func(other string) bool { return zoneID.MatchString(other) != zoneID.MatchString(zone) })
}

// complete fills each empty field of a pool for which the definition leaves exactly one value.
func (d Definition) complete(pool Pool) Pool {
	pool.InstanceType = cmp.Or(pool.InstanceType, only(d.instanceTypes()))
	pool.CapacityType = cmp.Or(pool.CapacityType, only(valuesOf(d, func(s Specification) []capacity.Type { return s.Markets })))
	pool.ReservationID = cmp.Or(pool.ReservationID, only(valuesOf(d, func(s Specification) []string { return listOf(s.ReservationID) })))
	if pool.SubnetID == "" {
		pool.Zone = cmp.Or(pool.Zone, only(valuesOf(d, func(s Specification) []string { return s.Zones })))
		pool.SubnetID = only(valuesOf(d, func(s Specification) []string { return s.SubnetIDs }))
	}
	return pool.wellFormed()
}

func (d Definition) instanceTypes() []string {
	return valuesOf(d, func(s Specification) []string { return lo.Ternary(s.AttributeBased, nil, s.InstanceTypes) })
}

// quotaClass returns the class that all of the definition's types share, or "".
func (d Definition) quotaClass() capacity.QuotaClass {
	return only(lo.Uniq(lo.Map(d.instanceTypes(), func(name string, _ int) capacity.QuotaClass { return quotaClassOf(name) })))
}

// places returns a pool for each zone of the definition, or for each subnet where it names no zone. Nil is unknown.
func (d Definition) places() []Pool {
	return valuesOf(d, func(s Specification) []Pool {
		return lo.CoalesceSliceOrEmpty(
			lo.Map(s.Zones, func(zone string, _ int) Pool { return Pool{Zone: zone} }),
			lo.Map(s.SubnetIDs, func(id string, _ int) Pool { return Pool{SubnetID: id} }))
	})
}

// valuesOf returns the distinct values of a field, or nil if any specification leaves it unknown.
func valuesOf[V comparable](d Definition, field func(Specification) []V) []V {
	var all []V
	for _, s := range d {
		values := field(s)
		if len(values) == 0 {
			return nil
		}
		all = append(all, values...)
	}
	return lo.Uniq(all)
}

// only returns the value of a list that has exactly one, and otherwise the zero value.
func only[V any](values []V) (none V) {
	if len(values) != 1 {
		return none
	}
	return values[0]
}
