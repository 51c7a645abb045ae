package inventory

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type catalogListings struct {
	offerings   once[map[string][]string]
	catalogCame atomic.Bool
	zones       once[[]capacity.Zone]
	subnets     once[[]capacity.Subnet]
	images      batches[*capacity.Image]
}

func (r liveSource) Catalog(ctx context.Context) (*capacity.Catalog, error) {
	catalog := &capacity.Catalog{Region: r.name}
	return r.whole(catalog, Together(ctx, Into(&catalog.Types, r.Types), Into(&catalog.Zones, r.Zones), Into(&catalog.Offered, r.listOfferings)))
}

func (r liveSource) CatalogNaming(ctx context.Context, names []string) (*capacity.Catalog, error) {
	catalog := &capacity.Catalog{Region: r.name}
	var types typesByName
	err := Together(ctx, Into(&catalog.Offered, r.listOfferings), Into(&catalog.Zones, r.Zones), Into(&types, func(ctx context.Context) (typesByName, error) {
		return r.describe(ctx, names, lo.FromPtr(r.knownNames.Load()))
	}))
	others := lo.MapValues(lo.OmitByKeys(catalog.Offered, names), func(_ []string, name string) *capacity.InstanceType {
		parts, _ := capacity.ParseName(name)
		return &capacity.InstanceType{Name: name, NameParts: parts}
	})
	catalog.Types = sortedByName(lo.Assign(others, types))
	return r.whole(catalog, err)
}

// CatalogFor takes the hardware of each type from any region, and describes only the picked ones in this one.
func (r liveSource) CatalogFor(ctx context.Context, pick func([]*capacity.InstanceType) []string) (*capacity.Catalog, error) {
	catalog := &capacity.Catalog{Region: r.name}
	return r.whole(catalog, Together(ctx, Into(&catalog.Zones, r.Zones), func(ctx context.Context) (err error) {
		if catalog.Offered, err = r.listOfferings(ctx); err != nil {
			return err
		}
		anywhere, err := r.describeAnywhere(ctx, slices.Sorted(maps.Keys(catalog.Offered)))
		if err != nil {
			return err
		}
		picked := pick(sortedByName(anywhere))
		here, err := r.describeInTurn(ctx, picked)
		catalog.Types = sortedByName(lo.Assign(lo.OmitByKeys(anywhere, picked), lo.PickByKeys(here, picked)))
		return err
	}))
}

// whole refuses a catalog of which some part failed or is empty.
func (r *Region) whole(catalog *capacity.Catalog, err error) (*capacity.Catalog, error) {
	if err != nil {
		return nil, err
	}
	if len(catalog.Types) == 0 || len(catalog.Zones) == 0 || len(catalog.Offered) == 0 {
		return nil, r.failed(needTypes, errors.New("EC2 returned an empty catalog; check the region and the endpoints"))
	}
	r.catalogCame.Store(true)
	return catalog, nil
}

func (r liveSource) Zones(ctx context.Context) ([]capacity.Zone, error) {
	return listing(ctx, r.Region, &r.zones, Need{What: "Availability Zones"}, (*awsapi.Client).Zones)
}

func (r *Region) listOfferings(ctx context.Context) (map[string][]string, error) {
	return live(ctx, r, &r.offerings, struct{}{}, Need{What: "instance type offerings"}, func(ctx context.Context) (map[string][]string, error) {
		pools, err := r.client.Offerings(ctx, r.name)
		offered := map[string][]string{}
		for _, pool := range pools {
			offered[pool.InstanceType] = append(offered[pool.InstanceType], pool.ZoneID)
		}
		r.knownNames.CompareAndSwap(nil, lo.Ternary(err == nil, new(lo.Keys(offered)), nil))
		return offered, err
	})
}

// Subnets returns all of the account's in the region.
func (r *Region) Subnets(ctx context.Context, argument string) ([]capacity.Subnet, error) {
	return listing(ctx, r, &r.subnets, Need{"subnets", argument}, (*awsapi.Client).Subnets)
}

// Image returns nil for an empty ID.
func (r *Region) Image(ctx context.Context, id string) (*capacity.Image, error) {
	if id == "" {
		return nil, nil
	}
	image, err := r.FindImage(ctx, id, "image_id")
	if image == nil && err == nil {
		err = fmt.Errorf("this account sees no image %s in %s; AMI IDs differ between regions, and disabled images are hidden", id, r.name)
	}
	return image, r.failed(Need{"the image", "image_id"}, err)
}
