package selection

import (
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// blockDrain is how long before its end a Capacity Block stops being usable.
// EC2 starts to terminate instances 30 minutes before, or 60 on UltraServers.
const blockDrain = 70 * time.Minute

// ReservationSelector matches the reservations that agree with all of its set fields.
type ReservationSelector struct {
	ID      string
	OwnerID string
	Tags    map[string]string
	Match   capacity.MatchCriteria
	Type    capacity.ReservationType
}

func (s ReservationSelector) matches(r *capacity.Reservation) bool {
	return (s.ID == "" || s.ID == r.ID) && (s.OwnerID == "" || s.OwnerID == r.OwnerID) &&
		(s.Match == "" || s.Match == r.Match) && (s.Type == "" || s.Type == r.Type) && capacity.HasTags(r.Tags, s.Tags)
}

// whyUnusable says why no launch of that platform and tenancy can use a
// reservation, or returns "". An empty platform or tenancy agrees with any.
func whyUnusable(r *capacity.Reservation, platform capacity.Platform, tenancy capacity.Tenancy, now time.Time) string {
	ends := !r.End.IsZero()
	switch {
	case r.State != "active":
		return "is " + r.State + ", not active"
	case ends && !now.Before(r.End):
		return "is past its end date"
	case ends && r.Type == capacity.CapacityBlock && !now.Before(r.End.Add(-blockDrain)):
		return "is a Capacity Block in its last 70 minutes"
	case r.Unlaunchable:
		return "is not launchable"
	case r.OutpostARN != "":
		return "is confined to an Outpost"
	case platform != "" && r.Platform != platform:
		return fmt.Sprintf("is for platform %s, not %s", r.Platform, platform)
	case tenancy != "" && r.Tenancy != tenancy:
		return fmt.Sprintf("is for tenancy %s, not %s", r.Tenancy, tenancy)
	}
	return ""
}

const unselected = "matches no selector"

// whyNotOffered says why a reservation makes no offering for a request, or returns "".
func (r *Request) whyNotOffered(reservation *capacity.Reservation, platform capacity.Platform, now time.Time) string {
	ordinary := reservation.Type == capacity.DefaultReservation
	matching := lo.Filter(r.Selectors, func(s ReservationSelector, _ int) bool { return s.matches(reservation) })
	unusable := whyUnusable(reservation, platform, r.TenancyInEffect(), now)
	switch {
	case len(r.Selectors) > 0 && len(matching) == 0:
		return unselected
	case unusable != "":
		// Selecting it would not help, so this comes before the advice to do so.
		return unusable
	case !ordinary && !slices.ContainsFunc(matching, func(s ReservationSelector) bool { return s.ID != "" || s.Type != "" }):
		return fmt.Sprintf("is of type %s, and must be selected by id or reservation_type", reservation.Type)
	case len(r.Selectors) == 0 && reservation.Match != capacity.Open:
		return "is targeted, and must be selected"
	case reservation.PlacementGroupARN != "" && reservation.PlacementGroupARN != r.PlacementGroupARN:
		return "is confined to a placement group that placement_group_arn does not name"
	}
	return ""
}

// ReservationQuery is what ec2capacity_reservations is asked. Empty fields match everything.
type ReservationQuery struct {
	Selectors       []ReservationSelector
	InstanceTypes   []string
	Zones           []string
	Platform        capacity.Platform
	Tenancy         capacity.Tenancy
	IncludeUnusable bool
}

// ListedReservation is a reservation as this account sees it.
type ListedReservation struct {
	*capacity.Reservation
	// Zone has this account's name for it. A shared reservation's own is its owner's.
	Zone capacity.Zone
	// Unusable is the reason, or "".
	Unusable string
}

// ReservationList answers a ReservationQuery. Its sums count usable reservations only.
type ReservationList struct {
	// Reservations is sorted by ID.
	Reservations []ListedReservation
	Available    int64
	ByType       map[string]int64
	// ByZone is keyed by name.
	ByZone     map[string]int64
	MissingIDs []string
}

// List picks from all of a region's reservations, which are sorted by ID. Of
// the catalog it needs only the zones.
func (q ReservationQuery) List(all []*capacity.Reservation, catalog *capacity.Catalog, now time.Time) (*ReservationList, error) {
	zones, err := FindZones(catalog, q.Zones, "availability_zones")
	if err != nil {
		return nil, err
	}
	list := &ReservationList{ByType: map[string]int64{}, ByZone: map[string]int64{}, MissingIDs: missingIDs(q.Selectors, all)}
	for _, r := range all {
		zone, known := catalog.Zone(r.ZoneID)
		if !q.selects(r) || (len(zones) > 0 && !slices.Contains(zones, zone)) {
			continue
		}
		unusable := whyUnusable(r, q.Platform, q.Tenancy, now)
		if unusable == "" && (!known || zone.Impaired) {
			unusable = lo.Ternary(known, "is in an impaired zone", "is in a zone that this account cannot use")
		}
		if unusable == "" {
			list.Available += r.Available
			list.ByType[r.InstanceType] += r.Available
			list.ByZone[zone.Name] += r.Available
		}
		if unusable == "" || q.IncludeUnusable {
			list.Reservations = append(list.Reservations, ListedReservation{r, zone, unusable})
		}
	}
	return list, nil
}

func (q ReservationQuery) selects(r *capacity.Reservation) bool {
	return (len(q.InstanceTypes) == 0 || capacity.AnyMatches(q.InstanceTypes, r.InstanceType)) &&
		(len(q.Selectors) == 0 || slices.ContainsFunc(q.Selectors, func(s ReservationSelector) bool { return s.matches(r) }))
}

func selectedIDs(selectors []ReservationSelector) []string {
	ids := lo.Uniq(lo.FilterMap(selectors, func(s ReservationSelector, _ int) (string, bool) { return s.ID, s.ID != "" }))
	slices.Sort(ids)
	return ids
}

func missingIDs(selectors []ReservationSelector, all []*capacity.Reservation) []string {
	return lo.Without(selectedIDs(selectors), lo.Map(all, func(r *capacity.Reservation, _ int) string { return r.ID })...)
}
