// Command generator builds the built-in catalog from two public packages: moto
// for types and offerings, and Karpenter for on-demand prices. It has its own
// module, so that the provider never depends on Karpenter. Run it with `make catalog`.
package main

import (
	"errors"
	"flag"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/karpenter-provider-aws/pkg/providers/pricing"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

var sources = []snapshot.Source{
	{Name: "moto 5.1.22 (github.com/getmoto/moto)", Facts: "instance types and offerings by zone ID", License: "Apache-2.0"},
	{Name: "Karpenter v1.14.0 (github.com/aws/karpenter-provider-aws)", Facts: "Linux on-demand prices", License: "Apache-2.0"},
}

// motoReleased bounds the age of moto's data, which carries no date of its own.
var motoReleased = time.Date(2026, time.March, 8, 0, 0, 0, 0, time.UTC)

// The dates are the "generated at" comments of Karpenter's price files.
var priceLists = []struct {
	prices   map[string]map[ec2types.InstanceType]float64
	recorded time.Time
}{
	{pricing.InitialOnDemandPricesAWS, time.Date(2026, time.July, 6, 14, 20, 29, 0, time.UTC)},
	{pricing.InitialOnDemandPricesUSGov, time.Date(2026, time.June, 15, 15, 14, 3, 0, time.UTC)},
	{pricing.InitialOnDemandPricesCN, time.Date(2024, time.November, 6, 1, 0, 11, 0, time.UTC)},
}

func main() {
	resources := flag.String("moto", "", "moto's `folder` moto/ec2/resources")
	out := flag.String("out", "../../snapshot/catalog.json.gz", "the `file` to write")
	wire := flag.String("fake", "../awsfake/testdata/instance_types.json.gz", "the `file` in which the fake keeps AWS's own records")
	flag.Parse()
	if err := errors.Join(generate(*resources, *out), copyRecords(*resources, *wire)); err != nil {
		log.Fatal(err)
	}
}

// copyRecords gives the fake the records that the catalog was made from, unconverted.
func copyRecords(resources, out string) error {
	packed, err := os.ReadFile(filepath.Join(resources, recordsFile))
	if err != nil {
		return err
	}
	return os.WriteFile(out, packed, 0o644)
}

const recordsFile = "instance_types.json.gz"

func generate(resources, out string) error {
	records, err := reference.ReadPacked[map[string]ec2types.InstanceTypeInfo](filepath.Join(resources, recordsFile))
	if err != nil {
		return err
	}
	// moto's zone names disagree with its own zone table, so only its IDs are used.
	folder := filepath.Join(resources, "instance_type_offerings", "availability-zone-id")
	files, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	regions := map[string]snapshot.Region{}
	for _, file := range files {
		offerings, err := reference.ReadPacked[[]ec2types.InstanceTypeOffering](filepath.Join(folder, file.Name()))
		if err != nil {
			return err
		}
		name := strings.TrimSuffix(file.Name(), ".json.gz")
		regions[name] = snapshot.Region{Catalog: buildCatalog(name, records, offerings), RecordedAt: motoReleased}
	}
	for _, list := range priceLists {
		for name, prices := range list.prices {
			region, ok := regions[name]
			if !ok {
				region.Catalog = &capacity.Catalog{Region: name}
			}
			region.OnDemand = []snapshot.OnDemandTable{buildPrices(name, prices, list.recorded)}
			regions[name] = region
		}
	}
	return snapshot.WriteFile(out, sources, slices.SortedFunc(maps.Values(regions), func(a, b snapshot.Region) int {
		return strings.Compare(a.Catalog.Region, b.Catalog.Region)
	}))
}

func buildCatalog(region string, records map[string]ec2types.InstanceTypeInfo, offerings []ec2types.InstanceTypeOffering) *capacity.Catalog {
	catalog := &capacity.Catalog{Region: region, Offered: map[string][]string{}}
	zones := map[string]bool{}
	for _, offering := range offerings {
		name := string(offering.InstanceType)
		catalog.Offered[name] = append(catalog.Offered[name], *offering.Location)
		zones[*offering.Location] = true
	}
	for _, id := range slices.Sorted(maps.Keys(zones)) {
		catalog.Zones = append(catalog.Zones, capacity.Zone{ID: id, Type: capacity.OrdinaryZone})
	}
	for _, name := range slices.Sorted(maps.Keys(catalog.Offered)) {
		slices.Sort(catalog.Offered[name])
		if t, ok := awsapi.ConvertInstanceType(records[name]); ok {
			catalog.Types = append(catalog.Types, t)
		}
	}
	return catalog
}

func buildPrices(region string, prices map[ec2types.InstanceType]float64, recorded time.Time) snapshot.OnDemandTable {
	table := snapshot.OnDemandTable{
		Platform:   capacity.Linux,
		Tenancy:    capacity.DefaultTenancy,
		Currency:   capacity.PartitionOf(region).Currency,
		RecordedAt: recorded,
		Prices:     map[string]decimal.Decimal{},
	}
	for name, price := range prices {
		// Karpenter prices metal at Dedicated tenancy, which is not this table's.
		if price > 0 && !strings.Contains(string(name), "metal") {
			table.Prices[string(name)] = decimal.NewFromFloat(price)
		}
	}
	return table
}
