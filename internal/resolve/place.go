package resolve

import (
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// Place is where instances may run.
type Place struct {
	// Zones is sorted by ID.
	Zones     []Zone
	ZoneMatch query.ZoneMatch
	// WhereOffered names the types that may be missing from some zones, even under zone_match = "all".
	WhereOffered []string
	// SubnetArgument is the argument that gave the subnets, or "".
	SubnetArgument string
}

// Zone is one zone of the place.
type Zone struct {
	capacity.Zone
	// Subnets is sorted by ID. A place without subnets has one with no ID, which stands for the zone itself.
	Subnets []capacity.Subnet
}

func placeOf(q *query.Offerings, facts Facts, purchase Purchase) (Place, error) {
	deployed := facts.adopted(q)
	zones, err := zonesOf(q, facts, deployed.Zone)
	if err != nil {
		return Place{}, err
	}
	if _, err := FindZones(facts.Catalog, lo.Compact(lo.Map(q.Unavailable, func(u query.Unavailable, _ int) string { return u.Zone })), "unavailable"); err != nil {
		return Place{}, err
	}
	place := Place{Zones: zones, ZoneMatch: q.ZoneMatch, SubnetArgument: q.Place.SubnetArgument()}
	own := ownZones(q, deployed, facts)
	if len(own) > 0 {
		place.Zones, place.SubnetArgument = own, "subnet_ids"
	}
	if place.ZoneMatch == "" {
		// A reservation or an instance lives in one zone, so what the others sell does not matter to it.
		oneZone := purchase.ReservationsComeFirst || lo.FromPtr(q.Keep).Kind == capacity.InstanceKind
		place.ZoneMatch = lo.Ternary((q.Place.Given() || len(own) > 0) && !oneZone, query.AllZones, query.AnyZone)
		// A running group may well span a zone that lacks one of its types. New types must still be in every zone.
		place.WhereOffered = deployed.InstanceTypes
	}
	return place, nil
}

// ownZones returns the zones and subnets in which the object runs, if they are to be the place.
// They are not if the arguments give another place, or rule this one out.
func ownZones(q *query.Offerings, deployed *capacity.Deployed, facts Facts) []Zone {
	// The reservation that the user asks for decides where a template launches.
	followsReservation := lo.FromPtr(q.Keep).Kind == capacity.LaunchTemplateKind && slices.Contains(q.Wanted(), capacity.Reserved)
	if q.Place.Given() || followsReservation {
		return nil
	}
	own := lo.FilterMap(deployed.ZonesIn(facts.Catalog), func(zone capacity.Zone, _ int) (Zone, bool) {
		subnets := lo.Filter(deployed.Subnets, func(s capacity.Subnet, _ int) bool { return s.ZoneID == zone.ID })
		return Zone{zone, lo.CoalesceSliceOrEmpty(subnets, []capacity.Subnet{{}})}, q.Requirements.Allow(node.LabelZone, zone.Name) && q.Requirements.Allow(node.LabelZoneID, zone.ID)
	})
	markedUnavailable := func(z Zone) bool {
		return slices.ContainsFunc(q.Unavailable, func(u query.Unavailable) bool {
			return u.Scope == capacity.Scope{Zone: u.Zone} && z.Is(u.Zone) && u.InForce(facts.Now)
		})
	}
	return lo.Ternary(lo.EveryBy(own, markedUnavailable), nil, own)
}

// zonesOf returns the zones that the arguments leave. The one that the deployed object fixes counts even if it is a Local Zone.
func zonesOf(q *query.Offerings, facts Facts, deployedZone string) ([]Zone, error) {
	named, err := FindZones(facts.Catalog, q.Place.Zones, "availability_zones")
	if err != nil {
		return nil, err
	}
	subnets, err := matchSubnets(q.Place, facts)
	if err != nil {
		return nil, err
	}
	var zones []Zone
	for _, zone := range facts.Catalog.Zones {
		switch {
		case len(named) > 0 && !slices.Contains(named, zone), !zone.Ordinary() && !asksFor(q, zone) && !zone.Is(deployedZone):
		case len(subnets) == 0:
			zones = append(zones, Zone{zone, []capacity.Subnet{{}}})
		case len(subnets[zone.ID]) > 0:
			zones = append(zones, Zone{zone, subnets[zone.ID]})
		}
	}
	if len(zones) == 0 {
		return nil, capacity.InvalidArgument("availability_zones", "No zone of %s is left. The zones and the subnets given must have a zone in common.", facts.Catalog.Region)
	}
	return applyZoneRequirements(q, zones)
}

// asksFor reports whether a Local Zone may count. A VPC alone is not enough:
// someone else's new subnet there would reject nearly every type.
func asksFor(q *query.Offerings, zone capacity.Zone) bool {
	return len(q.Place.Zones) > 0 || len(q.Place.SubnetIDs) > 0 || len(q.Place.SubnetTags) > 0 ||
		q.Requirements.Name(node.LabelZone, zone.Name) || q.Requirements.Name(node.LabelZoneID, zone.ID)
}

func applyZoneRequirements(q *query.Offerings, zones []Zone) ([]Zone, error) {
	if q.Requirements.Mention(node.LabelZone) && zones[0].Name == "" {
		return nil, capacity.InvalidArgument("requirement", "%s Use the key %s.", zonesByIDOnly, node.LabelZoneID)
	}
	allowed := lo.Filter(zones, func(z Zone, _ int) bool {
		return q.Requirements.Allow(node.LabelZone, z.Name) && q.Requirements.Allow(node.LabelZoneID, z.ID)
	})
	if len(allowed) == 0 {
		return nil, capacity.InvalidArgument("requirement", "The requirements on zones rule out every one of these: %s.", capacity.JoinZones(zones))
	}
	return allowed, nil
}

const zonesByIDOnly = "The built-in catalog knows zones by ID only, since names differ between accounts."

// FindZones looks zones up by name or ID. An unknown one is an error on the argument.
func FindZones(catalog *capacity.Catalog, namesOrIDs []string, argument string) ([]capacity.Zone, error) {
	var zones []capacity.Zone
	for _, text := range namesOrIDs {
		zone, ok := catalog.Zone(text)
		if !ok {
			hint := lo.Ternary(len(catalog.Zones) > 0 && catalog.Zones[0].Name == "", " "+zonesByIDOnly, "")
			return nil, capacity.InvalidArgument(argument, "%q is not a zone of %s, which has: %s.%s", text, catalog.Region, capacity.JoinZones(catalog.Zones), hint)
		}
		zones = append(zones, zone)
	}
	return zones, nil
}

// matchSubnets returns the place's subnets by zone ID, and nothing if the place does not speak of subnets.
func matchSubnets(p query.Place, facts Facts) (map[string][]capacity.Subnet, error) {
	if p.SubnetArgument() == "" {
		return nil, nil
	}
	subnets := facts.Subnets
	if len(p.SubnetIDs) > 0 {
		byID := lo.KeyBy(subnets, func(s capacity.Subnet) string { return s.ID })
		subnets = nil
		for _, id := range slices.Sorted(maps.Keys(lo.Keyify(p.SubnetIDs))) {
			subnet, ok := byID[id]
			if !ok {
				return nil, capacity.InvalidArgument("subnet_ids", "This account has no subnet %s in %s.", id, facts.Catalog.Region)
			}
			if subnet.Outpost {
				return nil, capacity.InvalidArgument("subnet_ids", "%s is on an Outpost, whose capacity is not the region's.", id)
			}
			subnets = append(subnets, subnet)
		}
	}
	subnets = lo.Filter(subnets, func(s capacity.Subnet, _ int) bool { return admits(p, s) })
	if len(subnets) == 0 {
		return nil, capacity.InvalidArgument(p.SubnetArgument(), "No subnet in %s matches. A subnet must satisfy subnet_ids, subnet_tags and vpc_id together, and tags are case-sensitive.", facts.Catalog.Region)
	}
	return lo.GroupBy(subnets, func(s capacity.Subnet) string { return s.ZoneID }), nil
}

// MatchingSubnetIDs returns the place's subnets, whatever their zones, and none if it does not speak of subnets.
func MatchingSubnetIDs(p query.Place, all []capacity.Subnet) []string {
	return lo.FilterMap(all, func(s capacity.Subnet, _ int) (string, bool) {
		return s.ID, p.SubnetArgument() != "" && (len(p.SubnetIDs) == 0 || slices.Contains(p.SubnetIDs, s.ID)) && admits(p, s)
	})
}

func admits(p query.Place, s capacity.Subnet) bool {
	return !s.Outpost && (p.VPCID == "" || s.VPCID == p.VPCID) && capacity.HasTags(s.Tags, p.SubnetTags)
}
