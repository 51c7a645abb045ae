package choose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// The kinds of warning about reservations.
const (
	SelectorIgnored        capacity.WarningKind = "selector_ignored"
	SelectorMatchesNothing capacity.WarningKind = "selector_matches_nothing"
	ReservationUnusable    capacity.WarningKind = "reservation_unusable"
	ReservationIdle        capacity.WarningKind = "reservation_idle"
	ReservationEndsSoon    capacity.WarningKind = "reservation_ends_soon"
	PlanCanUndoItself      capacity.WarningKind = "plan_can_undo_itself"
)

// reservationWarnings say where a reservation that is paid for would otherwise go unused without a word.
func (c choice) reservationWarnings() []capacity.Warning {
	if !c.Wants(capacity.Reserved) {
		return lo.Map(lo.Slice(c.Reservations.Selectors, 0, 1), func(s query.ReservationSelector, _ int) capacity.Warning {
			return SelectorIgnored.Warn(fmt.Sprintf("The reservation_selector for %s has no effect", s), `Add "reserved" to capacity_types to use reservations.`)
		})
	}
	var warnings []capacity.Warning
	if c.Keep == nil || c.kind() == capacity.TypeListKind {
		subject := "reservations"
		if c.selected != nil {
			subject = cmp.Or(c.selected.ReservationID(), c.selected.InstanceType.Name)
		}
		warnings = append(warnings, PlanCanUndoItself.Warn("Applying this plan can undo its choice of "+subject,
			"Instances launched from this answer take up a reservation's free count, so the next plan may move away from it. "+
				"Add a keep block that names the launch template, group or instance, so that its own instances count as free."))
	}
	return slices.Concat(warnings, c.missedReservations(), c.endsSoon())
}

// missedReservations reports the selectors that lead to no offering, or else the idle reservations that need one.
func (r *ranking) missedReservations() (warnings []capacity.Warning) {
	if r.Market == nil || !r.Wants(capacity.Reserved) {
		return nil
	}
	if len(r.Reservations.Selectors) == 0 {
		return r.idleTargeted()
	}
	warnings = filter.GroupsElsewhere(r.Reservations.Selectors, r.Catalog.Region)
	for _, s := range r.Reservations.Selectors {
		if s.ID == "" && s.AppliesIn(r.Catalog.Region) && !slices.ContainsFunc(r.Market.Reservations, s.Matches) {
			warnings = append(warnings, SelectorMatchesNothing.Warn("No reservation matches "+s.String(),
				"No %sreservation in %s agrees with all of that. Tags are case-sensitive, and those of another account are invisible.",
				lo.Ternary(s.GroupARN == "", "", "usable, matching "), r.Catalog.Region))
		}
	}
	for _, id := range r.Reservations.SelectedIDs() {
		if why := r.whyUnused(id); why != "" {
			scheduled := lo.FromPtr(r.reservation(id)).State == "scheduled" && r.Reservations.LaunchTime.IsZero()
			advice := lo.Ternary(scheduled, " To wire it before it begins, set launch_time.", "")
			warnings = append(warnings, ReservationUnusable.Warn("Reservation "+id+" cannot be used", "%s %s.%s", id, why, advice))
		}
	}
	return warnings
}

// idleTargeted names the reservations with free capacity that only the lack of a selector keeps out.
func (r *ranking) idleTargeted() []capacity.Warning {
	const mostNamed = 5
	selected := r.launch()
	selected.Selectors = lo.Map(capacity.ReservationTypes.Words, func(kind capacity.ReservationType, _ int) query.ReservationSelector {
		return query.ReservationSelector{Match: capacity.Targeted, Type: kind}
	})
	idle := lo.Filter(r.Market.Reservations, func(reserved *capacity.Reservation, _ int) bool {
		return reserved.Available > 0 && r.Shortlist.Offers(selected, r.Zones, reserved)
	})
	if len(idle) == 0 {
		return nil
	}
	slices.SortFunc(idle, func(a, b *capacity.Reservation) int { return cmp.Compare(a.ID, b.ID) })
	named := lo.Map(lo.Slice(idle, 0, mostNamed), func(reserved *capacity.Reservation, _ int) string {
		how := lo.Ternary(reserved.Type == capacity.DefaultReservation, "", fmt.Sprintf(" It is of type %s, so select it by id or reservation_type.", reserved.Type))
		return fmt.Sprintf("%s has %d free %s in %s.%s", reserved.ID, reserved.Available, reserved.InstanceType, reserved.ZoneID, how)
	})
	if more := len(idle) - mostNamed; more > 0 {
		named = append(named, fmt.Sprintf("So do %d more.", more))
	}
	return []capacity.Warning{ReservationIdle.Warn("Targeted reservation "+idle[0].ID+" sits idle",
		"%s A targeted reservation counts only if a reservation_selector selects it, and is paid for either way.", strings.Join(named, " "))}
}

// endsSoon warns of a selected reservation that ends within min_reservation_life, or without that within a day.
func (c choice) endsSoon() []capacity.Warning {
	if c.selected == nil || c.selected.Reservation == nil {
		return nil
	}
	r, minLife := c.selected.Reservation, c.Reservations.MinLife
	if left, ends := c.launch().LifeLeft(r); !ends || left >= cmp.Or(minLife, 24*time.Hour) {
		return nil
	}
	advice := lo.Ternary(minLife == 0, "Set min_reservation_life to pass over such reservations.", "It is in use, so it stays until then.")
	return []capacity.Warning{ReservationEndsSoon.Warn("Reservation "+r.ID+" ends within "+lo.Ternary(minLife == 0, "a day", "min_reservation_life"),
		"The selected reservation ends at %s, and a launch that targets it fails after that. %s", r.End.UTC().Format(time.RFC3339), advice)}
}

// whyUnused says why a reservation makes no offering, or returns "" if nothing about it stands in the way.
func (r *ranking) whyUnused(id string) string {
	reservation := r.reservation(id)
	if reservation == nil {
		return "does not exist in " + r.Catalog.Region + ", or is not shared with this account"
	}
	if why := r.launch().WhyNotOffered(r.launch().AtLaunch(reservation)); why != "" {
		return why
	}
	if filtered, ok := r.Shortlist.Funnel[reservation.InstanceType]; ok {
		return fmt.Sprintf("is for %s, which is %s", reservation.InstanceType, filtered)
	}
	if !slices.ContainsFunc(r.zones.all, func(z *rank.Zone) bool { return z.ID == reservation.ZoneID }) {
		return "is in " + reservation.ZoneID + ", which is not among the given zones"
	}
	return ""
}

func (r *ranking) launch() filter.Launch { return filter.LaunchOf(r.Criteria, r.Market.Now) }

// reservation returns the one with that ID, or nil if it was not read.
func (r *ranking) reservation(id string) *capacity.Reservation {
	found, _ := lo.Find(r.Market.Reservations, func(reserved *capacity.Reservation) bool { return reserved.ID == id })
	return found
}
