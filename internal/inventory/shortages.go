package inventory

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/samber/lo"
	"golang.org/x/time/rate"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

type shortageListings struct {
	activities     memo[logSlice, shortage.Evidence]
	fleets         memo[string, *awsapi.Fleet]
	fleetHistories memo[string, shortage.Evidence]
	spotRequests   once[shortage.Evidence]
	trailEvents    memo[logSlice, shortage.Evidence]

	trailPaceOnce sync.Once
	trailPace     *rate.Limiter
}

// ShortageSources says where to look for failed launches, and how far back.
type ShortageSources struct {
	AutoScalingGroupNames, FleetIDs []string
	SpotRequests, CloudTrail        bool
	Lookback                        time.Duration
}

// Logs are read in slices that end at fixed ages. Every lookback then sees the
// same records, none is fetched twice, and a short one does not pay for weeks.
var (
	// Auto Scaling keeps six weeks.
	activityAges = []time.Duration{time.Hour, 24 * time.Hour, 7 * 24 * time.Hour, 42 * 24 * time.Hour}
	// At CloudTrail's pace, three full slices of both events take half the default read timeout.
	trailAges = []time.Duration{time.Hour, 6 * time.Hour, maxTrailHours * time.Hour}
)

const (
	maxTrailHours = 24
	// fleetHistoryAge is all that EC2 keeps.
	fleetHistoryAge = 48 * time.Hour
)

// logSlice is part of the log of a group, or of an event name.
type logSlice struct {
	name         string
	newer, older time.Duration
}

func logSlices(name string, ages []time.Duration, lookback time.Duration) []logSlice {
	var needed []logSlice
	var newer time.Duration
	for _, older := range ages {
		if newer < lookback {
			needed = append(needed, logSlice{name, newer, older})
		}
		newer = older
	}
	return needed
}

func (s logSlice) period(now time.Time) awsapi.Period {
	period := awsapi.Period{From: now.Add(-s.older)}
	// The newest slice stays open, since AWS's clock may be ahead of this one.
	if s.newer > 0 {
		period.To = now.Add(-s.newer)
	}
	return period
}

// Shortages reads recent launch failures. The block is the one that holds the
// arguments, and is empty where they are the data source's own.
func (r *Region) Shortages(ctx context.Context, sources ShortageSources, block string) (shortage.Report, error) {
	read := shortageRead{r, sources.Lookback, block}
	var groups, fleets, spot, trail shortage.Evidence
	tasks := []task{
		into(&groups, mergeEach(sources.AutoScalingGroupNames, read.groups)),
		into(&fleets, mergeEach(sources.FleetIDs, read.fleet)),
	}
	if sources.SpotRequests {
		tasks = append(tasks, into(&spot, read.spot))
	}
	if sources.CloudTrail {
		tasks = append(tasks, into(&trail, mergeEach([]string{shortage.RunInstancesEvent, shortage.CreateFleetEvent}, read.trail)))
	}
	if err := together(ctx, tasks...); err != nil {
		return shortage.Report{}, err
	}
	return read.report(shortage.Merge(groups, fleets, spot, trail)), nil
}

func mergeEach[K any](keys []K, get func(context.Context, K) (shortage.Evidence, error)) func(context.Context) (shortage.Evidence, error) {
	return func(ctx context.Context) (shortage.Evidence, error) {
		parts, err := each(ctx, keys, get)
		return shortage.Merge(parts...), err
	}
}

// shortageRead is one call of Shortages.
type shortageRead struct {
	*Region
	lookback time.Duration
	block    string
}

func (r shortageRead) need(what, argument string) Need {
	if r.block != "" {
		argument = r.block + "." + argument
	}
	return Need{What: what, Argument: argument}
}

func (r shortageRead) report(evidence shortage.Evidence) shortage.Report {
	return evidence.Report(r.now.Add(-r.lookback))
}

// groups reads the group of that name, or every group that a name_prefix made.
func (r shortageRead) groups(ctx context.Context, name string) (shortage.Evidence, error) {
	pattern := selection.ObjectName(name)
	if _, generated := pattern.Prefix(); !generated {
		return r.group(ctx, name)
	}
	groups, err := r.autoScalingGroups(ctx, pattern, r.need("", "autoscaling_group_names").Argument)
	if err != nil {
		return shortage.Evidence{}, err
	}
	return mergeEach(lo.Map(groups, func(g capacity.AutoScalingGroup, _ int) string { return g.Name }), r.group)(ctx)
}

func (r shortageRead) group(ctx context.Context, name string) (shortage.Evidence, error) {
	need := r.need("scaling activities", "autoscaling_group_names")
	evidence, err := mergeEach(logSlices(name, activityAges, r.lookback), func(ctx context.Context, slice logSlice) (shortage.Evidence, error) {
		return live(ctx, r.Region, &r.activities, slice, need, func(ctx context.Context) (shortage.Evidence, error) {
			return r.client.ScalingActivities(ctx, r.name, name, slice.period(r.now))
		})
	})(ctx)
	if err != nil {
		return evidence, err
	}
	return r.withLaunches(ctx, evidence, tag{awsapi.AutoScalingGroupTag, name}, need)
}

func (r shortageRead) fleet(ctx context.Context, id string) (shortage.Evidence, error) {
	need := r.need("fleets", "fleet_ids")
	fleet, err := live(ctx, r.Region, &r.fleets, id, need, func(ctx context.Context) (*awsapi.Fleet, error) {
		fleet, err := r.client.Fleet(ctx, r.name, id)
		if fleet == nil && err == nil {
			err = fmt.Errorf("this account has no fleet %q in %s; check the region, and remove the IDs of deleted fleets", id, r.name)
		}
		return fleet, err
	})
	if err != nil {
		return shortage.Evidence{}, err
	}
	if fleet.Instant {
		return fleet.Evidence, nil
	}
	history, err := live(ctx, r.Region, &r.fleetHistories, id, need, func(ctx context.Context) (shortage.Evidence, error) {
		return r.client.FleetHistory(ctx, r.name, fleet, r.now.Add(-fleetHistoryAge))
	})
	if err != nil {
		return history, err
	}
	return r.withLaunches(ctx, shortage.Merge(fleet.Evidence, history), tag{awsapi.FleetTag, id}, need)
}

// withLaunches adds the launches of tagged instances, if there is a shortage for them to clear.
func (r shortageRead) withLaunches(ctx context.Context, evidence shortage.Evidence, by tag, need Need) (shortage.Evidence, error) {
	if len(r.report(evidence).Shortages) == 0 {
		return evidence, nil
	}
	instances, err := r.taggedInstances(ctx, by, need.Argument)
	return shortage.Merge(evidence, shortage.FromInstances(instances)), err
}

func (r shortageRead) spot(ctx context.Context) (shortage.Evidence, error) {
	return listing(ctx, r.Region, &r.spotRequests, r.need("Spot requests", "spot_requests"), (*awsapi.Client).SpotRequests)
}

func (r shortageRead) trail(ctx context.Context, event string) (shortage.Evidence, error) {
	r.trailPaceOnce.Do(func() { r.trailPace = awsapi.NewTrailPace() })
	var evidence shortage.Evidence
	for _, slice := range logSlices(event, trailAges, r.lookback) {
		part, err := live(ctx, r.Region, &r.trailEvents, slice, r.need("CloudTrail events", "cloudtrail"), func(ctx context.Context) (shortage.Evidence, error) {
			return r.client.TrailEvents(ctx, r.name, event, slice.period(r.now), r.trailPace)
		})
		// Beyond a gap, a failure could have been cleared by a launch that was not read.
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
