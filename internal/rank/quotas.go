package rank

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// LowQuota is the kind of warning for a target that its vCPU quota cannot hold.
const LowQuota capacity.WarningKind = "low_quota"

// Quotas returns the vCPU quotas that bear on a shortlist.
func (r *Request) Quotas(s *filter.Shortlist) []capacity.Quota {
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

// quotaWarnings compares an allocation with what its quota has left.
func (t *Table) quotaWarnings(allocation []Share) []capacity.Warning {
	var warnings []capacity.Warning
	for _, share := range allocation {
		quota := quotaOf(&share.Offering)
		limit, known := t.market.Quotas[quota]
		if needed, used := share.Count*share.InstanceType.VCPUs, t.usedVCPUs(quota, allocation); known && needed > limit-used {
			warnings = append(warnings, LowQuota.Warn(
				fmt.Sprintf("Too little vCPU quota in %s for %d %s %s", t.Catalog().Region, share.Count, quota.Market, share.InstanceType.Name),
				"The target needs %d vCPUs, for %d %s %s. The %s quota for %s instances in %s is %d, of which other instances use %d. Ask Service Quotas for more.",
				needed, share.Count, quota.Market, share.InstanceType.Name, quota.Market, quota.Class, t.Catalog().Region, limit, used))
		}
	}
	return warnings
}

// usedVCPUs leaves out the deployed object's own instances, which the target
// replaces, unless they stay in a reservation that the allocation draws on.
func (t *Table) usedVCPUs(quota capacity.Quota, allocation []Share) (used int64) {
	drawn := lo.Compact(lo.Map(allocation, func(s Share, _ int) string { return s.ReservationID() }))
	own := lo.Keyify(lo.FilterMap(t.options.OwnInstances, func(i capacity.Instance, _ int) (string, bool) {
		return i.ID, !slices.Contains(drawn, i.ReservationID)
	}))
	for _, instance := range t.market.Instances {
		running := t.Catalog().Type(instance.InstanceType)
		if running != nil && instance.Running() && running.QuotaClass() == quota.Class && instance.Market() == quota.Market &&
			instance.Lifecycle != string(capacity.CapacityBlock) && !lo.HasKey(own, instance.ID) {
			used += running.VCPUs
		}
	}
	return used
}
