package node

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

const eksPrefix = "eks.amazonaws.com/"

// NodeGroupLabels returns a managed node group's own labels and those that EKS
// adds, as far as they can be told. The template is nil if the group has none.
//
//nolint:revive // "Node group" is EKS's term, and Group means something else here.
func NodeGroupLabels(g capacity.NodeGroup, template *capacity.TemplateVersion) map[string]string {
	l := labelSet{}
	maps.Copy(l, g.Labels)
	version := lo.FromPtr(template)
	l.word(eksPrefix+"nodegroup", g.Name)
	l.word(eksPrefix+"capacityType", g.CapacityType)
	l.word(eksPrefix+"sourceLaunchTemplateId", cmp.Or(g.Template.ID, version.TemplateID))
	// Nodes carry a version's number, never $Latest or $Default.
	if !strings.HasPrefix(g.Template.Version, "$") {
		l.word(eksPrefix+"sourceLaunchTemplateVersion", g.Template.Version)
	}
	// A group with a custom image reports it as its release. A template can
	// name a parameter instead of an image.
	image, _ := lo.Find([]string{g.ReleaseVersion, version.ImageID}, func(id string) bool { return strings.HasPrefix(id, "ami-") })
	l.word(eksPrefix+"nodegroup-image", image)
	return l
}

// NodeGroupTaints returns a managed node group's taints, sorted, with their
// effects as Kubernetes spells them. An unknown effect stays as EKS gave it.
//
//nolint:revive // "Node group" is EKS's term, and Group means something else here.
func NodeGroupTaints(g capacity.NodeGroup) []capacity.Taint {
	taints := lo.Map(g.Taints, func(taint capacity.Taint, _ int) capacity.Taint {
		if effect, err := TaintEffects.Parse(taint.Effect); err == nil {
			taint.Effect = effect
		}
		return taint
	})
	slices.SortFunc(taints, func(a, b capacity.Taint) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect), cmp.Compare(a.Value, b.Value))
	})
	return taints
}
