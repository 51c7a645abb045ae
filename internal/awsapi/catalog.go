package awsapi

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// InstanceTypes lists a region's HVM types, sorted by name.
func (c *Client) InstanceTypes(ctx context.Context, region string) ([]*capacity.InstanceType, error) {
	client := c.ec2(region)
	chains := sharded(typeShards, func(filters []ec2types.Filter) chain[*capacity.InstanceType] {
		return func(ctx context.Context, token *string) (p page[*capacity.InstanceType], err error) {
			out, err := client.DescribeInstanceTypes(ctx, &ec2.DescribeInstanceTypesInput{Filters: filters, MaxResults: aws.Int32(100), NextToken: token})
			if err != nil {
				return p, err
			}
			p = newPage[*capacity.InstanceType](out.NextToken)
			for _, info := range out.InstanceTypes {
				if info.InstanceType == "" {
					return p, errIncompleteRow
				}
				if t, ok := ConvertInstanceType(info); ok {
					p.rows[t.Name] = t
				}
			}
			return p, nil
		}
	})
	return list(ctx, c, call{"ec2:DescribeInstanceTypes", region}, chains...)
}

// Offerings lists which zones offer which types, sorted by type and then zone ID.
func (c *Client) Offerings(ctx context.Context, region string) ([]capacity.Pool, error) {
	client := c.ec2(region)
	chains := sharded(poolShards, func(filters []ec2types.Filter) chain[capacity.Pool] {
		return func(ctx context.Context, token *string) (p page[capacity.Pool], err error) {
			out, err := client.DescribeInstanceTypeOfferings(ctx, &ec2.DescribeInstanceTypeOfferingsInput{
				LocationType: ec2types.LocationTypeAvailabilityZoneId, Filters: filters, MaxResults: aws.Int32(1000), NextToken: token,
			})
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
		}
	})
	return list(ctx, c, call{"ec2:DescribeInstanceTypeOfferings", region}, chains...)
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
