package awsfake

import (
	"slices"
	"strings"

	"github.com/samber/lo"
)

// partition is a group of regions with its own price list. The table is the
// server's own, so that a slip in the provider's table shows in a test.
type partition struct {
	name, prefix, currency string
	// pricingRegions are those that serve the partition's price list.
	pricingRegions []string
}

var commercial = partition{"aws", "", "USD", []string{"us-east-1", "eu-central-1", "ap-south-1"}}

var otherPartitions = []partition{
	// GovCloud's prices are listed only at the commercial endpoints.
	{"aws-us-gov", "us-gov-", "USD", commercial.pricingRegions},
	{"aws-cn", "cn-", "CNY", []string{"cn-northwest-1"}},
	{"aws-eusc", "eusc-", "EUR", []string{"eusc-de-east-1"}},
	{"aws-iso", "us-iso-", "USD", []string{"us-iso-east-1"}},
	{"aws-iso-b", "us-isob-", "USD", []string{"us-isob-east-1"}},
	{"aws-iso-e", "eu-isoe-", "EUR", []string{"eu-isoe-west-1"}},
	{"aws-iso-f", "us-isof-", "USD", []string{"us-isof-south-1"}},
}

func partitionOf(region string) partition {
	return lo.FindOrElse(otherPartitions, commercial, func(p partition) bool { return strings.HasPrefix(region, p.prefix) })
}

// listsPricesOf reports whether the Pricing API of one region has the prices of another.
func listsPricesOf(endpoint, region string) bool {
	return slices.Contains(partitionOf(region).pricingRegions, endpoint)
}
