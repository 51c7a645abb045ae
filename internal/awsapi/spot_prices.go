package awsapi

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var spotProducts = map[capacity.Platform]string{
	capacity.Linux:   "Linux/UNIX",
	capacity.Windows: "Windows",
	capacity.RHEL:    "Red Hat Enterprise Linux",
	capacity.SUSE:    "SUSE Linux",
}

// SpotPrices returns the price in force in every pool of a region.
func (c *Client) SpotPrices(ctx context.Context, region string, platform capacity.Platform, now time.Time) (capacity.SpotPrices, error) {
	chains := sharded(poolShards, func(filters []ec2types.Filter) chain[capacity.SpotChange] {
		return c.spotChain(region, platform, ec2.DescribeSpotPriceHistoryInput{Filters: filters, StartTime: &now})
	})
	changes, err := list(ctx, c, call{"ec2:DescribeSpotPriceHistory", region}, chains...)
	if err != nil {
		return nil, err
	}
	return capacity.LatestSpotPrices(changes), nil
}

// SpotHistory returns the price changes of some types since a time, and each
// pool's price in force at that time.
func (c *Client) SpotHistory(ctx context.Context, region string, platform capacity.Platform, types []string, from time.Time) ([]capacity.SpotChange, error) {
	input := ec2.DescribeSpotPriceHistoryInput{StartTime: &from, InstanceTypes: sortedWords[ec2types.InstanceType](types)}
	return list(ctx, c, call{"ec2:DescribeSpotPriceHistory", region}, c.spotChain(region, platform, input))
}

func (c *Client) spotChain(region string, platform capacity.Platform, input ec2.DescribeSpotPriceHistoryInput) chain[capacity.SpotChange] {
	client := c.ec2(region)
	input.ProductDescriptions = []string{spotProducts[platform], spotProducts[platform] + " (Amazon VPC)"}
	input.MaxResults = aws.Int32(1000)
	return func(ctx context.Context, token *string) (p page[capacity.SpotChange], err error) {
		input.NextToken = token
		out, err := client.DescribeSpotPriceHistory(ctx, &input)
		if err != nil {
			return p, err
		}
		p = newPage[capacity.SpotChange](out.NextToken)
		for _, record := range out.SpotPriceHistory {
			if record.InstanceType == "" || record.AvailabilityZoneId == nil || record.SpotPrice == nil || record.Timestamp == nil {
				return p, errIncompleteRow
			}
			price, err := capacity.ParseDecimal(*record.SpotPrice)
			if err != nil {
				return p, fmt.Errorf("the spot price of %s: %w", record.InstanceType, err)
			}
			if price.IsPositive() {
				pool := capacity.Pool{InstanceType: string(record.InstanceType), ZoneID: *record.AvailabilityZoneId}
				key := fmt.Sprint(pool, record.Timestamp.UnixNano(), " ", *record.SpotPrice)
				p.rows[key] = capacity.SpotChange{Pool: pool, At: *record.Timestamp, Price: price}
			}
		}
		return p, nil
	}
}
