package awsapi

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	cloudtrailtypes "github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// MaxTrailPages bounds one CloudTrail look-up, at 50 events a page.
const MaxTrailPages = 20

const ec2EventSource = "ec2.amazonaws.com"

// TrailEvents reads the events of one name whose age is between two bounds,
// newest first. If it stops at MaxTrailPages, a row of Gaps says so.
func (c *Client) TrailEvents(ctx context.Context, region, name string, newer, older time.Duration) (shortage.Evidence, error) {
	var (
		client    = c.cloudTrail(region)
		pages     int
		truncated bool
		oldest    time.Time
	)
	rows, err := list(ctx, c, call{"cloudtrail:LookupEvents", region}, byAWSClock(c, func(now time.Time) chain[shortage.Evidence] {
		pages, oldest = 0, time.Time{}
		input := cloudtrail.LookupEventsInput{
			LookupAttributes: []cloudtrailtypes.LookupAttribute{{AttributeKey: cloudtrailtypes.LookupAttributeKeyEventName, AttributeValue: &name}},
			StartTime:        new(now.Add(-older - clockTolerance)), EndTime: lo.Ternary(newer > 0, new(now.Add(-newer)), nil), MaxResults: aws.Int32(50),
		}
		return func(ctx context.Context, token *string) (p page[shortage.Evidence], err error) {
			input.NextToken = token
			out, err := client.LookupEvents(ctx, &input)
			if err != nil {
				return p, err
			}
			p = newPage[shortage.Evidence](out.NextToken)
			if pages++; pages == MaxTrailPages && aws.ToString(p.next) != "" {
				truncated, p.next = true, nil
			}
			for i, event := range out.Events {
				at := aws.ToTime(event.EventTime)
				oldest = lo.Earliest(cmp.Or(oldest, at), at)
				// GameLift and AppStream have a CreateFleet too.
				if cmp.Or(aws.ToString(event.EventSource), ec2EventSource) == ec2EventSource {
					// The position serves as the key, since an event that is read twice changes no report.
					p.rows[fmt.Sprint(pages, i)] = shortage.TrailEvent{Name: name, Time: at, Record: c.secrets.redact(aws.ToString(event.CloudTrailEvent))}.Evidence()
				}
			}
			return p, nil
		}
	}))
	evidence := shortage.Merge(rows...)
	if truncated {
		evidence.Gaps = append(evidence.Gaps, shortage.Unattributed{
			Code: shortage.CodeTruncated, Source: shortage.CloudTrailSource, LastSeen: oldest.UTC(),
			Message: fmt.Sprintf("Older %s events were not read: a look-up stops at %d pages. Shorten lookback, or name the groups and fleets.", name, MaxTrailPages),
		})
	}
	return evidence, err
}
