package inventory

import (
	"cmp"
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type commitmentListings struct {
	reservedInstances once[[]capacity.Commitment]
	// savingsPlans is used only in the region that serves the API, so that all regions share one listing.
	savingsPlans once[[]awsapi.RegionalCommitment]
}

// Commitments returns the region's active ones, sorted by family, end and kind.
func (r *Region) Commitments(ctx context.Context, argument string) ([]capacity.Commitment, error) {
	var reserved, plans []capacity.Commitment
	err := Together(ctx,
		Into(&reserved, func(ctx context.Context) ([]capacity.Commitment, error) {
			return listing(ctx, r, &r.reservedInstances, Need{"Reserved Instances", argument}, (*awsapi.Client).ReservedInstances)
		}),
		Into(&plans, func(ctx context.Context) ([]capacity.Commitment, error) { return r.listSavingsPlans(ctx, argument) }),
	)
	if err != nil {
		return nil, err
	}
	// AWS takes a while to mark one that has ended.
	active := lo.Filter(slices.Concat(reserved, plans), func(c capacity.Commitment, _ int) bool { return c.End.After(r.Now()) })
	slices.SortFunc(active, func(a, b capacity.Commitment) int {
		return cmp.Or(cmp.Compare(a.Family, b.Family), a.End.Compare(b.End), cmp.Compare(a.Kind, b.Kind))
	})
	return active, nil
}

func (r *Region) listSavingsPlans(ctx context.Context, argument string) ([]capacity.Commitment, error) {
	home := awsapi.SavingsPlansRegion(r.name)
	if home == "" {
		return nil, nil
	}
	all, err := live(ctx, r, &r.inventory.Region(home).savingsPlans, struct{}{}, Need{"Savings Plans", argument},
		func(ctx context.Context) ([]awsapi.RegionalCommitment, error) {
			return r.client.SavingsPlans(ctx, home)
		})
	return lo.FilterMap(all, func(plan awsapi.RegionalCommitment, _ int) (capacity.Commitment, bool) {
		return plan.Commitment, plan.Region == r.name
	}), err
}
