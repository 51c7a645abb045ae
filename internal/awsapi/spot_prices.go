package awsapi

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// SpotProducts holds EC2's name for each platform. Each also exists with " (Amazon VPC)" after it.
var SpotProducts = map[capacity.Platform]string{
	capacity.Linux:   "Linux/UNIX",
	capacity.Windows: "Windows",
	capacity.RHEL:    "Red Hat Enterprise Linux",
	capacity.SUSE:    "SUSE Linux",
}

// MaxSpotHistoryTypes is the most types that one listing of history can name.
// EC2 states no limit for them, so this is its limit for the values of filters.
const MaxSpotHistoryTypes = 200

// SpotMarket is the spot prices of one platform in one region.
type SpotMarket struct {
	Region   string
	Platform capacity.Platform
	// Zones is called only for a row that has its zone's name and no ID.
	Zones func(context.Context) ([]capacity.Zone, error)
}

// SpotPrices returns the price in force in every pool.
func (c *Client) SpotPrices(ctx context.Context, market SpotMarket) (capacity.SpotPrices, error) {
	log, err := c.spotLog(ctx, market, byAWSClock(c, func(now time.Time) chain[capacity.SpotChange] {
		return c.spotChain(market, ec2.DescribeSpotPriceHistoryInput{StartTime: new(now.Add(-clockTolerance))})
	}))
	return log.Latest(), err
}

// SpotHistory weighs the prices of some types, or of all if none is named, over
// a period. EC2 starts the listing with the price that was in force when the period began.
func (c *Client) SpotHistory(ctx context.Context, market SpotMarket, types []string, from, to time.Time) (capacity.SpotTotals, error) {
	input := ec2.DescribeSpotPriceHistoryInput{StartTime: &from, EndTime: &to}
	if len(types) > 0 {
		input.InstanceTypes = sortedWords[ec2types.InstanceType](types)
	}
	log, err := c.spotLog(ctx, market, c.spotChain(market, input))
	return log.Weigh(from, to), err
}

func (c *Client) spotLog(ctx context.Context, market SpotMarket, fetch chain[capacity.SpotChange]) (capacity.SpotLog, error) {
	log := capacity.SpotLog{}
	err := walk(ctx, c, call{"ec2:DescribeSpotPriceHistory", market.Region}, func(rows map[string]capacity.SpotChange) {
		for _, change := range rows {
			log.Add(change)
		}
	}, fetch)
	if err != nil {
		return nil, err
	}
	return log, nil
}

func (c *Client) spotChain(market SpotMarket, input ec2.DescribeSpotPriceHistoryInput) chain[capacity.SpotChange] {
	client, product := c.ec2(market.Region), SpotProducts[market.Platform]
	input.ProductDescriptions = []string{product, product + " (Amazon VPC)"}
	input.MaxResults = aws.Int32(1000)
	return func(ctx context.Context, token *string) (p page[capacity.SpotChange], err error) {
		input.NextToken = token
		out, err := client.DescribeSpotPriceHistory(ctx, &input)
		if err != nil {
			return p, err
		}
		p = newPage[capacity.SpotChange](out.NextToken)
		for i, record := range out.SpotPriceHistory {
			change, err := market.convert(ctx, record)
			if err != nil {
				return p, err
			}
			// A repeated change applies for no time, so its place is key enough.
			if change.Price.IsPositive() && change.ZoneID != "" {
				p.rows[strconv.Itoa(i)] = change
			}
		}
		return p, nil
	}
}

// convert leaves the zone's ID empty for a zone that the account cannot use.
func (m SpotMarket) convert(ctx context.Context, record ec2types.SpotPrice) (change capacity.SpotChange, err error) {
	id, name := aws.ToString(record.AvailabilityZoneId), aws.ToString(record.AvailabilityZone)
	if record.InstanceType == "" || id+name == "" || record.SpotPrice == nil || record.Timestamp == nil {
		return change, errIncompleteRow
	}
	if id == "" {
		zones, err := m.Zones(ctx)
		if err != nil {
			return change, err
		}
		zone, _ := (&capacity.Catalog{Zones: zones}).Zone(name)
		id = zone.ID
	}
	change = capacity.SpotChange{Pool: capacity.Pool{InstanceType: string(record.InstanceType), ZoneID: id}, At: *record.Timestamp}
	if change.Price, err = capacity.ParseDecimal(*record.SpotPrice); err != nil {
		return change, fmt.Errorf("the spot price of %s: %w", record.InstanceType, err)
	}
	return change, nil
}
