package awsfake

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var zoneTable = table[Zone]{
	set: "availabilityZoneInfo",
	lookups: []lookup[Zone]{
		{param: "ZoneId", value: zoneID, notFound: "InvalidParameterValue"},
		{param: "ZoneName", value: zoneName, notFound: "InvalidParameterValue"},
	},
	filters: filterSet[Zone]{fields: map[string]field[Zone]{
		"zone-id":       word(zoneID),
		"zone-name":     word(zoneName),
		"zone-type":     word(func(z Zone) string { return z.Type }),
		"state":         word(func(z Zone) string { return z.State }),
		"opt-in-status": word(func(z Zone) string { return z.OptIn }),
		"group-name":    word(func(z Zone) string { return z.Group }),
	}},
	rows:   func(c *call) ([]Zone, *refusal) { return c.view.Zones, nil },
	hidden: func(c *call, z Zone) bool { return z.OptIn == notOptedIn && !c.flag("AllAvailabilityZones") },
	key:    zoneID,
	render: func(c *call, z Zone) string {
		parent := c.view.Zones[0]
		return text("zoneName", z.Name) + text("zoneId", z.ID) + text("zoneType", z.Type) + text("zoneState", z.State) +
			text("optInStatus", z.OptIn) + text("regionName", c.Region) + element("messageSet") +
			text("groupName", z.Group) + text("networkBorderGroup", z.Group) +
			when(z.Type != capacity.OrdinaryZone, text("parentZoneName", parent.Name)+text("parentZoneId", parent.ID))
	},
}

func zoneID(z Zone) string   { return z.ID }
func zoneName(z Zone) string { return z.Name }

type offering struct{ instanceType, location string }

var offeringTable = table[offering]{
	set:   "instanceTypeOfferingSet",
	sizes: pageSizes{least: 5, most: 1000, usual: 1000},
	filters: filterSet[offering]{fields: map[string]field[offering]{
		"instance-type": word(func(o offering) string { return o.instanceType }),
		"location":      word(func(o offering) string { return o.location }),
	}},
	rows: offerings,
	key:  func(o offering) string { return o.instanceType + o.location },
	render: func(c *call, o offering) string {
		return text("instanceType", o.instanceType) + text("locationType", locationType(c)) + text("location", o.location)
	},
}

func locationType(c *call) string { return cmp.Or(c.Params.Get("LocationType"), "region") }

func offerings(c *call) ([]offering, *refusal) {
	locate, ok := map[string]func(*Zone) string{
		"region":               func(*Zone) string { return c.Region },
		"availability-zone":    func(z *Zone) string { return z.Name },
		"availability-zone-id": func(z *Zone) string { return z.ID },
		"outpost":              func(*Zone) string { return "" },
	}[locationType(c)]
	if !ok {
		return nil, c.invalid("Invalid value '%s' for LocationType.", locationType(c))
	}
	var rows []offering
	for name := range c.view.Offered {
		locations := lo.Map(c.view.offeredIn(name), func(id string, _ int) string { return locate(c.view.Zone(id)) })
		for _, location := range lo.Compact(slices.Compact(locations)) {
			rows = append(rows, offering{name, location})
		}
	}
	return rows, nil
}

type placedSubnet struct {
	Subnet
	zoneName string
	index    int
}

var subnetTable = table[placedSubnet]{
	set:     "subnetSet",
	sizes:   pageSizes{least: 5, most: 1000},
	lookups: []lookup[placedSubnet]{{param: "SubnetId", value: subnetID, notFound: "InvalidSubnetID.NotFound", prefix: "subnet-"}},
	filters: filterSet[placedSubnet]{
		fields: map[string]field[placedSubnet]{
			"subnet-id":            word(subnetID),
			"vpc-id":               word(func(s placedSubnet) string { return s.VPCID }),
			"availability-zone":    word(func(s placedSubnet) string { return s.zoneName }),
			"availability-zone-id": word(func(s placedSubnet) string { return s.ZoneID }),
			"state":                word(func(s placedSubnet) string { return s.State }),
		},
		tags: func(s placedSubnet) map[string]string { return s.Tags },
	},
	rows: func(c *call) ([]placedSubnet, *refusal) {
		return lo.Map(c.view.Subnets, func(s Subnet, i int) placedSubnet {
			name, id := c.view.spellings(s.ZoneID)
			s.ZoneID, s.VPCID, s.State = id, cmp.Or(s.VPCID, VPCID), cmp.Or(s.State, "available")
			return placedSubnet{s, name, i}
		}), nil
	},
	key: subnetID,
	render: func(c *call, s placedSubnet) string {
		return text("subnetId", s.ID) + text("subnetArn", c.arn("subnet/"+s.ID)) + text("ownerId", c.server.account) +
			text("vpcId", s.VPCID) + text("state", s.State) +
			text("availabilityZone", s.zoneName) + text("availabilityZoneId", s.ZoneID) +
			when(!s.IPv6Only, text("cidrBlock", fmt.Sprintf("10.%d.%d.0/20", s.index/16%256, s.index%16*16))) +
			integer("availableIpAddressCount", s.AvailableIPs) + boolean("ipv6Native", s.IPv6Only) +
			boolean("defaultForAz", false) + boolean("mapPublicIpOnLaunch", false) +
			text("outpostArn", s.OutpostARN) + c.view.tagSet(s.Tags)
	},
}

func subnetID(s placedSubnet) string { return s.ID }
