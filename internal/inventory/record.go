package inventory

import (
	"context"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

// Record reads what a snapshot holds of the region: its catalog, and its prices
// for each platform and tenancy. Where the partition has no Pricing API, it has
// no on-demand prices.
func (r *Region) Record(ctx context.Context, platforms []capacity.Platform, tenancies []capacity.Tenancy) (snapshot.Region, error) {
	recorded := snapshot.Region{RecordedAt: r.now}
	var products []product
	if r.priceSource() == FromAPI {
		products = lo.CrossJoinBy2(platforms, tenancies, func(p capacity.Platform, t capacity.Tenancy) product { return product{p, t} })
	}
	err := together(ctx,
		into(&recorded.Catalog, r.Catalog),
		into(&recorded.Spot, func(ctx context.Context) ([]snapshot.SpotTable, error) {
			return each(ctx, platforms, func(ctx context.Context, platform capacity.Platform) (snapshot.SpotTable, error) {
				spot, err := r.spotPrices(ctx, platform)
				return snapshot.NewSpotTable(platform, r.now, spot.prices), err
			})
		}),
		// One after another, since the Pricing API takes only five requests a second.
		into(&recorded.OnDemand, func(ctx context.Context) ([]snapshot.OnDemandTable, error) {
			return lo.MapErr(products, func(p product, _ int) (snapshot.OnDemandTable, error) {
				onDemand, err := r.onDemandPrices(ctx, p, "")
				return snapshot.OnDemandTable{
					Platform: p.platform, Tenancy: p.tenancy, RecordedAt: r.now, Currency: onDemand.prices.Currency, Prices: onDemand.prices.ByType,
				}, err
			})
		}),
	)
	return recorded, err
}
