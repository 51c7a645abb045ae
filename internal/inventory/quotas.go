package inventory

import (
	"context"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type quotaListings struct {
	quotas memo[capacity.Quota, *int64]
}

// VCPUQuotas returns those of the quotas that are known.
func (r *Region) VCPUQuotas(ctx context.Context, wanted []capacity.Quota) (map[capacity.Quota]int64, error) {
	limits, err := Each(ctx, wanted, func(ctx context.Context, quota capacity.Quota) (*int64, error) {
		return live(ctx, r, &r.quotas, quota, Need{"vCPU quotas", "check_quotas"}, func(ctx context.Context) (*int64, error) {
			return r.client.VCPUQuota(ctx, r.name, quota)
		})
	})
	known := map[capacity.Quota]int64{}
	for i, limit := range limits {
		if limit != nil {
			known[wanted[i]] = *limit
		}
	}
	return known, err
}
