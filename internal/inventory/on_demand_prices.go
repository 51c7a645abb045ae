package inventory

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// priceList is the Pricing API's prices for one product. They are asked for by name, since
// those requests can run side by side, and the whole list is a dozen pages in a row.
type priceList struct {
	byName batches[namedPrice]
	// listsWork is set once a request for several names has given a price. AWS does not document how to send them.
	listsWork atomic.Bool
	whole     once[capacity.OnDemandPrices]
}

type namedPrice struct {
	amount   decimal.Decimal
	currency string
}

// OnDemandPrices is the fact that the Pricing API supplies.
const OnDemandPrices Fact = "on-demand prices"

// NoPriceListError is a product for which the Pricing API has no price at all in a region.
type NoPriceListError struct{ Product }

func (e *NoPriceListError) Error() string {
	return fmt.Sprintf("the Pricing API has no %s prices at %s tenancy for this region", e.Platform, e.Tenancy)
}

// pricingAPI is the live source of on-demand prices.
type pricingAPI struct{ *Region }

func (pricingAPI) PriceSource() query.PriceSource { return query.FromAPI }

func (r pricingAPI) ExpectOnDemandPrices(ctx context.Context, p Product, likely func() []string) {
	// Once a catalog has come, the real types are known as soon as the likely ones.
	if !r.catalogCame.Load() {
		_, _ = r.pricesByName(ctx, p, "", likely())
	}
}

func (r pricingAPI) OnDemandPrices(ctx context.Context, p Product, argument string, names []string) (result Dated[capacity.OnDemandPrices], err error) {
	prices, err := r.pricesByName(ctx, p, argument, names)
	result.Prices.ByType = make(map[string]decimal.Decimal, len(prices))
	for name, price := range prices {
		result.Prices.ByType[name], result.Prices.Currency = price.amount, max(result.Prices.Currency, price.currency)
	}
	// Only the whole list can tell types without a price from a product without any, or from a request that was not understood.
	if err == nil && len(prices) < len(names) && !r.onDemand.at(p).listsWork.Load() {
		whole, err := r.everyOnDemandPrice(ctx, p, argument)
		whole.Prices.ByType = lo.Assign(whole.Prices.ByType, result.Prices.ByType)
		return whole, err
	}
	return result, err
}

func (r pricingAPI) pricesByName(ctx context.Context, p Product, argument string, names []string) (map[string]namedPrice, error) {
	list := r.onDemand.at(p)
	return byName(ctx, r.Region, &list.byName, names, Need{OnDemandPrices, argument}, batching[namedPrice]{
		group: awsapi.NamesPerPriceRequest,
		rest:  lo.FromPtr(r.knownNames.Load()),
		fetch: func(ctx context.Context, names []string) (map[string]namedPrice, error) {
			found, err := r.client.OnDemandPrices(ctx, r.name, p.Platform, p.Tenancy, names...)
			list.listsWork.CompareAndSwap(false, len(names) > 1 && len(found.ByType) > 0)
			return lo.MapValues(found.ByType, func(amount decimal.Decimal, _ string) namedPrice { return namedPrice{amount, found.Currency} }), err
		},
	})
}

func (r pricingAPI) everyOnDemandPrice(ctx context.Context, p Product, argument string) (result Dated[capacity.OnDemandPrices], err error) {
	result.Prices, err = live(ctx, r.Region, &r.onDemand.at(p).whole, struct{}{}, Need{OnDemandPrices, argument}, func(ctx context.Context) (capacity.OnDemandPrices, error) {
		prices, err := r.client.OnDemandPrices(ctx, r.name, p.Platform, p.Tenancy)
		if err == nil && len(prices.ByType) == 0 {
			err = &NoPriceListError{p}
		}
		return prices, err
	})
	return result, err
}
