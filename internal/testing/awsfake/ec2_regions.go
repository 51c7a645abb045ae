package awsfake

import (
	"slices"

	"github.com/samber/lo"
)

// DefaultRegions are the commercial regions that need no opting in. A server starts with the others enabled too.
var DefaultRegions = []string{
	"ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-south-1", "ap-southeast-1", "ap-southeast-2",
	"ca-central-1", "eu-central-1", "eu-north-1", "eu-west-1", "eu-west-2", "eu-west-3",
	"sa-east-1", "us-east-1", "us-east-2", "us-west-1", "us-west-2",
}

// EnableOnly disables every other region.
func (s *Server) EnableOnly(names ...string) {
	s.content.Lock()
	defer s.content.Unlock()
	others := lo.Without(knownRegions(), names...)
	// Making a region is slow, so one that is not in use yet is only noted.
	s.startDisabled = lo.Union(s.startDisabled, others)
	for _, v := range s.viewsInUse() {
		if slices.Contains(others, v.Name) {
			s.regions.set(v.Name, s.newView(v.disabled()))
		}
	}
}

func (r *Region) disabled() *Region {
	c := *r
	c.Disabled = true
	return &c
}

type listedRegion struct{ name, optIn string }

var regionTable = table[listedRegion]{
	set:     "regionInfo",
	lookups: []lookup[listedRegion]{{param: "RegionName", value: regionName, notFound: "InvalidParameterValue"}},
	filters: filterSet[listedRegion]{fields: map[string]field[listedRegion]{
		"region-name":   word(regionName),
		"opt-in-status": word(func(r listedRegion) string { return r.optIn }),
	}},
	rows: func(c *call) ([]listedRegion, *refusal) { return c.partitionRegions(), nil },
	hidden: func(c *call, r listedRegion) bool {
		return r.optIn == notOptedIn && !c.flag("AllRegions") && !c.Params.Has("RegionName.1")
	},
	key: regionName,
	render: func(_ *call, r listedRegion) string {
		return text("regionName", r.name) + text("regionEndpoint", "ec2."+r.name+".invalid") + text("optInStatus", r.optIn)
	},
}

func regionName(r listedRegion) string { return r.name }

// describeRegions is never cached, since its answer changes with regions other than the one that is asked.
func describeRegions(c *call) (string, *refusal) {
	c.view = c.server.newView(c.view.Region)
	return regionTable.serve(c)
}

// partitionRegions returns the regions of the caller's partition.
func (c *call) partitionRegions() []listedRegion {
	inUse := lo.KeyBy(c.server.viewsInUse(), func(v *view) string { return v.Name })
	return lo.FilterMap(lo.Union(knownRegions(), lo.Keys(inUse)), func(name string, _ int) (listedRegion, bool) {
		region := listedRegion{name, "opt-in-not-required"}
		switch {
		case inUse[name] != nil && inUse[name].Disabled, inUse[name] == nil && slices.Contains(c.server.startDisabled, name):
			region.optIn = notOptedIn
		case partitionOf(name).name == commercial.name && !slices.Contains(DefaultRegions, name):
			region.optIn = "opted-in"
		}
		return region, partitionOf(name).name == partitionOf(c.Region).name
	})
}
