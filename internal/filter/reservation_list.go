package filter

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// ReservationQuery is what ec2capacity_reservations is asked. Empty fields match everything.
type ReservationQuery struct {
	ReservationRules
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
	if _, err := FindZones(catalog, q.Zones, "availability_zones"); err != nil {
		return nil, err
	}
	list := &ReservationList{ByType: map[string]int64{}, ByZone: map[string]int64{}, MissingIDs: q.missingIDs(all)}
	for _, reservation := range all {
		r, listed := q.Judge(reservation, catalog, now)
		if !listed {
			continue
		}
		list.Reservations = append(list.Reservations, r)
		if r.Unusable == "" {
			list.Available += r.Available
			list.ByType[r.InstanceType] += r.Available
			list.ByZone[r.Zone.Name] += r.Available
		}
	}
	return list, nil
}

// Judge reports whether the query lists a reservation, and how. The first result is zero if the type, zone or selectors rule it out.
func (q ReservationQuery) Judge(r *capacity.Reservation, catalog *capacity.Catalog, now time.Time) (ListedReservation, bool) {
	zone, known := catalog.Zone(r.ZoneID)
	if (len(q.InstanceTypes) > 0 && !capacity.AnyMatches(q.InstanceTypes, r.InstanceType)) || !q.Selects(r) || (len(q.Zones) > 0 && !slices.ContainsFunc(q.Zones, zone.Is)) {
		return ListedReservation{}, false
	}
	unusable := q.whyUnusable(r, Launch{q.Platform, q.Tenancy, now})
	if unusable == "" && (!known || zone.Impaired) {
		unusable = lo.Ternary(known, "is in an impaired zone", "is in a zone that this account cannot use")
	}
	return ListedReservation{q.AtLaunch(r, now), zone, unusable}, unusable == "" || q.IncludeUnusable
}

func (q ReservationQuery) missingIDs(all []*capacity.Reservation) []string {
	return lo.Without(q.SelectedIDs(), lo.Map(all, func(r *capacity.Reservation, _ int) string { return r.ID })...)
}
