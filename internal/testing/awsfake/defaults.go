package awsfake

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

// Every region starts with these.
const (
	VPCID          = "vpc-00000000000000001"
	LinuxImageID   = "ami-00000000000000001"
	ARMImageID     = "ami-00000000000000002"
	WindowsImageID = "ami-00000000000000003"
)

var ordinaryZoneID = regexp.MustCompile(`^[a-z0-9]+-az([0-9])$`)

// SubnetID returns the subnet that a zone starts with. For use1-az4, it is
// subnet-00000000000000004.
func SubnetID(zoneID string) string {
	if match := ordinaryZoneID.FindStringSubmatch(zoneID); match != nil {
		return "subnet-0000000000000000" + match[1]
	}
	return fmt.Sprintf("subnet-f%016x", hash(zoneID))
}

const homeRegion = "us-east-1"

// The catalog is compiled in, so a failure to read it is a broken build.
func builtIn() *snapshot.File { return lo.Must(snapshot.BuiltIn()) }

var (
	knownRegions = sync.OnceValue(func() []string { return lo.Union(builtIn().Regions(), []string{"cn-northwest-1"}) })
	everyType    = sync.OnceValue(func() []*capacity.InstanceType { return lo.Must(builtIn().InstanceTypes()) })

	recordedRegions memo[*snapshot.Region]
	defaultRegions  memo[*Region]
)

// recorded returns what the catalog has about a region, which can be nothing.
func recorded(name string) *snapshot.Region {
	return recordedRegions.get(name, func() *snapshot.Region {
		if !slices.Contains(builtIn().Regions(), name) {
			return &snapshot.Region{Catalog: &capacity.Catalog{Region: name}}
		}
		return lo.Must(builtIn().Region(name))
	})
}

// defaultRegion is shared by every server, and never changes.
func defaultRegion(name string) *Region {
	return defaultRegions.get(name, func() *Region {
		r := emptyRegion(name)
		prices := linuxPrices(name)
		catalog := recorded(name).Catalog
		if len(catalog.Types) == 0 {
			catalog = borrowedCatalog(name, prices)
		}
		ids := lo.Map(catalog.Zones, func(z capacity.Zone, _ int) string { return z.ID })
		for _, id := range ids {
			r.addZone(Zone{ID: id, Type: capacity.OrdinaryZone, State: "available", OptIn: "opt-in-not-required", Group: name})
		}
		r.NameZones(letterOrder(name, ids)...)
		r.Offered = catalog.Offered
		r.Types = lo.KeyBy(catalog.Types, func(t *capacity.InstanceType) string { return t.Name })
		for _, t := range catalog.Types {
			r.derivePrices(t, priceOrMetalPrice(t, catalog, prices))
		}
		return r
	})
}

func emptyRegion(name string) *Region {
	r := &Region{
		Name:          name,
		OnDemand:      byPlatform[map[string]decimal.Decimal](capacity.Platforms.Words),
		Dedicated:     byPlatform[map[string]decimal.Decimal](capacity.Platforms.Words),
		Spot:          byPlatform[capacity.SpotPrices](capacity.Platforms.Words),
		SpotHistory:   byPlatform[map[capacity.Pool][]SpotRecord](capacity.Platforms.Words),
		Interruptions: byPlatform[map[string]int64](advisedPlatforms),
		Quotas:        map[capacity.Quota]int64{},
		DefaultQuotas: map[capacity.Quota]int64{},
		Images: []Image{
			{ID: LinuxImageID, Name: "linux-x86_64", Architecture: capacity.X8664, BootMode: "uefi-preferred", ENA: true},
			{ID: ARMImageID, Name: "linux-arm64", Architecture: capacity.ARM64, BootMode: "uefi", ENA: true},
			{ID: WindowsImageID, Name: "windows", Architecture: capacity.X8664, Platform: capacity.Windows, ENA: true},
		},
	}
	for _, quota := range quotaCodes {
		r.Quotas[quota], r.DefaultQuotas[quota] = 100_000, lo.Ternary[int64](quota.Class == "standard", 5, 0)
	}
	return r
}

func byPlatform[M ~map[K]V, K comparable, V any](platforms []capacity.Platform) map[capacity.Platform]M {
	return lo.SliceToMap(platforms, func(platform capacity.Platform) (capacity.Platform, M) { return platform, M{} })
}

// letterOrder keeps zone names from lining up with IDs.
func letterOrder(region string, ids []string) []string {
	if region == homeRegion {
		return []string{"use1-az6", "use1-az1", "use1-az2", "use1-az4", "use1-az3", "use1-az5"}
	}
	return slices.Concat(ids[1:], ids[:1])
}

// linuxPrices returns the catalog's prices, or else another region's with a markup.
func linuxPrices(region string) map[string]decimal.Decimal {
	if tables := recorded(region).OnDemand; len(tables) > 0 {
		return tables[0].Prices
	}
	source := lo.Ternary(partitionOf(region).name == "aws-cn", "cn-north-1", homeRegion)
	markup := 102 + pick(24, region)
	return cloneValues(linuxPrices(source), func(price decimal.Decimal) decimal.Decimal { return percent(price, markup) })
}

// priceOrMetalPrice prices metal, which the catalog leaves out, like its
// family's other type with as many vCPUs. Zero is no price.
func priceOrMetalPrice(t *capacity.InstanceType, catalog *capacity.Catalog, prices map[string]decimal.Decimal) decimal.Decimal {
	if t.BareMetal {
		for _, twin := range catalog.Types {
			if twin.Family == t.Family && twin.VCPUs == t.VCPUs && !twin.BareMetal {
				return prices[twin.Name]
			}
		}
	}
	return prices[t.Name]
}

var zonePrefixes = map[string]string{"us-gov-west-1": "usgw1", "us-gov-east-1": "usge1", "cn-north-1": "cnn1", "cn-northwest-1": "cnnw1"}

// borrowedCatalog offers every type that has a price, in three zones.
func borrowedCatalog(region string, prices map[string]decimal.Decimal) *capacity.Catalog {
	prefix := lo.ValueOr(zonePrefixes, region, strings.ReplaceAll(region, "-", ""))
	ids := []string{prefix + "-az1", prefix + "-az2", prefix + "-az3"}
	catalog := &capacity.Catalog{Region: region, Offered: map[string][]string{}}
	catalog.Zones = lo.Map(ids, func(id string, _ int) capacity.Zone { return capacity.Zone{ID: id} })
	for _, t := range recorded(homeRegion).Catalog.Types {
		if _, priced := prices[t.Name]; priced {
			catalog.Types, catalog.Offered[t.Name] = append(catalog.Types, t), ids
		}
	}
	return catalog
}
