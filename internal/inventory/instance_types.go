package inventory

import (
	"context"
	"sync"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

// InstanceTypes answers ec2capacity_instance_types. It reads no prices.
func (r *Region) InstanceTypes(ctx context.Context, criteria selection.Criteria) (*selection.TypeList, error) {
	site, err := r.site(ctx, &selection.Request{Criteria: criteria})
	if err != nil {
		return nil, err
	}
	return criteria.List(site)
}

// site gathers the facts that a request's criteria are judged against.
func (r *Region) site(ctx context.Context, request *selection.Request) (site selection.Site, err error) {
	tasks := []task{
		into(&site.Catalog, r.Catalog),
		into(&site.Image, func(ctx context.Context) (*capacity.Image, error) { return r.image(ctx, request.ImageID) }),
	}
	if argument := request.Place.SubnetArgument(); argument != "" {
		tasks = append(tasks, into(&site.Subnets, func(ctx context.Context) ([]capacity.Subnet, error) { return r.listSubnets(ctx, argument) }))
	}
	if err := together(ctx, tasks...); err != nil {
		return site, err
	}
	if request.HasUnknownWords(site.Catalog) {
		site.Elsewhere, err = builtInTypes()
	}
	return site, err
}

var builtInTypes = sync.OnceValues(func() ([]*capacity.InstanceType, error) {
	builtIn, err := snapshot.BuiltIn()
	if err != nil {
		return nil, err
	}
	return builtIn.InstanceTypes()
})
