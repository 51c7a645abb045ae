package question

import (
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// Reservations is ec2capacity_reservations.
func Reservations() *Question[query.Reservations, *engine.ReservationsAnswer] {
	type answer = *engine.ReservationsAnswer
	counts := mapOf(integer)
	return &Question[query.Reservations, answer]{
		Name:        "reservations",
		Description: "Lists capacity reservations, the account's own and those shared with it, and counts their free capacity.",
		Arguments:   query.ReservationsArguments(),
		results: []field[answer]{
			fieldOf("reservations", listOf(reservationShape()), "The reservations, sorted by ID. A full one is listed, with 0 available.",
				func(a answer) []filter.ListedReservation { return a.Reservations }),
			fieldOf("ids", texts, "Their IDs.", func(a answer) []string {
				return lo.Map(a.Reservations, func(r filter.ListedReservation, _ int) string { return r.ID })
			}),
			fieldOf("available_instance_count", integer, "Free instances over the usable reservations.", func(a answer) int64 { return a.Available }),
			fieldOf("available_by_instance_type", counts, "The same, by type.", func(a answer) map[string]int64 { return a.ByType }),
			fieldOf("available_by_availability_zone", counts, "The same, by this account's zone names.", func(a answer) map[string]int64 { return a.ByZone }),
			fieldOf("missing_ids", texts, "IDs that a selector names and that EC2 does not list, sorted.", func(a answer) []string { return a.MissingIDs }),
			fieldOf("idle_cost_per_hour", number, "What the free instances of the selected reservations cost their owners, unusable ones included. "+
				"One of another `platform` or `tenancy` counts only if `include_unusable` lists it. "+
				"Null without `include_prices`, or if one has no price.",
				func(a answer) decimal.NullDecimal { return lo.FromPtr(a.Idle).Total }),
			fieldOf("idle_cost_by_id", orNull(via(mapOf(number), func(idle rank.IdleCost) map[string]decimal.NullDecimal { return idle.ByID })),
				"The same for each, at its own on-demand price, or null without one. "+
					"It is 0 for a Capacity Block, which is prepaid, and for one that is not active. Null without `include_prices`.", func(a answer) *rank.IdleCost { return a.Idle }),
			fieldOf("currency", text, "The currency of those costs. Null without `include_prices`.", func(a answer) string { return a.Currency }),
		},
		ask:      engine.Reservations,
		Warnings: func(a answer) []capacity.Warning { return a.Warnings },
	}
}

func reservationShape() shape[filter.ListedReservation] {
	type listed = filter.ListedReservation
	return objectOf(
		fieldOf("id", text, "Its ID.", func(r listed) string { return r.ID }),
		fieldOf("arn", text, "Its ARN.", func(r listed) string { return r.ARN }),
		fieldOf("owner_id", text, "The account that owns it.", func(r listed) string { return r.OwnerID }),
		fieldOf("instance_type", text, "The type.", func(r listed) string { return r.InstanceType }),
		fieldOf("availability_zone", text, "The zone's name in this account, not the owner's. Null if it lacks the zone.", func(r listed) string { return r.Zone.Name }),
		fieldOf("availability_zone_id", text, "The zone's ID.", func(r listed) string { return r.ZoneID }),
		fieldOf("total_instance_count", integer, "How many instances it holds.", func(r listed) int64 { return r.Total }),
		fieldOf("available_instance_count", integer, "How many of those are free. In a shared reservation, other accounts can take them too.", func(r listed) int64 { return r.Available }),
		fieldOf("usable", boolean, "Whether a launch can use it, if it has free instances.", func(r listed) bool { return r.Unusable == "" }),
		fieldOf("unusable_reason", text, "Why not. Null if it is usable.", func(r listed) string { return r.Unusable }),
		fieldOf("state", text, "EC2's state, such as `active`.", func(r listed) string { return r.State }),
		fieldOf("reservation_type", text, "One of "+capacity.ReservationTypes.Markdown()+".", func(r listed) string { return string(r.Type) }),
		fieldOf("instance_match_criteria", text, "`open`, or `targeted` if a launch must name it.", func(r listed) string { return string(r.Match) }),
		fieldOf("platform", text, "Such as `linux`; EC2's spelling where the provider has none.", func(r listed) string { return string(r.Platform) }),
		fieldOf("tenancy", text, "`default` or `dedicated`.", func(r listed) string { return string(r.Tenancy) }),
		fieldOf("start_date", timestamp, "When it starts, if EC2 says.", func(r listed) time.Time { return r.Start }),
		fieldOf("end_date", timestamp, "When it ends, if it does.", func(r listed) time.Time { return r.End }),
		fieldOf("placement_group_arn", text, "The placement group that confines it, if any.", func(r listed) string { return r.PlacementGroupARN }),
		fieldOf("tags", textMap, "Its tags. An owner's tags are invisible to other accounts.", func(r listed) map[string]string { return r.Tags }),
	)
}
