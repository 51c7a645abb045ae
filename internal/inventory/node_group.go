package inventory

import (
	"cmp"
	"context"
	"fmt"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

type nodeGroupKey struct{ cluster, name string }

// nodeGroup returns nil if the group or its cluster does not exist.
func (r *Region) nodeGroup(ctx context.Context, key nodeGroupKey, argument string) (*capacity.NodeGroup, error) {
	return live(ctx, r, &r.nodeGroups, key, Need{"the node group", argument}, func(ctx context.Context) (*capacity.NodeGroup, error) {
		return r.client.NodeGroup(ctx, r.name, key.cluster, key.name)
	})
}

// NodeGroup answers ec2capacity_node_group.
func (r *Region) NodeGroup(ctx context.Context, cluster, name string, settings selection.Kubernetes) (*selection.LiveNodeGroup, error) {
	const argument = "node_group_name"
	var (
		group    *capacity.NodeGroup
		template *capacity.TemplateVersion
		catalog  = &capacity.Catalog{Region: r.name}
	)
	tasks := []task{func(ctx context.Context) (err error) {
		if group, err = r.nodeGroup(ctx, nodeGroupKey{cluster, name}, argument); group == nil {
			return cmp.Or[error](err, &selection.ArgumentError{Argument: argument, Message: fmt.Sprintf(
				"There is no node group %q in a cluster %q in %s. Check both names, which are case-sensitive, and the region.", name, cluster, r.name)})
		}
		if lo.IsNotEmpty(group.Template) {
			template, err = r.templateVersion(ctx, group.Template, argument)
		}
		return err
	}}
	if !r.offline() {
		tasks = append(tasks, into(&catalog.Types, r.listTypes))
	}
	if err := together(ctx, tasks...); err != nil {
		return nil, err
	}
	return selection.DescribeNodeGroup(*group, template, catalog, settings), nil
}
