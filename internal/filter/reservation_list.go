package filter

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// ListedReservation is a reservation as this account sees it.
type ListedReservation struct {
	*capacity.Reservation
	// Zone has this account's name for it. A shared reservation's own is its owner's.
	Zone capacity.Zone
	// Unusable is the reason, or "".
	Unusable string
}

// ReservationList answers a query for reservations. Its sums count usable reservations only.
type ReservationList struct {
	// Reservations is sorted by ID.
	Reservations []ListedReservation
	Available    int64
	ByType       map[string]int64
	// ByZone is keyed by name.
	ByZone     map[string]int64
	MissingIDs []string
}

// Reservations picks from all of a region's reservations, which are sorted by ID. Of
// the catalog it needs only the zones.
func Reservations(q *query.Reservations, all []*capacity.Reservation, catalog *capacity.Catalog, now time.Time) (*ReservationList, error) {
	if _, err := resolve.FindZones(catalog, q.Zones, "availability_zones"); err != nil {
		return nil, err
	}
	ids := lo.Map(all, func(r *capacity.Reservation, _ int) string { return r.ID })
	list := &ReservationList{ByType: map[string]int64{}, ByZone: map[string]int64{}, MissingIDs: lo.Without(q.SelectedIDs(), ids...)}
	for _, reservation := range all {
		r, listed := Judge(q, reservation, catalog, now)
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
func Judge(q *query.Reservations, r *capacity.Reservation, catalog *capacity.Catalog, now time.Time) (ListedReservation, bool) {
	zone, known := catalog.Zone(r.ZoneID)
	if (len(q.InstanceTypes) > 0 && !capacity.AnyMatches(q.InstanceTypes, r.InstanceType)) || !q.Selects(r) || (len(q.Zones) > 0 && !slices.ContainsFunc(q.Zones, zone.Is)) {
		return ListedReservation{}, false
	}
	launch := Launch{q.ReservationRules, q.Platform, q.Tenancy, now, nil}
	unusable := launch.whyUnusable(r)
	if unusable == "" && (!known || zone.Impaired) {
		unusable = lo.Ternary(known, "is in an impaired zone", "is in a zone that this account cannot use")
	}
	return ListedReservation{launch.AtLaunch(r), zone, unusable}, unusable == "" || q.IncludeUnusable
}
