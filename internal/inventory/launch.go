package inventory

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type launchListings struct {
	placementGroups once[[]capacity.PlacementGroup]
	clusters        memo[string, *capacity.Cluster]
	retired         memo[string, *capacity.InstanceType]
}

// FindImage returns nil for an image that is gone, and for anything but an ID, such as a reference to an SSM parameter.
func (r *Region) FindImage(ctx context.Context, id, argument string) (*capacity.Image, error) {
	images, err := r.FindImages(ctx, []string{id}, argument)
	return images[id], err
}

// FindImages is FindImage for many, in few requests. The images of listed templates are likely to be asked for next.
func (r *Region) FindImages(ctx context.Context, ids []string, argument string) (map[string]*capacity.Image, error) {
	if ids = lo.Filter(ids, isImageID); len(ids) == 0 {
		return nil, nil
	}
	return byName(ctx, r, &r.images, ids, Need{"the image", argument}, batching[*capacity.Image]{
		group: groupsOf(awsapi.ImagesPerRequest), rest: lo.FromPtr(r.templateImages.Load()),
		fetch: func(ctx context.Context, ids []string) (map[string]*capacity.Image, error) {
			return r.client.Images(ctx, r.name, ids)
		},
	})
}

func isImageID(text string, _ int) bool { return strings.HasPrefix(text, "ami-") }

// PlacementGroup finds one by its ID, name or ARN, and returns nil if there is none.
func (r *Region) PlacementGroup(ctx context.Context, name, argument string) (*capacity.PlacementGroup, error) {
	if name == "" {
		return nil, nil
	}
	all, err := listing(ctx, r, &r.placementGroups, Need{"placement groups", argument}, (*awsapi.Client).PlacementGroups)
	if i := slices.IndexFunc(all, func(g capacity.PlacementGroup) bool { return g.Is(name) }); i >= 0 {
		return &all[i], nil
	}
	return nil, err
}

// Cluster returns nil if the EKS cluster does not exist.
func (r *Region) Cluster(ctx context.Context, name, argument string) (*capacity.Cluster, error) {
	return live(ctx, r, &r.clusters, name, Need{"the cluster", argument}, func(ctx context.Context) (*capacity.Cluster, error) {
		return r.client.Cluster(ctx, r.name, name)
	})
}

// DescribeRetired describes types that the region no longer sells, sorted by name. It asks EC2,
// and then the built-in catalog, which is all that an offline run has. A name that neither knows is left out.
func (r *Region) DescribeRetired(ctx context.Context, names []string) ([]*capacity.InstanceType, error) {
	// One unknown name would fail a request for all, so each has its own.
	types, err := Each(ctx, slices.Sorted(slices.Values(lo.Uniq(names))), func(ctx context.Context, name string) (t *capacity.InstanceType, err error) {
		if r.client != nil {
			t, err = live(ctx, r, &r.retired, name, needTypes, func(ctx context.Context) (*capacity.InstanceType, error) {
				return r.client.RetiredInstanceType(ctx, r.name, name)
			})
		}
		if t != nil || err != nil {
			return t, err
		}
		builtIn, err := BuiltInTypes()
		return (&capacity.Catalog{Types: builtIn}).Type(name), r.failed(needTypes, err)
	})
	return lo.Compact(types), err
}
