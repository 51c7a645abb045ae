package inventory

import (
	"context"
	"fmt"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

type shortageListings struct {
	activities     memo[activityKey, awsapi.ActivityPage]
	fleets         memo[string, *awsapi.Fleet]
	fleetHistories memo[string, shortage.Evidence]
	spotRequests   once[shortage.Evidence]
	trailEvents    memo[trailSlice, shortage.Evidence]
}

// fleetHistoryAge is how long EC2 keeps a fleet's history.
const fleetHistoryAge = 48 * time.Hour

// Shortages reads recent launch failures. For error messages, block names the block
// that holds the arguments. It is empty if they are at the top of the data source.
func (r *Region) Shortages(ctx context.Context, sources query.ShortageSources, block string) (shortage.Report, error) {
	read := shortageRead{r, sources.Lookback, block}
	var (
		groups              groupEvidence
		fleets, spot, trail shortage.Evidence
	)
	tasks := []Task{
		Into(&groups, func(ctx context.Context) (groupEvidence, error) {
			return read.namedGroups(ctx, sources.AutoScalingGroupNames)
		}),
		Into(&fleets, mergeEach(sources.FleetIDs, read.fleet)),
	}
	if sources.SpotRequests {
		tasks = append(tasks, Into(&spot, read.spot))
	}
	if sources.CloudTrail {
		tasks = append(tasks, Into(&trail, mergeEach([]string{shortage.RunInstancesEvent, shortage.CreateFleetEvent}, read.trail)))
	}
	if err := Together(ctx, tasks...); err != nil {
		return shortage.Report{}, err
	}
	report := shortage.Merge(groups.Evidence, fleets, spot, trail).Report(read.since())
	report.UnmatchedGroupPatterns = groups.unmatchedPatterns
	return report, nil
}

func mergeEach[K any](keys []K, get func(context.Context, K) (shortage.Evidence, error)) func(context.Context) (shortage.Evidence, error) {
	return func(ctx context.Context) (shortage.Evidence, error) {
		parts, err := Each(ctx, keys, get)
		return shortage.Merge(parts...), err
	}
}

// shortageRead is one call of Shortages.
type shortageRead struct {
	*Region
	lookback time.Duration
	block    string
}

func (r shortageRead) need(what Fact, argument string) Need {
	if r.block != "" {
		argument = r.block + "." + argument
	}
	return Need{What: what, Argument: argument}
}

// since is the time of the oldest failure that counts.
func (r shortageRead) since() time.Time { return r.Now().Add(-r.lookback) }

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
		return r.withTemplates(ctx, fleet.Evidence, need)
	}
	history, err := live(ctx, r.Region, &r.fleetHistories, id, need, func(ctx context.Context) (shortage.Evidence, error) {
		return r.client.FleetHistory(ctx, r.name, fleet, r.Now().Add(-fleetHistoryAge))
	})
	if err != nil {
		return history, err
	}
	evidence, err := r.withTemplates(ctx, shortage.Merge(fleet.Evidence, history), need)
	if err != nil {
		return evidence, err
	}
	return r.withLaunches(ctx, evidence, Tag{capacity.FleetTag, id}, need)
}

// withLaunches adds the launches of the instances with a tag. It lists instances only if there is a shortage that they could clear.
func (r shortageRead) withLaunches(ctx context.Context, evidence shortage.Evidence, by Tag, need Need) (shortage.Evidence, error) {
	if len(evidence.Report(r.since()).Shortages) == 0 {
		return evidence, nil
	}
	instances, err := r.InstancesOf(ctx, need.Argument, by)
	return shortage.Merge(evidence, shortage.FromInstances(instances)).WithFormerTypes(), err
}

func (r shortageRead) spot(ctx context.Context) (shortage.Evidence, error) {
	return listing(ctx, r.Region, &r.spotRequests, r.need("Spot requests", "spot_requests"), (*awsapi.Client).SpotRequests)
}
