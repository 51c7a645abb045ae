package awsfake

import (
	"cmp"
	"strconv"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var fleetByID = lookup[Fleet]{param: "FleetId", value: fleetID, notFound: "InvalidFleetId.NotFound", prefix: "fleet-"}

var fleetTable = table[Fleet]{
	set:     "fleetSet",
	sizes:   pageSizes{least: 1, most: 1000},
	lookups: []lookup[Fleet]{fleetByID},
	filters: filterSet[Fleet]{fields: map[string]field[Fleet]{"type": word(fleetType), "fleet-state": word(fleetState)}},
	rows:    func(c *call) ([]Fleet, *refusal) { return c.view.Fleets, nil },
	hidden:  func(c *call, f Fleet) bool { return f.instant() && !c.Params.Has("FleetId.1") },
	key:     fleetID,
	render: func(c *call, f Fleet) string {
		return text("fleetId", f.ID) + text("type", fleetType(f)) + text("fleetState", fleetState(f)) +
			timestamp("createTime", c.orStart(f.Created)) + c.view.tagSet(f.Tags) + renderFleetConfigs(c.view, f.Configs) +
			when(f.OnDemandTarget+f.SpotTarget > 0, element("targetCapacitySpecification",
				integer("totalTargetCapacity", f.OnDemandTarget+f.SpotTarget),
				integer("onDemandTargetCapacity", f.OnDemandTarget), integer("spotTargetCapacity", f.SpotTarget),
				text("defaultTargetCapacityType", lo.Ternary(f.SpotTarget > 0, "spot", "on-demand")))) +
			when(f.instant(), renderLaunches(c.view, "errorSet", f.Errors)+renderLaunches(c.view, "fleetInstanceSet", f.Instances))
	},
}

func fleetID(f Fleet) string    { return f.ID }
func fleetType(f Fleet) string  { return cmp.Or(f.Type, "instant") }
func fleetState(f Fleet) string { return cmp.Or(f.State, "active") }

func (f Fleet) instant() bool { return fleetType(f) == "instant" }

func renderFleetConfigs(v *view, configs []FleetConfig) string {
	configs = shuffled(v, configs, func(config FleetConfig) string { return config.Template.ID + config.Template.Name })
	return optional("launchTemplateConfigs", each("item", configs, func(config FleetConfig) string {
		overrides := shuffled(v, config.Overrides, v.renderOverride)
		return renderFleetTemplate(config.Template) + optional("overrides", each("item", overrides, v.renderOverride))
	}))
}

func renderFleetTemplate(ref capacity.TemplateRef) string {
	return optional("launchTemplateSpecification", text("launchTemplateId", ref.ID), text("launchTemplateName", ref.Name), text("version", ref.Version))
}

func (v *view) renderOverride(o FleetOverride) string {
	return text("instanceType", o.InstanceType) + v.givenSpelling(o.Zone) + text("subnetId", o.SubnetID) +
		optional("placement", text("groupName", o.PlacementGroup)) +
		when(o.AttributeBased, element("instanceRequirements", element("vCpuCount", integer("min", 2)), element("memoryMiB", integer("min", 4096))))
}

func renderLaunches(v *view, set string, launches []FleetLaunch) string {
	launches = shuffled(v, launches, func(l FleetLaunch) string { return l.InstanceType + l.Zone + l.SubnetID })
	return element(set, each("item", launches, func(l FleetLaunch) string {
		override := FleetOverride{InstanceType: l.InstanceType, Zone: l.Zone, SubnetID: l.SubnetID, PlacementGroup: l.PlacementGroup}
		return optional("launchTemplateAndOverrides", renderFleetTemplate(l.Template), optional("overrides", v.renderOverride(override))) +
			text("lifecycle", l.Lifecycle) +
			text("errorCode", l.Code) + text("errorMessage", l.Message) +
			v.words("instanceIds", "", l.InstanceIDs) + when(set != "errorSet", text("instanceType", l.InstanceType))
	}))
}

func describeFleetHistory(c *call) (string, *refusal) {
	id := c.Params.Get("FleetId")
	fleets, missing := fleetByID.find(c.view.Fleets, []string{id})
	span, badSpan := c.period(2 * day)
	if refused := cmp.Or(c.require("FleetId", "StartTime"), missing, badSpan); refused != nil {
		return "", refused
	}
	if fleets[0].instant() {
		return "", badRequest("Unsupported", "An instant fleet has no history.")
	}
	p, refused := c.page(pageSizes{least: 1, most: 1000, usual: 1000}, func() listing {
		events := lo.Filter(fleets[0].History, func(e FleetEvent, _ int) bool {
			return span.holds(c.orStart(e.Time)) && cmp.Or(c.Params.Get("EventType"), e.Type) == e.Type
		})
		events = shuffled(c.view, events, func(e FleetEvent) string { return strconv.FormatInt(e.Time.Unix(), 10) + e.Description })
		return listOf(events, func(e FleetEvent) string {
			return element("item", timestamp("timestamp", c.orStart(e.Time)), text("eventType", e.Type), element("eventInformation",
				text("eventSubType", e.SubType), text("eventDescription", e.Description), text("instanceId", e.InstanceID)))
		})
	})
	return text("fleetId", id) + timestamp("startTime", span.start) + p.xml("historyRecordSet", "nextToken") +
		when(p.token == "", timestamp("lastEvaluatedTime", span.end)), refused
}

var spotRequestTable = table[SpotRequest]{
	set:   "spotInstanceRequestSet",
	sizes: pageSizes{least: 5, most: 1000},
	lookups: []lookup[SpotRequest]{
		{param: "SpotInstanceRequestId", value: spotRequestID, notFound: "InvalidSpotInstanceRequestID.NotFound", prefix: "sir-"},
	},
	filters: filterSet[SpotRequest]{
		fields: map[string]field[SpotRequest]{
			"spot-instance-request-id": word(spotRequestID),
			"state":                    word(spotRequestState),
			"status-code":              word(func(r SpotRequest) string { return r.Code }),
			"launch.instance-type":     word(func(r SpotRequest) string { return r.InstanceType }),
		},
		tags: func(r SpotRequest) map[string]string { return r.Tags },
	},
	rows:   func(c *call) ([]SpotRequest, *refusal) { return c.view.SpotRequests, nil },
	key:    spotRequestID,
	render: renderSpotRequest,
}

func spotRequestID(r SpotRequest) string    { return r.ID }
func spotRequestState(r SpotRequest) string { return cmp.Or(r.State, "open") }

func renderSpotRequest(c *call, r SpotRequest) string {
	name, id := c.view.spellings(r.Zone)
	return text("spotInstanceRequestId", r.ID) + text("state", spotRequestState(r)) + text("type", "one-time") +
		text("productDescription", "Linux/UNIX") + timestamp("createTime", c.orStart(cmp.Or(r.Created, r.Updated))) +
		element("status", text("code", r.Code), text("message", r.Message), timestamp("updateTime", c.orStart(cmp.Or(r.Updated, r.Created)))) +
		element("launchSpecification",
			text("instanceType", r.InstanceType), text("subnetId", r.SubnetID), optional("placement", c.view.givenSpelling(r.Zone))) +
		when(r.InstanceID != "", text("instanceId", r.InstanceID)+text("launchedAvailabilityZone", name)+text("launchedAvailabilityZoneId", id)) +
		c.view.tagSet(r.Tags)
}
