package filter

import (
	"slices"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// imageRules keep the types that can boot an image.
func imageRules(image *capacity.Image) []rule {
	if image == nil {
		return nil
	}
	bootFeature, fixedBootMode := map[string]capacity.Feature{"uefi": capacity.UEFI, "legacy-bios": capacity.LegacyBIOS}[image.BootMode]
	return []rule{
		fixedRule("image_id", "architecture is not the image's, "+string(image.Architecture), func(t *capacity.InstanceType) bool {
			return slices.Contains(t.Architectures, image.Architecture)
		}),
		fixedRule("image_id", "cannot boot in the image's mode, "+image.BootMode, func(t *capacity.InstanceType) bool {
			return !fixedBootMode || t.Has(bootFeature)
		}),
		fixedRule("image_id", "requires ENA, which the image lacks", func(t *capacity.InstanceType) bool {
			return image.ENA || !t.Network.ENARequired
		}),
		fixedRule("image_id", "cannot run a paravirtual image", func(t *capacity.InstanceType) bool {
			return !image.Paravirtual || t.Paravirtual
		}),
		fixedRule("image_id", "cannot boot from the image's root device, "+image.RootDeviceType, func(t *capacity.InstanceType) bool {
			return image.RootDeviceType == "" || slices.Contains(t.RootDeviceTypes, image.RootDeviceType)
		}),
		fixedRule("image_id", "not among the types that the image supports", func(t *capacity.InstanceType) bool {
			return !capacity.AnyMatches(image.UnsupportedTypes, t.Name) &&
				(len(image.SupportedTypes) == 0 || capacity.AnyMatches(image.SupportedTypes, t.Name))
		}),
	}
}

// windowsRules keep the types on which EC2 launches Windows.
func windowsRules(platform capacity.Platform) []rule {
	if platform != capacity.Windows {
		return nil
	}
	return []rule{{"platform", func(t subject) string { return node.WhyNotWindows(t.InstanceType) }}}
}
