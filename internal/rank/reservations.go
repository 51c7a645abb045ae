package rank

import (
	"cmp"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// poolReservations is the reservations of one type in one zone.
type poolReservations struct {
	usable []*capacity.Reservation
	// mismatch is why the most relevant of the others cannot be used.
	mismatch  string
	relevance int
}

func reservationsByPool(launch filter.Launch, all []*capacity.Reservation) map[capacity.Pool]poolReservations {
	byPool := map[capacity.Pool]poolReservations{}
	for _, reservation := range all {
		reservation = launch.AtLaunch(reservation)
		key := capacity.Pool{InstanceType: reservation.InstanceType, ZoneID: reservation.ZoneID}
		pool, why := byPool[key], launch.WhyNotOffered(reservation)
		// The user most likely asks about a selected reservation, and then about an active one.
		relevance := lo.Ternary(launch.Selects(reservation), 2, 0) + lo.Ternary(reservation.State == "active", 1, 0)
		if why == "" {
			pool.usable = append(pool.usable, reservation)
		} else if cmp.Or(cmp.Compare(relevance, pool.relevance), cmp.Compare(why, pool.mismatch)) > 0 {
			// The text breaks ties, so that the order of input cannot matter.
			pool.mismatch, pool.relevance = why, relevance
		}
		byPool[key] = pool
	}
	return byPool
}

func (p poolReservations) rejection() filter.Rejection {
	if p.mismatch != "" {
		return rejectAt(stepUnusableReservation, "reservation_selector", "its reservation "+p.mismatch)
	}
	return rejectAt(StepNoReservation, "capacity_types", "no reservation")
}

// Room counts the instances that the launch replaces as free. Otherwise applying a plan would fill
// the reservation, and the next plan would leave it.
func (p *Pricer) Room(reservation *capacity.Reservation) int64 {
	return min(reservation.Available+int64(p.market.Replaced[reservation.ID]), max(reservation.Total, reservation.Available))
}
