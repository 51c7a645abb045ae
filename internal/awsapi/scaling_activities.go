package awsapi

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// ActivityPage is one page of a group's scaling activities.
type ActivityPage struct {
	shortage.Evidence
	// ReachesBack is the start of the page's oldest ended activity, so later pages hold
	// nothing newer. It is zero if the page has none, or is not sorted newest first.
	ReachesBack time.Time
	// Next is the token of the next page, and is empty on the last.
	Next string
}

// unknownGroup tells a missing group from other validation errors, which must not read as no failures.
var unknownGroup = regexp.MustCompile(`(?i)not found|not exist|no such`)

// ScalingActivities reads one page of a group's activities; an empty token reads
// the newest. A filter on time would save no pages, so the caller stops once it has
// read far enough. A group that does not exist has no activities.
func (c *Client) ScalingActivities(ctx context.Context, region, group, token string) (ActivityPage, error) {
	pages, err := list(ctx, c, call{"autoscaling:DescribeScalingActivities", region}, func(ctx context.Context, _ *string) (page[ActivityPage], error) {
		p := newPage[ActivityPage](nil)
		out, err := c.autoScaling(region).DescribeScalingActivities(ctx, &autoscaling.DescribeScalingActivitiesInput{
			AutoScalingGroupName: &group, MaxRecords: aws.Int32(100), NextToken: lo.EmptyableToPtr(token),
		})
		if err != nil {
			return p, err
		}
		if token != "" && token == aws.ToString(out.NextToken) {
			return p, errRepeatedToken
		}
		p.rows[token], err = c.convertActivities(group, out)
		return p, err
	})
	if hasCode(err, "ValidationError") && unknownGroup.MatchString(err.Error()) {
		return ActivityPage{}, nil
	}
	return lo.FirstOrEmpty(pages), err
}

func (c *Client) convertActivities(group string, out *autoscaling.DescribeScalingActivitiesOutput) (ActivityPage, error) {
	var (
		parts []shortage.Evidence
		// ended leaves out the activities in progress, which come first whatever their age.
		ended []time.Time
	)
	for _, activity := range out.Activities {
		if activity.ActivityId == nil {
			return ActivityPage{}, errIncompleteRow
		}
		converted := shortage.Activity{
			Group: group, Status: string(activity.StatusCode), Message: c.secrets.redact(aws.ToString(activity.StatusMessage)),
			Description: aws.ToString(activity.Description), Details: aws.ToString(activity.Details), Started: aws.ToTime(activity.StartTime),
		}
		if parts = append(parts, converted.Evidence()); converted.Ended() {
			ended = append(ended, converted.Started)
		}
	}
	converted := ActivityPage{Evidence: shortage.Merge(parts...), Next: aws.ToString(out.NextToken)}
	// AWS promises an order by start time, but not that the newest come first.
	if slices.IsSortedFunc(ended, func(a, b time.Time) int { return b.Compare(a) }) {
		converted.ReachesBack = lo.LastOrEmpty(ended)
	}
	return converted, nil
}

// IsMissingTemplateVersion reports whether a call failed because a launch template
// no longer has the version that a group or a fleet names.
func IsMissingTemplateVersion(err error) bool {
	return hasCode(err, "InvalidLaunchTemplateId.VersionNotFound")
}
