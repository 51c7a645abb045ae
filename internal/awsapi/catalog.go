package awsapi

import (
	"cmp"
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// InstanceTypeNames lists a region's types, sorted. A plain listing of their
// records is a dozen pages in a row, and no filter shortens it. But the region's
// offerings give every name in two pages, and names are answered directly.
func (c *Client) InstanceTypeNames(ctx context.Context, region string) ([]string, error) {
	offered, err := c.offerings(ctx, region, ec2types.LocationTypeRegion)
	return lo.Map(offered, func(pool capacity.Pool, _ int) string { return pool.InstanceType }), err
}

// TypesPerRequest is the most types that one request can name, and that one page holds.
const TypesPerRequest = 100

// ErrUnknownType is a request for types of which EC2 refused or left out at least one.
var ErrUnknownType = errors.New("the region does not know one of the instance types")

// InstanceTypes describes the named types, or all if none is named, sorted by name.
func (c *Client) InstanceTypes(ctx context.Context, region string, names ...string) ([]*capacity.InstanceType, error) {
	input := ec2.DescribeInstanceTypesInput{MaxResults: aws.Int32(TypesPerRequest)}
	if len(names) > 0 {
		input = ec2.DescribeInstanceTypesInput{InstanceTypes: sortedWords[ec2types.InstanceType](names)}
	}
	types, err := list(ctx, c, call{"ec2:DescribeInstanceTypes", region}, typeChain(c.ec2(region), input))
	if hasCode(err, "InvalidInstanceType") || (err == nil && len(types) < len(names)) {
		return nil, ErrUnknownType
	}
	return lo.Compact(types), err
}

func typeChain(client *ec2.Client, input ec2.DescribeInstanceTypesInput) chain[*capacity.InstanceType] {
	return func(ctx context.Context, token *string) (p page[*capacity.InstanceType], err error) {
		input.NextToken = token
		out, err := client.DescribeInstanceTypes(ctx, &input)
		if err != nil {
			return p, err
		}
		p = newPage[*capacity.InstanceType](out.NextToken)
		for _, info := range out.InstanceTypes {
			if info.InstanceType == "" {
				return p, errIncompleteRow
			}
			// A type that is of no use is nil, so that it still counts as answered.
			p.rows[string(info.InstanceType)], _ = ConvertInstanceType(info)
		}
		return p, nil
	}
}

// Offerings lists which zones offer which types, sorted by type and then zone ID.
func (c *Client) Offerings(ctx context.Context, region string) ([]capacity.Pool, error) {
	return c.offerings(ctx, region, ec2types.LocationTypeAvailabilityZoneId)
}

func (c *Client) offerings(ctx context.Context, region string, by ec2types.LocationType) ([]capacity.Pool, error) {
	client := c.ec2(region)
	return list(ctx, c, call{"ec2:DescribeInstanceTypeOfferings", region}, func(ctx context.Context, token *string) (p page[capacity.Pool], err error) {
		out, err := client.DescribeInstanceTypeOfferings(ctx, &ec2.DescribeInstanceTypeOfferingsInput{LocationType: by, MaxResults: aws.Int32(1000), NextToken: token})
		if err != nil {
			return p, err
		}
		p = newPage[capacity.Pool](out.NextToken)
		for _, offering := range out.InstanceTypeOfferings {
			pool := capacity.Pool{InstanceType: string(offering.InstanceType), ZoneID: aws.ToString(offering.Location)}
			if pool.InstanceType == "" || pool.ZoneID == "" {
				return p, errIncompleteRow
			}
			p.rows[pool.InstanceType+" "+pool.ZoneID] = pool
		}
		return p, nil
	})
}

// Zones lists the zones that the account can use, sorted by ID.
func (c *Client) Zones(ctx context.Context, region string) ([]capacity.Zone, error) {
	return list(ctx, c, call{"ec2:DescribeAvailabilityZones", region}, func(ctx context.Context, _ *string) (page[capacity.Zone], error) {
		p := newPage[capacity.Zone](nil)
		out, err := c.ec2(region).DescribeAvailabilityZones(ctx, &ec2.DescribeAvailabilityZonesInput{})
		if err != nil {
			return p, err
		}
		for _, zone := range out.AvailabilityZones {
			if zone.ZoneId == nil || zone.ZoneName == nil {
				return p, errIncompleteRow
			}
			p.rows[*zone.ZoneId] = capacity.Zone{
				ID:       *zone.ZoneId,
				Name:     *zone.ZoneName,
				Type:     cmp.Or(aws.ToString(zone.ZoneType), capacity.OrdinaryZone),
				Impaired: zone.State == ec2types.AvailabilityZoneStateImpaired || zone.State == ec2types.AvailabilityZoneStateUnavailable,
			}
		}
		return p, nil
	})
}
