package awsapi

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// SpotRequests reads the status of every Spot Instance request in a region. EC2
// forgets a request four hours after it ends.
func (c *Client) SpotRequests(ctx context.Context, region string) (shortage.Evidence, error) {
	client := c.ec2(region)
	rows, err := list(ctx, c, call{"ec2:DescribeSpotInstanceRequests", region}, func(ctx context.Context, token *string) (p page[shortage.Evidence], err error) {
		out, err := client.DescribeSpotInstanceRequests(ctx, &ec2.DescribeSpotInstanceRequestsInput{MaxResults: aws.Int32(1000), NextToken: token})
		if err != nil {
			return p, err
		}
		p = newPage[shortage.Evidence](out.NextToken)
		for _, request := range out.SpotInstanceRequests {
			if request.SpotInstanceRequestId == nil {
				return p, errIncompleteRow
			}
			p.rows[*request.SpotInstanceRequestId] = c.convertSpotRequest(request).Evidence()
		}
		return p, nil
	})
	return shortage.Merge(rows...), err
}

func (c *Client) convertSpotRequest(r ec2types.SpotInstanceRequest) shortage.SpotRequest {
	launch, status := lo.FromPtr(r.LaunchSpecification), lo.FromPtr(r.Status)
	placement := lo.FromPtr(launch.Placement)
	return shortage.SpotRequest{
		Pool: shortage.Pool{
			InstanceType: string(launch.InstanceType),
			Zone:         cmp.Or(aws.ToString(r.LaunchedAvailabilityZone), aws.ToString(placement.AvailabilityZone)),
			ZoneID:       cmp.Or(aws.ToString(r.LaunchedAvailabilityZoneId), aws.ToString(placement.AvailabilityZoneId)),
			SubnetID:     cmp.Or(aws.ToString(launch.SubnetId), aws.ToString(lo.FirstOrEmpty(launch.NetworkInterfaces).SubnetId)),
		},
		Isolated:    aws.ToString(placement.GroupName) != "" || cmp.Or(placement.Tenancy, ec2types.TenancyDefault) != ec2types.TenancyDefault,
		Code:        aws.ToString(status.Code),
		Message:     c.secrets.redact(aws.ToString(status.Message)),
		HasInstance: aws.ToString(r.InstanceId) != "",
		Created:     aws.ToTime(r.CreateTime),
		Updated:     aws.ToTime(cmp.Or(status.UpdateTime, r.CreateTime)),
	}
}
