package filter

import (
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// Place is the zones and subnets where instances may run. Its fields narrow each other.
type Place struct {
	// Zones holds names or IDs.
	Zones      []string
	SubnetIDs  []string
	SubnetTags map[string]string
	VPCID      string
}

// SubnetArgument names the first argument that speaks of subnets, or is "".
func (p Place) SubnetArgument() string {
	switch {
	case len(p.SubnetIDs) > 0:
		return "subnet_ids"
	case len(p.SubnetTags) > 0:
		return "subnet_tags"
	case p.VPCID != "":
		return "vpc_id"
	}
	return ""
}

// Given reports whether any zone or subnet is named.
func (p Place) Given() bool { return len(p.Zones) > 0 || p.SubnetArgument() != "" }

// PlaceZone is one zone of the place.
type PlaceZone struct {
	capacity.Zone
	// Subnets is sorted by ID. A place without subnets has one with no ID, which
	// stands for the zone itself.
	Subnets []capacity.Subnet
}

// resolvePlace returns the place's zones, sorted by ID.
func (c *Criteria) resolvePlace(site Site) ([]PlaceZone, error) {
	named, err := FindZones(site.Catalog, c.Place.Zones, "availability_zones")
	if err != nil {
		return nil, err
	}
	subnets, err := c.Place.matchSubnets(site)
	if err != nil {
		return nil, err
	}
	var zones []PlaceZone
	for _, zone := range site.Catalog.Zones {
		switch {
		case len(named) > 0 && !slices.Contains(named, zone), !zone.Ordinary() && !c.asksFor(zone):
		case len(subnets) == 0:
			zones = append(zones, PlaceZone{zone, []capacity.Subnet{{}}})
		case len(subnets[zone.ID]) > 0:
			zones = append(zones, PlaceZone{zone, subnets[zone.ID]})
		}
	}
	if len(zones) == 0 {
		return nil, capacity.InvalidArgument("availability_zones", "No zone of %s is left. The zones and the subnets given must have a zone in common.", site.Catalog.Region)
	}
	return c.applyZoneRequirements(zones)
}

// asksFor reports whether a Local Zone may count. A VPC alone is not enough:
// someone else's new subnet there would reject nearly every type.
func (c *Criteria) asksFor(zone capacity.Zone) bool {
	return len(c.Place.Zones) > 0 || len(c.Place.SubnetIDs) > 0 || len(c.Place.SubnetTags) > 0 || zone.Is(c.AdoptedZone) ||
		c.RequiresValue(node.LabelZone, zone.Name) || c.RequiresValue(node.LabelZoneID, zone.ID)
}

func (c *Criteria) applyZoneRequirements(zones []PlaceZone) ([]PlaceZone, error) {
	if c.Requires(node.LabelZone) && zones[0].Name == "" {
		return nil, capacity.InvalidArgument("requirement", "%s Use the key %s.", zonesByIDOnly, node.LabelZoneID)
	}
	allowed := lo.Filter(zones, func(z PlaceZone, _ int) bool {
		return c.Allows(node.LabelZone, z.Name) && c.Allows(node.LabelZoneID, z.ID)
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
func (p Place) matchSubnets(site Site) (map[string][]capacity.Subnet, error) {
	if p.SubnetArgument() == "" {
		return nil, nil
	}
	subnets := site.Subnets
	if len(p.SubnetIDs) > 0 {
		byID := lo.KeyBy(subnets, func(s capacity.Subnet) string { return s.ID })
		subnets = nil
		for _, id := range slices.Sorted(maps.Keys(lo.Keyify(p.SubnetIDs))) {
			subnet, ok := byID[id]
			if !ok {
				return nil, capacity.InvalidArgument("subnet_ids", "This account has no subnet %s in %s.", id, site.Catalog.Region)
			}
			if subnet.Outpost {
				return nil, capacity.InvalidArgument("subnet_ids", "%s is on an Outpost, whose capacity is not the region's.", id)
			}
			subnets = append(subnets, subnet)
		}
	}
	subnets = lo.Filter(subnets, func(s capacity.Subnet, _ int) bool { return p.admits(s) })
	if len(subnets) == 0 {
		return nil, capacity.InvalidArgument(p.SubnetArgument(), "No subnet in %s matches. A subnet must satisfy subnet_ids, subnet_tags and vpc_id together, and tags are case-sensitive.", site.Catalog.Region)
	}
	return lo.GroupBy(subnets, func(s capacity.Subnet) string { return s.ZoneID }), nil
}

// MatchingSubnetIDs returns the place's subnets, whatever their zones, and none if it does not speak of subnets.
func (p Place) MatchingSubnetIDs(all []capacity.Subnet) []string {
	return lo.FilterMap(all, func(s capacity.Subnet, _ int) (string, bool) {
		return s.ID, p.SubnetArgument() != "" && (len(p.SubnetIDs) == 0 || slices.Contains(p.SubnetIDs, s.ID)) && p.admits(s)
	})
}

func (p Place) admits(s capacity.Subnet) bool {
	return !s.Outpost && (p.VPCID == "" || s.VPCID == p.VPCID) && capacity.HasTags(s.Tags, p.SubnetTags)
}
