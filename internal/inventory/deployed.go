package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

type deployedListings struct {
	groups         once[[]capacity.AutoScalingGroup]
	templates      once[[]capacity.LaunchTemplate]
	versions       memo[capacity.TemplateRef, *capacity.TemplateVersion]
	nodeGroupNames memo[string, []string]
	nodeGroups     memo[nodeGroupKey, *capacity.NodeGroup]
	instances      memo[tag, []capacity.Instance]
	namedInstances memo[string, []capacity.Instance]
}

// finder looks up the object that a keep block names.
type finder struct {
	*Region
	keep     *selection.Keep
	argument string
	warnings []selection.Warning
	// owners are the tags that mark the object's instances.
	owners []tag
}

// deployed returns the choice that an object holds, or nil if there is no such object.
func (r *Region) deployed(ctx context.Context, keep *selection.Keep, withInstances bool) (*selection.Deployed, []selection.Warning, error) {
	f := &finder{Region: r, keep: keep, argument: "keep." + string(keep.Kind)}
	deployed, err := f.find(ctx)
	if err != nil || deployed == nil || !withInstances {
		return deployed, f.warnings, err
	}
	owned, err := each(ctx, f.owners, func(ctx context.Context, owner tag) ([]capacity.Instance, error) {
		return r.taggedInstances(ctx, owner, f.argument)
	})
	deployed.Instances = append(deployed.Instances, lo.Flatten(owned)...)
	return deployed, f.warnings, err
}

func (f *finder) find(ctx context.Context) (*selection.Deployed, error) {
	switch f.keep.Kind {
	case selection.KeepAutoScalingGroup:
		return f.autoScalingGroup(ctx)
	case selection.KeepNodeGroup:
		return f.managedNodeGroup(ctx)
	case selection.KeepLaunchTemplate:
		return f.launchTemplate(ctx)
	case selection.KeepInstance:
		return f.instance(ctx)
	}
	return &selection.Deployed{InstanceTypes: f.keep.InstanceTypes}, nil
}

// newest picks among the objects that match. Two exist while one replaces the other.
func newest[T any](f *finder, matches []T, identify func(T) (string, time.Time)) (T, bool) {
	slices.SortFunc(matches, func(a, b T) int {
		aName, aCreated := identify(a)
		bName, bCreated := identify(b)
		return cmp.Or(bCreated.Compare(aCreated), cmp.Compare(bName, aName))
	})
	if len(matches) > 1 {
		name, _ := identify(matches[0])
		f.warnings = append(f.warnings, selection.Warning{
			Summary: "Several objects match keep",
			Detail:  fmt.Sprintf("%d objects match the %s. The newest counts: %s.", len(matches), f.keep.Object(), name),
		})
	}
	return lo.First(matches)
}

// autoScalingGroups returns the groups of that name that are not being deleted.
func (r *Region) autoScalingGroups(ctx context.Context, name selection.ObjectName, argument string) ([]capacity.AutoScalingGroup, error) {
	groups, err := listing(ctx, r, &r.groups, Need{"Auto Scaling groups", argument}, (*awsapi.Client).AutoScalingGroups)
	return lo.Filter(groups, func(g capacity.AutoScalingGroup, _ int) bool { return !g.Deleting && name.Matches(g.Name) }), err
}

func (f *finder) autoScalingGroup(ctx context.Context) (*selection.Deployed, error) {
	groups, err := f.autoScalingGroups(ctx, f.keep.Name, f.argument)
	group, found := newest(f, groups, func(g capacity.AutoScalingGroup) (string, time.Time) { return g.Name, g.Created })
	if !found {
		return nil, err
	}
	f.owners = []tag{{awsapi.AutoScalingGroupTag, group.Name}}
	deployed := &selection.Deployed{InstanceTypes: group.InstanceTypes}
	switch {
	case len(group.InstanceTypes) > 0:
		return deployed, nil
	case group.AttributeBased:
		return deployed, f.unreadable(attributeBased)
	case group.Template == capacity.TemplateRef{}:
		return deployed, f.unreadable("uses a launch configuration, which keep does not read")
	}
	return deployed, f.follow(ctx, deployed, group.Template)
}

// abandoned holds the states of a node group that will never run again.
var abandoned = []string{"DELETING", "DELETE_FAILED", "CREATE_FAILED"}

func (f *finder) managedNodeGroup(ctx context.Context) (*selection.Deployed, error) {
	cluster, names := f.keep.Cluster, []string{string(f.keep.Name)}
	if _, generated := f.keep.Name.Prefix(); generated {
		all, err := live(ctx, f.Region, &f.nodeGroupNames, cluster, Need{"node groups", f.argument}, func(ctx context.Context) ([]string, error) {
			return f.client.NodeGroupNames(ctx, f.name, cluster)
		})
		if err != nil {
			return nil, err
		}
		names = lo.Filter(all, func(name string, _ int) bool { return f.keep.Name.Matches(name) })
	}
	groups, err := each(ctx, names, func(ctx context.Context, name string) (*capacity.NodeGroup, error) {
		return f.nodeGroup(ctx, nodeGroupKey{cluster, name}, f.argument)
	})
	if err != nil {
		return nil, err
	}
	groups = lo.Filter(groups, func(g *capacity.NodeGroup, _ int) bool { return g != nil && !slices.Contains(abandoned, g.Status) })
	group, found := newest(f, groups, func(g *capacity.NodeGroup) (string, time.Time) { return g.Name, g.Created })
	if !found {
		return nil, nil
	}
	f.owners = lo.Map(group.AutoScalingGroups, func(name string, _ int) tag { return tag{awsapi.AutoScalingGroupTag, name} })
	deployed := &selection.Deployed{InstanceTypes: group.InstanceTypes, EKSCapacityType: cmp.Or(group.CapacityType, "ON_DEMAND")}
	if len(group.InstanceTypes) > 0 || group.Template == (capacity.TemplateRef{}) {
		return deployed, nil
	}
	return deployed, f.follow(ctx, deployed, group.Template)
}

func (f *finder) launchTemplate(ctx context.Context) (*selection.Deployed, error) {
	templates, err := listing(ctx, f.Region, &f.templates, Need{"launch templates", f.argument}, (*awsapi.Client).LaunchTemplates)
	templates = lo.Filter(templates, func(t capacity.LaunchTemplate, _ int) bool { return f.keep.Name.Matches(t.Name) })
	template, found := newest(f, templates, func(t capacity.LaunchTemplate) (string, time.Time) { return t.Name, t.Created })
	if !found {
		return nil, err
	}
	f.owners = []tag{{awsapi.LaunchTemplateTag, template.ID}}
	deployed := &selection.Deployed{}
	return deployed, f.follow(ctx, deployed, capacity.TemplateRef{ID: template.ID, Version: "$Latest"})
}

func (f *finder) instance(ctx context.Context) (*selection.Deployed, error) {
	prefix, _ := f.keep.Name.Prefix()
	instances, err := live(ctx, f.Region, &f.namedInstances, prefix, Need{"instances", f.argument}, func(ctx context.Context) ([]capacity.Instance, error) {
		return f.client.InstancesNamed(ctx, f.name, prefix)
	})
	instances = lo.Filter(instances, func(i capacity.Instance, _ int) bool { return !i.Gone() && f.keep.Name.Matches(i.Tags[capacity.NameTag]) })
	switch len(instances) {
	case 0:
		return nil, err
	case 1:
		return selection.FromInstance(instances[0]), nil
	}
	ids := lo.Map(lo.Slice(instances, 0, 5), func(i capacity.Instance, _ int) string { return i.ID })
	return nil, &selection.ArgumentError{Argument: f.argument, Message: fmt.Sprintf(
		"%d instances have the Name %q (%s), so there is no telling which to keep. Give yours a Name of its own.",
		len(instances), f.keep.Name, strings.Join(ids, ", "))}
}

func (f *finder) follow(ctx context.Context, deployed *selection.Deployed, ref capacity.TemplateRef) error {
	version, err := f.templateVersion(ctx, ref, f.argument)
	if err != nil {
		return err
	}
	if version.AttributeBased {
		return f.unreadable(attributeBased)
	}
	deployed.FromTemplate(*version)
	return nil
}

// templateVersion reads a version that some object names, so its absence is an error.
func (r *Region) templateVersion(ctx context.Context, ref capacity.TemplateRef, argument string) (*capacity.TemplateVersion, error) {
	return live(ctx, r, &r.versions, ref, Need{"the launch template", argument}, func(ctx context.Context) (*capacity.TemplateVersion, error) {
		version, err := r.client.TemplateVersion(ctx, r.name, ref)
		if version == nil && err == nil {
			err = fmt.Errorf("version %s of launch template %s does not exist", cmp.Or(ref.Version, "$Default"), cmp.Or(ref.ID, ref.Name))
		}
		return version, err
	})
}

const attributeBased = "uses attribute-based selection (instance_requirements), so it lists no types"

// unreadable refuses to take an object that runs for one that is new, unless the user asks to start over.
func (f *finder) unreadable(why string) error {
	if f.keep.Reselect {
		return nil
	}
	return &selection.ArgumentError{Argument: f.argument, Message: fmt.Sprintf(
		"The %s %s. To move it to a list from this data source, set reselect = true for one apply.", f.keep.Object(), why)}
}
