package awsfake

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// product is an item that the server makes from a price.
type product struct {
	*instanceType
	variant
	region string
	price  decimal.Decimal
}

// variant tells apart the items of one type. Empty fields are those of the plain Linux row.
type variant struct {
	platform                                   capacity.Platform
	tenancy, status, market, software, licence string
	operation, localGroup                      string
}

// decoys ride along with every price of their platform, at a share of it in
// percent. All are cheaper, so that mistaking one for the price shows.
var decoys = []struct {
	variant
	share int64
}{
	{variant{platform: capacity.Linux, status: "AllocatedCapacityReservation"}, 0},
	{variant{platform: capacity.Linux, status: "UnusedCapacityReservation"}, 90},
	{variant{platform: capacity.Linux, market: "CapacityBlock"}, 0},
	{variant{platform: capacity.Linux, tenancy: "Host"}, 0},
	{variant{platform: capacity.Linux, software: "SQL Web", operation: "RunInstances:0200"}, 80},
	{variant{platform: capacity.Linux, localGroup: decoyGroup}, 70},
	{variant{platform: capacity.Windows, status: "AllocatedCapacityReservation"}, 0},
	{variant{platform: capacity.Windows, licence: "Bring your own license", operation: "RunInstances:0800"}, 50},
	{variant{platform: capacity.Windows, licence: "License Included - Infrastructure", operation: "RunInstances:0002:box"}, 50},
}

// decoyGroup marks a Local Zone row that carries its parent's region code, as some do.
const decoyGroup = "parent"

func products(r *Region) []*product {
	var all []*product
	add := func(prices map[string]decimal.Decimal, v variant, adjust func(decimal.Decimal) decimal.Decimal) {
		for name, price := range prices {
			// The price list also has types that the region does not.
			t := cmp.Or(r.Types[name], &instanceType{Name: name})
			all = append(all, &product{t, v, r.Name, adjust(price)})
		}
	}
	same := func(price decimal.Decimal) decimal.Decimal { return price }
	for _, platform := range capacity.Platforms.Words {
		add(r.OnDemand[platform], variant{platform: platform}, same)
		add(r.Dedicated[platform], variant{platform: platform, tenancy: "Dedicated"}, same)
	}
	for _, decoy := range decoys {
		add(r.OnDemand[decoy.platform], decoy.variant, func(price decimal.Decimal) decimal.Decimal { return percent(price, decoy.share) })
	}
	for _, zone := range lo.UniqBy(r.Zones, func(z Zone) string { return z.Group }) {
		add(zone.OnDemand, variant{platform: capacity.Linux, localGroup: zone.Group}, same)
	}
	return all
}

func constant(value string) func(*product) string { return func(*product) string { return value } }

func yesNo(yes bool) string { return lo.Ternary(yes, "Yes", "No") }

var productAttributes = map[string]func(*product) string{
	"instanceType":    func(p *product) string { return p.Name },
	"operatingSystem": func(p *product) string { return spell(p.platform).operatingSystem },
	"operation":       func(p *product) string { return cmp.Or(p.operation, spell(p.platform).operation) },
	"tenancy":         func(p *product) string { return cmp.Or(p.tenancy, "Shared") },
	"capacitystatus":  func(p *product) string { return cmp.Or(p.status, "Used") },
	"marketoption":    func(p *product) string { return cmp.Or(p.market, "OnDemand") },
	"preInstalledSw":  func(p *product) string { return cmp.Or(p.software, "NA") },
	"licenseModel":    func(p *product) string { return cmp.Or(p.licence, "No License required") },
	"locationType":    func(p *product) string { return lo.Ternary(p.localGroup == "", "AWS Region", "AWS Local Zone") },
	"regionCode": func(p *product) string {
		return lo.Ternary(p.localGroup == decoyGroup, p.region, cmp.Or(p.localGroup, p.region))
	},
	"location":  func(p *product) string { return "Test location (" + cmp.Or(p.localGroup, p.region) + ")" },
	"usagetype": func(p *product) string { return lo.Ternary(p.tenancy == "", "Box", p.tenancy) + "Usage:" + p.Name },

	"instanceFamily":              (*product).purpose,
	"vcpu":                        func(p *product) string { return strconv.FormatInt(p.VCPUs, 10) },
	"memory":                      func(p *product) string { return capacity.GiB(p.MemoryMiB).String() + " GiB" },
	"currentGeneration":           func(p *product) string { return yesNo(p.Has(capacity.CurrentGeneration)) },
	"enhancedNetworkingSupported": func(p *product) string { return yesNo(p.Has(capacity.ENA)) },
	"physicalProcessor":           func(p *product) string { return lo.Capitalize(p.CPUManufacturer) + " processor" },
	"clockSpeed":                  func(p *product) string { return p.CPUClockGHz.String() + " GHz" },
	"networkPerformance":          func(p *product) string { return p.Network.BandwidthGbps.String() + " Gigabit" },
	"dedicatedEbsThroughput":      func(p *product) string { return fmt.Sprintf("Up to %d Mbps", p.EBS.MaximumBandwidthMbps) },
	"storage":                     func(p *product) string { return lo.Ternary(p.Has(capacity.LocalStorage), "Local disks", "EBS only") },

	"servicecode": constant("AmazonEC2"), "servicename": constant("Amazon Elastic Compute Cloud"),
	"processorArchitecture": constant("64-bit"), "availabilityzone": constant("NA"), "ecu": constant("NA"), "gpuMemory": constant("NA"),
	"vpcnetworkingsupport": constant("true"), "classicnetworkingsupport": constant("false"), "normalizationSizeFactor": constant("NA"),
	"intelAvxAvailable": constant("No"), "intelAvx2Available": constant("No"), "intelTurboAvailable": constant("No"),
}

// productFields holds all that a filter can name, in lower case.
var productFields = lo.Assign(
	lo.MapKeys(productAttributes, func(_ func(*product) string, name string) string { return strings.ToLower(name) }),
	map[string]func(*product) string{"productfamily": (*product).family, "sku": (*product).key},
)

func (p *product) attribute(name string) (string, bool) {
	get, has := productFields[name]
	if !has {
		return "", false
	}
	return get(p), true
}

func (p *product) family() string { return "Compute Instance" + when(p.BareMetal, " (bare metal)") }

func (p *product) purpose() string {
	switch {
	case len(p.GPUs()) > 0:
		return "GPU instance"
	case p.Accelerated():
		return "Machine Learning ASIC Instances"
	case slices.Contains([]string{"c", "hpc"}, p.Category):
		return "Compute optimized"
	case slices.Contains([]string{"r", "u", "x", "z"}, p.Category):
		return "Memory optimized"
	case slices.Contains([]string{"d", "h", "i", "im", "is"}, p.Category):
		return "Storage optimized"
	}
	return "General purpose"
}

// key is the item's SKU.
func (p *product) key() string {
	return fmt.Sprintf("%016X", hash(p.region, p.Name, fmt.Sprint(p.variant)))
}

func (p *product) text() string {
	attributes := lo.MapValues(productAttributes, func(get func(*product) string, _ string) string { return get(p) })
	terms := strings.NewReplacer(
		"@sku", p.key(), "@type", p.Name, "@currency", partitionOf(p.region).currency,
		"@price", padded(p.price.String(), 10),
		"@reserved", padded(percent(p.price, 60).String(), 10), "@upfront", percent(p.price, 260_000).StringFixed(0),
	).Replace(termsTemplate)
	return `{"product":` + object{"productFamily": p.family(), "attributes": attributes, "sku": p.key()}.String() +
		`,"serviceCode":"AmazonEC2","terms":` + terms + `,"version":"20260910000000","publicationDate":"2026-09-10T00:00:00Z"}`
}
