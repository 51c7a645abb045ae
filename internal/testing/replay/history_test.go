//go:build bench

package replay

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

const day = 24 * time.Hour

// history is the prices in force at each midnight, and the region that they imply.
type history struct {
	first   time.Time
	days    []capacity.SpotPrices
	catalog *capacity.Catalog
}

func readHistory(path string) (*history, error) {
	changes, err := readChanges(path)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	slices.SortStableFunc(changes, func(a, b capacity.SpotChange) int { return a.At.Compare(b.At) })
	// A pool is unpriced until its first record, so the first full day only fills the table.
	h := &history{first: changes[0].At.Truncate(day).Add(2 * day)}
	prices, next := capacity.SpotPrices{}, h.first
	for _, change := range changes {
		for ; change.At.After(next); next = next.Add(day) {
			h.days = append(h.days, maps.Clone(prices))
		}
		prices[change.Pool] = change.Price
	}
	if len(h.days) < 2 {
		return nil, fmt.Errorf("%s covers too few days to replay", path)
	}
	h.catalog, err = catalogOf(prices)
	return h, err
}

func readChanges(path string) ([]capacity.SpotChange, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(text).ReadAll()
	if err != nil {
		return nil, err
	}
	if header := []string{"timestamp", "zone", "instance_type", "price"}; len(rows) < 2 || !slices.Equal(rows[0], header) {
		return nil, fmt.Errorf("want rows under the header %v", header)
	}
	return lo.MapErr(rows[1:], func(row []string, _ int) (change capacity.SpotChange, err error) {
		change.Pool = capacity.Pool{ZoneID: row[1], InstanceType: row[2]}
		if change.At, err = time.Parse(time.RFC3339, row[0]); err == nil {
			change.Price, err = capacity.ParseDecimal(row[3])
		}
		return change, err
	})
}

// catalogOf takes specifications from the built-in catalog, and offers a type
// wherever it ever had a price. The history has no zone IDs, so names stand in.
func catalogOf(prices capacity.SpotPrices) (*capacity.Catalog, error) {
	builtIn, err := snapshot.BuiltIn()
	if err != nil {
		return nil, err
	}
	types, err := builtIn.InstanceTypes()
	if err != nil {
		return nil, err
	}
	catalog := &capacity.Catalog{Region: "the history", Offered: map[string][]string{}}
	zones := lo.Uniq(lo.Map(lo.Keys(prices), func(pool capacity.Pool, _ int) string { return pool.ZoneID }))
	slices.Sort(zones)
	for _, zone := range zones {
		catalog.Zones = append(catalog.Zones, capacity.Zone{ID: zone, Name: zone, Type: capacity.OrdinaryZone})
	}
	for _, t := range types {
		offered := lo.Filter(zones, func(zone string, _ int) bool {
			return lo.HasKey(prices, capacity.Pool{InstanceType: t.Name, ZoneID: zone})
		})
		if len(offered) > 0 {
			catalog.Types, catalog.Offered[t.Name] = append(catalog.Types, t), offered
		}
	}
	return catalog, nil
}
