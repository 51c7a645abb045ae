package inventory

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// The facts that only questions across regions need.
const (
	RegionList      Fact = "the list of regions"
	PlacementScores Fact = "spot placement scores"
	BlockOfferings  Fact = "Capacity Block offerings"
)

type regionListings struct {
	regions once[[]capacity.Region]
	scores  memo[string, []capacity.PlacementScore]
	blocks  memo[blockSearch, []capacity.BlockOffering]
}

type blockSearch struct {
	instanceType string
	capacity.BlockTerms
}

// Offline reports whether the run reads a snapshot alone.
func (i *Inventory) Offline() bool { return i.options.Client == nil }

func (r liveSource) Regions(ctx context.Context) ([]capacity.Region, error) {
	return listing(ctx, r.Region, &r.regions, Need{What: RegionList}, (*awsapi.Client).Regions)
}

func (s recordedSource) Regions(context.Context) ([]capacity.Region, error) {
	file, err := s.region.inventory.snapshot()
	if err != nil {
		return nil, s.region.failed(Need{What: RegionList}, err)
	}
	return lo.Map(file.Regions(), func(name string, _ int) capacity.Region { return capacity.Region{Name: name, Enabled: true} }), nil
}

// PlacementScores asks the region to rate a spot request in up to ten regions.
func (r *Region) PlacementScores(ctx context.Context, request capacity.ScoreRequest, rated []string) ([]capacity.PlacementScore, error) {
	request.InstanceTypes = slices.Sorted(slices.Values(request.InstanceTypes))
	return live(ctx, r, &r.scores, fmt.Sprint(request, rated), Need{What: PlacementScores}, func(ctx context.Context) ([]capacity.PlacementScore, error) {
		return r.client.PlacementScores(ctx, r.name, request, rated)
	})
}

// BlockOfferings searches the region for Capacity Blocks of one type.
func (r *Region) BlockOfferings(ctx context.Context, instanceType string, terms capacity.BlockTerms) ([]capacity.BlockOffering, error) {
	// Times are equal as keys only if they are in the same zone.
	terms.EarliestStart, terms.LatestEnd = terms.EarliestStart.UTC(), terms.LatestEnd.UTC()
	return live(ctx, r, &r.blocks, blockSearch{instanceType, terms}, Need{What: BlockOfferings}, func(ctx context.Context) ([]capacity.BlockOffering, error) {
		return r.client.BlockOfferings(ctx, r.name, instanceType, terms)
	})
}
