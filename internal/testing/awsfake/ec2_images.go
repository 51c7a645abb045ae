package awsfake

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
)

var imageTable = table[Image]{
	set:     "imagesSet",
	sizes:   pageSizes{least: 5, most: 1000},
	lookups: []lookup[Image]{{param: "ImageId", value: imageID, notFound: "InvalidAMIID.NotFound", prefix: "ami-"}},
	filters: filterSet[Image]{
		fields: map[string]field[Image]{
			"image-id":     word(imageID),
			"state":        word(imageState),
			"name":         word(func(i Image) string { return i.Name }),
			"architecture": word(func(i Image) string { return string(i.Architecture) }),
		},
		tags: func(i Image) map[string]string { return i.Tags },
	},
	rows:   func(c *call) ([]Image, *refusal) { return c.view.Images, nil },
	hidden: imageHidden,
	key:    imageID,
	render: renderImage,
}

// imageOwner is the account that publishes every image, under the alias amazon.
const imageOwner = "000000000001"

func imageID(i Image) string    { return i.ID }
func imageState(i Image) string { return cmp.Or(i.State, "available") }

const rootDevice = "/dev/xvda"

func (i Image) volumes() map[string]int64 {
	return lo.CoalesceMapOrEmpty(i.Volumes, map[string]int64{rootDevice: 8})
}

func imageHidden(c *call, i Image) bool {
	owners := c.List("Owner")
	return i.State == "deregistered" ||
		(i.State == "disabled" && !c.flag("IncludeDisabled")) ||
		(i.Deprecated && !c.flag("IncludeDeprecated")) ||
		(len(owners) > 0 && !slices.Contains(owners, "amazon") && !slices.Contains(owners, imageOwner))
}

func renderImage(c *call, i Image) string {
	rules := func(name string, patterns []string) string {
		return optional(name, each("item", patterns, func(pattern string) string { return text("instanceType", pattern) }))
	}
	return text("imageId", i.ID) + text("name", i.Name) + text("imageState", imageState(i)) + text("imageType", "machine") +
		text("imageOwnerId", imageOwner) + text("imageOwnerAlias", "amazon") + boolean("isPublic", true) +
		timestamp("creationDate", c.server.started.AddDate(-1, 0, 0)) +
		when(i.Deprecated, timestamp("deprecationTime", c.server.started.AddDate(0, -1, 0))) +
		renderBootFacts(i) +
		element("blockDeviceMapping", each("item", slices.Sorted(maps.Keys(i.volumes())), func(device string) string {
			return text("deviceName", device) + element("ebs", integer("volumeSize", i.volumes()[device]))
		})) +
		optional("instanceTypeSpecification",
			rules("supportedInstanceTypeSet", i.SupportedTypes), rules("unsupportedInstanceTypeSet", i.UnsupportedTypes)) +
		c.view.tagSet(i.Tags)
}

// renderBootFacts gives what both an image and its instances report.
func renderBootFacts(i Image) string {
	platform := spell(i.Platform)
	return text("architecture", string(i.Architecture)) + text("bootMode", i.BootMode) + when(i.ENA, boolean("enaSupport", true)) +
		text("virtualizationType", lo.Ternary(i.Paravirtual, "paravirtual", "hvm")) + when(i.TPM, text("tpmSupport", "v2.0")) +
		text("rootDeviceType", cmp.Or(i.RootDeviceType, "ebs")) + text("rootDeviceName", rootDevice) +
		when(strings.HasPrefix(platform.product, "Windows"), text("platform", "windows")) +
		text("platformDetails", platform.product) + text("usageOperation", platform.operation) +
		when(i.Marketplace, element("productCodes", element("item", text("productCode", "madeupproductcode"), text("type", "marketplace"))))
}
