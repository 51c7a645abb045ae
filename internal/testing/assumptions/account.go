package assumptions

import (
	"context"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// absentName is one that no account is likely to use.
const absentName = "ec2capacity-test-absent"

var aboutTheAccount = []assumption{
	{name: "A missing group has no activities", check: func(ctx context.Context, in account) (observation, error) {
		page, err := in.ScalingActivities(ctx, in.region, absentName, "")
		return absent(len(page.Failures) > 0, err)
	}},
	{name: "A missing fleet is told from a failed call", check: func(ctx context.Context, in account) (observation, error) {
		fleet, err := in.Fleet(ctx, in.region, "fleet-00000000-0000-4000-8000-000000000000")
		return absent(fleet != nil, err)
	}},
	{name: "A missing node group is told from a failed call", check: func(ctx context.Context, in account) (observation, error) {
		group, err := in.NodeGroup(ctx, in.region, absentName, absentName)
		return absent(group != nil, err)
	}},
	{name: "Scaling activities come newest first", speedOnly: true, check: activitiesAreInOrder},
	{name: "The standard vCPU quotas have the known codes", check: quotasAreKnown},
}

func absent(found bool, err error) (observation, error) {
	return observation{!found, lo.Ternary(found, "something was found", "nothing was found")}, err
}

func activitiesAreInOrder(ctx context.Context, in account) (observation, error) {
	groups, err := in.AutoScalingGroups(ctx, in.region)
	if err != nil {
		return observation{}, err
	}
	for _, group := range lo.Slice(groups, 0, 10) {
		page, err := in.ScalingActivities(ctx, in.region, group.Name, "")
		if err != nil {
			return observation{}, err
		}
		// The order matters only where there is a second page to leave unread.
		if page.Next != "" {
			return observed(!page.ReachesBack.IsZero(), "in %s", group.Name)
		}
	}
	return observation{}, errNothingToCheck
}

func quotasAreKnown(ctx context.Context, in account) (observation, error) {
	limits, err := lo.MapErr([]capacity.Type{capacity.OnDemand, capacity.Spot}, func(market capacity.Type, _ int) (*int64, error) {
		return in.VCPUQuota(ctx, in.region, capacity.Quota{Class: "standard", Market: market})
	})
	if err != nil {
		return observation{}, err
	}
	return observed(!lo.Contains(limits, nil), "on-demand and spot: %v", lo.FromSlicePtr(limits))
}
