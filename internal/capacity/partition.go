package capacity

import (
	"fmt"
	"regexp"
	"strings"
)

// Partition is a group of regions with its own accounts and price list.
type Partition struct {
	// Currency is empty where only a price list can tell.
	Currency string
	// PricingRegion is the nearest region that serves the Pricing API, and is
	// empty where the partition has none.
	PricingRegion string
}

// partitions is searched in order, so longer prefixes come first.
var partitions = []struct {
	prefix string
	Partition
}{
	{"us-gov-", Partition{"USD", ""}},
	{"us-iso-", Partition{"USD", "us-iso-east-1"}},
	{"us-isob-", Partition{"USD", "us-isob-east-1"}},
	{"us-isof-", Partition{"USD", "us-isof-south-1"}},
	{"eu-isoe-", Partition{"", "eu-isoe-west-1"}},
	{"eusc-", Partition{"", "eusc-de-east-1"}},
	{"cn-", Partition{"CNY", "cn-northwest-1"}},
	{"ap-", Partition{"USD", "ap-south-1"}},
	{"eu-", Partition{"USD", "eu-central-1"}},
}

// PartitionOf returns how a region is priced.
func PartitionOf(region string) Partition {
	for _, p := range partitions {
		if strings.HasPrefix(region, p.prefix) {
			return p.Partition
		}
	}
	return Partition{"USD", "us-east-1"}
}

var regionName = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-[0-9]+$`)

// ParseRegion reads the name of a region. It checks only the shape, since AWS adds regions.
func ParseRegion(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if !regionName.MatchString(name) {
		return "", fmt.Errorf("%q is not the name of a region, such as us-east-1", text)
	}
	return name, nil
}
