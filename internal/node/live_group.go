package node

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// NotModelled is the kind of warning for a node group whose nodes or tags cannot be worked out.
const NotModelled capacity.WarningKind = "not_modelled"

// LiveGroup is a node group as Kubernetes would see it.
type LiveGroup struct {
	// NodeGroup has its labels completed, its taints in Kubernetes' spelling, and its template's type if it lists none.
	capacity.NodeGroup
	// Node and AutoscalerTags are nil if they cannot be worked out; a warning says why.
	Node           *Node
	AutoscalerTags map[string]string
	Warnings       []capacity.Warning
}

// DescribeGroup models a live group's nodes. What the settings leave unset
// comes from the group and its launch template, which may be nil.
func DescribeGroup(group capacity.NodeGroup, template *capacity.TemplateVersion, catalog *capacity.Catalog, settings Settings) *LiveGroup {
	live := &LiveGroup{NodeGroup: group}
	live.Labels, live.Taints = NodeGroupLabels(group, template), NodeGroupTaints(group)
	launch := lo.FromPtr(template)
	if len(group.InstanceTypes) == 0 {
		live.InstanceTypes = lo.Compact([]string{launch.InstanceType})
	}
	settings.Estimate, settings.Launch = cmp.Or(settings.Estimate, Measured), &launch.Launch
	settings.AMIFamily = cmp.Or(settings.AMIFamily, FamilyOfAMIType(group.AMIType))
	settings.RootVolumeGiB = cmp.Or(settings.RootVolumeGiB, group.DiskSizeGiB, DataVolumeGiB(launch, settings.AMIFamily))
	// The template may name a parameter, and the label is the image itself.
	settings.ImageID = live.Labels["eks.amazonaws.com/nodegroup-image"]
	// EKS caps pods only on its own images.
	settings.ManagedNodeGroup = settings.ManagedNodeGroup && launch.ImageID == ""

	live.Warnings = settings.Warnings()
	modelled, err := modelGroup(live.InstanceTypes, catalog, settings)
	if err == nil {
		live.Node = &modelled
		live.AutoscalerTags, err = AutoscalerTags(lo.Assign(modelled.Labels, live.Labels), live.Taints, modelled.Allocatable.Strings())
	}
	if err != nil {
		null := lo.Ternary(live.Node == nil, "node and autoscaler_tags are", "autoscaler_tags is")
		live.Warnings = append(live.Warnings, NotModelled.Warn(
			fmt.Sprintf("Node group %q cannot be modelled in full", group.Name), "Its %s null: %v.", null, err))
	}
	return live
}

// DataVolumeGiB is the size of the volume that holds ephemeral storage, or 0 if the
// template does not say. A custom image's data device is unknown, unless there is only one.
func DataVolumeGiB(launch capacity.TemplateVersion, family AMIFamily) int64 {
	if family == Custom && len(launch.Volumes) == 1 {
		return lo.Values(launch.Volumes)[0]
	}
	return launch.Volumes[family.DataDevice()]
}

func modelGroup(typeNames []string, catalog *capacity.Catalog, settings Settings) (Node, error) {
	if len(typeNames) == 0 {
		return Node{}, errors.New("neither the group nor its launch template names an instance type")
	}
	nodes, err := lo.MapErr(typeNames, func(name string, _ int) (Node, error) {
		t := catalog.Type(name)
		if t == nil {
			return Node{}, fmt.Errorf("%s is not an instance type of %s", name, catalog.Region)
		}
		modelled, err := settings.Model(t)
		if err != nil {
			return modelled, fmt.Errorf("%s %w", name, err)
		}
		return modelled, nil
	})
	return Group(nodes), err
}
