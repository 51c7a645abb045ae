package inventory

import (
	"cmp"
	"context"
	"errors"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

// Record reads what a snapshot holds of the region: its catalog, and its prices
// for each platform and tenancy. Where the partition has no Pricing API, the
// on-demand prices are those that a live read would use, under their own date.
func (r *Region) Record(ctx context.Context, platforms []capacity.Platform, tenancies []capacity.Tenancy) (snapshot.Region, error) {
	recorded := snapshot.Region{}
	products := lo.CrossJoinBy2(platforms, tenancies, func(p capacity.Platform, t capacity.Tenancy) Product { return Product{p, t} })
	err := Together(ctx,
		Into(&recorded.Catalog, r.Catalog),
		Into(&recorded.Spot, func(ctx context.Context) ([]snapshot.SpotTable, error) {
			return Each(ctx, platforms, func(ctx context.Context, platform capacity.Platform) (snapshot.SpotTable, error) {
				spot, err := r.SpotPrices(ctx, platform)
				return snapshot.NewSpotTable(platform, r.Now(), spot.Prices), err
			})
		}),
		Into(&recorded.OnDemand, func(ctx context.Context) ([]snapshot.OnDemandTable, error) { return r.recordOnDemand(ctx, products) }),
	)
	recorded.RecordedAt = r.Now()
	return recorded, err
}

// recordOnDemand reads one table after another, since the Pricing API takes only five requests a second.
func (r *Region) recordOnDemand(ctx context.Context, products []Product) ([]snapshot.OnDemandTable, error) {
	var tables []snapshot.OnDemandTable
	for _, p := range products {
		onDemand, err := r.everyOnDemandPrice(ctx, p, "")
		if _, unrecorded := errors.AsType[*NotRecordedError](err); unrecorded {
			continue
		}
		if err != nil {
			return nil, err
		}
		tables = append(tables, snapshot.OnDemandTable{
			Platform: p.Platform, Tenancy: p.Tenancy, RecordedAt: cmp.Or(onDemand.RecordedAt, r.Now()),
			Currency: onDemand.Prices.Currency, Prices: onDemand.Prices.ByType,
		})
	}
	return tables, nil
}
