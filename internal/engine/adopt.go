package engine

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/keep"
)

// adopt fills a query in from what is deployed. That comes first, since it decides which prices are needed.
func adopt(ctx context.Context, region *inventory.Region, query *OfferingsQuery) (*OfferingsQuery, error) {
	if query.Keep == nil || !query.Keep.Adopt {
		return query, nil
	}
	found, err := findDeployed(ctx, region, query, false)
	if err != nil || found.Deployed == nil {
		return query, err
	}
	adopted := *query
	if adopted.Request = query.Keep.Adopted(query.Request, found.Deployed); !adopted.Wants(capacity.Reserved) {
		return &adopted, nil
	}
	reservation, err := targetedReservation(ctx, region, found.Deployed)
	if reservation != nil {
		adopted.Request = keep.AdoptedFrom(reservation, adopted.Request)
	}
	return &adopted, err
}

// targetedReservation returns the one that an object names, or a member of its type in the group that it names, or nil.
// An active member comes before one that is yet to begin.
func targetedReservation(ctx context.Context, region *inventory.Region, d *keep.Deployed) (*capacity.Reservation, error) {
	const argument = "keep.adopt"
	if d.ReservationID == "" && d.ReservationGroupARN == "" {
		return nil, nil
	}
	all, err := region.Reservations(ctx, argument)
	if err != nil {
		return nil, err
	}
	rules := filter.ReservationRules{Selectors: []filter.ReservationSelector{{ID: d.ReservationID, GroupARN: d.ReservationGroupARN}}}
	targeted := func(r *capacity.Reservation) bool {
		return rules.Selects(r) && (d.ReservationID != "" || ((r.State == "active" || r.State == "scheduled") && slices.Contains(d.InstanceTypes, r.InstanceType)))
	}
	groups, err := region.ReservationGroups(ctx, rules.NeedGroups(all, targeted), argument)
	found := lo.Filter(filter.WithGroups(all, groups), func(r *capacity.Reservation, _ int) bool { return targeted(r) })
	soonest := lo.MinBy(found, func(a, b *capacity.Reservation) bool { return a.Start.Before(b.Start) })
	return lo.FindOrElse(found, soonest, func(r *capacity.Reservation) bool { return r.State == "active" }), err
}
