package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// groupArgument is the one that needs a reservation's groups.
const groupArgument = "reservation_selector[*].resource_group_arn"

// ReservationsAnswer is a list of reservations.
type ReservationsAnswer struct {
	*filter.ReservationList
	// Idle is nil, and Currency empty, without prices.
	Idle     *rank.IdleCost
	Currency string
	Warnings []capacity.Warning
}

// Reservations answers ec2capacity_reservations.
func Reservations(ctx context.Context, facts *inventory.Inventory, regionName string, q *query.Reservations) (*ReservationsAnswer, error) {
	region, catalog := facts.Region(regionName), &capacity.Catalog{Region: regionName}
	var all []*capacity.Reservation
	err := inventory.Together(ctx,
		inventory.Into(&all, func(ctx context.Context) ([]*capacity.Reservation, error) { return region.Reservations(ctx, "") }),
		inventory.Into(&catalog.Zones, region.Zones),
	)
	if err != nil {
		return nil, err
	}
	now := region.Now()
	// A reservation that a launch cannot use is still billed, so it is priced even where it is not listed.
	counts := func(r *capacity.Reservation) (filter.ListedReservation, bool) {
		judged, listed := filter.Judge(q, r, catalog, now)
		return judged, listed || (q.IncludePrices && judged.Reservation != nil && rank.IsBilledIdle(r) &&
			cmp.Or(q.Platform, r.Platform) == r.Platform && cmp.Or(q.Tenancy, r.Tenancy) == r.Tenancy)
	}
	groups, err := region.ReservationGroups(ctx, filter.NeedGroups(q.Selectors, all, func(r *capacity.Reservation) bool {
		_, counted := counts(r)
		return counted
	}), groupArgument)
	if err != nil {
		return nil, err
	}
	all = filter.WithGroups(all, groups)
	answer := &ReservationsAnswer{Warnings: filter.GroupsElsewhere(q.Selectors, regionName)}
	if answer.ReservationList, err = filter.Reservations(q, all, catalog, now); err != nil || !q.IncludePrices {
		return answer, err
	}
	priced := lo.FilterMap(all, func(r *capacity.Reservation, _ int) (filter.ListedReservation, bool) { return counts(r) })
	lists, err := readPriceLists(ctx, region, priced)
	answer.Idle = new(rank.PriceIdle(priced, func(r *capacity.Reservation) capacity.OnDemandPrices { return lists[productOf(r)] }))
	answer.Currency = cmp.Or(lo.Max(lo.MapToSlice(lists, func(_ inventory.Product, list capacity.OnDemandPrices) string { return list.Currency })),
		capacity.PartitionOf(regionName).Currency)
	return answer, err
}

func productOf(r *capacity.Reservation) inventory.Product {
	return inventory.Product{Platform: r.Platform, Tenancy: r.Tenancy}
}

// readPriceLists reads one after another, since the Pricing API takes only five requests a second. A product without a list is left out.
func readPriceLists(ctx context.Context, region *inventory.Region, listed []filter.ListedReservation) (map[inventory.Product]capacity.OnDemandPrices, error) {
	idle := lo.Filter(listed, func(r filter.ListedReservation, _ int) bool {
		return rank.IsBilledIdle(r.Reservation) && slices.Contains(capacity.Platforms.Words, r.Platform) && slices.Contains(capacity.Tenancies.Words, r.Tenancy)
	})
	lists := map[inventory.Product]capacity.OnDemandPrices{}
	for _, same := range lo.PartitionBy(idle, func(r filter.ListedReservation) inventory.Product { return productOf(r.Reservation) }) {
		product := productOf(same[0].Reservation)
		names := lo.Uniq(lo.Map(same, func(r filter.ListedReservation, _ int) string { return r.InstanceType }))
		list, err := region.OnDemandPrices(ctx, product, "include_prices", names)
		if err != nil && !isUnpriced(err) {
			return nil, err
		}
		lists[product] = list.Prices
	}
	return lists, nil
}
