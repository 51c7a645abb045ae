package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	autoscalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// AutoScalingGroups lists every Auto Scaling group of a region. AWS has no
// filter for a name prefix, and does not document its answer to an unknown name.
func (c *Client) AutoScalingGroups(ctx context.Context, region string) ([]capacity.AutoScalingGroup, error) {
	client := c.autoScaling(region)
	return list(ctx, c, call{"autoscaling:DescribeAutoScalingGroups", region}, func(ctx context.Context, token *string) (p page[capacity.AutoScalingGroup], err error) {
		out, err := client.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
			IncludeInstances: aws.Bool(false), MaxRecords: aws.Int32(100), NextToken: token,
		})
		if err != nil {
			return p, err
		}
		p = newPage[capacity.AutoScalingGroup](out.NextToken)
		for _, group := range out.AutoScalingGroups {
			if group.AutoScalingGroupName == nil {
				return p, errIncompleteRow
			}
			p.rows[*group.AutoScalingGroupName] = convertAutoScalingGroup(group)
		}
		return p, nil
	})
}

func convertAutoScalingGroup(g autoscalingtypes.AutoScalingGroup) capacity.AutoScalingGroup {
	mixed := lo.FromPtr(lo.FromPtr(g.MixedInstancesPolicy).LaunchTemplate)
	template := lo.FromPtr(lo.CoalesceOrEmpty(mixed.LaunchTemplateSpecification, g.LaunchTemplate))
	group := capacity.AutoScalingGroup{
		Name:    aws.ToString(g.AutoScalingGroupName),
		Created: aws.ToTime(g.CreatedTime),
		// A group has a status only while it is being deleted.
		Deleting: aws.ToString(g.Status) != "",
		Template: capacity.TemplateRef{
			ID: aws.ToString(template.LaunchTemplateId), Name: aws.ToString(template.LaunchTemplateName), Version: aws.ToString(template.Version),
		},
	}
	for _, entry := range mixed.Overrides {
		group.AttributeBased = group.AttributeBased || entry.InstanceRequirements != nil
		if name := aws.ToString(entry.InstanceType); name != "" {
			group.InstanceTypes = append(group.InstanceTypes, name)
		}
	}
	return group
}
