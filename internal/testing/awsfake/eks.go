package awsfake

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func clusterNodeGroups(c *call) ([]capacity.NodeGroup, *refusal) {
	cluster := c.Params.Get("clusterName")
	groups := lo.Filter(c.view.NodeGroups, func(g capacity.NodeGroup, _ int) bool { return g.Cluster == cluster })
	if len(groups) == 0 && !slices.Contains(c.view.Clusters, cluster) {
		return nil, &refusal{http.StatusNotFound, "ResourceNotFoundException", "No cluster found for name: " + cluster + "."}
	}
	return groups, nil
}

func describeCluster(c *call) (string, *refusal) {
	name := c.Params.Get("clusterName")
	_, refused := clusterNodeGroups(c)
	family := lo.Ternary(slices.Contains(c.view.IPv6Clusters, name), "ipv6", "ipv4")
	return object{"cluster": object{"name": name, "status": "ACTIVE", "kubernetesNetworkConfig": object{"ipFamily": family}}}.String(), refused
}

func listClusters(c *call) (string, *refusal) {
	p, refused := c.page(pageSizes{least: 1, most: 100, usual: 100}, func() listing {
		names := lo.Union(c.view.Clusters, lo.Map(c.view.NodeGroups, func(g capacity.NodeGroup, _ int) string { return g.Cluster }))
		return listOf(shuffled(c.view, names, func(name string) string { return name }), toJSON[string])
	})
	return p.json("clusters", "nextToken"), refused
}

func listNodeGroups(c *call) (string, *refusal) {
	p, refused := c.page(pageSizes{least: 1, most: 100, usual: 100}, func() listing {
		groups, refused := clusterNodeGroups(c)
		if refused != nil {
			return listing{refused: refused}
		}
		groups = shuffled(c.view, groups, func(g capacity.NodeGroup) string { return g.Name })
		return listOf(groups, func(g capacity.NodeGroup) string { return toJSON(g.Name) })
	})
	return p.json("nodegroups", "nextToken"), refused
}

func describeNodeGroup(c *call) (string, *refusal) {
	groups, refused := clusterNodeGroups(c)
	name := c.Params.Get("nodegroupName")
	group, found := lo.Find(groups, func(g capacity.NodeGroup) bool { return g.Name == name })
	if !found {
		return "", cmp.Or(refused, &refusal{http.StatusNotFound, "ResourceNotFoundException", "No node group found for name: " + name + "."})
	}
	return object{"nodegroup": renderNodeGroup(c, group)}.String(), nil
}

func renderNodeGroup(c *call, g capacity.NodeGroup) object {
	taints := shuffled(c.view, g.Taints, func(t capacity.Taint) string { return t.Key + t.Effect })
	issues := shuffled(c.view, g.HealthIssues, func(i capacity.HealthIssue) string { return i.Code + i.Message })
	group := object{
		"clusterName": g.Cluster, "nodegroupName": g.Name, "nodegroupArn": c.arn("nodegroup/" + g.Cluster + "/" + g.Name + "/" + requestID),
		"createdAt": epochSeconds(c.orStart(g.Created)), "status": cmp.Or(g.Status, "ACTIVE"),
		"capacityType": cmp.Or(g.CapacityType, "ON_DEMAND"), "amiType": g.AMIType, "releaseVersion": g.ReleaseVersion,
		// The order of types is the user's, so it is not shuffled.
		"instanceTypes": g.InstanceTypes,
		"subnets":       shuffled(c.view, g.SubnetIDs, func(id string) string { return id }),
		"scalingConfig": object{"minSize": g.Size.Min, "maxSize": g.Size.Max, "desiredSize": g.Size.Desired},
		"tags":          g.Tags,
		"diskSize":      lo.EmptyableToPtr(g.DiskSizeGiB),
		"labels":        g.Labels,
		"taints": lo.Map(taints, func(t capacity.Taint, _ int) object {
			return object{"key": t.Key, "value": t.Value, "effect": t.Effect}.compact()
		}),
		"resources": object{"autoScalingGroups": lo.Map(g.AutoScalingGroups, func(name string, _ int) object { return object{"name": name} })},
		"health": object{"issues": lo.Map(issues, func(i capacity.HealthIssue, _ int) object {
			return object{"code": i.Code, "message": i.Message, "resourceIds": i.ResourceIDs}
		})},
	}
	if g.Template != (capacity.TemplateRef{}) {
		ref := c.view.completeRef(g.Template)
		group["launchTemplate"] = object{"id": ref.ID, "name": ref.Name, "version": ref.Version}.compact()
	}
	return group.compact()
}
