package filter

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// blockDrain is how long before its end a Capacity Block stops being usable.
// EC2 starts to terminate instances 30 minutes before, or 60 on UltraServers.
const blockDrain = 70 * time.Minute

// ReservationSelector matches the reservations that agree with all of its set fields.
type ReservationSelector struct {
	ID       string
	OwnerID  string
	Tags     map[string]string
	Match    capacity.MatchCriteria
	Type     capacity.ReservationType
	GroupARN string
}

// Matches reports whether the selector selects a reservation.
func (s ReservationSelector) Matches(r *capacity.Reservation) bool {
	return (s.ID == "" || s.ID == r.ID) && (s.OwnerID == "" || s.OwnerID == r.OwnerID) && (s.Match == "" || s.Match == r.Match) &&
		(s.Type == "" || s.Type == r.Type) && capacity.HasTags(r.Tags, s.Tags) && (s.GroupARN == "" || slices.Contains(r.GroupARNs, s.GroupARN))
}

// AppliesIn reports false for a selector whose reservation group is in another region.
func (s ReservationSelector) AppliesIn(region string) bool {
	return s.GroupARN == "" || strings.Contains(s.GroupARN, ":resource-groups:"+region+":")
}

// String lists the fields that are set, and is empty if none is.
func (s ReservationSelector) String() string {
	tags := lo.Map(slices.Sorted(maps.Keys(s.Tags)), func(key string, _ int) string { return key + "=" + s.Tags[key] })
	return strings.Join(lo.Compact(append([]string{s.ID, s.GroupARN, s.OwnerID, string(s.Match), string(s.Type)}, tags...)), ", ")
}

// ReservationRules say which reservations a launch may use.
type ReservationRules struct {
	Selectors         []ReservationSelector
	PlacementGroupARN string
	// LaunchTime is zero for now. Once it has passed, it means now too.
	LaunchTime time.Time
	// MinLife is how long after the launch a reservation must last.
	MinLife time.Duration
}

// Launch is what a reservation has to suit. An empty platform or tenancy agrees with any.
type Launch struct {
	Platform capacity.Platform
	Tenancy  capacity.Tenancy
	Now      time.Time
}

// Selects reports whether the selectors, if there are any, let a reservation in.
func (r ReservationRules) Selects(reservation *capacity.Reservation) bool {
	return len(r.Selectors) == 0 || slices.ContainsFunc(r.Selectors, func(s ReservationSelector) bool { return s.Matches(reservation) })
}

// GroupElsewhere is the kind of warning for a reservation group of another region.
const GroupElsewhere capacity.WarningKind = "group_elsewhere"

// GroupsElsewhere only warns, since one list of selectors can serve several regions.
func (r ReservationRules) GroupsElsewhere(region string) []capacity.Warning {
	return lo.FilterMap(r.Selectors, func(s ReservationSelector, _ int) (capacity.Warning, bool) {
		return GroupElsewhere.Warn("Reservation group "+s.GroupARN+" is not in "+region,
			"A group holds reservations of its own region only, so its selector matches nothing here. Check the ARN, or set region."), !s.AppliesIn(region)
	})
}

// LifeLeft returns how long a reservation lasts after the launch. It reports false for one with no end.
func (r ReservationRules) LifeLeft(reservation *capacity.Reservation, now time.Time) (time.Duration, bool) {
	return reservation.End.Sub(lo.Latest(now, r.LaunchTime)), !reservation.End.IsZero()
}

// beginsInTime reports a reservation that is not active yet, and will be at the launch.
func (r ReservationRules) beginsInTime(reservation *capacity.Reservation, now time.Time) bool {
	return !r.LaunchTime.IsZero() && reservation.State == "scheduled" && !reservation.Start.After(lo.Latest(now, r.LaunchTime))
}

// AtLaunch returns a reservation with the counts that it will have at the launch. EC2 gives 0 for both until it begins.
func (r ReservationRules) AtLaunch(reservation *capacity.Reservation, now time.Time) *capacity.Reservation {
	if !r.beginsInTime(reservation, now) {
		return reservation
	}
	begun := *reservation
	begun.Total = max(reservation.Total, reservation.Requested)
	begun.Available = begun.Total
	return &begun
}

// whyUnusable says why a launch cannot use a reservation, or returns "".
func (r ReservationRules) whyUnusable(reservation *capacity.Reservation, launch Launch) string {
	left, ends := r.LifeLeft(reservation, launch.Now)
	begins := r.beginsInTime(reservation, launch.Now)
	switch {
	case reservation.State == "scheduled" && !begins && !r.LaunchTime.IsZero():
		return "begins at " + reservation.Start.UTC().Format(time.RFC3339) + ", after launch_time"
	case reservation.State != "active" && !begins:
		return "is " + reservation.State + ", not active"
	case begins && max(reservation.Total, reservation.Requested) == 0:
		return "has not begun, and EC2 does not show this account its size"
	case ends && left <= 0:
		return "is past its end date"
	case ends && reservation.Type == capacity.CapacityBlock && left <= blockDrain:
		return "is a Capacity Block in its last 70 minutes"
	case ends && left < r.MinLife:
		return "ends at " + reservation.End.UTC().Format(time.RFC3339) + ", within min_reservation_life"
	case reservation.Unlaunchable && !begins:
		return "is not launchable"
	case reservation.OutpostARN != "":
		return "is confined to an Outpost"
	case launch.Platform != "" && reservation.Platform != launch.Platform:
		return fmt.Sprintf("is for platform %s, not %s", reservation.Platform, launch.Platform)
	case launch.Tenancy != "" && reservation.Tenancy != launch.Tenancy:
		return fmt.Sprintf("is for tenancy %s, not %s", reservation.Tenancy, launch.Tenancy)
	}
	return ""
}

// WhyNotOffered says why a reservation makes no offering, or returns "".
func (r ReservationRules) WhyNotOffered(reservation *capacity.Reservation, launch Launch) string {
	askedFor := func(s ReservationSelector) bool { return (s.ID != "" || s.Type != "") && s.Matches(reservation) }
	switch unusable := r.whyUnusable(reservation, launch); {
	case !r.Selects(reservation):
		return "matches no selector"
	case unusable != "":
		// Selecting it would not help, so this comes before the advice to do so.
		return unusable
	case reservation.Type != capacity.DefaultReservation && !slices.ContainsFunc(r.Selectors, askedFor):
		return fmt.Sprintf("is of type %s, and must be selected by id or reservation_type", reservation.Type)
	case len(r.Selectors) == 0 && reservation.Match != capacity.Open:
		return "is targeted, and must be selected"
	case reservation.PlacementGroupARN != "" && reservation.PlacementGroupARN != r.PlacementGroupARN:
		return "is confined to a placement group that placement_group_arn does not name"
	}
	return ""
}

// SelectedIDs returns the IDs that the selectors name, sorted.
func (r ReservationRules) SelectedIDs() []string {
	return slices.Sorted(slices.Values(lo.Compact(lo.Uniq(lo.Map(r.Selectors, func(s ReservationSelector, _ int) string { return s.ID })))))
}

// NeedGroups returns the IDs of the reservations that count if they are in a
// selected group, and only then. Finding a reservation's groups costs a call.
func (r ReservationRules) NeedGroups(all []*capacity.Reservation, counts func(*capacity.Reservation) bool) []string {
	selected := lo.Compact(lo.Uniq(lo.Map(r.Selectors, func(s ReservationSelector, _ int) string { return s.GroupARN })))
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

// Launch returns what a reservation has to suit, for the types on a shortlist.
func (s *Shortlist) Launch(now time.Time) Launch { return Launch{s.Platform, s.Tenancy, now} }

// Offers reports whether a reservation makes an offering of a type on the shortlist, in one of its zones.
func (s *Shortlist) Offers(rules ReservationRules, r *capacity.Reservation, now time.Time) bool {
	_, rejected := s.Funnel[r.InstanceType]
	return !rejected && s.Catalog.Type(r.InstanceType) != nil && slices.ContainsFunc(s.Zones, func(z PlaceZone) bool { return z.ID == r.ZoneID }) &&
		rules.WhyNotOffered(r, s.Launch(now)) == ""
}
