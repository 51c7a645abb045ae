package inventory

import (
	"context"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Tag is one by which EC2 marks the group, template or fleet that launched an instance.
type Tag struct{ Key, Value string }

// instanceIndex is a region's instances, in any state, sorted by ID.
type instanceIndex struct {
	all []capacity.Instance
	// launchedBy holds indexes into all, by the tag of the group, template or fleet.
	launchedBy map[Tag][]int
}

func (r *Region) listInstances(ctx context.Context, argument string) (instanceIndex, error) {
	return live(ctx, r, &r.instances, struct{}{}, Need{"instances", argument}, func(ctx context.Context) (instanceIndex, error) {
		all, err := r.client.Instances(ctx, r.name)
		index := instanceIndex{all, map[Tag][]int{}}
		for i, instance := range all {
			for _, key := range []string{capacity.AutoScalingGroupTag, capacity.LaunchTemplateTag, capacity.FleetTag} {
				if value, tagged := instance.Tags[key]; tagged {
					index.launchedBy[Tag{key, value}] = append(index.launchedBy[Tag{key, value}], i)
				}
			}
		}
		return index, err
	})
}

// InstancesOf returns the instances that some groups, templates or fleets launched.
func (r *Region) InstancesOf(ctx context.Context, argument string, owners ...Tag) (instances []capacity.Instance, err error) {
	if len(owners) == 0 {
		return nil, nil
	}
	index, err := r.listInstances(ctx, argument)
	for _, owner := range owners {
		for _, i := range index.launchedBy[owner] {
			instances = append(instances, index.all[i])
		}
	}
	return instances, err
}

// Instances returns all of the region's, in any state, sorted by ID.
func (r *Region) Instances(ctx context.Context, argument string) ([]capacity.Instance, error) {
	index, err := r.listInstances(ctx, argument)
	return index.all, err
}
