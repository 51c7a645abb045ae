package selection

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// Place is where instances may run. Its fields narrow each other.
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

func (p Place) given() bool { return len(p.Zones) > 0 || p.SubnetArgument() != "" }

// placeZone is one zone of the place.
type placeZone struct {
	capacity.Zone
	// subnets is sorted by ID. A place without subnets has one with no ID, which
	// stands for the zone itself.
	subnets []capacity.Subnet
}

// resolvePlace returns the place's zones, sorted by ID.
func (c *Criteria) resolvePlace(site Site) ([]placeZone, error) {
	named, err := FindZones(site.Catalog, c.Place.Zones, "availability_zones")
	if err != nil {
		return nil, err
	}
	subnets, err := c.Place.matchSubnets(site)
	if err != nil {
		return nil, err
	}
	var zones []placeZone
	for _, zone := range site.Catalog.Zones {
		switch {
		case len(named) > 0 && !slices.Contains(named, zone), !zone.Ordinary() && !c.asksFor(zone):
		case len(subnets) == 0:
			zones = append(zones, placeZone{zone, []capacity.Subnet{{}}})
		case len(subnets[zone.ID]) > 0:
			zones = append(zones, placeZone{zone, subnets[zone.ID]})
		}
	}
	if len(zones) == 0 {
		return nil, argumentError("availability_zones", "No zone of %s is left. The zones and the subnets given must have a zone in common.", site.Catalog.Region)
	}
	return c.applyZoneRequirements(zones)
}

// asksFor reports whether a Local Zone may count. A VPC alone is not enough:
// someone else's new subnet there would reject nearly every type.
func (c *Criteria) asksFor(zone capacity.Zone) bool {
	return len(c.Place.Zones) > 0 || len(c.Place.SubnetIDs) > 0 || len(c.Place.SubnetTags) > 0 ||
		c.requiresValue(node.LabelZone, zone.Name) || c.requiresValue(node.LabelZoneID, zone.ID)
}

func (c *Criteria) applyZoneRequirements(zones []placeZone) ([]placeZone, error) {
	if c.requires(node.LabelZone) && zones[0].Name == "" {
		return nil, argumentError("requirement", "%s Use the key %s.", zonesByIDOnly, node.LabelZoneID)
	}
	allowed := lo.Filter(zones, func(z placeZone, _ int) bool {
		return c.allows(node.LabelZone, z.Name) && c.allows(node.LabelZoneID, z.ID)
	})
	if len(allowed) == 0 {
		return nil, argumentError("requirement", "The requirements on zones rule out every zone of the place: %s.", joinZones(zones))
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
			return nil, argumentError(argument, "%q is not a zone of %s, which has: %s.%s", text, catalog.Region, joinZones(catalog.Zones), hint)
		}
		zones = append(zones, zone)
	}
	return zones, nil
}

func joinZones[Z fmt.Stringer](zones []Z) string {
	return strings.Join(lo.Map(zones, func(z Z, _ int) string { return z.String() }), ", ")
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
				return nil, argumentError("subnet_ids", "This account has no subnet %s in %s.", id, site.Catalog.Region)
			}
			if subnet.Outpost {
				return nil, argumentError("subnet_ids", "%s is on an Outpost, whose capacity is not the region's.", id)
			}
			subnets = append(subnets, subnet)
		}
	}
	subnets = lo.Filter(subnets, func(s capacity.Subnet, _ int) bool {
		return !s.Outpost && (p.VPCID == "" || s.VPCID == p.VPCID) && capacity.HasTags(s.Tags, p.SubnetTags)
	})
	if len(subnets) == 0 {
		return nil, argumentError(p.SubnetArgument(), "No subnet in %s matches. A subnet must satisfy subnet_ids, subnet_tags and vpc_id together, and tags are case-sensitive.", site.Catalog.Region)
	}
	return lo.GroupBy(subnets, func(s capacity.Subnet) string { return s.ZoneID }), nil
}
