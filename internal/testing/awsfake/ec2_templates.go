package awsfake

import (
	"cmp"
	"strconv"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var (
	templateByID   = lookup[LaunchTemplate]{param: "LaunchTemplateId", value: templateID, notFound: "InvalidLaunchTemplateId.NotFound", prefix: "lt-"}
	templateByName = lookup[LaunchTemplate]{param: "LaunchTemplateName", value: templateName, notFound: "InvalidLaunchTemplateName.NotFoundException"}
)

var templateTable = table[LaunchTemplate]{
	set:     "launchTemplates",
	sizes:   pageSizes{least: 1, most: 200, usual: 200},
	lookups: []lookup[LaunchTemplate]{templateByID, templateByName},
	filters: filterSet[LaunchTemplate]{
		fields: map[string]field[LaunchTemplate]{"launch-template-name": word(templateName)},
		tags:   func(t LaunchTemplate) map[string]string { return t.Tags },
	},
	rows: func(c *call) ([]LaunchTemplate, *refusal) {
		if c.Params.Has("LaunchTemplateId.1") && c.Params.Has("LaunchTemplateName.1") {
			return nil, bothIDAndName
		}
		return c.view.Templates, nil
	},
	key: templateID,
	render: func(c *call, t LaunchTemplate) string {
		return t.header(c) + integer("defaultVersionNumber", t.number("$Default")) +
			integer("latestVersionNumber", t.number("$Latest")) + c.view.tagSet(t.Tags)
	},
}

var bothIDAndName = badRequest("InvalidParameterCombination", "Specify the launch template's ID or its name, but not both.")

func templateID(t LaunchTemplate) string   { return t.ID }
func templateName(t LaunchTemplate) string { return t.Name }

func (t LaunchTemplate) header(c *call) string {
	return text("launchTemplateId", t.ID) + text("launchTemplateName", t.Name) +
		timestamp("createTime", c.orStart(t.Created)) + text("createdBy", "arn:aws:iam::"+c.server.account+":root")
}

// number resolves a version, to 0 if it is no number.
func (t LaunchTemplate) number(version string) int64 {
	switch version {
	case "$Latest":
		return int64(len(t.Versions))
	case "$Default":
		return cmp.Or(t.DefaultVersion, 1)
	}
	n, _ := strconv.ParseInt(version, 10, 64)
	return n
}

type templateVersion struct {
	capacity.TemplateVersion
	template LaunchTemplate
	number   int64
}

func (v templateVersion) isDefault() bool { return v.number == v.template.number("$Default") }

var versionTable = table[templateVersion]{
	set:   "launchTemplateVersionSet",
	sizes: pageSizes{least: 1, most: 200, usual: 200},
	filters: filterSet[templateVersion]{fields: map[string]field[templateVersion]{
		"image-id":           word(func(v templateVersion) string { return v.ImageID }),
		"instance-type":      word(func(v templateVersion) string { return v.InstanceType }),
		"is-default-version": truth(templateVersion.isDefault),
	}},
	rows:   templateVersions,
	key:    func(v templateVersion) string { return v.template.ID + strconv.FormatInt(v.number, 10) },
	render: renderVersion,
}

func templateVersions(c *call) ([]templateVersion, *refusal) {
	asked := c.List("LaunchTemplateVersion")
	templates, refused := askedTemplates(c, asked)
	var versions []templateVersion
	for _, t := range templates {
		numbers := lo.RangeFrom(int64(1), len(t.Versions))
		if len(asked) > 0 {
			numbers = lo.Uniq(lo.Map(asked, func(version string, _ int) int64 { return t.number(version) }))
		}
		for _, n := range numbers {
			if n < 1 || n > int64(len(t.Versions)) {
				return nil, badRequest("InvalidLaunchTemplateId.VersionNotFound", "Could not find launch template version %d of %s", n, t.ID)
			}
			if n >= t.number(c.Params.Get("MinVersion")) && n <= t.number(cmp.Or(c.Params.Get("MaxVersion"), "$Latest")) {
				versions = append(versions, templateVersion{t.Versions[n-1], t, n})
			}
		}
	}
	return versions, refused
}

func askedTemplates(c *call, versions []string) ([]LaunchTemplate, *refusal) {
	id, name := c.Params.Get("LaunchTemplateId"), c.Params.Get("LaunchTemplateName")
	switch {
	case id != "" && name != "":
		return nil, bothIDAndName
	case id != "":
		return templateByID.find(c.view.Templates, []string{id})
	case name != "":
		return templateByName.find(c.view.Templates, []string{name})
	case len(versions) == 0 || len(lo.Without(versions, "$Latest", "$Default")) > 0:
		return nil, badRequest("MissingParameter", "The request must name a launch template, or ask only for $Latest and $Default.")
	}
	return c.view.Templates, nil
}

func renderVersion(c *call, v templateVersion) string {
	return v.template.header(c) + integer("versionNumber", v.number) + boolean("defaultVersion", v.isDefault()) +
		element("launchTemplateData",
			text("imageId", v.ImageID),
			text("instanceType", v.InstanceType),
			when(v.AttributeBased, element("instanceRequirements",
				element("vCpuCount", integer("min", 2)), element("memoryMiB", integer("min", 4096)))),
			optional("placement", c.view.givenSpelling(v.Zone), text("tenancy", string(v.Launch.Tenancy)), renderPlacementGroup(v.Launch)),
			optional("instanceMarketOptions", text("marketType", v.MarketType),
				when(v.MaxSpotPrice.Valid, element("spotOptions", text("maxPrice", v.MaxSpotPrice.Decimal.String())))),
			optional("capacityReservationSpecification", reservationTarget(v.ReservationID, v.ReservationGroupARN)),
			renderTemplateSettings(c.view, v.TemplateVersion))
}
