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
	settings.RootVolumeGiB = cmp.Or(settings.RootVolumeGiB, group.DiskSizeGiB, launch.Volumes[settings.AMIFamily.DataDevice()])
	settings.ImageID = launch.ImageID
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
		live.Warnings = []Warning{{"The node group cannot be modelled in full", fmt.Sprintf("autoscaler_tags of %q is null: %v.", group.Name, err)}}
	}
	return live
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
