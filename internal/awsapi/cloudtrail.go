package awsapi

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	cloudtrailtypes "github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"
	"github.com/samber/lo"
	"golang.org/x/time/rate"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// MaxTrailPages bounds one CloudTrail look-up, at 50 events a page.
const MaxTrailPages = 20

// NewTrailPace returns the pace that CloudTrail allows. All look-ups in a region should share one.
func NewTrailPace() *rate.Limiter { return rate.NewLimiter(2, 1) }

// TrailEvents reads the events of one name in a period, newest first. If it
// stops at MaxTrailPages, the evidence has a gap that says so.
func (c *Client) TrailEvents(ctx context.Context, region, name string, period Period, pace *rate.Limiter) (shortage.Evidence, error) {
	var (
		client    = c.cloudTrail(region)
		pages     int
		truncated bool
		oldest    time.Time
	)
	rows, err := list(ctx, c, call{"cloudtrail:LookupEvents", region}, func(ctx context.Context, token *string) (p page[shortage.Evidence], err error) {
		if err := pace.Wait(ctx); err != nil {
			return p, err
		}
		out, err := client.LookupEvents(ctx, &cloudtrail.LookupEventsInput{
			LookupAttributes: []cloudtrailtypes.LookupAttribute{{AttributeKey: cloudtrailtypes.LookupAttributeKeyEventName, AttributeValue: &name}},
			StartTime:        &period.From, EndTime: lo.EmptyableToPtr(period.To), MaxResults: aws.Int32(50), NextToken: token,
		})
		if err != nil {
			return p, err
		}
		p = newPage[shortage.Evidence](out.NextToken)
		if pages++; pages == MaxTrailPages && aws.ToString(p.next) != "" {
			truncated, p.next = true, nil
		}
		for i, event := range out.Events {
			at := aws.ToTime(event.EventTime)
			if oldest.IsZero() || at.Before(oldest) {
				oldest = at
			}
			// GameLift and AppStream have a CreateFleet too.
			if source := aws.ToString(event.EventSource); source == "" || source == "ec2.amazonaws.com" {
				// A repeated event changes no report, so its place is key enough.
				p.rows[fmt.Sprint(pages, i)] = shortage.TrailEvent{Name: name, Time: at, Record: c.secrets.redact(aws.ToString(event.CloudTrailEvent))}.Evidence()
			}
		}
		return p, nil
	})
	evidence := shortage.Merge(rows...)
	if truncated {
		evidence.Gaps = append(evidence.Gaps, shortage.Unattributed{
			Code: shortage.CodeTruncated, Source: shortage.CloudTrailSource, LastSeen: oldest.UTC(),
			Message: fmt.Sprintf("Older %s events were not read: a look-up stops at %d pages. Shorten lookback, or name the groups and fleets.", name, MaxTrailPages),
		})
	}
	return evidence, err
}
