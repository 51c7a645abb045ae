package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Instances lists every instance of a region, in any state. A filter would save
// no pages, so one listing serves every question.
func (c *Client) Instances(ctx context.Context, region string) ([]capacity.Instance, error) {
	client := c.ec2(region)
	return list(ctx, c, call{"ec2:DescribeInstances", region}, func(ctx context.Context, token *string) (p page[capacity.Instance], err error) {
		out, err := client.DescribeInstances(ctx, &ec2.DescribeInstancesInput{
			IncludeManagedResources: aws.Bool(true), MaxResults: aws.Int32(1000), NextToken: token,
		})
		if err != nil {
			return p, err
		}
		p = newPage[capacity.Instance](out.NextToken)
		for _, launch := range out.Reservations {
			for _, instance := range launch.Instances {
				if instance.InstanceId == nil || instance.InstanceType == "" || instance.State == nil {
					return p, errIncompleteRow
				}
				converted := convertInstance(instance)
				converted.OwnerID = aws.ToString(launch.OwnerId)
				p.rows[converted.ID] = converted
			}
		}
		return p, nil
	})
}

func convertInstance(i ec2types.Instance) capacity.Instance {
	converted := capacity.Instance{
		ID:                  aws.ToString(i.InstanceId),
		Tags:                tagMap(i.Tags),
		InstanceType:        string(i.InstanceType),
		Zone:                aws.ToString(lo.FromPtr(i.Placement).AvailabilityZone),
		SubnetID:            aws.ToString(i.SubnetId),
		Lifecycle:           string(i.InstanceLifecycle),
		State:               string(i.State.Name),
		StateReason:         aws.ToString(lo.FromPtr(i.StateReason).Code),
		ReservationID:       aws.ToString(i.CapacityReservationId),
		TargetReservationID: aws.ToString(i.CapacityReservationId),
		LaunchTime:          aws.ToTime(i.LaunchTime),
		Managed:             aws.ToBool(lo.FromPtr(i.Operator).Managed),
		Launch:              instanceSettings(i),
		Image:               imageOfInstance(i),
	}
	// An open reservation absorbs instances that never asked for it.
	if asked := i.CapacityReservationSpecification; asked != nil {
		converted.TargetReservationID = aws.ToString(lo.FromPtr(asked.CapacityReservationTarget).CapacityReservationId)
		converted.TargetReservationGroupARN = aws.ToString(lo.FromPtr(asked.CapacityReservationTarget).CapacityReservationResourceGroupArn)
	}
	return converted
}
