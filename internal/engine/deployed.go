package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/keep"
)

// lookups says how to find each kind of object that keep looks up.
var lookups = map[*keep.Target]func(*finder, context.Context) (*keep.Deployed, error){
	keep.AutoScalingGroup: (*finder).autoScalingGroup,
	keep.NodeGroup:        (*finder).nodeGroup,
	keep.LaunchTemplate:   (*finder).launchTemplate,
	keep.Instance:         (*finder).instance,
}

// finder looks up the object that a keep block names.
type finder struct {
	region   *inventory.Region
	request  *keep.Request
	argument string
	// subnetIDs is those that the data source was given.
	subnetIDs []string
	// search is how the name matched.
	search keep.Search
	// owners are the tags that mark the object's instances.
	owners []inventory.Tag
}

// findDeployed returns the choice that the object holds, if there is such an object.
func findDeployed(ctx context.Context, region *inventory.Region, query *OfferingsQuery, withInstances bool) (keep.Found, error) {
	if !query.Keep.LookedUp {
		return keep.Found{Deployed: &keep.Deployed{InstanceTypes: query.Keep.InstanceTypes}}, nil
	}
	f := &finder{region: region, request: query.Keep, argument: "keep." + query.Keep.Argument}
	if query.Keep.Name.IsPattern() {
		subnets, err := readSubnets(ctx, region, query.Place)
		if err != nil {
			return keep.Found{}, err
		}
		f.subnetIDs = query.Place.MatchingSubnetIDs(subnets)
	}
	deployed, err := lookups[query.Keep.Target](f, ctx)
	if err == nil && deployed != nil && withInstances {
		var owned []capacity.Instance
		owned, err = region.InstancesOf(ctx, f.argument, f.owners...)
		deployed.Instances = append(deployed.Instances, owned...)
	}
	return keep.Found{Deployed: deployed, Search: f.search}, err
}

// pick returns the newest of the objects that the keep block names.
func pick[T any](f *finder, objects []T, identify func(T) keep.Identity) (T, bool) {
	f.search = f.request.Search(lo.Map(objects, func(object T, _ int) keep.Identity { return identify(object) }), f.subnetIDs)
	newest, found := lo.First(f.search.Matches)
	return lo.Find(objects, func(object T) bool {
		identity := identify(object)
		return found && identity.Name == newest.Name && identity.ID == newest.ID
	})
}

func (f *finder) autoScalingGroup(ctx context.Context) (*keep.Deployed, error) {
	groups, err := f.region.AutoScalingGroups(ctx, f.argument)
	groups = lo.Reject(groups, func(g capacity.AutoScalingGroup, _ int) bool { return g.Deleting })
	group, found := pick(f, groups, func(g capacity.AutoScalingGroup) keep.Identity {
		return keep.Identity{Name: g.Name, Created: g.Created, Tags: g.Tags, SubnetIDs: g.SubnetIDs}
	})
	if !found {
		return nil, err
	}
	f.owners = []inventory.Tag{{Key: capacity.AutoScalingGroupTag, Value: group.Name}}
	deployed := &keep.Deployed{Name: group.Name, InstanceTypes: group.InstanceTypes, Weights: group.Weights, Markets: group.Markets, Size: &group.Size}
	switch {
	case len(group.InstanceTypes) > 0:
		err = f.followForAdopt(ctx, deployed, cmp.Or(group.OwnTemplates[group.InstanceTypes[0]], group.Template))
	case group.AttributeBased:
		return deployed, f.unreadable(attributeBased)
	case group.Template == capacity.TemplateRef{}:
		return deployed, f.unreadable("uses a launch configuration, which keep does not read")
	default:
		err = f.follow(ctx, deployed, group.Template)
	}
	if f.request.Adopt {
		deployed.AdoptTargets(group.ReservationTargets)
	}
	return deployed, err
}

// abandoned holds the states of a node group that will never run again.
var abandoned = []string{"DELETING", "DELETE_FAILED", "CREATE_FAILED"}

func (f *finder) nodeGroup(ctx context.Context) (*keep.Deployed, error) {
	cluster, names := f.request.Cluster, []string{string(f.request.Name)}
	if f.request.Name.IsPattern() {
		all, err := f.region.NodeGroupNames(ctx, cluster, f.argument)
		if err != nil {
			return nil, err
		}
		names = lo.Filter(all, func(name string, _ int) bool { return f.request.Names(name) })
	}
	groups, err := inventory.Each(ctx, names, func(ctx context.Context, name string) (*capacity.NodeGroup, error) {
		return f.region.NodeGroup(ctx, cluster, name, f.argument)
	})
	if err != nil {
		return nil, err
	}
	groups = lo.Filter(groups, func(g *capacity.NodeGroup, _ int) bool { return g != nil && !slices.Contains(abandoned, g.Status) })
	group, found := pick(f, groups, func(g *capacity.NodeGroup) keep.Identity {
		return keep.Identity{Name: g.Name, Created: g.Created, Tags: g.Tags, SubnetIDs: g.SubnetIDs}
	})
	if !found {
		return nil, f.suggestNodeGroups(ctx)
	}
	f.owners = lo.Map(group.AutoScalingGroups, func(name string, _ int) inventory.Tag {
		return inventory.Tag{Key: capacity.AutoScalingGroupTag, Value: name}
	})
	deployed := &keep.Deployed{
		Name: group.Name, InstanceTypes: group.InstanceTypes, Size: &group.Size,
		EKSCapacityType: cmp.Or(group.CapacityType, "ON_DEMAND"), AMIType: group.AMIType, DataVolumeGiB: group.DiskSizeGiB,
	}
	if len(group.InstanceTypes) > 0 || group.Template == (capacity.TemplateRef{}) {
		return deployed, f.followForAdopt(ctx, deployed, group.Template)
	}
	return deployed, f.follow(ctx, deployed, group.Template)
}

// suggestNodeGroups looks for near misses. An exact name has never needed the permission to list, so a denial only costs the hint.
func (f *finder) suggestNodeGroups(ctx context.Context) error {
	names, err := f.region.NodeGroupNames(ctx, f.request.Cluster, f.argument)
	if inventory.DeniedAction(err) != "" {
		return nil
	}
	f.search.NearMisses = f.request.NearMisses(names)
	return err
}

func (f *finder) launchTemplate(ctx context.Context) (*keep.Deployed, error) {
	templates, err := f.region.LaunchTemplates(ctx, f.argument)
	template, found := pick(f, templates, func(t capacity.LaunchTemplate) keep.Identity {
		return keep.Identity{Name: t.Name, Created: t.Created, Tags: t.Tags}
	})
	if !found {
		return nil, err
	}
	f.owners = []inventory.Tag{{Key: capacity.LaunchTemplateTag, Value: template.ID}}
	deployed := &keep.Deployed{Name: template.Name}
	return deployed, f.follow(ctx, deployed, capacity.TemplateRef{ID: template.ID, Version: "$Latest"})
}

func (f *finder) instance(ctx context.Context) (*keep.Deployed, error) {
	all, err := f.region.Instances(ctx, f.argument)
	instance, found := pick(f, lo.Reject(all, func(i capacity.Instance, _ int) bool { return i.Gone() }), func(i capacity.Instance) keep.Identity {
		return keep.Identity{ID: i.ID, Name: i.Tags[capacity.NameTag], Tags: i.Tags}
	})
	if !found {
		return nil, err
	}
	if matches := f.search.Matches; len(matches) > 1 {
		ids := lo.Map(lo.Slice(matches, 0, 5), func(i keep.Identity, _ int) string { return i.ID })
		return nil, capacity.InvalidArgument(f.argument, "%d instances have the Name %q (%s), so there is no telling which to keep. Give yours a Name of its own, or set keep.tags.",
			len(matches), f.request.Name, strings.Join(ids, ", "))
	}
	return keep.FromInstance(instance), nil
}

// follow adds what the object's launch template fixes.
func (f *finder) follow(ctx context.Context, deployed *keep.Deployed, ref capacity.TemplateRef) error {
	version, err := f.region.TemplateVersion(ctx, ref, f.argument)
	if err != nil {
		return err
	}
	if version.AttributeBased {
		return f.unreadable(attributeBased)
	}
	deployed.FromTemplate(*version)
	return nil
}

// followForAdopt adds the reservation and the disk from the template of a group that has its own list.
func (f *finder) followForAdopt(ctx context.Context, deployed *keep.Deployed, ref capacity.TemplateRef) error {
	if !f.request.Adopt || ref == (capacity.TemplateRef{}) {
		return nil
	}
	version, err := f.region.TemplateVersion(ctx, ref, f.argument)
	if err != nil {
		return lo.Ternary(inventory.IsDeletedTemplate(err), nil, err)
	}
	deployed.AdoptTemplate(*version)
	return nil
}

const attributeBased = "uses attribute-based selection (instance_requirements), so it lists no types"

// unreadable fails the plan, unless the user asks to start over. Otherwise a running object would be taken for a new one.
func (f *finder) unreadable(why string) error {
	if f.request.Reselect {
		return nil
	}
	return capacity.InvalidArgument(f.argument, "The %s %s. To move it to a list from this data source, set reselect = true for one apply.", f.request.Object(), why)
}
