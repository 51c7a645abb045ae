package inventory

import (
	"context"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type tag struct{ key, value string }

// taggedInstances returns the instances, in any state, that have a tag.
func (r *Region) taggedInstances(ctx context.Context, by tag, argument string) ([]capacity.Instance, error) {
	return live(ctx, r, &r.instances, by, Need{"instances", argument}, func(ctx context.Context) ([]capacity.Instance, error) {
		return r.client.TaggedInstances(ctx, r.name, by.key, by.value)
	})
}
