package awsapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	pricingtypes "github.com/aws/aws-sdk-go-v2/service/pricing/types"
	"github.com/go-json-experiment/json"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// billingOperations tells a platform's licence-included row from its
// bring-your-own-licence and SQL Server rows.
var billingOperations = map[capacity.Platform]string{
	capacity.Linux:   "RunInstances",
	capacity.Windows: "RunInstances:0002",
	capacity.RHEL:    "RunInstances:0010",
	capacity.SUSE:    "RunInstances:000g",
}

// priceAttributes picks one row per type. Without any one of them, rows for
// Capacity Blocks, unused reservations or Local Zones come too, some at zero.
// The operation implies the operating system, and a product family would drop metal.
func priceAttributes(region string, platform capacity.Platform, tenancy capacity.Tenancy) map[string]string {
	return map[string]string{
		"regionCode":     region,
		"locationType":   "AWS Region",
		"tenancy":        lo.Ternary(tenancy == capacity.DedicatedTenancy, "Dedicated", "Shared"),
		"capacitystatus": "Used",
		"marketoption":   "OnDemand",
		"preInstalledSw": "NA",
		"licenseModel":   "No License required",
		"operation":      billingOperations[platform],
	}
}

// ErrNoPricingAPI is the cause where there is nowhere to ask for prices, as in GovCloud.
var ErrNoPricingAPI = errors.New("this region's partition has no Pricing API")

// PricingRegion returns where a region's prices are asked for, or "" if its
// partition has no Pricing API.
func (c *Client) PricingRegion(region string) string {
	return cmp.Or(c.pricingRegion, capacity.PartitionOf(region).PricingRegion)
}

// NamesPerPriceRequest cuts names into the groups that one request each can ask for. A filter's value has at most 1,024 characters.
func NamesPerPriceRequest(names []string) (groups [][]string) {
	room := 0
	for _, name := range names {
		if room -= len(name) + 1; room < 0 || len(groups[len(groups)-1]) == pricesPerPage {
			groups, room = append(groups, nil), 1024-len(name)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], name)
	}
	return groups
}

const pricesPerPage = 100

// OnDemandPrices lists a region's on-demand prices: those of one group of NamesPerPriceRequest, or all if no type is named.
func (c *Client) OnDemandPrices(ctx context.Context, region string, platform capacity.Platform, tenancy capacity.Tenancy, names ...string) (capacity.OnDemandPrices, error) {
	what := call{"pricing:GetProducts", c.PricingRegion(region)}
	if what.region == "" {
		return capacity.OnDemandPrices{}, ErrNoPricingAPI
	}
	client := c.pricing(what.region)
	attributes := priceAttributes(region, platform, tenancy)
	input := pricing.GetProductsInput{ServiceCode: aws.String("AmazonEC2"), MaxResults: aws.Int32(pricesPerPage)}
	for _, field := range slices.Sorted(maps.Keys(attributes)) {
		input.Filters = append(input.Filters, pricingtypes.Filter{
			Type: pricingtypes.FilterTypeTermMatch, Field: aws.String(field), Value: aws.String(attributes[field]),
		})
	}
	if len(names) > 0 {
		input.Filters = append(input.Filters, pricingtypes.Filter{
			Type: pricingtypes.FilterTypeAnyOf, Field: aws.String("instanceType"), Value: aws.String(strings.Join(names, ",")),
		})
	}
	rows, err := list(ctx, c, what, func(ctx context.Context, token *string) (p page[priceRow], err error) {
		input.NextToken = token
		out, err := client.GetProducts(ctx, &input)
		if err != nil {
			return p, err
		}
		p = newPage[priceRow](out.NextToken)
		for _, item := range out.PriceList {
			rows, err := parsePriceItem(item)
			if err != nil {
				return p, err
			}
			for _, row := range rows {
				p.rows[row.instanceType+" "+row.currency+" "+row.price.String()] = row
			}
		}
		return p, nil
	})
	// An endpoint that does not take a list of names is like one that matches none of them.
	if len(names) > 0 && hasCode(err, "InvalidParameterException", "ValidationException") {
		err = nil
	}
	return joinPriceRows(rows, capacity.PartitionOf(region).Currency), err
}

type priceRow struct {
	instanceType, currency string
	price                  decimal.Decimal
}

type priceItem struct {
	Product *struct {
		Attributes struct {
			InstanceType string `json:"instanceType"`
		} `json:"attributes"`
	} `json:"product"`
	Terms struct {
		OnDemand onDemandTerms `json:"OnDemand"`
	} `json:"terms"`
}

// onDemandTerms is those of one product, in the API and in the public files alike.
type onDemandTerms map[string]struct {
	PriceDimensions map[string]struct {
		Unit         string            `json:"unit"`
		PricePerUnit map[string]string `json:"pricePerUnit"`
	} `json:"priceDimensions"`
}

// parsePriceItem returns the hourly on-demand prices in one item of the price list.
func parsePriceItem(text string) ([]priceRow, error) {
	var item priceItem
	if err := json.Unmarshal([]byte(text), &item); err != nil {
		return nil, fmt.Errorf("an item of the price list is unreadable: %w", err)
	}
	if item.Product == nil {
		return nil, errIncompleteRow
	}
	return item.Terms.OnDemand.hourly(item.Product.Attributes.InstanceType)
}

// hourly returns the prices of the named type. A zero is a placeholder, never a price.
func (terms onDemandTerms) hourly(name string) ([]priceRow, error) {
	var rows []priceRow
	for _, term := range terms {
		for _, dimension := range term.PriceDimensions {
			for currency, amount := range dimension.PricePerUnit {
				price, err := capacity.ParseDecimal(amount)
				if err != nil {
					return nil, fmt.Errorf("the price of %s: %w", name, err)
				}
				if name != "" && dimension.Unit == "Hrs" && price.IsPositive() {
					rows = append(rows, priceRow{name, currency, price})
				}
			}
		}
	}
	return rows, nil
}

// joinPriceRows keeps one currency: the partition's, or else the first of the
// sorted rows. Should a type have two prices, the higher counts, so that the
// doubt never makes it win.
func joinPriceRows(rows []priceRow, currency string) capacity.OnDemandPrices {
	prices := capacity.OnDemandPrices{Currency: currency, ByType: map[string]decimal.Decimal{}}
	for _, row := range rows {
		if prices.Currency = cmp.Or(prices.Currency, row.currency); row.currency == prices.Currency {
			prices.ByType[row.instanceType] = decimal.Max(row.price, prices.ByType[row.instanceType])
		}
	}
	return prices
}
