package selection

import (
	"cmp"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// Request is everything that ec2capacity_offerings is asked. Null and empty fields are unset.
type Request struct {
	Criteria
	CapacityTypes []capacity.Type
	Platform      capacity.Platform
	Tenancy       capacity.Tenancy
	MinTypes      int
	Unit          Unit
	Target        decimal.NullDecimal

	MaxPrice                   decimal.NullDecimal
	MinSpotSavingsPercent      decimal.NullDecimal
	MaxSpotInterruptionPercent decimal.NullDecimal
	Discounts                  []Discount

	Selectors         []ReservationSelector
	PlacementGroupARN string
	Unavailable       []Unavailable
	Keep              *Keep
}

// Unavailable is a shortage that the user knows of.
type Unavailable struct {
	capacity.Scope
	// Until is zero for a shortage with no end.
	Until time.Time
}

// Market is the facts that offerings are made from. A request needs only those that it speaks of.
type Market struct {
	Now           time.Time
	OnDemand      capacity.OnDemandPrices
	Spot          capacity.SpotPrices
	Interruptions capacity.InterruptionRates
	// OnDemandSnapshot and SpotSnapshot name the snapshot that prices came from, if any.
	OnDemandSnapshot, SpotSnapshot string

	Reservations []*capacity.Reservation
	Shortages    []shortage.Shortage
	// Quotas holds the vCPU quotas that are known.
	Quotas map[capacity.Quota]int64
	// Running is the account's instances, which use those quotas up.
	Running []capacity.Instance
	// Deployed is nil when keep finds nothing.
	Deployed *Deployed
}

// Wants reports whether a capacity type is requested. Without capacity_types, a
// requirement on the capacity type replaces the default.
func (r *Request) Wants(capacityType capacity.Type) bool {
	switch {
	case !r.allows(node.LabelCapacityType, string(capacityType)):
		return false
	case len(r.CapacityTypes) > 0:
		return slices.Contains(r.CapacityTypes, capacityType)
	case capacityType == capacity.Reserved:
		return r.requiresValue(node.LabelCapacityType, string(capacityType)) || r.requiresReservation()
	}
	return capacityType == capacity.OnDemand || r.requires(node.LabelCapacityType)
}

func (r *Request) requiresReservation() bool {
	keys := []string{node.LabelReservationID, node.LabelReservationType, node.LabelReservationInterruptible}
	return slices.ContainsFunc(r.Requirements, func(q node.Requirement) bool { return slices.Contains(keys, q.Key) && !q.Matches(nil) })
}

// Wanted returns the requested capacity types.
func (r *Request) Wanted() []capacity.Type {
	return slices.DeleteFunc(slices.Clone(capacity.Types.Words), func(t capacity.Type) bool { return !r.Wants(t) })
}

// PlatformFor returns the platform to price: the argument, else the image's,
// else Windows where Kubernetes settings ask for it, else Linux.
func (r *Request) PlatformFor(image *capacity.Image) capacity.Platform {
	switch {
	case r.Platform != "":
		return r.Platform
	case image != nil:
		return image.Platform
	case r.Kubernetes != nil && r.Kubernetes.AMIFamily == node.Windows, !r.allows(node.LabelOS, "linux"):
		return capacity.Windows
	}
	return capacity.Linux
}

// TenancyInEffect returns the argument, else what the requirements leave.
func (r *Request) TenancyInEffect() capacity.Tenancy {
	if !r.allows(node.LabelTenancy, string(capacity.DefaultTenancy)) {
		return cmp.Or(r.Tenancy, capacity.DedicatedTenancy)
	}
	return cmp.Or(r.Tenancy, capacity.DefaultTenancy)
}

func (r *Request) zoneMatch() ZoneMatch {
	// A reservation lives in one zone, so asking for every zone would hide it.
	if r.Place.given() && !r.Wants(capacity.Reserved) {
		return cmp.Or(r.ZoneMatch, AllZones)
	}
	return cmp.Or(r.ZoneMatch, AnyZone)
}
