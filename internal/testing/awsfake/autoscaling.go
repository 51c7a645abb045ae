package awsfake

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// scalingFilters returns each filter's name and values. They have no wildcards.
func scalingFilters(c *call) []lo.Tuple2[string, []string] {
	return lo.Map(c.members("Filters.member", ".Name"), func(name string, i int) lo.Tuple2[string, []string] {
		return lo.T2(name, c.List(fmt.Sprintf("Filters.member.%d.Values.member", i+1)))
	})
}

var groupFilters = filterSet[AutoScalingGroup]{
	fields: map[string]field[AutoScalingGroup]{"tag-value": func(g AutoScalingGroup) []string { return lo.Values(g.Tags) }},
	tags:   func(g AutoScalingGroup) map[string]string { return g.Tags },
}

func describeGroups(c *call) (string, *refusal) {
	sizes, names := pageSizes{least: 1, most: 100, usual: 50}, c.List("AutoScalingGroupNames.member")
	if size, refused := c.pageSize(sizes); refused == nil && len(names) > max(size, sizes.usual) {
		return "", c.invalid("The number of group names that may be passed in is limited to %d", max(size, sizes.usual))
	}
	p, refused := c.page(sizes, func() listing {
		groups := lo.Filter(c.view.Groups, func(g AutoScalingGroup, _ int) bool { return listed(names, g.Name) })
		filters := scalingFilters(c)
		for _, filter := range filters {
			if groupFilters.field(filter.A) == nil {
				return listing{refused: c.invalid("Filter type %s is not correct.", filter.A)}
			}
		}
		passes := func(g AutoScalingGroup) bool {
			return lo.EveryBy(filters, func(f lo.Tuple2[string, []string]) bool { return lo.Some(groupFilters.field(f.A)(g), f.B) })
		}
		groups = shuffled(c.view, groups, func(g AutoScalingGroup) string { return g.Name })
		return filteredListOf(groups, passes, func(g AutoScalingGroup) string { return renderGroup(c, g) })
	})
	return p.xml("AutoScalingGroups", "NextToken"), refused
}

func renderGroup(c *call, g AutoScalingGroup) string {
	return element("member",
		text("AutoScalingGroupName", g.Name),
		text("AutoScalingGroupARN", c.arn("autoScalingGroup:"+requestID+":autoScalingGroupName/"+g.Name)),
		timestamp("CreatedTime", c.orStart(g.Created)), text("Status", g.Status),
		integer("MinSize", g.Size.Min), integer("MaxSize", g.Size.Max), integer("DesiredCapacity", g.Size.Desired), integer("DefaultCooldown", 300),
		text("HealthCheckType", "EC2"), text("VPCZoneIdentifier", strings.Join(g.SubnetIDs, ",")),
		element("AvailabilityZones", strings.Join(lo.Map(c.view.zoneNamesOf(g.SubnetIDs), func(name string, _ int) string { return text("member", name) }), "")),
		renderLaunchSource(c.view, g), text("PlacementGroup", g.PlacementGroup), text("DesiredCapacityType", g.DesiredCapacityType),
		optional("WarmPoolConfiguration", text("PoolState", g.WarmPoolState)),
		optional("CapacityReservationSpecification", optional("CapacityReservationTarget", optional("CapacityReservationIds",
			each("member", g.ReservationIDs, func(id string) string { return id })))),
		element("Tags", each("member", slices.Sorted(maps.Keys(g.Tags)), func(key string) string {
			return text("ResourceId", g.Name) + text("ResourceType", "auto-scaling-group") + text("Key", key) + text("Value", g.Tags[key])
		})))
}

func (v *view) zoneNamesOf(subnetIDs []string) []string {
	return lo.Uniq(lo.FilterMap(v.Subnets, func(s Subnet, _ int) (string, bool) {
		name, _ := v.spellings(s.ZoneID)
		return name, slices.Contains(subnetIDs, s.ID)
	}))
}

func renderLaunchSource(v *view, g AutoScalingGroup) string {
	renderRef := func(ref capacity.TemplateRef) string {
		ref = v.completeRef(ref)
		return text("LaunchTemplateId", ref.ID) + text("LaunchTemplateName", ref.Name) + text("Version", ref.Version)
	}
	template := renderRef(g.Template)
	// The order of overrides is the user's, so it is not shuffled.
	overrides := each("member", g.InstanceTypes, func(name string) string {
		return text("InstanceType", name) + positive("WeightedCapacity", g.Weights[name]) + text("ImageId", g.OwnImages[name]) +
			optional("LaunchTemplateSpecification", renderRef(g.OwnTemplates[name]))
	}) +
		when(g.AttributeBased, element("member", element("InstanceRequirements",
			element("VCpuCount", integer("Min", 2)), element("MemoryMiB", integer("Min", 4096)))))
	switch {
	case overrides != "":
		return element("MixedInstancesPolicy",
			element("LaunchTemplate", optional("LaunchTemplateSpecification", template), element("Overrides", overrides)),
			element("InstancesDistribution",
				integer("OnDemandBaseCapacity", g.OnDemandBase), integer("OnDemandPercentageAboveBaseCapacity", 100-g.SpotPercent), text("SpotMaxPrice", g.MaxSpotPrice),
				optional("DistributionSegments", optional("member", optional("TargetCapacityTypes", each("member", g.Segments, html.EscapeString))))))
	case template != "":
		return element("LaunchTemplate", template)
	}
	return text("LaunchConfigurationName", g.Name)
}

// completeRef gives both the ID and the name of a template that exists, as AWS does.
func (v *view) completeRef(ref capacity.TemplateRef) capacity.TemplateRef {
	for _, t := range v.Templates {
		if t.ID == ref.ID || (ref.ID == "" && t.Name == ref.Name) {
			ref.ID, ref.Name = t.ID, t.Name
		}
	}
	return ref
}

func describeActivities(c *call) (string, *refusal) {
	p, refused := c.page(pageSizes{least: 1, most: 100, usual: 100}, func() listing { return listActivities(c) })
	return p.xml("Activities", "NextToken"), refused
}

type numberedActivity struct {
	Activity
	id string
}

func listActivities(c *call) listing {
	group := c.Params.Get("AutoScalingGroupName")
	activities := lo.FilterMap(c.view.Activities, func(a Activity, i int) (numberedActivity, bool) {
		a.Start = c.orStart(a.Start)
		return numberedActivity{a, serialID(i)}, cmp.Or(group, a.Group) == a.Group
	})
	if group != "" && len(activities) == 0 && !slices.ContainsFunc(c.view.Groups, func(g AutoScalingGroup) bool { return g.Name == group }) {
		return listing{refused: c.invalid("AutoScalingGroup name not found - AutoScalingGroup '%s' not found", group)}
	}
	remembered := period{c.server.now().Add(-42 * day), c.server.now()}
	passes, refused := activityTest(c, remembered)
	if refused != nil {
		return listing{refused: refused}
	}
	ids := c.List("ActivityIds.member")
	activities = lo.Filter(activities, func(a numberedActivity, _ int) bool { return remembered.holds(a.Start) && listed(ids, a.id) })
	slices.SortStableFunc(activities, func(a, b numberedActivity) int { return cmp.Or(a.progress()-b.progress(), b.Start.Compare(a.Start)) })
	return filteredListOf(activities, passes, func(a numberedActivity) string {
		return element("member",
			text("ActivityId", a.id), text("AutoScalingGroupName", a.Group), text("StatusCode", a.Status),
			text("Description", a.Description), text("Cause", a.Cause), text("StatusMessage", a.Message), text("Details", a.Details),
			timestamp("StartTime", a.Start), timestamp("EndTime", a.End), integer("Progress", int64(a.progress())))
	})
}

func serialID(index int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", index+1) }

// progress sorts the activities that are under way before the rest.
func (a Activity) progress() int {
	return lo.Ternary(a.Status == "Successful" || a.Status == "Failed" || a.Status == "Cancelled", 100, 30)
}

func activityTest(c *call, asked period) (func(numberedActivity) bool, *refusal) {
	var statuses []string
	for _, filter := range scalingFilters(c) {
		name, values := filter.Unpack()
		at, err := time.Parse(time.RFC3339, strings.Join(values, ","))
		switch {
		case name == "Status" && c.Params.Has("AutoScalingGroupName"):
			statuses = values
		case name == "StartTimeLowerBound" && err == nil:
			asked.start = at
		case name == "StartTimeUpperBound" && err == nil:
			asked.end = at
		default:
			return nil, c.invalid("The filter %s is not valid with the values %v in this request.", name, values)
		}
	}
	return func(a numberedActivity) bool { return asked.holds(a.Start) && listed(statuses, a.Status) }, nil
}
