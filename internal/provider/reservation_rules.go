package provider

import (
	"fmt"
	"regexp"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// reservationRuleArguments say which reservations count.
func reservationRuleArguments(withoutSelectors string) []argument[filter.ReservationRules] {
	type r = *filter.ReservationRules
	namesSomething := func(s *filter.ReservationSelector) bool { return s.String() != "" }
	return []argument[filter.ReservationRules]{
		argumentOf("reservation_selector", blocksOf(selectorBody(), namesSomething),
			"Selects the reservations that agree with all of its fields. Several blocks add up, and one that names nothing is ignored. "+withoutSelectors,
			func(r r) *[]filter.ReservationSelector { return &r.Selectors }),
		argumentOf("launch_time", textOf(parseTime), "Judge reservations as of this time, in RFC 3339, so that one which is `scheduled` to begin by then counts. "+
			"Once it has passed, it means now. Default: now.", func(r r) *time.Time { return &r.LaunchTime }),
		argumentOf("min_reservation_life", textOf(parseLife), "A reservation that ends sooner than this after the launch, such as `7d`, is unusable. "+
			"Default: any that has not ended is usable.", func(r r) *time.Duration { return &r.MinLife }),
	}
}

// inMonths is how people write months, and would be read as minutes.
var inMonths = regexp.MustCompile(`^[0-9.]+\s*M$`)

func parseLife(text string) (time.Duration, error) {
	const longest = 10 * 365 * 24 * time.Hour
	if inMonths.MatchString(text) {
		return 0, fmt.Errorf("%q could be months or minutes; write days as 30d, or minutes as 30m", text)
	}
	return durationUpTo(longest)(text)
}

func selectorBody() body[filter.ReservationSelector] {
	type s = *filter.ReservationSelector
	return body[filter.ReservationSelector]{arguments: []argument[filter.ReservationSelector]{
		argumentOf("id", textOf(parseReservationID), "A reservation's ID. Default: any.", func(s s) *string { return &s.ID }),
		argumentOf("tags", tagsToMatch, "Tags that it must have. The value `*` asks only for the key. Default: any.", func(s s) *map[string]string { return &s.Tags }),
		argumentOf("owner_id", textOf(parseAccountID), "The account that owns it. Default: any.", func(s s) *string { return &s.OwnerID }),
		argumentOf("instance_match_criteria", textOf(capacity.MatchCriteriaWords.Parse), "`open` or `targeted`. Default: either.", func(s s) *capacity.MatchCriteria { return &s.Match }),
		argumentOf("reservation_type", textOf(capacity.ReservationTypes.Parse), "One of "+wordsOf(capacity.ReservationTypes)+". Default: any.",
			func(s s) *capacity.ReservationType { return &s.Type }),
		argumentOf("resource_group_arn", textOf(parseGroupARN), "A reservation group that it must be in. Default: any or none.", func(s s) *string { return &s.GroupARN }),
	}}
}
