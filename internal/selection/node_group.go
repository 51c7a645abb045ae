package selection

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// LiveNodeGroup is a node group as Kubernetes would see it.
type LiveNodeGroup struct {
	// NodeGroup has its labels completed, its taints in Kubernetes' spelling, and its template's type if it lists none.
	capacity.NodeGroup
	// Node and AutoscalerTags are nil if they cannot be worked out; a warning says why.
	Node           *node.Node
	AutoscalerTags map[string]string
	Warnings       []Warning
}

// DescribeNodeGroup models a live group's nodes. What the settings leave unset
// comes from the group and its launch template, which may be nil.
func DescribeNodeGroup(group capacity.NodeGroup, template *capacity.TemplateVersion, catalog *capacity.Catalog, k Kubernetes) *LiveNodeGroup {
	live := &LiveNodeGroup{NodeGroup: group}
	live.Labels, live.Taints = node.NodeGroupLabels(group, template), node.NodeGroupTaints(group)
	launch := lo.FromPtr(template)
	if len(group.InstanceTypes) == 0 {
		live.InstanceTypes = lo.Compact([]string{launch.InstanceType})
	}
	settings := k.Settings
	settings.AMIFamily = cmp.Or(settings.AMIFamily, node.FamilyOfAMIType(group.AMIType))
	settings.RootVolumeGiB = cmp.Or(settings.RootVolumeGiB, group.DiskSizeGiB, dataVolumeGiB(launch, settings.AMIFamily))
	// The template may name a parameter, and the label is the image itself.
	settings.ImageID = live.Labels["eks.amazonaws.com/nodegroup-image"]
	// EKS caps pods only on its own images.
	settings.ManagedNodeGroup = settings.ManagedNodeGroup && launch.ImageID == ""

	modelled, err := modelGroup(live.InstanceTypes, catalog, settings)
	if err == nil {
		live.Node = &modelled
		// Nodes that EKS launches do not carry Karpenter's labels, and a tag must not promise them.
		carried := lo.OmitBy(modelled.Labels, func(key, _ string) bool { return strings.HasPrefix(key, "karpenter.") })
		live.AutoscalerTags, err = node.AutoscalerTags(lo.Assign(carried, live.Labels), live.Taints, modelled.Allocatable.Strings())
	}
	if err != nil {
		null := lo.Ternary(live.Node == nil, "node and autoscaler_tags are", "autoscaler_tags is")
		live.Warnings = []Warning{{"The node group cannot be modelled in full", fmt.Sprintf("For %q, %s null: %v.", group.Name, null, err)}}
	}
	return live
}

// dataVolumeGiB is 0 if the template does not say. A custom image's data
// device is unknown, unless there is only one.
func dataVolumeGiB(launch capacity.TemplateVersion, family node.AMIFamily) int64 {
	if family == node.Custom && len(launch.Volumes) == 1 {
		return lo.Values(launch.Volumes)[0]
	}
	return launch.Volumes[family.DataDevice()]
}

func modelGroup(typeNames []string, catalog *capacity.Catalog, settings node.Settings) (node.Node, error) {
	if len(typeNames) == 0 {
		return node.Node{}, errors.New("neither the group nor its launch template names an instance type")
	}
	nodes, err := lo.MapErr(typeNames, func(name string, _ int) (node.Node, error) {
		t := catalog.Type(name)
		if t == nil {
			return node.Node{}, fmt.Errorf("%s is not an instance type of %s", name, catalog.Region)
		}
		modelled, err := settings.Model(t)
		if err != nil {
			return modelled, fmt.Errorf("%s %w", name, err)
		}
		return modelled, nil
	})
	return node.Group(nodes), err
}
