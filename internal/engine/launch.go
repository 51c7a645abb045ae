package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// launchSource is one way in which an object starts instances, as the object itself names it.
type launchSource struct {
	// types holds the deployed ones that launch this way. The first source has all that no other claims.
	types []string
	// template is zero for an instance, and for a node group that has none.
	template capacity.TemplateRef
	instance *capacity.Instance
	// A group can set these over its template.
	imageID, placementGroup string
	hibernates              bool
}

// groupSources puts the group's own template first, whether or not a type uses it.
func groupSources(g capacity.AutoScalingGroup) []launchSource {
	sources := []launchSource{{template: g.Template, placementGroup: g.PlacementGroup, hibernates: g.Hibernates}}
	for _, name := range g.InstanceTypes {
		own := sources[0]
		own.template, own.imageID = cmp.Or(g.OwnTemplates[name], g.Template), g.OwnImages[name]
		switch i := slices.IndexFunc(sources, func(s launchSource) bool { return s.template == own.template && s.imageID == own.imageID }); {
		case i < 0:
			own.types = []string{name}
			sources = append(sources, own)
		case i > 0:
			sources[i].types = append(sources[i].types, name)
		}
	}
	return sources
}

// needReads returns the tasks that add to an object what its launches need.
func (f *finder) needReads(d *capacity.Deployed) (tasks steps) {
	if !f.keep.Adopt || len(f.sources) == 0 {
		return nil
	}
	f.sources[0].types = lo.Without(d.InstanceTypes, lo.FlatMap(f.sources[1:], func(s launchSource, _ int) []string { return s.types })...)
	d.Launchers = make([]capacity.Launcher, len(f.sources))
	for i, source := range f.sources {
		tasks.add(true, func(ctx context.Context) (err error) {
			d.Launchers[i], err = f.readLauncher(ctx, source)
			return err
		})
	}
	tasks.add(f.cluster != "", func(ctx context.Context) error {
		cluster, err := f.region.Cluster(ctx, f.cluster, f.argument)
		d.IPv6Cluster = lo.FromPtr(cluster).IPv6
		return f.denied.note(err)
	})
	return tasks
}

func (f *finder) readLauncher(ctx context.Context, source launchSource) (capacity.Launcher, error) {
	l := capacity.Launcher{InstanceTypes: source.types}
	if i := source.instance; i != nil {
		l.Settings, l.ImageID, l.Instance = i.Launch, i.Image.ID, new(i.Image)
		l.Instance.ID = ""
	} else if source.template != (capacity.TemplateRef{}) {
		found, err := f.region.TemplateVersion(ctx, source.template, f.argument)
		if !inventory.IsDeletedTemplate(err) && f.denied.note(err) != nil {
			return l, err
		}
		version := lo.FromPtr(found)
		l.Settings, l.VolumeGiB, l.ImageID = version.Launch, version.Volumes, cmp.Or(source.imageID, version.ImageID)
	}
	l.ImageFollowsType = f.cluster != "" && l.ImageID == ""
	l.Settings.Hibernation = l.Settings.Hibernation || source.hibernates
	placementGroup := cmp.Or(source.placementGroup, l.Settings.PlacementGroup)
	err := inventory.Together(ctx,
		func(ctx context.Context) (err error) {
			l.Image, err = f.region.FindImage(ctx, l.ImageID, f.argument)
			return f.denied.note(err)
		},
		func(ctx context.Context) error {
			group, err := f.region.PlacementGroup(ctx, placementGroup, f.argument)
			l.PlacementStrategy = lo.FromPtr(group).Strategy
			return f.denied.note(err)
		},
	)
	return l, err
}

// PlacementGroupNotRead is the kind of warning for a placement_group_arn that AWS would not describe.
const PlacementGroupNotRead capacity.WarningKind = "placement_group_not_read"

// readPlacementStrategy reads that of placement_group_arn. A denial is a warning, since there is a safe reading without it.
func readPlacementStrategy(ctx context.Context, region *inventory.Region, arn string, facts *resolve.Facts) error {
	group, err := region.PlacementGroup(ctx, arn, "placement_group_arn")
	facts.PlacementStrategy = lo.FromPtr(group).Strategy
	if action := inventory.DeniedAction(err); action != "" {
		facts.Warnings = []capacity.Warning{PlacementGroupNotRead.Warn("Cannot read the placement group "+arn,
			"AWS denied %s in %s, so only types that suit a cluster placement group are chosen. Allow that action in IAM to have its own strategy count.", action, region.Name())}
		return nil
	}
	return lo.Ternary(errors.Is(err, inventory.ErrOffline), nil, err)
}
