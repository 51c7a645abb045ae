package choose

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// LowQuota is the kind of warning for a target that its vCPU quota cannot hold.
const LowQuota capacity.WarningKind = "low_quota"

// quotaWarnings compares an allocation with what its quota has left.
func (r *ranking) quotaWarnings(allocation []Share) []capacity.Warning {
	var warnings []capacity.Warning
	for _, share := range allocation {
		quota := share.Quota()
		limit, known := r.Market.Quotas[quota]
		if needed, used := share.Count*share.InstanceType.VCPUs, r.usedVCPUs(quota, allocation); known && needed > limit-used {
			warnings = append(warnings, LowQuota.Warn(
				fmt.Sprintf("Too little vCPU quota in %s for %d %s %s", r.Catalog.Region, share.Count, quota.Market, share.InstanceType.Name),
				"The target needs %d vCPUs, for %d %s %s. The %s quota for %s instances in %s is %d, of which other instances and reservations use %d. Ask Service Quotas for more.",
				needed, share.Count, quota.Market, share.InstanceType.Name, quota.Market, quota.Class, r.Catalog.Region, limit, used))
		}
	}
	return warnings
}

// usedVCPUs leaves out the deployed object's own instances, which the target
// replaces, unless they stay in a reservation that the allocation draws on.
// A reservation counts whole against its owner, in place of the instances in it.
func (r *ranking) usedVCPUs(quota capacity.Quota, allocation []Share) (used int64) {
	count := func(name string, market capacity.Type, instances int64) {
		if t := r.Catalog.Type(name); t != nil && (capacity.Quota{Class: t.QuotaClass(), Market: market}) == quota {
			used += instances * t.VCPUs
		}
	}
	drawn := lo.Compact(lo.Map(allocation, func(s Share, _ int) string { return s.ReservationID() }))
	own := lo.Keyify(lo.FilterMap(lo.FromPtr(r.Deployed).Instances, func(i capacity.Instance, _ int) (string, bool) {
		return i.ID, !slices.Contains(drawn, i.ReservationID)
	}))
	for _, instance := range r.Market.Instances {
		inReservation := instance.ReservationID != "" && r.Market.OwnReservations != nil
		if instance.Running() && instance.Lifecycle != string(capacity.CapacityBlock) && !inReservation && !lo.HasKey(own, instance.ID) {
			count(instance.InstanceType, instance.Market(), 1)
		}
	}
	for _, reservation := range r.Market.OwnReservations {
		if reservation.Type != capacity.CapacityBlock {
			count(reservation.InstanceType, capacity.OnDemand, reservation.Total)
		}
	}
	return used
}
