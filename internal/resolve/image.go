package resolve

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// imageRules keep the types that can boot the image that image_id names.
func imageRules(image *capacity.Image) []Rule {
	return []Rule{needsRule("image_id", FromArgument, "cannot boot ", imageNeeds(image))}
}

// windowsRules keep the types on which EC2 launches Windows.
func windowsRules(platform capacity.Platform) []Rule {
	if !platform.Windows() {
		return nil
	}
	return []Rule{{Argument: "platform", Source: FromArgument, WhyNot: node.WhyNotWindows}}
}

var bootFeatures = map[string]capacity.Feature{"uefi": capacity.UEFI, "legacy-bios": capacity.LegacyBIOS}

// imageNeeds is the part of the table of needs that an image sets. A nil image has none.
func imageNeeds(image *capacity.Image) []need {
	if image == nil || image.Architecture == "" {
		return nil
	}
	bootFeature, oneBootMode := bootFeatures[image.BootMode]
	// Every Mac lists legacy-bios only, whatever its images say.
	mac := strings.HasSuffix(string(image.Architecture), "_mac")
	return []need{
		{true, "an image for " + string(image.Architecture), func(t *capacity.InstanceType) bool { return slices.Contains(t.Architectures, image.Architecture) }},
		{oneBootMode && !mac, "an image that boots in " + image.BootMode + " mode", supports(bootFeature)},
		{!image.ENA, "an image without ENA", func(t *capacity.InstanceType) bool { return !t.Network.ENARequired }},
		{image.TPM, "an image that needs NitroTPM", supports(capacity.NitroTPM)},
		{image.Paravirtual, "a paravirtual image", func(t *capacity.InstanceType) bool { return t.Paravirtual }},
		{image.RootDeviceType != "", "an image that boots from " + image.RootDeviceType, func(t *capacity.InstanceType) bool {
			return slices.Contains(t.RootDeviceTypes, image.RootDeviceType)
		}},
		{image.Platform.Windows(), "a Windows image", func(t *capacity.InstanceType) bool { return node.WhyNotWindows(t) == "" }},
		// Its license is for four vCPUs or more.
		{strings.Contains(string(image.Platform), "SQL Server Enterprise"), "an image with SQL Server Enterprise", func(t *capacity.InstanceType) bool { return t.VCPUs >= 4 }},
		{true, "an image with its publisher's own list of types", func(t *capacity.InstanceType) bool {
			return !capacity.AnyMatches(image.UnsupportedTypes, t.Name) && (len(image.SupportedTypes) == 0 || capacity.AnyMatches(image.SupportedTypes, t.Name))
		}},
	}
}

// ownImageNeeds gives what the launcher's image needs, as far as that can be told. With listed unset, only an instance's own facts count.
func (l launch) ownImageNeeds(listed bool) []need {
	if l.ImageFollowsType {
		return nil
	}
	// An instance already runs on its type, so whatever that type lacks is no need, whatever is reported.
	reported := lo.Filter(imageNeeds(l.Instance), func(n need, _ int) bool { return !n.applies || lo.EveryBy(l.deployed, n.metBy) })
	switch {
	case !listed:
		return reported
	case l.Image == nil:
		return append(reported, l.unseenImageNeeds()...)
	}
	image := *l.Image
	// ENA can be turned on after the launch, so an instance has the last word on it.
	image.ENA = image.ENA || len(reported) > 0
	return append(reported, imageNeeds(&image)...)
}

func requiresENA(t *capacity.InstanceType) bool  { return t.Network.ENARequired }
func requiresNVMe(t *capacity.InstanceType) bool { return t.EBS.NVMeRequired }

// unseenImageNeeds takes the deployed types as the evidence of what an image that cannot be read can boot on.
func (l launch) unseenImageNeeds() []need {
	const unseen = "an image that cannot be read, and may "
	// They are evidence only for their own architecture, since another one takes another image.
	like := func(kin func(deployed []*capacity.InstanceType, t *capacity.InstanceType) bool) func(*capacity.InstanceType) bool {
		return func(t *capacity.InstanceType) bool {
			known := lo.Filter(l.deployed, func(d *capacity.InstanceType, _ int) bool { return d.Architecture() == t.Architecture() })
			return len(known) == 0 || kin(known, t)
		}
	}
	boots := func(mode capacity.Feature) func(*capacity.InstanceType) bool {
		return like(func(known []*capacity.InstanceType, t *capacity.InstanceType) bool {
			return t.Has(mode) || !lo.EveryBy(known, supports(mode))
		})
	}
	asksNoMore := func(requires func(*capacity.InstanceType) bool) func(*capacity.InstanceType) bool {
		return like(func(known []*capacity.InstanceType, t *capacity.InstanceType) bool {
			return !requires(t) || lo.SomeBy(known, requires)
		})
	}
	return []need{
		{true, unseen + "boot in uefi mode only", boots(capacity.UEFI)},
		{true, unseen + "boot in legacy-bios mode only", boots(capacity.LegacyBIOS)},
		{true, unseen + "lack ENA", asksNoMore(requiresENA)},
		{true, unseen + "lack NVMe", asksNoMore(requiresNVMe)},
	}
}
