package query

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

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

// Selects reports whether the selectors, if there are any, let a reservation in.
func (r ReservationRules) Selects(reservation *capacity.Reservation) bool {
	return len(r.Selectors) == 0 || slices.ContainsFunc(r.Selectors, func(s ReservationSelector) bool { return s.Matches(reservation) })
}

// SelectedIDs returns the IDs that the selectors name, sorted.
func (r ReservationRules) SelectedIDs() []string {
	return slices.Sorted(slices.Values(lo.Compact(lo.Uniq(lo.Map(r.Selectors, func(s ReservationSelector, _ int) string { return s.ID })))))
}

// Reservations is what ec2capacity_reservations is asked. Empty fields match everything.
type Reservations struct {
	ReservationRules
	InstanceTypes   []string
	Zones           []string
	Platform        capacity.Platform
	Tenancy         capacity.Tenancy
	IncludeUnusable bool
	IncludePrices   bool
}

// ReservationsArguments is what ec2capacity_reservations takes.
func ReservationsArguments() Arguments[Reservations] {
	type q = *Reservations
	return Arguments[Reservations]{arguments: append([]argument[Reservations]{
		argumentOf("instance_types", typePatterns, "Only reservations of these types: names, or patterns with `*`. Default: every type.", func(q q) *[]string { return &q.InstanceTypes }),
		argumentOf("availability_zones", zoneList, "Only reservations in these zones, by name or ID. Default: every zone.", func(q q) *[]string { return &q.Zones }),
		argumentOf("platform", textOf(capacity.Platforms.Parse), "Reservations for any other platform are unusable. One of "+capacity.Platforms.Markdown()+", or EC2's spelling of one. Default: any.",
			func(q q) *capacity.Platform { return &q.Platform }),
		argumentOf("tenancy", textOf(capacity.Tenancies.Parse), "Reservations of the other tenancy are unusable. `default` or `dedicated`. Default: either.",
			func(q q) *capacity.Tenancy { return &q.Tenancy }),
		argumentOf("include_unusable", trueOrFalse, "Also list unusable ones, with the reason. They never count as free. Default: false.", func(q q) *bool { return &q.IncludeUnusable }),
		argumentOf("include_prices", trueOrFalse, "Read on-demand prices, for `idle_cost_per_hour` and `idle_cost_by_id`. Default: false.", func(q q) *bool { return &q.IncludePrices }),
	}, partOf(reservationRuleArguments("Default: every reservation."), func(q q) *ReservationRules { return &q.ReservationRules })...)}
}

// reservationRuleArguments say which reservations count.
func reservationRuleArguments(withoutSelectors string) []argument[ReservationRules] {
	type r = *ReservationRules
	namesSomething := func(s *ReservationSelector) bool { return s.String() != "" }
	return []argument[ReservationRules]{
		argumentOf("reservation_selector", blocksOf(selectorBlock(), namesSomething),
			"Only reservations that match all of its fields. Several blocks add up, and one that names nothing is ignored. "+withoutSelectors,
			func(r r) *[]ReservationSelector { return &r.Selectors }),
		argumentOf("launch_time", textOf(parseTime), "Judge reservations as of this time, in RFC 3339, so that one which begins by then counts. "+
			"Default, and once it has passed: now.", func(r r) *time.Time { return &r.LaunchTime }),
		argumentOf("min_reservation_life", textOf(durationUpTo(longestLife)), "Choose no reservation that ends sooner than this after the launch, such as `7d`. "+
			"One that a kept object uses only warns. Default: no minimum.", func(r r) *time.Duration { return &r.MinLife }),
	}
}

const longestLife = 10 * 365 * 24 * time.Hour

func selectorBlock() Arguments[ReservationSelector] {
	type s = *ReservationSelector
	return Arguments[ReservationSelector]{arguments: []argument[ReservationSelector]{
		argumentOf("id", textOf(parseReservationID), "A reservation's ID. Its type comes in even if a default leaves it out. Default: any.", func(s s) *string { return &s.ID }),
		argumentOf("tags", tagsToMatch, "Tags that it must have. The value `*` asks only for the key. Default: any.", func(s s) *map[string]string { return &s.Tags }),
		argumentOf("owner_id", textOf(parseAccountID), "The account that owns it. Default: any.", func(s s) *string { return &s.OwnerID }),
		argumentOf("instance_match_criteria", textOf(capacity.MatchCriteriaWords.Parse), "`open` or `targeted`. Default: either.", func(s s) *capacity.MatchCriteria { return &s.Match }),
		argumentOf("reservation_type", textOf(capacity.ReservationTypes.Parse), "One of "+capacity.ReservationTypes.Markdown()+". Default: any.",
			func(s s) *capacity.ReservationType { return &s.Type }),
		argumentOf("resource_group_arn", textOf(parseGroupARN), "A reservation group that it must be in. Default: any or none.", func(s s) *string { return &s.GroupARN }),
	}}
}
