package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// lookups has, for each kind of object, the function that finds one and fills in its record. It returns nil if there is none.
var lookups = map[capacity.ObjectKind]func(*finder, context.Context) (*capacity.Deployed, error){
	capacity.AutoScalingGroupKind: (*finder).autoScalingGroup,
	capacity.NodeGroupKind:        (*finder).nodeGroup,
	capacity.LaunchTemplateKind:   (*finder).launchTemplate,
	capacity.InstanceKind:         (*finder).instance,
	capacity.TypeListKind:         (*finder).typeList,
}

// finder looks up the object that a keep block names.
type finder struct {
	region   *inventory.Region
	keep     *query.Keep
	argument string
	// subnetIDs is those that the data source was given.
	subnetIDs []string
	// search is how the name matched.
	search resolve.Search
	// owners are the tags that mark the object's instances.
	owners []inventory.Tag
	// sources are the ways in which it starts instances, and cluster is that of a node group.
	sources []launchSource
	cluster string
	denied  denials
}

// object is the outcome of looking up what a keep block names.
type object struct {
	// deployed is nil if there is no such object.
	deployed *capacity.Deployed
	search   resolve.Search
	// reservation is the one that it targets, if reservations are wanted.
	reservation *capacity.Reservation
}

func findDeployed(ctx context.Context, region *inventory.Region, q *query.Offerings) (found object, err error) {
	if q.Keep == nil {
		return found, nil
	}
	f := &finder{region: region, keep: q.Keep, argument: "keep." + q.Keep.Argument()}
	if q.Keep.Name.IsPattern() {
		subnets, err := readSubnets(ctx, region, q.Place)
		if err != nil {
			return found, err
		}
		f.subnetIDs = resolve.MatchingSubnetIDs(q.Place, subnets)
	}
	found.deployed, err = lookups[q.Keep.Kind](f, ctx)
	if found.search = f.search; err != nil || found.deployed == nil {
		return found, err
	}
	return f.complete(ctx, q, found)
}

// complete reads what an object's own record only refers to.
func (f *finder) complete(ctx context.Context, q *query.Offerings, found object) (object, error) {
	reserved := resolve.PurchaseOf(q, resolve.Facts{Deployed: found.deployed}).Wants(capacity.Reserved)
	tasks := steps{func(ctx context.Context) error { return f.readSurroundings(ctx, found.deployed) }}
	tasks.add(reserved || q.CheckQuotas, func(ctx context.Context) error {
		launched, err := f.region.InstancesOf(ctx, f.argument, f.owners...)
		found.deployed.Instances = append(found.deployed.Instances, launched...)
		return err
	})
	tasks.add(reserved && found.deployed.Purchase.TargetsReservation(), func(ctx context.Context) (err error) {
		found.reservation, err = targetedReservation(ctx, f.region, found.deployed, f.argument)
		return err
	})
	err := inventory.Together(ctx, tasks...)
	return found, err
}

func (f *finder) typeList(context.Context) (*capacity.Deployed, error) {
	return &capacity.Deployed{InstanceTypes: f.keep.InstanceTypes}, nil
}

// pick returns the newest of the objects that the keep block names.
func pick[T any](f *finder, objects []T, identify func(T) resolve.Identity) (T, bool) {
	f.search = resolve.Find(f.keep, lo.Map(objects, func(object T, _ int) resolve.Identity { return identify(object) }), f.subnetIDs)
	newest, found := lo.First(f.search.Matches)
	return lo.Find(objects, func(object T) bool {
		identity := identify(object)
		return found && identity.Name == newest.Name && identity.ID == newest.ID
	})
}

func (f *finder) autoScalingGroup(ctx context.Context) (*capacity.Deployed, error) {
	groups, err := f.region.AutoScalingGroups(ctx, f.argument)
	groups = lo.Reject(groups, func(g capacity.AutoScalingGroup, _ int) bool { return g.Deleting })
	group, found := pick(f, groups, func(g capacity.AutoScalingGroup) resolve.Identity {
		return resolve.Identity{Name: g.Name, Created: g.Created, Tags: g.Tags, SubnetIDs: g.SubnetIDs}
	})
	if !found {
		return nil, err
	}
	return f.ofGroup(ctx, group)
}

func (f *finder) ofGroup(ctx context.Context, group capacity.AutoScalingGroup) (*capacity.Deployed, error) {
	f.owners = []inventory.Tag{{Key: capacity.AutoScalingGroupTag, Value: group.Name}}
	deployed := &capacity.Deployed{
		Name: group.Name, InstanceTypes: group.InstanceTypes, Weights: group.Weights, Size: &group.Size, Purchase: group.Purchase(),
		Zones: group.Zones, SubnetIDs: group.SubnetIDs, DesiredCapacityType: group.DesiredCapacityType,
	}
	f.sources = groupSources(group)
	switch {
	case group.DesiredCapacityType == "memory-mib" && f.keep.Reselect && f.keep.Adopt:
		return nil, capacity.InvalidArgument("keep.reselect", "The %s counts its size in MiB, which the weights of a list cannot, since they end at 999. "+
			`For this apply, set adopt = false and capacity_unit = "memory_gib", and divide the group's sizes by 1024.`, f.keep.Object())
	case len(group.InstanceTypes) == 0 && group.AttributeBased:
		return deployed, f.unreadable(attributeBased)
	case len(group.InstanceTypes) == 0 && group.Template == capacity.TemplateRef{}:
		return deployed, f.unreadable("uses a launch configuration, which keep does not read")
	}
	if err := f.follow(ctx, deployed, cmp.Or(group.OwnTemplates[lo.FirstOrEmpty(group.InstanceTypes)], group.Template)); err != nil {
		return nil, err
	}
	// The reservations that the group itself targets take the place of its template's. With several, it is tied to none.
	switch targets := group.ReservationTargets; {
	case len(targets) > 1:
		deployed.Target("", "")
	case len(targets) == 1 && strings.HasPrefix(targets[0], "arn:"):
		deployed.Target("", targets[0])
	case len(targets) == 1:
		deployed.Target(targets[0], "")
	}
	return deployed, nil
}

// abandoned holds the states of a node group that will never run again.
var abandoned = []string{"DELETING", "DELETE_FAILED", "CREATE_FAILED"}

func (f *finder) nodeGroup(ctx context.Context) (*capacity.Deployed, error) {
	cluster, names := f.keep.Cluster, []string{string(f.keep.Name)}
	if f.keep.Name.IsPattern() {
		all, err := f.region.NodeGroupNames(ctx, cluster, f.argument)
		if err != nil {
			return nil, err
		}
		names = lo.Filter(all, func(name string, _ int) bool { return f.keep.Names(name) })
	}
	groups, err := inventory.Each(ctx, names, func(ctx context.Context, name string) (*capacity.NodeGroup, error) {
		return f.region.NodeGroup(ctx, cluster, name, f.argument)
	})
	if err != nil {
		return nil, err
	}
	groups = lo.Filter(groups, func(g *capacity.NodeGroup, _ int) bool { return g != nil && !slices.Contains(abandoned, g.Status) })
	group, found := pick(f, groups, func(g *capacity.NodeGroup) resolve.Identity {
		return resolve.Identity{Name: g.Name, Created: g.Created, Tags: g.Tags, SubnetIDs: g.SubnetIDs}
	})
	if !found {
		return nil, f.suggestNodeGroups(ctx)
	}
	return f.ofNodeGroup(ctx, group)
}

func (f *finder) ofNodeGroup(ctx context.Context, group *capacity.NodeGroup) (*capacity.Deployed, error) {
	f.owners = lo.Map(group.AutoScalingGroups, func(name string, _ int) inventory.Tag {
		return inventory.Tag{Key: capacity.AutoScalingGroupTag, Value: name}
	})
	deployed := &capacity.Deployed{
		Name: group.Name, InstanceTypes: group.InstanceTypes, Size: &group.Size, SubnetIDs: group.SubnetIDs,
		Purchase: new(capacity.PurchaseAs(group.CapacityType)), AMIType: group.AMIType, DataVolumeGiB: group.DiskSizeGiB,
	}
	f.sources, f.cluster = []launchSource{{template: group.Template}}, group.Cluster
	return deployed, f.follow(ctx, deployed, group.Template)
}

// suggestNodeGroups looks for near misses. An exact name has never needed the permission to list, so a denial only costs the hint.
func (f *finder) suggestNodeGroups(ctx context.Context) error {
	names, err := f.region.NodeGroupNames(ctx, f.keep.Cluster, f.argument)
	if inventory.DeniedAction(err) != "" {
		return nil
	}
	// Without tags in the listing, a near miss may be someone else's group, so with keep.tags it is only a hint.
	named := resolve.Find(f.keep, lo.Map(names, func(name string, _ int) resolve.Identity { return resolve.Identity{Name: name} }), nil)
	f.search.NearMisses, f.search.Meant = named.NearMisses, named.Meant
	return err
}

func (f *finder) launchTemplate(ctx context.Context) (*capacity.Deployed, error) {
	templates, err := f.region.LaunchTemplates(ctx, f.argument)
	template, found := pick(f, templates, func(t capacity.LaunchTemplate) resolve.Identity {
		return resolve.Identity{Name: t.Name, Created: t.Created, Tags: t.Tags}
	})
	if !found {
		return nil, err
	}
	f.owners = []inventory.Tag{{Key: capacity.LaunchTemplateTag, Value: template.ID}}
	deployed := &capacity.Deployed{Name: template.Name, Purchase: new(capacity.PurchaseAs(""))}
	latest := capacity.TemplateRef{ID: template.ID, Version: "$Latest"}
	f.sources = []launchSource{{template: latest}}
	return deployed, f.follow(ctx, deployed, latest)
}

func (f *finder) instance(ctx context.Context) (*capacity.Deployed, error) {
	all, err := f.region.Instances(ctx, f.argument)
	instance, found := pick(f, lo.Reject(all, func(i capacity.Instance, _ int) bool { return i.Gone() }), func(i capacity.Instance) resolve.Identity {
		return resolve.Identity{ID: i.ID, Name: i.Tags[capacity.NameTag], Tags: i.Tags}
	})
	if !found {
		return nil, err
	}
	if matches := f.search.Matches; len(matches) > 1 {
		ids := lo.Map(lo.Slice(matches, 0, 5), func(i resolve.Identity, _ int) string { return i.ID })
		return nil, capacity.InvalidArgument(f.argument, "%d instances have the Name %q (%s), so there is no telling which to keep. Give yours a Name of its own, or set keep.tags.",
			len(matches), f.keep.Name, strings.Join(ids, ", "))
	}
	return f.ofInstance(&instance), nil
}

func (f *finder) ofInstance(instance *capacity.Instance) *capacity.Deployed {
	f.sources = []launchSource{{instance: instance}}
	return instance.Deployed()
}

// follow adds what the object's launch template fixes. A group with a list of its own can do without a template
// that has been deleted, or that AWS denies, which readLauncher then notes.
func (f *finder) follow(ctx context.Context, deployed *capacity.Deployed, ref capacity.TemplateRef) error {
	if ref == (capacity.TemplateRef{}) {
		return nil
	}
	ownList := len(deployed.InstanceTypes) > 0
	version, err := f.region.TemplateVersion(ctx, ref, f.argument)
	switch {
	case err != nil:
		return lo.Ternary(ownList && (inventory.IsDeletedTemplate(err) || inventory.DeniedAction(err) != ""), nil, err)
	case version.AttributeBased && !ownList:
		return f.unreadable(attributeBased)
	}
	deployed.LaunchFrom(*version)
	if deployed.AMIType != "" {
		deployed.DataVolumeGiB = cmp.Or(deployed.DataVolumeGiB, node.DataVolumeGiB(*version, node.FamilyOfAMIType(deployed.AMIType)))
	}
	return nil
}

const attributeBased = "uses attribute-based selection (instance_requirements), so it lists no types"

// unreadable fails the plan, unless the user asks to start over. Otherwise a running object would be taken for a new one.
func (f *finder) unreadable(why string) error {
	if f.keep.Reselect {
		return nil
	}
	return &NoListError{why, capacity.InvalidArgument(f.argument, "The %s %s. To move it to a list from this data source, set reselect = true for one apply.", f.keep.Object(), why)}
}

// NoListError is an object that has no list of types for keep to hold.
type NoListError struct {
	// Why can follow the object's name.
	Why string
	error
}

func (e *NoListError) Unwrap() error { return e.error }

// targetedReservation returns the one that an object names, or a member of its type in the group that it names, or nil.
// An active member comes before one that is yet to begin.
func targetedReservation(ctx context.Context, region *inventory.Region, deployed *capacity.Deployed, argument string) (*capacity.Reservation, error) {
	own := deployed.Purchase
	all, err := region.Reservations(ctx, argument)
	if err != nil {
		return nil, err
	}
	rules := query.ReservationRules{Selectors: []query.ReservationSelector{{ID: own.ReservationID, GroupARN: own.ReservationGroupARN}}}
	targeted := func(r *capacity.Reservation) bool {
		return rules.Selects(r) && (own.ReservationID != "" || ((r.State == "active" || r.State == "scheduled") && slices.Contains(deployed.InstanceTypes, r.InstanceType)))
	}
	// A denial is reported later, by readHeldGroup.
	groups, err := region.ReservationGroups(ctx, filter.NeedGroups(rules.Selectors, all, targeted), argument)
	found := lo.Filter(filter.WithGroups(all, groups), func(r *capacity.Reservation, _ int) bool { return targeted(r) })
	soonest := lo.MinBy(found, func(a, b *capacity.Reservation) bool { return a.Start.Before(b.Start) })
	return lo.FindOrElse(found, soonest, func(r *capacity.Reservation) bool { return r.State == "active" }), lo.Ternary(inventory.DeniedAction(err) == "", err, nil)
}
