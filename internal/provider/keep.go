package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

func keepBlock() schema.Block {
	return schema.SingleNestedBlock{
		MarkdownDescription: "Hold what is deployed, so that the plan after an apply is empty whatever prices and stock do. Name one object, literally: " +
			"a reference to it would be a cycle. A name may end in `*`, which matches only the suffix that `name_prefix` adds. A block that names nothing is ignored.",
		Attributes: attributes{
			"autoscaling_group_name": textArgument("Hold this Auto Scaling group's types and their order, or the type of the launch template version that it names."),
			"node_group_name":        textArgument("Hold this EKS node group's types, their order and its capacity type. Needs `cluster_name`."),
			"cluster_name":           textArgument("The cluster of `node_group_name`."),
			"instance_types":         listArgument("Hold these types, in this order. Nothing is looked up."),
			"launch_template_name":   textArgument("Hold `selected` to this launch template at `$Latest`: its type and, where it fixes them, its zone, subnet, capacity type and reservation."),
			"instance_name":          textArgument("Hold `selected` to the one instance that has this Name tag."),
			"switch_at_savings_percent": numberArgument("Choose afresh when as many fresh types as are held have a mean effective price per unit that is lower by this percent. " +
				"Default: never for price."),
			"switch_on_shortage": flagArgument("Replace what the market makes unavailable: by a shortage, a missing price, an impaired zone, a quota or a breached cap. " +
				"Default: false, which warns and changes nothing."),
			"reselect": flagArgument("Choose afresh now. Set it for one apply, for instance after raising `limit`. Default: false."),
		},
	}
}

var keepKinds = []selection.KeepKind{
	selection.KeepAutoScalingGroup, selection.KeepNodeGroup, selection.KeepList, selection.KeepLaunchTemplate, selection.KeepInstance,
}

// decodeKeep returns nil for a block that names nothing.
func decodeKeep(a arguments) *selection.Keep {
	keep := &selection.Keep{
		Cluster:                parsed(a, "cluster_name", parseName),
		InstanceTypes:          parsedList(a, "instance_types", parseTypeName),
		SwitchAtSavingsPercent: a.percent("switch_at_savings_percent"),
		SwitchOnShortage:       a.flag("switch_on_shortage"),
		Reselect:               a.flag("reselect"),
	}
	// An unknown value may yet turn out to be null.
	named := lo.Filter(keepKinds, func(kind selection.KeepKind, _ int) bool { return a.set(string(kind)) && a.known(string(kind)) })
	if len(named) == 0 {
		return nil
	}
	if len(named) > 1 {
		a.refuse(string(named[1]), "keep holds one object, and this block has both %s and %s", named[0], named[1])
	}
	if keep.Kind = named[0]; keep.Kind != selection.KeepList {
		keep.Name = selection.ObjectName(parsed(a, string(keep.Kind), parseObjectName))
	}
	if keep.Kind == selection.KeepNodeGroup && !a.set("cluster_name") {
		a.refuse("node_group_name", "node_group_name needs cluster_name")
	}
	return keep
}
