package inventory

import (
	"context"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type priceListings struct {
	onDemand      table[Product, priceList]
	spot          memo[capacity.Platform, capacity.SpotPrices]
	spotHistories table[spotWindow, spotHistory]
}

func (r *Region) spotMarket(platform capacity.Platform) awsapi.SpotMarket {
	return awsapi.SpotMarket{Region: r.name, Platform: platform, Zones: r.Zones}
}

var needSpotPrices = Need{"spot prices", "capacity_types"}

func (r liveSource) SpotPrices(ctx context.Context, platform capacity.Platform) (result Dated[capacity.SpotPrices], err error) {
	result.Prices, err = live(ctx, r.Region, &r.spot, platform, needSpotPrices, func(ctx context.Context) (capacity.SpotPrices, error) {
		return r.client.SpotPrices(ctx, r.spotMarket(platform))
	})
	return result, err
}

// InterruptionRates returns the Spot Advisor's figures.
func (r *Region) InterruptionRates(ctx context.Context, platform capacity.Platform, argument string) (capacity.InterruptionRates, error) {
	need := Need{"the Spot Advisor file", argument}
	advisor, err := live(ctx, r, &r.inventory.advisor, struct{}{}, need, func(ctx context.Context) (*awsapi.SpotAdvisor, error) {
		return r.client.SpotAdvisor(ctx)
	})
	if err != nil {
		return nil, err
	}
	return advisor.Rates(r.name, platform), nil
}
