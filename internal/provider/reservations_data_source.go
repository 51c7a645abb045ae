package provider

import (
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

func reservationsDataSource() *definition[selection.ReservationQuery, *selection.ReservationList] {
	type answer = *selection.ReservationList
	counts := mapOf(integer)
	return &definition[selection.ReservationQuery, answer]{
		name:        "reservations",
		description: "Lists capacity reservations, the account's own and those shared with it, and counts their free capacity.",
		arguments: attributes{
			"instance_types":     listArgument("Only reservations of these types: names, or patterns with `*`. Default: every type."),
			"availability_zones": listArgument("Only reservations in these zones, by name or ID. Default: every zone."),
			"platform":           textArgument("Reservations for any other platform are unusable. One of " + wordsOf(capacity.Platforms) + ", or EC2's spelling of one. Default: any."),
			"tenancy":            textArgument("Reservations of the other tenancy are unusable. `default` or `dedicated`. Default: either."),
			"include_unusable":   flagArgument("Also list the unusable ones, with the reason. The sums never count them. Default: false."),
		},
		blocks: blocks{"reservation_selector": selectorBlock("Without any, all reservations are listed.")},
		results: []field[answer]{
			fieldOf("reservations", listOf(reservationShape()), "The reservations, sorted by ID. A full one is listed, with 0 available.",
				func(a answer) []selection.ListedReservation { return a.Reservations }),
			fieldOf("ids", texts, "Their IDs.", func(a answer) []string {
				return lo.Map(a.Reservations, func(r selection.ListedReservation, _ int) string { return r.ID })
			}),
			fieldOf("available_instance_count", integer, "Free instances over the usable reservations.", func(a answer) int64 { return a.Available }),
			fieldOf("available_by_instance_type", counts, "The same, by type.", func(a answer) map[string]int64 { return a.ByType }),
			fieldOf("available_by_availability_zone", counts, "The same, by this account's zone names.", func(a answer) map[string]int64 { return a.ByZone }),
			fieldOf("missing_ids", texts, "IDs that a selector names and that EC2 does not list, sorted.", func(a answer) []string { return a.MissingIDs }),
		},
		decode: func(a arguments) selection.ReservationQuery {
			return selection.ReservationQuery{
				Selectors:       lo.FilterMap(a.blocks("reservation_selector"), decodeSelector),
				InstanceTypes:   parsedList(a, "instance_types", parsePattern),
				Zones:           parsedList(a, "availability_zones", lowered),
				Platform:        parsed(a, "platform", capacity.Platforms.Parse),
				Tenancy:         parsed(a, "tenancy", capacity.Tenancies.Parse),
				IncludeUnusable: a.flag("include_unusable"),
			}
		},
		ask: (*inventory.Region).Reservations,
	}
}

func reservationShape() shape[selection.ListedReservation] {
	type listed = selection.ListedReservation
	return objectOf(
		fieldOf("id", text, "Its ID.", func(r listed) string { return r.ID }),
		fieldOf("arn", text, "Its ARN.", func(r listed) string { return r.ARN }),
		fieldOf("owner_id", text, "The account that owns it.", func(r listed) string { return r.OwnerID }),
		fieldOf("instance_type", text, "The type.", func(r listed) string { return r.InstanceType }),
		fieldOf("availability_zone", text, "The zone's name in this account, which can differ from the owner's. Null if this account lacks the zone.", func(r listed) string { return r.Zone.Name }),
		fieldOf("availability_zone_id", text, "The zone's ID.", func(r listed) string { return r.ZoneID }),
		fieldOf("total_instance_count", integer, "How many instances it holds.", func(r listed) int64 { return r.Total }),
		fieldOf("available_instance_count", integer, "How many of those are free. In a shared reservation, other accounts can take them too.", func(r listed) int64 { return r.Available }),
		fieldOf("usable", boolean, "Whether a launch can use it, if it has room.", func(r listed) bool { return r.Unusable == "" }),
		fieldOf("unusable_reason", text, "Why not. Null if it is usable.", func(r listed) string { return r.Unusable }),
		fieldOf("state", text, "EC2's state, such as `active`.", func(r listed) string { return r.State }),
		fieldOf("reservation_type", text, "One of "+wordsOf(capacity.ReservationTypes)+".", func(r listed) string { return string(r.Type) }),
		fieldOf("instance_match_criteria", text, "`open`, or `targeted` if a launch must name it.", func(r listed) string { return string(r.Match) }),
		fieldOf("platform", text, "One of "+wordsOf(capacity.Platforms)+", or EC2's spelling of another.", func(r listed) string { return string(r.Platform) }),
		fieldOf("tenancy", text, "`default` or `dedicated`.", func(r listed) string { return string(r.Tenancy) }),
		fieldOf("start_date", timestamp, "When it starts, in RFC 3339. Null if EC2 gives none.", func(r listed) time.Time { return r.Start }),
		fieldOf("end_date", timestamp, "When it ends, in RFC 3339. Null if it does not.", func(r listed) time.Time { return r.End }),
		fieldOf("placement_group_arn", text, "The placement group that confines it. Null if none does.", func(r listed) string { return r.PlacementGroupARN }),
		fieldOf("tags", textMap, "Its tags. An owner's tags are invisible to other accounts.", func(r listed) map[string]string { return r.Tags }),
	)
}

func selectorBlock(withoutAny string) schema.Block {
	return repeatedBlock("Selects the reservations that agree with all of its fields. Several blocks add up, and one that names nothing is ignored. "+withoutAny, attributes{
		"id":                      textArgument("A reservation's ID. Default: any."),
		"tags":                    mapArgument("Tags that it must have. The value `*` asks only for the key. Default: any."),
		"owner_id":                textArgument("The account that owns it. Default: any."),
		"instance_match_criteria": textArgument("`open` or `targeted`. Default: either."),
		"reservation_type":        textArgument("One of " + wordsOf(capacity.ReservationTypes) + ". Default: any."),
	})
}

func decodeSelector(a arguments, _ int) (selection.ReservationSelector, bool) {
	s := selection.ReservationSelector{
		ID:      parsed(a, "id", parseReservationID),
		Tags:    a.tagsToMatch("tags"),
		OwnerID: parsed(a, "owner_id", parseAccountID),
		Match:   parsed(a, "instance_match_criteria", capacity.MatchCriteriaWords.Parse),
		Type:    parsed(a, "reservation_type", capacity.ReservationTypes.Parse),
	}
	return s, s.ID != "" || len(s.Tags) > 0 || s.OwnerID != "" || s.Match != "" || s.Type != ""
}
