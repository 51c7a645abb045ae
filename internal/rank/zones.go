package rank

import (
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// Zone is one of the given zones, with its state today.
type Zone struct {
	capacity.Zone
	// SubnetIDs has one empty ID if the place has no subnets.
	SubnetIDs, brokenSubnetIDs []string
	// freeAddresses holds the subnets that count IPv4 addresses.
	freeAddresses map[string]int64
	// Down says why nothing can launch in the zone, or is "".
	Down string
	// RuledOut is set when the user's own unavailable blocks are the cause.
	RuledOut bool
}

// HasRoom reports whether a subnet has an address for each of so many instances.
func (z *Zone) HasRoom(subnetID string, instances int64) bool {
	free, counted := z.freeAddresses[subnetID]
	return !counted || free >= instances
}

// surveyZone finds out whether anything at all can launch in a zone.
func (p *Pricer) surveyZone(given resolve.Zone, _ int) *Zone {
	z := &Zone{Zone: given.Zone, freeAddresses: map[string]int64{}}
	var faults []string
	for _, subnet := range given.Subnets {
		z.SubnetIDs = append(z.SubnetIDs, subnet.ID)
		if subnet.ID != "" && !subnet.IPv6Only {
			z.freeAddresses[subnet.ID] = subnet.FreeAddresses
		}
		if subnet.Unusable != "" {
			z.brokenSubnetIDs = append(z.brokenSubnetIDs, subnet.ID)
			faults = append(faults, subnet.ID+" "+subnet.Unusable)
		}
	}
	closedBy := func(subnetIDs []string, scopes []capacity.Scope) bool {
		return lo.EveryBy(p.criteria.CapacityTypes, func(capacityType capacity.Type) bool {
			anyType := capacity.Offering{InstanceType: &capacity.InstanceType{}, Zone: z.Zone, CapacityType: capacityType}
			return len(uncovered(anyType, subnetIDs, scopes)) == 0
		})
	}
	switch intact := lo.Without(z.SubnetIDs, z.brokenSubnetIDs...); {
	case closedBy(z.SubnetIDs, wholeZoneScopes(p.shortages.declared)):
		z.Down, z.RuledOut = "is marked unavailable", true
	case z.Impaired:
		z.Down = "is impaired"
	case len(intact) == 0:
		z.Down = "has no usable subnet (" + strings.Join(faults, ", ") + ")"
	case closedBy(intact, wholeZoneScopes(p.shortages.declared, p.shortages.observed)):
		z.Down = "has a shortage that covers all of it"
	}
	return z
}
