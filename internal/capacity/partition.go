package capacity

import (
	"fmt"
	"regexp"
	"strings"
)

// Partition is a group of regions with its own accounts and price list.
type Partition struct {
	// ID is the partition as an ARN spells it. Credentials work in one partition only.
	ID string
	// Currency is empty where only a price list can tell.
	Currency string
	// PricingRegion is the nearest region that serves the Pricing API, and is
	// empty where the partition has none.
	PricingRegion string
}

// The IDs of the partitions that rules refer to.
const (
	CommercialPartition = "aws"
	ChinaPartition      = "aws-cn"
)

// partitions is searched in order, so longer prefixes come first.
var partitions = []struct {
	prefix string
	Partition
}{
	{"us-gov-", Partition{"aws-us-gov", "USD", ""}},
	{"us-iso-", Partition{"aws-iso", "USD", "us-iso-east-1"}},
	{"us-isob-", Partition{"aws-iso-b", "USD", "us-isob-east-1"}},
	{"us-isof-", Partition{"aws-iso-f", "USD", "us-isof-south-1"}},
	{"eu-isoe-", Partition{"aws-iso-e", "", "eu-isoe-west-1"}},
	{"eusc-", Partition{"aws-eusc", "", "eusc-de-east-1"}},
	{"cn-", Partition{ChinaPartition, "CNY", "cn-northwest-1"}},
	{"ap-", Partition{CommercialPartition, "USD", "ap-south-1"}},
	{"eu-", Partition{CommercialPartition, "USD", "eu-central-1"}},
}

// PartitionOf returns a region's partition, and how it is priced.
func PartitionOf(region string) Partition {
	for _, p := range partitions {
		if strings.HasPrefix(region, p.prefix) {
			return p.Partition
		}
	}
	return Partition{CommercialPartition, "USD", "us-east-1"}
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
