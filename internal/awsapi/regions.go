package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Regions asks one region for all those of its partition, enabled or not, sorted by name.
func (c *Client) Regions(ctx context.Context, region string) ([]capacity.Region, error) {
	return list(ctx, c, call{"ec2:DescribeRegions", region}, func(ctx context.Context, _ *string) (page[capacity.Region], error) {
		p := newPage[capacity.Region](nil)
		out, err := c.ec2(region).DescribeRegions(ctx, &ec2.DescribeRegionsInput{AllRegions: aws.Bool(true)})
		if err != nil {
			return p, err
		}
		for _, listed := range out.Regions {
			name := aws.ToString(listed.RegionName)
			if name == "" {
				return p, errIncompleteRow
			}
			// An unknown status counts as enabled, so that the region is tried and any failure is reported.
			p.rows[name] = capacity.Region{Name: name, Enabled: aws.ToString(listed.OptInStatus) != "not-opted-in"}
		}
		return p, nil
	})
}
