// Package snapshot reads and writes recorded catalogs and prices, and holds the
// built-in catalog. The format is described in docs/guides/offline.md.
package snapshot

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// FormatVersion is the version that this release writes, and the newest that it
// reads. Readers ignore names that they do not know, so adding one needs no new version.
const FormatVersion = 1

// MaxBytes is the size limit of a snapshot, unpacked.
const MaxBytes = 256 << 20

// Source credits where some of a snapshot's facts came from.
type Source struct {
	Name    string `json:"name"`
	Facts   string `json:"facts"`
	License string `json:"license,omitzero"`
}

// Region is everything that a snapshot holds about one region.
type Region struct {
	// Catalog has no types where only prices are known.
	Catalog *capacity.Catalog
	// RecordedAt dates the catalog. Each price table has its own date.
	RecordedAt time.Time
	OnDemand   []OnDemandTable
	Spot       []SpotTable
}

// OnDemandTable is the on-demand prices of one platform and tenancy.
type OnDemandTable struct {
	Platform   capacity.Platform `json:"platform"`
	Tenancy    capacity.Tenancy  `json:"tenancy"`
	Currency   string            `json:"currency"`
	RecordedAt time.Time         `json:"recorded_at"`
	// Prices is keyed by type.
	Prices map[string]decimal.Decimal `json:"prices"`
}

// SpotTable is the spot prices of one platform.
type SpotTable struct {
	Platform   capacity.Platform `json:"platform"`
	RecordedAt time.Time         `json:"recorded_at"`
	// Prices is keyed by type, then by zone ID.
	Prices map[string]map[string]decimal.Decimal `json:"prices"`
}

// NewSpotTable records spot prices.
func NewSpotTable(platform capacity.Platform, recordedAt time.Time, prices capacity.SpotPrices) SpotTable {
	table := SpotTable{Platform: platform, RecordedAt: recordedAt, Prices: map[string]map[string]decimal.Decimal{}}
	for pool, price := range prices {
		if table.Prices[pool.InstanceType] == nil {
			table.Prices[pool.InstanceType] = map[string]decimal.Decimal{}
		}
		table.Prices[pool.InstanceType][pool.ZoneID] = price
	}
	return table
}

// ByPool returns the table's prices, keyed by pool.
func (t SpotTable) ByPool() capacity.SpotPrices {
	prices := capacity.SpotPrices{}
	for name, zones := range t.Prices {
		for zoneID, price := range zones {
			prices[capacity.Pool{InstanceType: name, ZoneID: zoneID}] = price
		}
	}
	return prices
}

// document is the whole file. The reader leaves its parts as raw JSON until they are needed.
type document[TypeJSON, RegionJSON any] struct {
	FormatVersion int      `json:"format_version"`
	Sources       []Source `json:"sources"`
	// InstanceTypes holds each type once, since regions rarely differ on one.
	InstanceTypes map[string]TypeJSON   `json:"instance_types"`
	Regions       map[string]RegionJSON `json:"regions"`
}

type regionRecord struct {
	RecordedAt time.Time       `json:"recorded_at,omitzero"`
	Zones      []capacity.Zone `json:"zones,omitempty"`
	// Offerings has a key for every type that the region lists.
	Offerings map[string][]string `json:"offerings,omitempty"`
	// InstanceTypes holds the types that differ here from the shared record.
	InstanceTypes map[string]*capacity.InstanceType `json:"instance_types,omitempty"`
	OnDemand      []OnDemandTable                   `json:"on_demand_prices,omitempty"`
	Spot          []SpotTable                       `json:"spot_prices,omitempty"`
}
