package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// PlacementGroups lists every placement group of a region. EC2 refuses a look-up of a shared group by name.
func (c *Client) PlacementGroups(ctx context.Context, region string) ([]capacity.PlacementGroup, error) {
	return list(ctx, c, call{"ec2:DescribePlacementGroups", region}, func(ctx context.Context, _ *string) (page[capacity.PlacementGroup], error) {
		p := newPage[capacity.PlacementGroup](nil)
		out, err := c.ec2(region).DescribePlacementGroups(ctx, &ec2.DescribePlacementGroupsInput{})
		if err != nil {
			return p, err
		}
		for _, group := range out.PlacementGroups {
			if group.GroupName == nil || group.Strategy == "" {
				return p, errIncompleteRow
			}
			converted := capacity.PlacementGroup{ID: aws.ToString(group.GroupId), Name: *group.GroupName, ARN: aws.ToString(group.GroupArn), Strategy: string(group.Strategy)}
			p.rows[converted.ID+" "+converted.Name] = converted
		}
		return p, nil
	})
}
