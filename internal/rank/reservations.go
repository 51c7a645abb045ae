package rank

import (
	"cmp"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// reservations is a region's reservations, as one request sees them.
type reservations struct {
	byPool map[capacity.Pool]poolReservations
	// whyNotOffered holds each reservation by ID, with "" if it makes an offering.
	whyNotOffered map[string]string
	// ownInstances counts them by the ID of their reservation.
	ownInstances map[string]int
}

// poolReservations is the reservations of one type in one zone.
type poolReservations struct {
	usable []*capacity.Reservation
	// mismatch is why the most relevant of the others cannot be used.
	mismatch  string
	relevance int
}

func indexReservations(shortlist *filter.Shortlist, rules filter.ReservationRules, market *Market, own []capacity.Instance) reservations {
	index := reservations{
		byPool: map[capacity.Pool]poolReservations{}, whyNotOffered: map[string]string{},
		ownInstances: lo.CountValuesBy(own, func(i capacity.Instance) string { return i.ReservationID }),
	}
	for _, reservation := range market.Reservations {
		reservation = rules.AtLaunch(reservation, market.Now)
		key := capacity.Pool{InstanceType: reservation.InstanceType, ZoneID: reservation.ZoneID}
		pool, why := index.byPool[key], rules.WhyNotOffered(reservation, shortlist.Launch(market.Now))
		// The user most likely asks about a selected reservation, and then about an active one.
		relevance := lo.Ternary(rules.Selects(reservation), 2, 0) + lo.Ternary(reservation.State == "active", 1, 0)
		if why == "" {
			pool.usable = append(pool.usable, reservation)
		} else if cmp.Or(cmp.Compare(relevance, pool.relevance), cmp.Compare(why, pool.mismatch)) > 0 {
			// The text breaks ties, so that the order of input cannot matter.
			pool.mismatch, pool.relevance = why, relevance
		}
		index.byPool[key], index.whyNotOffered[reservation.ID] = pool, why
	}
	return index
}

func (p poolReservations) rejection() filter.Rejection {
	if p.mismatch != "" {
		return rejectAt(stepUnusableReservation, "reservation_selector", "its reservation "+p.mismatch)
	}
	return rejectAt(stepNoReservation, "capacity_types", "no reservation")
}

// room counts our own instances as free. Otherwise applying a plan would fill
// the reservation, and the next plan would leave it.
func (r reservations) room(reservation *capacity.Reservation) int64 {
	return min(reservation.Available+int64(r.ownInstances[reservation.ID]), max(reservation.Total, reservation.Available))
}

// RunsOwnInstances reports whether some of Options.OwnInstances run in an offering's reservation.
func (t *Table) RunsOwnInstances(o *Offering) bool {
	return o.Reservation != nil && t.reservations.ownInstances[o.ReservationID()] > 0
}
