package engine

import (
	"context"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// InstanceTypes answers ec2capacity_instance_types. It reads no prices.
func InstanceTypes(ctx context.Context, facts *inventory.Inventory, regionName string, q *query.Types) (*choose.TypeList, error) {
	region := facts.Region(regionName)
	criteria, shortlist, err := shortlistTypes(ctx, region, q, catalogOf(region, &query.Offerings{Types: *q}))
	if err != nil {
		return nil, err
	}
	return choose.Types(choose.NewInput(criteria, shortlist, nil, nil, nil))
}

// catalogReader fetches a region's catalog.
type catalogReader = func(context.Context) (*capacity.Catalog, error)

func shortlistTypes(ctx context.Context, region *inventory.Region, q *query.Types, catalog catalogReader) (*resolve.Criteria, *filter.Shortlist, error) {
	facts, err := readFacts(ctx, region, &query.Offerings{Types: *q}, catalog)
	if err != nil {
		return nil, nil, err
	}
	criteria, err := resolve.Types(q, facts)
	if err != nil {
		return nil, nil, err
	}
	shortlist, err := filter.Types(criteria)
	return criteria, shortlist, err
}

// readFacts gathers what criteria are settled against, apart from the deployed object.
func readFacts(ctx context.Context, region *inventory.Region, q *query.Offerings, catalog catalogReader) (facts resolve.Facts, err error) {
	facts.Now = region.Now()
	err = inventory.Together(ctx,
		inventory.Into(&facts.Catalog, catalog),
		inventory.Into(&facts.Image, func(ctx context.Context) (*capacity.Image, error) { return region.Image(ctx, q.ImageID) }),
		inventory.Into(&facts.Subnets, func(ctx context.Context) ([]capacity.Subnet, error) { return readSubnets(ctx, region, q.Place) }),
		func(ctx context.Context) error {
			return readPlacementStrategy(ctx, region, q.PlacementGroupARN, &facts)
		},
	)
	if err == nil && resolve.HasUnknownWords(q, facts.Catalog) {
		facts.Elsewhere, err = inventory.BuiltInTypes()
	}
	return facts, err
}

// readSubnets returns none if the place does not speak of subnets.
func readSubnets(ctx context.Context, region *inventory.Region, place query.Place) ([]capacity.Subnet, error) {
	if place.SubnetArgument() == "" {
		return nil, nil
	}
	return region.Subnets(ctx, place.SubnetArgument())
}
