package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// boundedDecimals takes a decimal with or without quotes, and refuses the
// negative and the absurd.
var boundedDecimals = json.WithUnmarshalers(json.UnmarshalFunc(func(text []byte, number *decimal.Decimal) (err error) {
	*number, err = capacity.ParseDecimal(strings.Trim(string(text), `" `))
	return err
}))

func decode[T any](text jsontext.Value) (T, error) {
	var value T
	err := json.Unmarshal(text, &value, boundedDecimals)
	return value, describeJSONError(err)
}

// NoRegionError is a region that a snapshot does not hold.
type NoRegionError struct {
	file   *File
	region string
}

func (e *NoRegionError) Error() string {
	return fmt.Sprintf("%s has no region %s; it has: %s", e.file.Name, e.region, strings.Join(e.file.Regions(), ", "))
}

// Region decodes one region.
func (f *File) Region(name string) (*Region, error) {
	text, ok := f.content.Regions[name]
	if !ok {
		return nil, &NoRegionError{f, name}
	}
	region, err := f.decodeRegion(name, text)
	if err != nil {
		return nil, fmt.Errorf("%s: region %s: %w", f.Name, name, err)
	}
	return region, nil
}

func (f *File) decodeRegion(name string, text jsontext.Value) (*Region, error) {
	record, err := decode[regionRecord](text)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(readRegionWords(record), checkPrices(record)); err != nil {
		return nil, err
	}
	catalog := &capacity.Catalog{Region: name, Zones: record.Zones, Offered: record.Offerings}
	slices.SortFunc(catalog.Zones, func(a, b capacity.Zone) int { return strings.Compare(a.ID, b.ID) })
	for i, zone := range catalog.Zones {
		if zone.ID == "" || (i > 0 && zone.ID == catalog.Zones[i-1].ID) {
			return nil, errors.New("every zone needs its own id")
		}
		if f.anonymousZones {
			catalog.Zones[i].Name = ""
		}
	}
	for _, typeName := range slices.Sorted(maps.Keys(record.Offerings)) {
		t, err := f.decodeType(typeName, record.InstanceTypes[typeName])
		if err != nil {
			return nil, err
		}
		catalog.Types = append(catalog.Types, t)
	}
	return &Region{Catalog: catalog, RecordedAt: record.RecordedAt, OnDemand: record.OnDemand, Spot: record.Spot}, nil
}

// InstanceTypes decodes the shared records, which cover every region, sorted by name.
func (f *File) InstanceTypes() ([]*capacity.InstanceType, error) {
	var types []*capacity.InstanceType
	for _, name := range slices.Sorted(maps.Keys(f.content.InstanceTypes)) {
		t, err := f.decodeType(name, nil)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		types = append(types, t)
	}
	return types, nil
}

// decodeType completes a region's own record of a type, or else the shared one.
func (f *File) decodeType(name string, t *capacity.InstanceType) (*capacity.InstanceType, error) {
	if t == nil {
		text, ok := f.content.InstanceTypes[name]
		if !ok {
			return nil, fmt.Errorf("%s is offered, but missing from instance_types", name)
		}
		shared, err := decode[capacity.InstanceType](text)
		if err != nil {
			return nil, fmt.Errorf("instance type %s: %w", name, err)
		}
		t = &shared
	}
	if err := readTypeWords(t); err != nil {
		return nil, fmt.Errorf("instance type %s: %w", name, err)
	}
	if smallestSize(t) < 0 {
		return nil, fmt.Errorf("instance type %s has a negative size", name)
	}
	if !sized(t) {
		return nil, fmt.Errorf("instance type %s needs vcpus and memory_mib, both above 0", name)
	}
	t.Name = name
	t.NameParts, _ = capacity.ParseName(name)
	return t, nil
}

// sized reports whether a type has the two facts without which it cannot be ranked.
func sized(t *capacity.InstanceType) bool { return t.VCPUs > 0 && t.MemoryMiB > 0 }

func smallestSize(t *capacity.InstanceType) int64 {
	smallest := min(t.VCPUs, t.MemoryMiB, t.LocalStorage.TotalGB, t.EBS.BandwidthMbps, t.EBS.MaximumBandwidthMbps, t.EBS.IOPS,
		t.Network.Interfaces, t.Network.DefaultCardInterfaces, t.Network.IPv4PerInterface, t.Network.EFAInterfaces, t.EBS.Attachments)
	for _, accelerator := range t.Accelerators {
		smallest = min(smallest, accelerator.MemoryMiB, accelerator.NeuronCores)
	}
	return smallest
}

// checkPrices refuses a zero, which would rank first for ever, and tables that
// lack a date or that compete with each other.
func checkPrices(record regionRecord) error {
	seen := map[string]bool{}
	check := func(table string, dated bool, zeros []string) error {
		switch {
		case seen[table]:
			return fmt.Errorf("it has two tables of %s", table)
		case !dated:
			return fmt.Errorf("its %s have no recorded_at", table)
		case len(zeros) > 0:
			return fmt.Errorf("its %s give %s a price of zero; leave an unknown price out", table, slices.Min(zeros))
		}
		seen[table] = true
		return nil
	}
	for _, table := range record.OnDemand {
		name := fmt.Sprintf("%s on-demand prices at %s tenancy", table.Platform, table.Tenancy)
		if err := check(name, !table.RecordedAt.IsZero(), zeroKeys(table.Prices)); err != nil {
			return err
		}
	}
	for _, table := range record.Spot {
		var zeros []string
		for typeName, zones := range table.Prices {
			if len(zeroKeys(zones)) > 0 {
				zeros = append(zeros, typeName)
			}
		}
		if err := check(string(table.Platform)+" spot prices", !table.RecordedAt.IsZero(), zeros); err != nil {
			return err
		}
	}
	return nil
}

func zeroKeys(prices map[string]decimal.Decimal) []string {
	var keys []string
	for key, price := range prices {
		if price.IsZero() {
			keys = append(keys, key)
		}
	}
	return keys
}
