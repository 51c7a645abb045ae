package filter

import (
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// blockDrain is how long before its end a Capacity Block stops being usable.
// EC2 starts to terminate instances 30 minutes before, or 60 on UltraServers.
const blockDrain = 70 * time.Minute

// Launch is what a reservation has to suit. An empty platform or tenancy agrees with any.
type Launch struct {
	query.ReservationRules
	Platform capacity.Platform
	Tenancy  capacity.Tenancy
	Now      time.Time
	// InUse holds the IDs of the reservations to which MinLife does not apply.
	InUse []string
}

// LaunchOf returns the launch that some criteria describe.
func LaunchOf(c *resolve.Criteria, now time.Time) Launch {
	return Launch{c.Reservations, c.Platform, c.Tenancy, now, c.ReservationsInUse}
}

// GroupElsewhere is the kind of warning for a reservation group of another region.
const GroupElsewhere capacity.WarningKind = "group_elsewhere"

// GroupsElsewhere only warns, since one list of selectors can serve several regions.
func GroupsElsewhere(selectors []query.ReservationSelector, region string) []capacity.Warning {
	return lo.FilterMap(selectors, func(s query.ReservationSelector, _ int) (capacity.Warning, bool) {
		return GroupElsewhere.Warn("Reservation group "+s.GroupARN+" is not in "+region,
			"A group holds reservations of its own region only, so its selector matches nothing here. Check the ARN, or set region."), !s.AppliesIn(region)
	})
}

// LifeLeft returns how long a reservation lasts after the launch. It reports false for one with no end.
func (l Launch) LifeLeft(reservation *capacity.Reservation) (time.Duration, bool) {
	return reservation.End.Sub(lo.Latest(l.Now, l.LaunchTime)), !reservation.End.IsZero()
}

// beginsInTime reports a reservation that is not active yet, and will be at the launch.
func (l Launch) beginsInTime(reservation *capacity.Reservation) bool {
	return !l.LaunchTime.IsZero() && reservation.State == "scheduled" && !reservation.Start.After(lo.Latest(l.Now, l.LaunchTime))
}

// AtLaunch returns a reservation with the counts that it will have at the launch. EC2 gives 0 for both until it begins.
func (l Launch) AtLaunch(reservation *capacity.Reservation) *capacity.Reservation {
	if !l.beginsInTime(reservation) {
		return reservation
	}
	begun := *reservation
	begun.Total = max(reservation.Total, reservation.Requested)
	begun.Available = begun.Total
	return &begun
}

// whyUnusable says why a launch cannot use a reservation, or returns "".
func (l Launch) whyUnusable(reservation *capacity.Reservation) string {
	left, ends := l.LifeLeft(reservation)
	begins := l.beginsInTime(reservation)
	switch {
	case reservation.State == "scheduled" && !begins && !l.LaunchTime.IsZero():
		return "begins at " + reservation.Start.UTC().Format(time.RFC3339) + ", after launch_time"
	case reservation.State != "active" && !begins:
		return "is " + reservation.State + ", not active"
	case begins && max(reservation.Total, reservation.Requested) == 0:
		return "has not begun, and EC2 does not show this account its size"
	case ends && left <= 0:
		return "is past its end date"
	case ends && reservation.Type == capacity.CapacityBlock && left <= blockDrain:
		return "is a Capacity Block in its last 70 minutes"
	case ends && left < l.MinLife && !slices.Contains(l.InUse, reservation.ID):
		return "ends at " + reservation.End.UTC().Format(time.RFC3339) + ", within min_reservation_life"
	case reservation.Unlaunchable && !begins:
		return "is not launchable"
	case reservation.OutpostARN != "":
		return "is confined to an Outpost"
	case l.Platform != "" && reservation.Platform != l.Platform:
		return fmt.Sprintf("is for platform %s, not %s", reservation.Platform, l.Platform)
	case l.Tenancy != "" && reservation.Tenancy != l.Tenancy:
		return fmt.Sprintf("is for tenancy %s, not %s", reservation.Tenancy, l.Tenancy)
	}
	return ""
}

// WhyNotOffered says why a reservation makes no offering, or returns "".
func (l Launch) WhyNotOffered(reservation *capacity.Reservation) string {
	askedFor := func(s query.ReservationSelector) bool { return (s.ID != "" || s.Type != "") && s.Matches(reservation) }
	switch unusable := l.whyUnusable(reservation); {
	case !l.Selects(reservation):
		return "matches no selector"
	case unusable != "":
		// Selecting it would not help, so this comes before the advice to do so.
		return unusable
	case reservation.Type != capacity.DefaultReservation && !slices.ContainsFunc(l.Selectors, askedFor):
		return fmt.Sprintf("is of type %s, and must be selected by id or reservation_type", reservation.Type)
	case len(l.Selectors) == 0 && reservation.Match != capacity.Open:
		return "is targeted, and must be selected"
	case reservation.PlacementGroupARN != "" && reservation.PlacementGroupARN != l.PlacementGroupARN:
		return "is confined to a placement group that placement_group_arn does not name"
	}
	return ""
}

// NeedGroups returns the IDs of the reservations that count if they are in a
// selected group, and only then. Finding a reservation's groups costs a call.
func NeedGroups(selectors []query.ReservationSelector, all []*capacity.Reservation, counts func(*capacity.Reservation) bool) []string {
	selected := lo.Compact(lo.Uniq(lo.Map(selectors, func(s query.ReservationSelector, _ int) string { return s.GroupARN })))
	if len(selected) == 0 {
		return nil
	}
	return lo.FilterMap(all, func(reservation *capacity.Reservation, _ int) (string, bool) {
		member := *reservation
		member.GroupARNs = selected
		return reservation.ID, counts(&member) && !counts(reservation)
	})
}

// WithGroups returns the reservations, with the groups that were looked up for some of them.
func WithGroups(all []*capacity.Reservation, groupARNs map[string][]string) []*capacity.Reservation {
	return lo.Map(all, func(reservation *capacity.Reservation, _ int) *capacity.Reservation {
		if len(groupARNs[reservation.ID]) == 0 {
			return reservation
		}
		member := *reservation
		member.GroupARNs = groupARNs[reservation.ID]
		return &member
	})
}

// Offers reports whether a reservation suits a launch, and is for a type on the shortlist in one of the zones.
func (s *Shortlist) Offers(launch Launch, zones []resolve.Zone, r *capacity.Reservation) bool {
	return launch.WhyNotOffered(r) == "" && slices.ContainsFunc(zones, func(z resolve.Zone) bool { return z.ID == r.ZoneID }) &&
		slices.ContainsFunc(s.Types, func(t *capacity.InstanceType) bool { return t.Name == r.InstanceType })
}
