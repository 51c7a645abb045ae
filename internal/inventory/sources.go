package inventory

import (
	"context"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// source gives the facts that either AWS or a snapshot can supply.
type source interface {
	// Now is AWS's time once any reply has come, so it is to be read after the facts.
	Now() time.Time
	// Catalog returns the region's types, zones and offerings.
	Catalog(context.Context) (*capacity.Catalog, error)
	// CatalogFor is a cheaper Catalog for a question across regions. Only the types that pick
	// names are sure to have this region's usage classes and features. It is given them all, sorted by name.
	CatalogFor(ctx context.Context, pick func([]*capacity.InstanceType) []string) (*capacity.Catalog, error)
	// CatalogNaming is a cheaper Catalog for a question that allows only some types. The others may have nothing but their names.
	CatalogNaming(ctx context.Context, names []string) (*capacity.Catalog, error)
	// Regions returns those of the region's partition, or all of a snapshot's, sorted by name.
	Regions(context.Context) ([]capacity.Region, error)
	// Zones returns the zones alone.
	Zones(context.Context) ([]capacity.Zone, error)
	// SpotPrices returns those in force.
	SpotPrices(context.Context, capacity.Platform) (Dated[capacity.SpotPrices], error)
}

// onDemandSource is apart from source, since a live run can take these prices from a snapshot.
type onDemandSource interface {
	// PriceSource says where on-demand prices come from.
	PriceSource() query.PriceSource
	// ExpectOnDemandPrices starts on what the likely types will need, before the real ones are known.
	ExpectOnDemandPrices(ctx context.Context, p Product, likely func() []string)
	// OnDemandPrices returns the prices of some types, and perhaps of others.
	OnDemandPrices(ctx context.Context, p Product, argument string, names []string) (Dated[capacity.OnDemandPrices], error)
	everyOnDemandPrice(ctx context.Context, p Product, argument string) (Dated[capacity.OnDemandPrices], error)
}

// Product is what an on-demand price list is for.
type Product struct {
	Platform capacity.Platform
	Tenancy  capacity.Tenancy
}

// Dated is prices, with the name and the date of the snapshot that recorded them. Live prices have neither.
type Dated[P any] struct {
	Prices     P
	Snapshot   string
	RecordedAt time.Time
}

// chooseSources is the one place that decides between AWS and the snapshot.
func (r *Region) chooseSources() {
	recorded := newRecordedSource(r)
	if r.client == nil {
		r.source, r.onDemandSource = recorded, recorded
		r.admit = func(_ context.Context, need Need) error { return r.failed(need, ErrOffline) }
		return
	}
	r.source, r.onDemandSource, r.admit = liveSource{r}, pricingAPI{r}, r.checkAccount
	if chosen := r.inventory.options.OnDemandPrices; chosen == query.FromSnapshot || (chosen == "" && r.client.PricingRegion(r.name) == "") {
		r.onDemandSource = recorded
	}
}

// liveSource reads EC2.
type liveSource struct{ *Region }

func (s liveSource) Now() time.Time { return s.client.Now() }
