package inventory

import (
	"context"
	"fmt"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

const maxTrailHours = 24

// trailAges cuts CloudTrail's log into slices. Reads with different lookbacks then
// share the slices that they have in common, and a short lookback fetches only the first.
// At CloudTrail's rate limit, three full slices of both events take half the default read timeout.
var trailAges = []time.Duration{0, time.Hour, 6 * time.Hour, maxTrailHours * time.Hour}

// trailSlice is the events of one name between two ages.
type trailSlice struct {
	name         string
	newer, older time.Duration
}

func trailSlices(name string, lookback time.Duration) (needed []trailSlice) {
	for i, older := range trailAges[1:] {
		if newer := trailAges[i]; newer < lookback {
			needed = append(needed, trailSlice{name, newer, older})
		}
	}
	return needed
}

func (r shortageRead) trail(ctx context.Context, event string) (shortage.Evidence, error) {
	var evidence shortage.Evidence
	for _, slice := range trailSlices(event, r.lookback) {
		part, err := live(ctx, r.Region, &r.trailEvents, slice, r.need("CloudTrail events", "cloudtrail"), func(ctx context.Context) (shortage.Evidence, error) {
			return r.client.TrailEvents(ctx, r.name, event, slice.newer, slice.older)
		})
		// Older slices are skipped after a truncated one, since a launch that was not read could have cleared their failures.
		if evidence = shortage.Merge(evidence, part); err != nil || len(part.Gaps) > 0 {
			return evidence, err
		}
	}
	if r.lookback > maxTrailHours*time.Hour {
		evidence.Gaps = append(evidence.Gaps, shortage.Unattributed{
			Code: shortage.CodeTruncated, Source: shortage.CloudTrailSource,
			Message: fmt.Sprintf("CloudTrail is read at most %d hours back, which is less than lookback.", maxTrailHours),
		})
	}
	return evidence, nil
}
