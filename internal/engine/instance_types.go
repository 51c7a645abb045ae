// Package engine has one function for each question that a data source asks. Each
// gets its facts from the inventory, calls the pure packages in order, and returns
// the answer with its warnings.
package engine

import (
	"context"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// InstanceTypes answers ec2capacity_instance_types. It reads no prices.
func InstanceTypes(ctx context.Context, facts *inventory.Inventory, region string, criteria *filter.Criteria) (*rank.TypeList, error) {
	site, err := readSite(ctx, facts.Region(region), criteria)
	if err != nil {
		return nil, err
	}
	return rank.List(*criteria, site)
}

// readSite gathers the facts that criteria are judged against.
func readSite(ctx context.Context, region *inventory.Region, criteria *filter.Criteria) (site filter.Site, err error) {
	err = inventory.Together(ctx,
		inventory.Into(&site.Catalog, catalogFor(region, criteria)),
		inventory.Into(&site.Image, func(ctx context.Context) (*capacity.Image, error) { return region.Image(ctx, criteria.ImageID) }),
		inventory.Into(&site.Subnets, func(ctx context.Context) ([]capacity.Subnet, error) { return readSubnets(ctx, region, criteria.Place) }),
	)
	if err == nil && criteria.HasUnknownWords(site.Catalog) {
		site.Elsewhere, err = inventory.BuiltInTypes()
	}
	return site, err
}

// readSubnets returns none if the place does not speak of subnets.
func readSubnets(ctx context.Context, region *inventory.Region, place filter.Place) ([]capacity.Subnet, error) {
	if place.SubnetArgument() == "" {
		return nil, nil
	}
	return region.Subnets(ctx, place.SubnetArgument())
}
