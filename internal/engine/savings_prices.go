package engine

import (
	"cmp"
	"context"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
)

// pricesFor returns what some types would cost in an instance's place, by name. It leaves out those without a price.
func (h *holdings) pricesFor(ctx context.Context, catalog *capacity.Catalog, i *capacity.Instance, names []string) (map[string]decimal.Decimal, error) {
	zone, _ := catalog.Zone(i.Zone)
	product := inventory.Product{Platform: i.Image.Platform, Tenancy: cmp.Or(i.Launch.Tenancy, capacity.DefaultTenancy)}
	switch {
	case !product.Platform.Priced() || product.Tenancy == capacity.HostTenancy:
	case i.Lifecycle == "" && zone.Ordinary():
		onDemand, err := h.region.OnDemandPrices(ctx, product, "", names)
		return onDemand.Prices.ByType, err
	case i.Market() == capacity.Spot && product.Tenancy == capacity.DefaultTenancy:
		spot, err := h.region.SpotPrices(ctx, product.Platform)
		return lo.FilterSliceToMap(names, func(name string) (string, decimal.Decimal, bool) {
			price, priced := spot.Prices[capacity.Pool{InstanceType: name, ZoneID: zone.ID}]
			return name, price, priced
		}), err
	}
	return nil, nil
}

// listPriceOf is null if any of the instances has no price.
func (h *holdings) listPriceOf(ctx context.Context, instances []*capacity.Instance) (decimal.NullDecimal, error) {
	catalog, err := h.region.Catalog(ctx)
	if err != nil {
		return decimal.NullDecimal{}, err
	}
	total := decimal.Zero
	for _, i := range instances {
		prices, err := h.pricesFor(ctx, catalog, i, []string{i.InstanceType})
		if !lo.HasKey(prices, i.InstanceType) {
			return decimal.NullDecimal{}, lo.Ternary(isUnpriced(err), nil, err)
		}
		total = total.Add(prices[i.InstanceType])
	}
	return decimal.NewNullDecimal(total), nil
}

// candidates leaves out of the catalog the types that could not save an instance anything: the smaller and the dearer.
// They are most of it, and of the work of deciding. A failure here leaves the catalog whole, and deciding then meets it.
func (h *holdings) candidates(ctx context.Context, m member) catalogReader {
	catalog, err := h.region.Catalog(ctx)
	if err != nil || m.instance == nil || catalog.Type(m.instance.InstanceType) == nil {
		return h.region.Catalog
	}
	own, narrow := catalog.Type(m.instance.InstanceType), *catalog
	narrow.Types = lo.Filter(catalog.Types, func(t *capacity.InstanceType, _ int) bool {
		return t.VCPUs >= own.VCPUs && t.MemoryMiB >= own.MemoryMiB
	})
	prices, err := h.pricesFor(ctx, catalog, m.instance, capacity.Names(narrow.Types))
	if err != nil || !lo.HasKey(prices, own.Name) {
		return h.region.Catalog
	}
	narrow.Types = lo.Filter(narrow.Types, func(t *capacity.InstanceType, _ int) bool {
		return lo.HasKey(prices, t.Name) && prices[t.Name].LessThanOrEqual(prices[own.Name])
	})
	return func(context.Context) (*capacity.Catalog, error) { return &narrow, nil }
}
