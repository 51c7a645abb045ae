package awsapi

import (
	"cmp"
	"context"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Reservations lists every capacity reservation of a region, in any state,
// sorted by ID. Selectors are matched afterwards: EC2 documents no tag filter
// here, and one vanished ID would fail a look-up by ID.
func (c *Client) Reservations(ctx context.Context, region string) ([]*capacity.Reservation, error) {
	client := c.ec2(region)
	return list(ctx, c, call{"ec2:DescribeCapacityReservations", region}, func(ctx context.Context, token *string) (p page[*capacity.Reservation], err error) {
		out, err := client.DescribeCapacityReservations(ctx, &ec2.DescribeCapacityReservationsInput{MaxResults: aws.Int32(1000), NextToken: token})
		if err != nil {
			return p, err
		}
		p = newPage[*capacity.Reservation](out.NextToken)
		for _, reservation := range out.CapacityReservations {
			if reservation.CapacityReservationId == nil || reservation.InstanceType == nil || reservation.State == "" {
				return p, errIncompleteRow
			}
			p.rows[*reservation.CapacityReservationId] = convertReservation(reservation)
		}
		return p, nil
	})
}

// requestedSizeTag is the only place where EC2 gives the size of a reservation that has not begun.
const requestedSizeTag = "aws:ec2capacityreservation:incrementalRequestedQuantity"

func convertReservation(r ec2types.CapacityReservation) *capacity.Reservation {
	converted := &capacity.Reservation{
		ID:                aws.ToString(r.CapacityReservationId),
		ARN:               aws.ToString(r.CapacityReservationArn),
		OwnerID:           aws.ToString(r.OwnerId),
		InstanceType:      aws.ToString(r.InstanceType),
		ZoneID:            aws.ToString(r.AvailabilityZoneId),
		Platform:          capacity.Platforms.ParseOrKeep(capacity.Platform(r.InstancePlatform)),
		Tenancy:           cmp.Or(capacity.Tenancy(r.Tenancy), capacity.DefaultTenancy),
		Type:              cmp.Or(capacity.ReservationType(r.ReservationType), capacity.DefaultReservation),
		Match:             capacity.MatchCriteria(r.InstanceMatchCriteria),
		State:             string(r.State),
		Total:             count(r.TotalInstanceCount),
		Available:         count(r.AvailableInstanceCount),
		Start:             aws.ToTime(r.StartDate),
		End:               aws.ToTime(r.EndDate),
		PlacementGroupARN: aws.ToString(r.PlacementGroupArn),
		OutpostARN:        aws.ToString(r.OutpostArn),
		Unlaunchable:      r.LaunchStatus == ec2types.CapacityReservationLaunchStatusUnlaunchable,
		Tags:              tagMap(r.Tags),
	}
	if converted.ZoneID == "" {
		converted.ZoneName = aws.ToString(r.AvailabilityZone)
	}
	if aws.ToBool(r.Interruptible) {
		converted.Type = capacity.InterruptibleReservation
	}
	if size, err := strconv.ParseInt(converted.Tags[requestedSizeTag], 10, 32); err == nil && size > 0 {
		converted.Requested = size
	}
	return converted
}
