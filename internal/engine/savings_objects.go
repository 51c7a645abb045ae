package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
)

// holdings is the objects of one region that the savings report covers.
type holdings struct {
	region  *inventory.Region
	members []member
	// managed counts the running instances that something else chooses the types of.
	managed int
	// deniedListings holds the IAM actions without which node groups could not be listed.
	deniedListings []string
	// prices says where the region's on-demand prices come from.
	prices inventory.Dated[capacity.OnDemandPrices]
}

// member is an object, and what AWS lists of it. One of instance, group and nodeGroup is set.
type member struct {
	*SavingsObject
	instance  *capacity.Instance
	group     *capacity.AutoScalingGroup
	nodeGroup *capacity.NodeGroup
	// running is a group's instances.
	running []*capacity.Instance
}

// managerTags mark the instances of a group, a fleet, EMR and Karpenter.
var managerTags = []string{
	capacity.AutoScalingGroupTag, capacity.FleetTag, "aws:ec2spot:fleet-request-id", "aws:elasticmapreduce:job-flow-id",
	"karpenter.sh/nodepool", "karpenter.sh/provisioner-name",
}

// EKS puts these on the Auto Scaling group of a node group.
const (
	clusterTag   = "eks:cluster-name"
	nodeGroupTag = "eks:nodegroup-name"
)

// listHoldings gives each running instance to one object at most: its node group, else its Auto Scaling group, else itself.
func listHoldings(ctx context.Context, region *inventory.Region, tags map[string]string) (*holdings, error) {
	h := &holdings{region: region}
	var instances []capacity.Instance
	var groups []capacity.AutoScalingGroup
	var nodeGroups []*capacity.NodeGroup
	err := inventory.Together(ctx,
		inventory.Into(&instances, func(ctx context.Context) ([]capacity.Instance, error) { return region.Instances(ctx, "") }),
		inventory.Into(&groups, func(ctx context.Context) ([]capacity.AutoScalingGroup, error) {
			return region.AutoScalingGroups(ctx, "")
		}),
		inventory.Into(&nodeGroups, h.listNodeGroups),
	)
	if err != nil {
		return nil, err
	}
	groups = lo.Reject(groups, func(g capacity.AutoScalingGroup, _ int) bool { return g.Deleting })
	running := h.addInstances(instances, groups, tags)
	ofNodeGroups := map[string]bool{}
	for _, g := range nodeGroups {
		maps.Copy(ofNodeGroups, lo.SliceToMap(g.AutoScalingGroups, func(name string) (string, bool) { return name, true }))
		if capacity.HasTags(g.Tags, tags) {
			own := lo.FlatMap(g.AutoScalingGroups, func(name string, _ int) []*capacity.Instance { return running[name] })
			h.add(member{nodeGroup: g, running: own}, SavingsObject{Kind: capacity.NodeGroupKind, Cluster: g.Cluster, Name: g.Name, ID: g.Cluster + ":" + g.Name})
		}
	}
	for i, g := range groups {
		if ofNodeGroups[g.Name] || !capacity.HasTags(g.Tags, tags) {
			continue
		}
		object := SavingsObject{Kind: capacity.AutoScalingGroupKind, Name: g.Name, ID: g.Name}
		if cluster, name := g.Tags[clusterTag], g.Tags[nodeGroupTag]; name != "" && len(h.deniedListings) > 0 {
			// EKS would undo a change to the group itself, so it stands for the node group that could not be read.
			object = SavingsObject{Kind: capacity.NodeGroupKind, Cluster: cluster, Name: name, ID: cluster + ":" + name}
		}
		h.add(member{group: &groups[i], running: running[g.Name]}, object)
	}
	return h, nil
}

func (h *holdings) add(m member, object SavingsObject) {
	object.Region = h.region.Name()
	// keep would take a * for a pattern.
	object.Ambiguous = object.Ambiguous || strings.TrimSpace(object.Name) == "" || strings.Contains(object.Name, "*")
	m.SavingsObject = &object
	h.members = append(h.members, m)
}

// addInstances adds those that stand alone, and returns the others by the name of their Auto Scaling group.
func (h *holdings) addInstances(instances []capacity.Instance, groups []capacity.AutoScalingGroup, tags map[string]string) map[string][]*capacity.Instance {
	ofGroup := lo.SliceToMap(groups, func(g capacity.AutoScalingGroup) (string, []*capacity.Instance) { return g.Name, nil })
	// keep finds stopped and managed instances too, so their names count.
	byName := map[string][]*capacity.Instance{}
	var alone []*capacity.Instance
	for n := range instances {
		i := &instances[n]
		if name := i.Tags[capacity.NameTag]; name != "" && !i.Gone() {
			byName[name] = append(byName[name], i)
		}
		switch group := i.Tags[capacity.AutoScalingGroupTag]; {
		case !i.Running():
		case lo.HasKey(ofGroup, group):
			ofGroup[group] = append(ofGroup[group], i)
		case !capacity.HasTags(i.Tags, tags):
		case i.Managed || slices.ContainsFunc(managerTags, func(key string) bool { return lo.HasKey(i.Tags, key) }):
			h.managed++
		default:
			alone = append(alone, i)
		}
	}
	ownTags := map[*capacity.Instance]inventory.Tag{}
	for _, namesakes := range byName {
		if len(namesakes) > 1 {
			maps.Copy(ownTags, tellApart(namesakes))
		}
	}
	for _, i := range alone {
		name := i.Tags[capacity.NameTag]
		h.add(member{instance: i}, SavingsObject{
			Kind: capacity.InstanceKind, Name: name, ID: i.ID, OwnTag: ownTags[i], Ambiguous: len(byName[name]) > 1 && !lo.HasKey(ownTags, i),
		})
	}
	return ofGroup
}

// tellApart returns, for each instance that has one, its first tag that none of the others has.
func tellApart(instances []*capacity.Instance) map[*capacity.Instance]inventory.Tag {
	counts := map[inventory.Tag]int{}
	for _, i := range instances {
		for key, value := range i.Tags {
			counts[inventory.Tag{Key: key, Value: value}]++
		}
	}
	own := map[*capacity.Instance]inventory.Tag{}
	for _, i := range instances {
		for _, key := range slices.Sorted(maps.Keys(i.Tags)) {
			if tag := (inventory.Tag{Key: key, Value: i.Tags[key]}); counts[tag] == 1 && tag.Value != "*" {
				own[i] = cmp.Or(own[i], tag)
			}
		}
	}
	return own
}

// listNodeGroups goes on without those that AWS denies, since many accounts have no use for EKS and no permission for it.
func (h *holdings) listNodeGroups(ctx context.Context) ([]*capacity.NodeGroup, error) {
	var denied denials
	defer func() { h.deniedListings = denied.actions() }()
	clusters, err := h.region.ClusterNames(ctx)
	if denied.note(err) != nil {
		return nil, err
	}
	groups, err := inventory.Each(ctx, clusters, func(ctx context.Context, cluster string) ([]*capacity.NodeGroup, error) {
		names, err := h.region.NodeGroupNames(ctx, cluster, "")
		if err != nil {
			return nil, denied.note(err)
		}
		return inventory.Each(ctx, names, func(ctx context.Context, name string) (*capacity.NodeGroup, error) {
			group, err := h.region.NodeGroup(ctx, cluster, name, "")
			return group, denied.note(err)
		})
	})
	return lo.Filter(lo.Flatten(groups), func(g *capacity.NodeGroup, _ int) bool { return g != nil && !slices.Contains(abandoned, g.Status) }), err
}
