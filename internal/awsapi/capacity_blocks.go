package awsapi

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
	"golang.org/x/time/rate"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

const (
	searchBlocks = "DescribeCapacityBlockOfferings"
	// blockSearchRate is in requests a second, for each region. The call has a limit of its own, which AWS does not publish.
	blockSearchRate rate.Limit = 0.5
	// blockSearchLimitCode is not among the codes that the SDK retries.
	blockSearchLimitCode = "CapacityBlockDescribeLimitExceeded"
	// blockSearchRetries is low because an account with no quota for Blocks can get that code on every try.
	blockSearchRetries = 2
)

// BlockOfferings searches a region for Capacity Blocks of one type, and returns them sorted by ID.
func (c *Client) BlockOfferings(ctx context.Context, region, instanceType string, terms capacity.BlockTerms) ([]capacity.BlockOffering, error) {
	client := c.ec2(region)
	input := ec2.DescribeCapacityBlockOfferingsInput{
		InstanceType:          &instanceType,
		InstanceCount:         aws.Int32(int32(terms.InstanceCount)),
		CapacityDurationHours: aws.Int32(int32(terms.Duration / time.Hour)),
		StartDateRange:        lo.EmptyableToPtr(terms.EarliestStart),
		EndDateRange:          lo.EmptyableToPtr(terms.LatestEnd),
		MaxResults:            aws.Int32(1000),
	}
	return list(ctx, c, call{"ec2:" + searchBlocks, region}, func(ctx context.Context, token *string) (p page[capacity.BlockOffering], err error) {
		input.NextToken = token
		out, err := client.DescribeCapacityBlockOfferings(ctx, &input)
		if err != nil {
			return p, err
		}
		p = newPage[capacity.BlockOffering](out.NextToken)
		for _, row := range out.CapacityBlockOfferings {
			block, err := convertBlockOffering(region, row)
			if err != nil {
				return p, err
			}
			p.rows[block.ID] = block
		}
		return p, nil
	})
}

func convertBlockOffering(region string, row ec2types.CapacityBlockOffering) (block capacity.BlockOffering, err error) {
	block = capacity.BlockOffering{
		ID:            aws.ToString(row.CapacityBlockOfferingId),
		Region:        region,
		InstanceType:  aws.ToString(row.InstanceType),
		ZoneName:      aws.ToString(row.AvailabilityZone),
		InstanceCount: count(row.InstanceCount),
		Start:         aws.ToTime(row.StartDate),
		End:           aws.ToTime(row.EndDate),
		Currency:      aws.ToString(row.CurrencyCode),
	}
	if block.ID == "" || block.InstanceType == "" || block.InstanceCount < 1 || row.UpfrontFee == nil || block.Start.IsZero() || !block.End.After(block.Start) {
		return block, errIncompleteRow
	}
	if block.UpfrontFee, err = capacity.ParseDecimal(*row.UpfrontFee); err != nil {
		return block, fmt.Errorf("the fee of a Block of %s: %w", block.InstanceType, err)
	}
	// A zero is a placeholder, and would rank first.
	if block.UpfrontFee.IsZero() {
		return block, errIncompleteRow
	}
	return block, nil
}
