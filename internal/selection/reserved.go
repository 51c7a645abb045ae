package selection

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// poolReservations is the reservations of one type in one zone.
type poolReservations struct {
	usable []*capacity.Reservation
	// mismatch is why the most relevant of the others cannot be used.
	mismatch  string
	relevance int
}

// refuse keeps the reason that the user most likely wants: that of a selected
// reservation before one that is not, and of an active one before one that is over.
func (p *poolReservations) refuse(r *capacity.Reservation, why string) {
	relevance := lo.Ternary(why == unselected, 0, 2) + lo.Ternary(r.State == "active", 1, 0)
	// The text breaks ties, so that the order of input cannot matter.
	if cmp.Or(cmp.Compare(relevance, p.relevance), cmp.Compare(why, p.mismatch)) > 0 {
		p.mismatch, p.relevance = why, relevance
	}
}

func (p poolReservations) refusal() obstacle {
	if p.mismatch != "" {
		return obstacle{stepUnusableReservation, "reservation_selector", "its reservation " + p.mismatch}
	}
	return obstacle{stepNoReservation, "capacity_types", "no reservation"}
}

func (b *board) sortReservations() {
	b.reservations = map[capacity.Pool]poolReservations{}
	for _, reservation := range b.market.Reservations {
		key := capacity.Pool{InstanceType: reservation.InstanceType, ZoneID: reservation.ZoneID}
		pool := b.reservations[key]
		if why := b.request.whyNotOffered(reservation, b.platform, b.market.Now); why != "" {
			pool.refuse(reservation, why)
		} else {
			pool.usable = append(pool.usable, reservation)
		}
		b.reservations[key] = pool
	}
	b.ownInReservation = lo.CountValuesBy(b.ownInstances(), func(i capacity.Instance) string { return i.ReservationID })
}

func (b *board) ownInstances() []capacity.Instance {
	return lo.Filter(lo.FromPtr(b.market.Deployed).Instances, func(i capacity.Instance, _ int) bool { return i.Running() })
}

// room counts our own instances as free. Otherwise applying a plan would fill
// the reservation, and the next plan would leave it.
func (b *board) room(r *capacity.Reservation) int64 {
	return min(r.Available+int64(b.ownInReservation[r.ID]), max(r.Total, r.Available))
}

// reservationWarnings speak up where a paid-for reservation would be missed without a word.
func (b *board) reservationWarnings() []Warning {
	r := b.request
	if !r.Wants(capacity.Reserved) {
		if len(r.Selectors) == 0 {
			return nil
		}
		return []Warning{{"reservation_selector has no effect", `Add "reserved" to capacity_types to use reservations.`}}
	}
	var warnings []Warning
	if r.Keep == nil || r.Keep.Kind == KeepList {
		warnings = append(warnings, Warning{"Applying this plan can undo it",
			"Instances launched from this answer take up the reservation's free count, so the next plan may move away from it. " +
				"Add a keep block that names the launch template, group or instance, so that its own instances count as room."})
	}
	return append(warnings, b.missedReservations()...)
}

// missedReservations reports the selectors that lead to no offering.
func (b *board) missedReservations() (warnings []Warning) {
	if !b.request.Wants(capacity.Reserved) {
		return nil
	}
	if slices.ContainsFunc(b.request.Selectors, func(s ReservationSelector) bool {
		return s.ID == "" && !slices.ContainsFunc(b.market.Reservations, s.matches)
	}) {
		warnings = append(warnings, Warning{"A reservation_selector matches nothing", fmt.Sprintf(
			"No reservation in %s agrees with all the fields of one reservation_selector. Tags are case-sensitive, and those of another account are invisible.", b.catalog.Region)})
	}
	for _, id := range selectedIDs(b.request.Selectors) {
		if why := b.whyMissed(id); why != "" {
			warnings = append(warnings, Warning{"A selected reservation cannot be used", fmt.Sprintf("%s %s.", id, why)})
		}
	}
	return warnings
}

func (b *board) whyMissed(id string) string {
	i := slices.IndexFunc(b.market.Reservations, func(r *capacity.Reservation) bool { return r.ID == id })
	if i < 0 {
		return "does not exist in " + b.catalog.Region + ", or is not shared with this account"
	}
	reservation := b.market.Reservations[i]
	if why := b.request.whyNotOffered(reservation, b.platform, b.market.Now); why != "" {
		return why
	}
	if filtered, ok := b.Shortlist.funnel[reservation.InstanceType]; ok {
		return fmt.Sprintf("is for %s, which is %s", reservation.InstanceType, filtered)
	}
	if !slices.ContainsFunc(b.zones, func(z *boardZone) bool { return z.ID == reservation.ZoneID }) {
		return "is in " + reservation.ZoneID + ", outside the place"
	}
	return ""
}
