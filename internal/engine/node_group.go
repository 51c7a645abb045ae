package engine

import (
	"cmp"
	"context"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// NodeGroup answers ec2capacity_node_group.
func NodeGroup(ctx context.Context, facts *inventory.Inventory, regionName string, q *query.NodeGroup) (*node.LiveGroup, error) {
	const argument = "node_group_name"
	region := facts.Region(regionName)
	group, err := region.NodeGroup(ctx, q.Cluster, q.Name, argument)
	if group == nil {
		return nil, cmp.Or(err, capacity.InvalidArgument(argument,
			"There is no node group %q in a cluster %q in %s. Check both names, which are case-sensitive, and the region.", q.Name, q.Cluster, regionName))
	}
	var template *capacity.TemplateVersion
	if lo.IsNotEmpty(group.Template) {
		if template, err = region.TemplateVersion(ctx, group.Template, argument); err != nil {
			return nil, err
		}
	}
	types, err := region.NamedTypes(ctx, lo.Compact(lo.Union(group.InstanceTypes, []string{lo.FromPtr(template).InstanceType})))
	if err != nil {
		return nil, err
	}
	return node.DescribeGroup(*group, template, &capacity.Catalog{Region: regionName, Types: types}, q.Settings), nil
}
