package assumptions

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func aboutPrices() []assumption {
	assumptions := []assumption{
		{name: "Prices by a list of names equal those in the whole list", check: namedPricesAreListed},
		{name: "Bare metal has a price at shared tenancy", check: metalIsPriced},
		{name: "Asking from now gives every pool's spot price", check: spotPricesAreInForce},
		{name: "Spot history opens with the prices then in force", check: historyOpensInForce},
		{name: "Naming a type shortens spot history", speedOnly: true, check: namesShortenHistory},
		{name: "The Spot Advisor file has the region's bands", check: advisorHasBands},
	}
	for _, platform := range capacity.Platforms.Words {
		for _, tenancy := range capacity.Tenancies.Words {
			assumptions = append(assumptions, assumption{name: fmt.Sprintf("There is a %s price at %s tenancy", platform, tenancy), check: productIsPriced(platform, tenancy)})
		}
	}
	return assumptions
}

// commonType returns a general-purpose Intel type, which runs every platform at either tenancy.
func commonType(ctx context.Context, in account) (string, error) {
	offered, err := offeredNames(ctx, in)
	name, found := lo.Find([]string{"m6i.xlarge", "m7i.xlarge", "m5.xlarge"}, func(name string) bool { return lo.Contains(offered, name) })
	if err == nil && !found {
		err = errNothingToCheck
	}
	return name, err
}

// productIsPriced also shows that the row is the right one: a licence or dedicated hardware costs extra.
func productIsPriced(platform capacity.Platform, tenancy capacity.Tenancy) func(context.Context, account) (observation, error) {
	return func(ctx context.Context, in account) (observation, error) {
		name, err := commonType(ctx, in)
		if err != nil {
			return observation{}, err
		}
		base, err := in.OnDemandPrices(ctx, in.region, capacity.Linux, capacity.DefaultTenancy, name)
		if err != nil {
			return observation{}, err
		}
		prices, err := in.OnDemandPrices(ctx, in.region, platform, tenancy, name)
		if err != nil {
			return observation{}, err
		}
		price, plain := prices.ByType[name], platform == capacity.Linux && tenancy == capacity.DefaultTenancy
		return observed(price.IsPositive() && (plain || price.GreaterThan(base.ByType[name])), "%s costs %s %s", name, price, prices.Currency)
	}
}

func namedPricesAreListed(ctx context.Context, in account) (observation, error) {
	all, err := in.OnDemandPrices(ctx, in.region, capacity.Linux, capacity.DefaultTenancy)
	if err != nil || len(all.ByType) == 0 {
		return observation{}, cmp.Or(err, errNothingToCheck)
	}
	names := awsapi.NamesPerPriceRequest(slices.Sorted(maps.Keys(all.ByType)))[0]
	named, err := in.OnDemandPrices(ctx, in.region, capacity.Linux, capacity.DefaultTenancy, names...)
	if err != nil {
		return observation{}, err
	}
	return observed(maps.EqualFunc(named.ByType, lo.PickByKeys(all.ByType, names), decimal.Decimal.Equal), "%d prices for %d names", len(named.ByType), len(names))
}

func metalIsPriced(ctx context.Context, in account) (observation, error) {
	offered, err := offeredNames(ctx, in)
	if err != nil {
		return observation{}, err
	}
	// Macs and the largest memory types run only on Dedicated Hosts.
	metal := lo.Filter(offered, func(name string, _ int) bool {
		return strings.Contains(name, ".metal") && !capacity.AnyMatches([]string{"mac*", "u-*"}, name)
	})
	prices, err := in.OnDemandPrices(ctx, in.region, capacity.Linux, capacity.DefaultTenancy)
	if err != nil {
		return observation{}, err
	}
	unpriced := lo.Without(metal, lo.Keys(prices.ByType)...)
	return observed(mostOf(len(metal)-len(unpriced), len(metal)), "%d of %d lack one: %v", len(unpriced), len(metal), lo.Slice(unpriced, 0, 3))
}

func (in account) spotMarket() awsapi.SpotMarket {
	return awsapi.SpotMarket{Region: in.region, Platform: capacity.Linux, Zones: func(ctx context.Context) ([]capacity.Zone, error) { return in.Zones(ctx, in.region) }}
}

// spotPricesAreInForce would see only a few pools if EC2 gave just the prices that changed in the last minute.
func spotPricesAreInForce(ctx context.Context, in account) (observation, error) {
	pools, err := in.Offerings(ctx, in.region)
	if err != nil {
		return observation{}, err
	}
	prices, err := in.SpotPrices(ctx, in.spotMarket())
	if err != nil {
		return observation{}, err
	}
	priced := lo.CountBy(pools, func(pool capacity.Pool) bool { return lo.HasKey(prices, pool) })
	return observed(2*priced > len(pools), "%d of %d pools", priced, len(pools))
}

// yesterday reads one minute of history, in which hardly any price changes.
func yesterday(ctx context.Context, in account, names ...string) (prices capacity.SpotPrices, requests int64, err error) {
	before, from := in.Requests(), in.Now().Add(-24*time.Hour)
	totals, err := in.SpotHistory(ctx, in.spotMarket(), names, from, from.Add(time.Minute))
	return totals.Means(), in.Requests() - before, err
}

func historyOpensInForce(ctx context.Context, in account) (observation, error) {
	now, err := in.SpotPrices(ctx, in.spotMarket())
	if err != nil {
		return observation{}, err
	}
	then, _, err := yesterday(ctx, in)
	if err != nil {
		return observation{}, err
	}
	return observed(mostOf(len(then), len(now)), "%d pools then, %d now", len(then), len(now))
}

func namesShortenHistory(ctx context.Context, in account) (observation, error) {
	name, err := commonType(ctx, in)
	if err != nil {
		return observation{}, err
	}
	prices, requests, err := yesterday(ctx, in, name)
	if err != nil {
		return observation{}, err
	}
	return observed(requests == 1, "%d pools in %d requests", len(prices), requests)
}

func advisorHasBands(ctx context.Context, in account) (observation, error) {
	advisor, err := in.SpotAdvisor(ctx)
	if err != nil {
		return observation{}, err
	}
	linux, windows := advisor.Rates(in.region, capacity.Linux), advisor.Rates(in.region, capacity.Windows)
	return observed(len(linux) > 0 && len(windows) > 0, "%d Linux types, %d Windows", len(linux), len(windows))
}
