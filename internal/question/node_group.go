package question

import (
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// NodeGroup is ec2capacity_node_group.
func NodeGroup() *Question[query.NodeGroup, *node.LiveGroup] {
	return &Question[query.NodeGroup, *node.LiveGroup]{
		Name:        "node_group",
		Description: "Reads a live EKS managed node group as Kubernetes sees it, with the tags that the cluster autoscaler needs to scale it from zero.",
		Arguments:   query.NodeGroupArguments(),
		results:     nodeGroupResults(),
		ask:         engine.NodeGroup,
		Warnings:    func(group *node.LiveGroup) []capacity.Warning { return group.Warnings },
	}
}

func nodeGroupResults() []field[*node.LiveGroup] {
	type group = *node.LiveGroup
	taint := objectOf(
		fieldOf("key", text, "Its key.", func(t capacity.Taint) string { return t.Key }),
		fieldOf("value", text, "Its value. Null if it has none.", func(t capacity.Taint) string { return t.Value }),
		fieldOf("effect", text, "One of "+node.TaintEffects.Markdown()+".", func(t capacity.Taint) string { return t.Effect }),
	)
	issue := objectOf(
		fieldOf("code", text, "EKS's code, such as `AsgInstanceLaunchFailures`.", func(i capacity.HealthIssue) string { return i.Code }),
		fieldOf("message", text, "EKS's message.", func(i capacity.HealthIssue) string { return i.Message }),
		fieldOf("resource_ids", texts, "What it concerns.", func(i capacity.HealthIssue) []string { return i.ResourceIDs }),
	)
	return []field[group]{
		fieldOf("labels", textMap, "The group's labels, with those that EKS adds.", func(g group) map[string]string { return g.Labels }),
		fieldOf("taints", listOf(taint), "Its taints, sorted, as Kubernetes spells them.", func(g group) []capacity.Taint { return g.Taints }),
		fieldOf("instance_types", texts, "Its types in order, or else its launch template's type.", func(g group) []string { return g.InstanceTypes }),
		fieldOf("capacity_type", text, "`ON_DEMAND`, `SPOT` or `CAPACITY_BLOCK`, as EKS spells it.", func(g group) string { return g.CapacityType }),
		fieldOf("ami_type", text, "Its AMI type, such as `AL2023_x86_64_STANDARD`.", func(g group) string { return g.AMIType }),
		fieldOf("subnet_ids", texts, "Its subnets, sorted.", func(g group) []string { return g.SubnetIDs }),
		fieldOf("autoscaling_group_names", texts, "The Auto Scaling groups behind it, sorted.", func(g group) []string { return g.AutoScalingGroups }),
		fieldOf("health_issues", listOf(issue), "What EKS reports as wrong. It can be empty while launches fail.", func(g group) []capacity.HealthIssue { return g.HealthIssues }),
		groupNodeField("if a type cannot be modelled, and a warning says why", func(g group) (*node.Node, string) { return g.Node, g.AMIType }),
		fieldOf("autoscaler_tags", orNull(textMap), "The cluster autoscaler's node-template tags for the group's labels, taints and allocatable resources. "+
			"Null if they cannot be worked out, and a warning says why.",
			func(g group) *map[string]string { return lo.Ternary(g.AutoscalerTags == nil, nil, &g.AutoscalerTags) }),
	}
}
