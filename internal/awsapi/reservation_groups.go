package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

// ReservationGroups lists the ARNs of this account's resource groups that hold a
// reservation, sorted. A reservation that has vanished since it was listed is in none.
func (c *Client) ReservationGroups(ctx context.Context, region, reservationID string) ([]string, error) {
	client := c.ec2(region)
	arns, err := list(ctx, c, call{"ec2:GetGroupsForCapacityReservation", region}, func(ctx context.Context, token *string) (p page[string], err error) {
		out, err := client.GetGroupsForCapacityReservation(ctx, &ec2.GetGroupsForCapacityReservationInput{
			CapacityReservationId: &reservationID, MaxResults: aws.Int32(1000), NextToken: token,
		})
		if err != nil {
			return p, err
		}
		p = newPage[string](out.NextToken)
		for _, group := range out.CapacityReservationGroups {
			arn := aws.ToString(group.GroupArn)
			if arn == "" {
				return p, errIncompleteRow
			}
			p.rows[arn] = arn
		}
		return p, nil
	})
	// EC2 may call an ID that it does not know malformed, even one of the right shape.
	if hasCode(err, "InvalidCapacityReservationId.NotFound", "InvalidCapacityReservationId.Malformed") {
		return nil, nil
	}
	return arns, err
}
