package inventory

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// mostPricedByName is how many types of one price list a run asks for one by one.
// The Pricing API allows a burst of ten, and its whole list is a dozen pages in a row.
const mostPricedByName = 8

// wholeList stands in for the name of a type, to ask for every price.
const wholeList = ""

// priceList is the Pricing API's prices for one product. It reads them by name
// while the run's reads need few between them, and otherwise reads the whole list.
type priceList struct {
	fetches memo[string, capacity.OnDemandPrices]

	mutex sync.Mutex
	// wanted holds the types that reads need, or expect to. It stops growing once they are too many.
	wanted map[string]struct{}
	// byName holds those that were asked for. They never come from the whole list, so that a run sees one price for each.
	byName map[string]bool
}

// want notes a read's types, and reports whether the run now needs the whole list.
func (l *priceList) want(names []string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.wanted) <= mostPricedByName {
		l.wanted = lo.Assign(l.wanted, lo.Keyify(names))
	}
	return len(l.wanted) > mostPricedByName
}

// route groups types by the fetch that has their price.
func (l *priceList) route(names []string) map[string][]string {
	whole := l.want(names)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !whole {
		l.byName = lo.Assign(l.byName, lo.SliceToMap(names, func(name string) (string, bool) { return name, true }))
	}
	return lo.GroupBy(names, func(name string) string { return lo.Ternary(l.byName[name], name, wholeList) })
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

// ExpectOnDemandPrices starts on the whole list if it is likely to be needed. Its
// pages take longer than the catalog does, so they cannot wait for the real shortlist.
func (r pricingAPI) ExpectOnDemandPrices(ctx context.Context, p Product, argument string, likely func() []string) error {
	if list := r.onDemand.at(p); !list.want(nil) && !list.want(likely()) {
		return nil
	}
	_, err := r.fetchOnDemand(ctx, p, argument, wholeList)
	return err
}

func (r pricingAPI) OnDemandPrices(ctx context.Context, p Product, argument string, names []string) (result Dated[capacity.OnDemandPrices], err error) {
	routes := r.onDemand.at(p).route(names)
	fetches := lo.Keys(routes)
	parts, err := Each(ctx, fetches, func(ctx context.Context, name string) (capacity.OnDemandPrices, error) {
		return r.fetchOnDemand(ctx, p, argument, name)
	})
	result.Prices.ByType = map[string]decimal.Decimal{}
	for i, part := range parts {
		result.Prices.Currency = max(result.Prices.Currency, part.Currency)
		maps.Copy(result.Prices.ByType, lo.PickByKeys(part.ByType, routes[fetches[i]]))
	}
	// Only the whole list can tell types without a price from a product without any.
	if err == nil && len(names) > 0 && len(result.Prices.ByType) == 0 {
		whole, err := r.fetchOnDemand(ctx, p, argument, wholeList)
		result.Prices.Currency = whole.Currency
		return result, err
	}
	return result, err
}

func (r pricingAPI) fetchOnDemand(ctx context.Context, p Product, argument, name string) (capacity.OnDemandPrices, error) {
	return live(ctx, r.Region, &r.onDemand.at(p).fetches, name, Need{OnDemandPrices, argument}, func(ctx context.Context) (capacity.OnDemandPrices, error) {
		prices, err := r.client.OnDemandPrices(ctx, r.name, p.Platform, p.Tenancy, name)
		if err == nil && name == wholeList && len(prices.ByType) == 0 {
			err = &NoPriceListError{p}
		}
		return prices, err
	})
}

// everyOnDemandPrice is for a snapshot.
func (r pricingAPI) everyOnDemandPrice(ctx context.Context, p Product) (result Dated[capacity.OnDemandPrices], err error) {
	result.Prices, err = r.fetchOnDemand(ctx, p, "", wholeList)
	return result, err
}
