package rank

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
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
func (c Choice) reservationWarnings() []capacity.Warning {
	if !c.request.Wants(capacity.Reserved) {
		return lo.Map(lo.Slice(c.request.Selectors, 0, 1), func(s filter.ReservationSelector, _ int) capacity.Warning {
			return SelectorIgnored.Warn(fmt.Sprintf("The reservation_selector for %s has no effect", s), `Add "reserved" to capacity_types to use reservations.`)
		})
	}
	var warnings []capacity.Warning
	if !c.options.FindsOwnInstances {
		subject := "reservations"
		if c.Selected != nil {
			subject = cmp.Or(c.Selected.ReservationID(), c.Selected.InstanceType.Name)
		}
		warnings = append(warnings, PlanCanUndoItself.Warn("Applying this plan can undo its choice of "+subject,
			"Instances launched from this answer take up a reservation's free count, so the next plan may move away from it. "+
				"Add a keep block that names the launch template, group or instance, so that its own instances count as free."))
	}
	return slices.Concat(warnings, c.missedReservations(), c.endsSoon())
}

// missedReservations reports the selectors that lead to no offering, or else the idle reservations that need one.
func (t *Table) missedReservations() (warnings []capacity.Warning) {
	if !t.request.Wants(capacity.Reserved) {
		return nil
	}
	if len(t.request.Selectors) == 0 {
		return t.idleTargeted()
	}
	warnings = t.request.GroupsElsewhere(t.Catalog().Region)
	for _, s := range t.request.Selectors {
		if s.ID == "" && s.AppliesIn(t.Catalog().Region) && !slices.ContainsFunc(t.market.Reservations, s.Matches) {
			warnings = append(warnings, SelectorMatchesNothing.Warn("No reservation matches "+s.String(),
				"No %sreservation in %s agrees with all of that. Tags are case-sensitive, and those of another account are invisible.",
				lo.Ternary(s.GroupARN == "", "", "usable, matching "), t.Catalog().Region))
		}
	}
	for _, id := range t.request.SelectedIDs() {
		if why := t.WhyUnused(id); why != "" {
			scheduled := lo.FromPtr(t.Reservation(id)).State == "scheduled" && t.request.LaunchTime.IsZero()
			advice := lo.Ternary(scheduled, " To wire it before it begins, set launch_time.", "")
			warnings = append(warnings, ReservationUnusable.Warn("Reservation "+id+" cannot be used", "%s %s.%s", id, why, advice))
		}
	}
	return warnings
}

// idleTargeted names the reservations with free capacity that only the lack of a selector keeps out.
func (t *Table) idleTargeted() []capacity.Warning {
	const mostNamed = 5
	selected := t.request.ReservationRules
	selected.Selectors = lo.Map(capacity.ReservationTypes.Words, func(kind capacity.ReservationType, _ int) filter.ReservationSelector {
		return filter.ReservationSelector{Match: capacity.Targeted, Type: kind}
	})
	idle := lo.Filter(t.market.Reservations, func(r *capacity.Reservation, _ int) bool {
		return r.Available > 0 && t.shortlist.Offers(selected, r, t.market.Now)
	})
	if len(idle) == 0 {
		return nil
	}
	slices.SortFunc(idle, func(a, b *capacity.Reservation) int { return cmp.Compare(a.ID, b.ID) })
	named := lo.Map(lo.Slice(idle, 0, mostNamed), func(r *capacity.Reservation, _ int) string {
		how := lo.Ternary(r.Type == capacity.DefaultReservation, "", fmt.Sprintf(" It is of type %s, so select it by id or reservation_type.", r.Type))
		return fmt.Sprintf("%s has %d free %s in %s.%s", r.ID, r.Available, r.InstanceType, r.ZoneID, how)
	})
	if more := len(idle) - mostNamed; more > 0 {
		named = append(named, fmt.Sprintf("So do %d more.", more))
	}
	return []capacity.Warning{ReservationIdle.Warn("Targeted reservation "+idle[0].ID+" sits idle",
		"%s A targeted reservation counts only if a reservation_selector selects it, and is paid for either way.", strings.Join(named, " "))}
}

// endsSoon warns of a selected reservation that ends within a day, unless the user has said how long one must last.
func (c Choice) endsSoon() []capacity.Warning {
	if c.Selected == nil || c.Selected.Reservation == nil || c.request.MinLife > 0 {
		return nil
	}
	r := c.Selected.Reservation
	if left, ends := c.request.LifeLeft(r, c.market.Now); !ends || left >= 24*time.Hour {
		return nil
	}
	return []capacity.Warning{ReservationEndsSoon.Warn("Reservation "+r.ID+" ends within a day",
		"The selected reservation ends at %s, and a launch that targets it fails after that. Set min_reservation_life to pass over such reservations.", r.End.UTC().Format(time.RFC3339))}
}

// WhyUnused says why a reservation makes no offering, or returns "" if nothing about it stands in the way.
func (t *Table) WhyUnused(id string) string {
	reservation := t.Reservation(id)
	if reservation == nil {
		return "does not exist in " + t.Catalog().Region + ", or is not shared with this account"
	}
	if why := t.reservations.whyNotOffered[id]; why != "" {
		return why
	}
	if filtered, ok := t.shortlist.Funnel[reservation.InstanceType]; ok {
		return fmt.Sprintf("is for %s, which is %s", reservation.InstanceType, filtered)
	}
	if !slices.ContainsFunc(t.zones.all, func(z *zone) bool { return z.ID == reservation.ZoneID }) {
		return "is in " + reservation.ZoneID + ", which is not among the given zones"
	}
	return ""
}
