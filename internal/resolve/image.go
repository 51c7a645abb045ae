package resolve

import (
	"slices"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// imageRules keep the types that can boot an image.
func imageRules(image *capacity.Image) []Rule {
	if image == nil {
		return nil
	}
	bootFeature, fixedBootMode := map[string]capacity.Feature{"uefi": capacity.UEFI, "legacy-bios": capacity.LegacyBIOS}[image.BootMode]
	return []Rule{
		ruleOf("image_id", FromArgument, "architecture is not the image's, "+string(image.Architecture), func(t *capacity.InstanceType) bool {
			return slices.Contains(t.Architectures, image.Architecture)
		}),
		ruleOf("image_id", FromArgument, "cannot boot in the image's mode, "+image.BootMode, func(t *capacity.InstanceType) bool {
			return !fixedBootMode || t.Has(bootFeature)
		}),
		ruleOf("image_id", FromArgument, "requires ENA, which the image lacks", func(t *capacity.InstanceType) bool {
			return image.ENA || !t.Network.ENARequired
		}),
		ruleOf("image_id", FromArgument, "cannot run a paravirtual image", func(t *capacity.InstanceType) bool {
			return !image.Paravirtual || t.Paravirtual
		}),
		ruleOf("image_id", FromArgument, "cannot boot from the image's root device, "+image.RootDeviceType, func(t *capacity.InstanceType) bool {
			return image.RootDeviceType == "" || slices.Contains(t.RootDeviceTypes, image.RootDeviceType)
		}),
		ruleOf("image_id", FromArgument, "not among the types that the image supports", func(t *capacity.InstanceType) bool {
			return !capacity.AnyMatches(image.UnsupportedTypes, t.Name) &&
				(len(image.SupportedTypes) == 0 || capacity.AnyMatches(image.SupportedTypes, t.Name))
		}),
	}
}

// windowsRules keep the types on which EC2 launches Windows.
func windowsRules(platform capacity.Platform) []Rule {
	if platform != capacity.Windows {
		return nil
	}
	return []Rule{{Argument: "platform", WhyNot: node.WhyNotWindows}}
}
