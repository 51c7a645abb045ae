package selection

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Quotas returns the vCPU quotas that bear on a request's shortlist.
func (s *Shortlist) Quotas(r *Request) []capacity.Quota {
	var quotas []capacity.Quota
	for _, market := range lo.Without(r.Wanted(), capacity.Reserved) {
		for _, t := range s.Types {
			quotas = append(quotas, capacity.Quota{Class: t.QuotaClass(), Market: market})
		}
	}
	return lo.Uniq(quotas)
}

func quotaOf(o *capacity.Offering) capacity.Quota {
	return capacity.Quota{Class: o.InstanceType.QuotaClass(), Market: o.CapacityType}
}

func (b *board) hasZeroQuota(o *option) bool {
	limit, known := b.market.Quotas[quotaOf(&o.Offering)]
	return known && limit == 0
}

// quotaWarnings compares an allocation with what its quota has left.
func (b *board) quotaWarnings(allocation []Share) []Warning {
	var warnings []Warning
	for _, share := range allocation {
		quota := quotaOf(&share.Offering)
		limit, known := b.market.Quotas[quota]
		if needed, used := share.Count*share.InstanceType.VCPUs, b.usedVCPUs(quota, allocation); known && needed > limit-used {
			warnings = append(warnings, Warning{"Too little vCPU quota for the target", fmt.Sprintf(
				"The target needs %d vCPUs, for %d %s %s. The %s quota for %s instances in %s is %d, of which other instances use %d. Ask Service Quotas for more.",
				needed, share.Count, quota.Market, share.InstanceType.Name, quota.Market, quota.Class, b.catalog.Region, limit, used)})
		}
	}
	return warnings
}

// usedVCPUs leaves out the deployed object's own instances, which the target
// replaces, unless they stay in a reservation that the allocation draws on.
func (b *board) usedVCPUs(quota capacity.Quota, allocation []Share) (used int64) {
	drawn := lo.Compact(lo.Map(allocation, func(s Share, _ int) string { return s.ReservationID() }))
	own := lo.Keyify(lo.FilterMap(b.ownInstances(), func(i capacity.Instance, _ int) (string, bool) {
		return i.ID, !slices.Contains(drawn, i.ReservationID)
	}))
	for _, instance := range b.market.Running {
		t := b.catalog.Type(instance.InstanceType)
		if t != nil && t.QuotaClass() == quota.Class && instance.Market() == quota.Market &&
			instance.Lifecycle != string(capacity.CapacityBlock) && !lo.HasKey(own, instance.ID) {
			used += t.VCPUs
		}
	}
	return used
}
