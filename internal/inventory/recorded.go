package inventory

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

// recordedSource reads the snapshot file, or else the built-in catalog.
type recordedSource struct {
	region *Region
	// name is for messages.
	name string
	open func() (*snapshot.Region, error)
}

func newRecordedSource(r *Region) recordedSource {
	path := r.inventory.options.SnapshotFile
	return recordedSource{r, lo.Ternary(path == "", "the built-in catalog", "snapshot "+path), sync.OnceValues(func() (*snapshot.Region, error) {
		file, err := r.inventory.snapshot()
		if err != nil {
			return nil, err
		}
		return file.Region(r.name)
	})}
}

// NotRecordedError is a fact that the snapshot in use does not hold.
type NotRecordedError struct {
	Snapshot, Missing string
}

func (e *NotRecordedError) Error() string { return e.Snapshot + " has no " + e.Missing }

// lookUp finds one fact in the recorded region. What is missing completes "has no".
func lookUp[V any](s recordedSource, need Need, missing string, find func(*snapshot.Region) (V, bool)) (value V, err error) {
	recorded, err := s.open()
	if err != nil {
		return value, s.region.failed(need, err)
	}
	value, found := find(recorded)
	if !found {
		err = &NotRecordedError{Snapshot: s.name, Missing: missing + " for " + s.region.name}
	}
	return value, s.region.failed(need, err)
}

func (s recordedSource) Now() time.Time { return s.region.inventory.options.Now }

func (s recordedSource) Catalog(context.Context) (*capacity.Catalog, error) {
	return lookUp(s, needTypes, "instance types or zones", func(r *snapshot.Region) (*capacity.Catalog, bool) {
		return r.Catalog, len(r.Catalog.Types) > 0 && len(r.Catalog.Zones) > 0
	})
}

func (s recordedSource) CatalogFor(ctx context.Context, _ func([]*capacity.InstanceType) []string) (*capacity.Catalog, error) {
	return s.Catalog(ctx)
}

func (s recordedSource) CatalogNaming(ctx context.Context, _ []string) (*capacity.Catalog, error) {
	return s.Catalog(ctx)
}

func (s recordedSource) Zones(ctx context.Context) ([]capacity.Zone, error) {
	catalog, err := s.Catalog(ctx)
	return lo.FromPtr(catalog).Zones, err
}

func (s recordedSource) SpotPrices(_ context.Context, platform capacity.Platform) (Dated[capacity.SpotPrices], error) {
	return lookUp(s, needSpotPrices, fmt.Sprintf("%s spot prices", platform), func(r *snapshot.Region) (Dated[capacity.SpotPrices], bool) {
		table, found := lo.Find(r.Spot, func(t snapshot.SpotTable) bool { return t.Platform == platform })
		return Dated[capacity.SpotPrices]{table.ByPool(), s.name, table.RecordedAt}, found
	})
}

func (recordedSource) PriceSource() query.PriceSource { return query.FromSnapshot }

func (recordedSource) ExpectOnDemandPrices(context.Context, Product, func() []string) {}

func (s recordedSource) OnDemandPrices(_ context.Context, p Product, argument string, _ []string) (Dated[capacity.OnDemandPrices], error) {
	missing := fmt.Sprintf("%s on-demand prices at %s tenancy", p.Platform, p.Tenancy)
	return lookUp(s, Need{OnDemandPrices, argument}, missing, func(r *snapshot.Region) (Dated[capacity.OnDemandPrices], bool) {
		table, found := lo.Find(r.OnDemand, func(t snapshot.OnDemandTable) bool { return t.Platform == p.Platform && t.Tenancy == p.Tenancy })
		return Dated[capacity.OnDemandPrices]{capacity.OnDemandPrices{Currency: table.Currency, ByType: table.Prices}, s.name, table.RecordedAt}, found
	})
}

func (s recordedSource) everyOnDemandPrice(ctx context.Context, p Product, argument string) (Dated[capacity.OnDemandPrices], error) {
	return s.OnDemandPrices(ctx, p, argument, nil)
}

// BuiltInTypes returns the types of every region in the built-in catalog, sorted by name.
var BuiltInTypes = sync.OnceValues(func() ([]*capacity.InstanceType, error) {
	builtIn, err := snapshot.BuiltIn()
	if err != nil {
		return nil, err
	}
	return builtIn.InstanceTypes()
})
