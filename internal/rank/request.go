package rank

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// Request is what a ranking is asked. Null and empty fields are unset.
type Request struct {
	filter.Criteria
	filter.ReservationRules
	Sizing
	Caps
	CapacityTypes []capacity.Type
	MinTypes      int
	// FallsBackToOnDemand says that the user did not ask for reserved: it was adopted, with on-demand
	// behind it. Reserved then does not change the default of ZoneMatch.
	FallsBackToOnDemand bool
	// LimitIsDefault is set if the user gave no limit.
	LimitIsDefault bool
	Discounts      []Discount
	Unavailable    []Unavailable
}

// Options are for a caller that holds a choice from one plan to the next. The zero value holds nothing.
type Options struct {
	// Steady judges zone_match and min_values by what the arguments permit, and
	// not by what is available, so that a passing outage cannot disqualify a type.
	Steady bool
	// OneCapacityType makes all chosen types share one, as a node group needs.
	OneCapacityType bool
	// Lead says how the selected offering and the head of the list relate.
	Lead Lead
	// Anchored, if set, reports an offering that is in use where it is. Its type
	// is then permitted even if other zones do not sell it.
	Anchored func(*Offering) bool
	// WhereOffered names the types that need be only in those zones that offer them, whatever zone_match says.
	WhereOffered []string
	// OwnInstances are those that the choice has launched. They count as free
	// capacity in their reservations and quotas.
	OwnInstances []capacity.Instance
	// FindsOwnInstances is set if such instances will be recognised once there are any.
	FindsOwnInstances bool
}

// Lead is how the selected offering and the head of the list relate.
type Lead int

// The leads.
const (
	// Unrelated selects the best offering, wherever its type stands.
	Unrelated Lead = iota
	// BestOfferingLeads selects the best offering, and moves its type to the head.
	BestOfferingLeads
	// FirstTypeLeads selects from the first type that can launch, and moves that to the head.
	FirstTypeLeads
)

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
	// Instances is all of the account's. Those that run use the quotas up.
	Instances []capacity.Instance
}

// Wants reports whether a capacity type is requested. Without capacity_types, a
// requirement on the capacity type replaces the default.
func (r *Request) Wants(capacityType capacity.Type) bool {
	switch {
	case !r.Allows(node.LabelCapacityType, string(capacityType)):
		return false
	case len(r.CapacityTypes) > 0:
		return slices.Contains(r.CapacityTypes, capacityType)
	case capacityType == capacity.Reserved:
		return r.RequiresValue(node.LabelCapacityType, string(capacityType)) || r.requiresReservation()
	}
	return capacityType == capacity.OnDemand || r.Requires(node.LabelCapacityType)
}

func (r *Request) requiresReservation() bool {
	keys := []string{node.LabelReservationID, node.LabelReservationType, node.LabelReservationInterruptible}
	return slices.ContainsFunc(r.Requirements, func(q node.Requirement) bool { return slices.Contains(keys, q.Key) && !q.Matches(nil) })
}

// Wanted returns the requested capacity types.
func (r *Request) Wanted() []capacity.Type {
	return slices.DeleteFunc(slices.Clone(capacity.Types.Words), func(t capacity.Type) bool { return !r.Wants(t) })
}

func (r *Request) zoneMatch() filter.ZoneMatch {
	// A reservation lives in one zone, so asking for every zone would hide it.
	if r.Place.Given() && (!r.Wants(capacity.Reserved) || r.FallsBackToOnDemand) {
		return cmp.Or(r.ZoneMatch, filter.AllZones)
	}
	return cmp.Or(r.ZoneMatch, filter.AnyZone)
}

// FilterCriteria returns the criteria, with what the request's other arguments imply for them.
func (r *Request) FilterCriteria() *filter.Criteria {
	criteria := r.Criteria
	criteria.NeedsGPU = r.Unit == PerGPU
	criteria.Mentions = []filter.Mention{
		{Argument: "unavailable", Names: lo.Map(r.Unavailable, func(u Unavailable, _ int) string { return string(u.InstanceType) })},
		{Argument: "discount", Names: lo.FlatMap(r.Discounts, func(d Discount, _ int) []string { return d.InstanceTypes })},
	}
	return &criteria
}

// Shortlist applies the request's filters, and refuses arguments that would otherwise match nothing without a word.
func (r *Request) Shortlist(site filter.Site) (*filter.Shortlist, error) {
	shortlist, err := r.FilterCriteria().Shortlist(site)
	if err != nil {
		return nil, err
	}
	if err := r.CheckOneArchitecture(shortlist); err != nil {
		return nil, err
	}
	if len(r.Wanted()) == 0 {
		return nil, capacity.InvalidArgument("capacity_types", "The requirements on %s rule out every requested capacity type.", node.LabelCapacityType)
	}
	zones := lo.FilterMap(r.Unavailable, func(u Unavailable, _ int) (string, bool) { return u.Zone, u.Zone != "" })
	_, err = filter.FindZones(site.Catalog, zones, "unavailable")
	return shortlist, err
}
