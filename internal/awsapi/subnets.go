package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Subnets lists every subnet of a region, sorted by ID. One unfiltered listing
// serves all blocks, and keeps users' text out of the request.
func (c *Client) Subnets(ctx context.Context, region string) ([]capacity.Subnet, error) {
	client := c.ec2(region)
	return list(ctx, c, call{"ec2:DescribeSubnets", region}, func(ctx context.Context, token *string) (p page[capacity.Subnet], err error) {
		out, err := client.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{MaxResults: aws.Int32(1000), NextToken: token})
		if err != nil {
			return p, err
		}
		p = newPage[capacity.Subnet](out.NextToken)
		for _, subnet := range out.Subnets {
			if subnet.SubnetId == nil || subnet.AvailabilityZoneId == nil {
				return p, errIncompleteRow
			}
			p.rows[*subnet.SubnetId] = capacity.Subnet{
				ID:            *subnet.SubnetId,
				VPCID:         aws.ToString(subnet.VpcId),
				ZoneID:        *subnet.AvailabilityZoneId,
				Tags:          tagMap(subnet.Tags),
				Outpost:       aws.ToString(subnet.OutpostArn) != "",
				IPv6Only:      aws.ToBool(subnet.Ipv6Native),
				FreeAddresses: count(subnet.AvailableIpAddressCount),
				Unusable:      whyUnusable(subnet),
			}
		}
		return p, nil
	})
}

func whyUnusable(subnet ec2types.Subnet) string {
	switch subnet.State {
	case ec2types.SubnetStateUnavailable, ec2types.SubnetStateFailed, ec2types.SubnetStateFailedInsufficientCapacity:
		return "is " + string(subnet.State)
	}
	// An IPv6-only subnet always reports no free IPv4 address.
	if free := subnet.AvailableIpAddressCount; free != nil && *free == 0 && !aws.ToBool(subnet.Ipv6Native) {
		return "has no free address"
	}
	return ""
}
