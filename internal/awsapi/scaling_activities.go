package awsapi

import (
	"context"
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	autoscalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// Period is a stretch of time. A zero To leaves it open.
type Period struct{ From, To time.Time }

// unknownGroup tells a missing group from other validation errors, which must not read as no failures.
var unknownGroup = regexp.MustCompile(`(?i)not found|not exist|no such`)

// ScalingActivities reads the activities that a group started in a period. A
// group that does not exist has none.
func (c *Client) ScalingActivities(ctx context.Context, region, group string, period Period) (shortage.Evidence, error) {
	client := c.autoScaling(region)
	filters := []autoscalingtypes.Filter{timeFilter("StartTimeLowerBound", period.From)}
	if !period.To.IsZero() {
		filters = append(filters, timeFilter("StartTimeUpperBound", period.To))
	}
	rows, err := list(ctx, c, call{"autoscaling:DescribeScalingActivities", region}, func(ctx context.Context, token *string) (p page[shortage.Evidence], err error) {
		out, err := client.DescribeScalingActivities(ctx, &autoscaling.DescribeScalingActivitiesInput{
			AutoScalingGroupName: &group, Filters: filters, MaxRecords: aws.Int32(100), NextToken: token,
		})
		if err != nil {
			return p, err
		}
		p = newPage[shortage.Evidence](out.NextToken)
		for _, activity := range out.Activities {
			if activity.ActivityId == nil {
				return p, errIncompleteRow
			}
			p.rows[*activity.ActivityId] = shortage.Activity{
				Group: group, Status: string(activity.StatusCode), Message: c.secrets.redact(aws.ToString(activity.StatusMessage)),
				Details: aws.ToString(activity.Details), Started: aws.ToTime(activity.StartTime),
			}.Evidence()
		}
		return p, nil
	})
	if hasCode(err, "ValidationError") && unknownGroup.MatchString(err.Error()) {
		return shortage.Evidence{}, nil
	}
	return shortage.Merge(rows...), err
}

func timeFilter(name string, at time.Time) autoscalingtypes.Filter {
	return autoscalingtypes.Filter{Name: &name, Values: []string{at.UTC().Format(time.RFC3339)}}
}
