package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// marketRead gathers the facts of one ranking. Its tasks run side by side, and write to different fields.
type marketRead struct {
	region  *inventory.Region
	query   *query.Offerings
	found   object
	catalog catalogReader

	criteria  *resolve.Criteria
	shortlist *filter.Shortlist
	market    rank.Market
	onDemand  inventory.Dated[capacity.OnDemandPrices]
	spot      inventory.Dated[capacity.SpotPrices]
	shortages shortage.Report
	warnings  []capacity.Warning
}

// readMarket fetches only what the criteria ask for.
func readMarket(ctx context.Context, region *inventory.Region, q *query.Offerings, found object, catalog catalogReader) (*marketRead, error) {
	m := &marketRead{region: region, query: q, found: found, catalog: catalog}
	if err := inventory.Together(ctx, m.filterTypes, m.readSpot, m.readAccount); err != nil {
		return nil, err
	}
	if err := m.readOwnPrices(ctx); err != nil {
		return nil, err
	}
	m.market.Now, m.market.Shortages = region.Now(), m.shortages.Shortages
	m.market.OnDemand, m.market.OnDemandSnapshot = m.onDemand.Prices, m.onDemand.Snapshot
	m.market.Spot, m.market.SpotSnapshot = m.spot.Prices, m.spot.Snapshot
	m.market.Replaced = found.deployed.RunningByReservation()
	return m, m.readReservationGroups(ctx)
}

// addTo adds the deployed object to some facts.
func (o object) addTo(facts resolve.Facts) resolve.Facts {
	facts.Deployed, facts.Reservation = o.deployed, o.reservation
	return facts
}

// steps is the tasks that a query calls for.
type steps []inventory.Task

func (s *steps) add(needed bool, task inventory.Task) {
	if needed {
		*s = append(*s, task)
	}
}

// filterTypes makes the shortlist, and then fetches what depends on it.
func (m *marketRead) filterTypes(ctx context.Context) error {
	q := m.query
	facts, err := readFacts(ctx, m.region, q, m.catalog)
	if err != nil {
		return err
	}
	if len(q.Selectors) > 0 && resolve.PurchaseOf(q, m.found.addTo(facts)).Wants(capacity.Reserved) {
		if facts.Reservations, err = m.region.Reservations(ctx, "capacity_types"); err != nil {
			return err
		}
	}
	if m.criteria, err = resolve.Offerings(q, m.found.addTo(facts)); err != nil {
		return err
	}
	if m.shortlist, err = filter.Types(m.criteria); err != nil {
		return err
	}
	purchase := m.criteria.Purchase
	if err := purchase.CheckPriced(q); err != nil {
		return err
	}
	names := capacity.Names(choose.TypesToPrice(m.criteria, m.shortlist, m.found.deployed))
	var tasks steps
	tasks.add(onDemandArgument(q, purchase) != "", func(ctx context.Context) (err error) {
		m.onDemand, err = m.region.OnDemandPrices(ctx, productFor(purchase), onDemandArgument(q, purchase), names)
		// A snapshot can lack the platform or tenancy that the object itself brought. The object is then held without a price.
		_, unrecorded := errors.AsType[*inventory.NotRecordedError](err)
		return lo.Ternary(unrecorded && productFor(purchase) != productFor(resolve.PurchaseOf(q, resolve.Facts{Image: facts.Image})), nil, err)
	})
	tasks.add(q.CheckQuotas, func(ctx context.Context) (err error) {
		m.market.Quotas, err = m.region.VCPUQuotas(ctx, quotasOf(m.shortlist.Types, purchase))
		return err
	})
	tasks.add(purchase.Wants(capacity.Spot) && !purchase.Unpriced && q.SpotPriceWindow > 0, func(ctx context.Context) (err error) {
		m.spot.Prices, err = m.region.MeanSpotPrices(ctx, purchase.Platform, q.SpotPriceWindow, names)
		return err
	})
	return inventory.Together(ctx, tasks...)
}

// quotasOf returns the vCPU quotas that bear on some types.
func quotasOf(types []*capacity.InstanceType, purchase resolve.Purchase) (quotas []capacity.Quota) {
	for _, market := range lo.Without(purchase.CapacityTypes, capacity.Reserved) {
		for _, t := range types {
			quotas = append(quotas, capacity.Quota{Class: t.QuotaClass(), Market: market})
		}
	}
	return lo.Uniq(quotas)
}

// onDemandArgument names the argument that needs on-demand prices, or is "".
func onDemandArgument(q *query.Offerings, purchase resolve.Purchase) string {
	switch {
	case purchase.Unpriced:
	case purchase.Wants(capacity.OnDemand):
		return "capacity_types"
	case purchase.Wants(capacity.Spot) && q.MinSpotSavingsPercent.Valid:
		return "min_spot_savings_percent"
	}
	return ""
}

// isUnpriced reports a platform or tenancy that the source of prices does not have.
func isUnpriced(err error) bool {
	_, unrecorded := errors.AsType[*inventory.NotRecordedError](err)
	_, unlisted := errors.AsType[*inventory.NoPriceListError](err)
	return unrecorded || unlisted
}

func productFor(purchase resolve.Purchase) inventory.Product {
	return inventory.Product{Platform: purchase.Platform, Tenancy: purchase.Tenancy}
}

// purchaseOf settles how capacity is bought, which needs no catalog.
func purchaseOf(ctx context.Context, region *inventory.Region, q *query.Offerings, found object) (resolve.Purchase, error) {
	image, err := region.Image(ctx, lo.Ternary(q.Platform == "", q.ImageID, ""))
	purchase := resolve.PurchaseOf(q, found.addTo(resolve.Facts{Image: image}))
	return purchase, cmp.Or(err, purchase.CheckPriced(q))
}

// readSpot fetches what need not wait for the shortlist.
func (m *marketRead) readSpot(ctx context.Context) error {
	q := m.query
	purchase, err := purchaseOf(ctx, m.region, q, m.found)
	if err != nil {
		return err
	}
	spot := purchase.Wants(capacity.Spot) && !purchase.Unpriced
	var tasks steps
	tasks.add(spot && q.SpotPriceWindow == 0, func(ctx context.Context) (err error) {
		m.spot, err = m.region.SpotPrices(ctx, purchase.Platform)
		return err
	})
	tasks.add(spot && q.AdvisorArgument() != "", func(ctx context.Context) (err error) {
		m.market.Interruptions, err = m.region.InterruptionRates(ctx, purchase.Platform, q.AdvisorArgument())
		return err
	})
	return inventory.Together(ctx, tasks...)
}

// readAccount fetches what only the account knows.
func (m *marketRead) readAccount(ctx context.Context) error {
	q, reserved := m.query, resolve.PurchaseOf(m.query, m.found.addTo(resolve.Facts{})).Wants(capacity.Reserved)
	var tasks steps
	tasks.add(reserved, func(ctx context.Context) (err error) {
		m.market.Reservations, err = m.region.Reservations(ctx, "capacity_types")
		return err
	})
	tasks.add(q.CheckQuotas, func(ctx context.Context) (err error) {
		m.market.Instances, err = m.region.Instances(ctx, "check_quotas")
		return err
	})
	tasks.add(q.CheckQuotas, m.readOwnReservations)
	tasks.add(q.AvoidShortages != nil, func(ctx context.Context) (err error) {
		m.shortages, err = m.region.Shortages(ctx, *q.AvoidShortages, "avoid_shortages")
		return err
	})
	return inventory.Together(ctx, tasks...)
}

// ReservationsNotCounted is the kind of warning for a quota's usage that leaves out unused reservations.
const ReservationsNotCounted capacity.WarningKind = "reservations_not_counted"

// readOwnReservations only warns of a denial, since the usage of a quota is an estimate that stops nothing.
func (m *marketRead) readOwnReservations(ctx context.Context) (err error) {
	m.market.OwnReservations, err = m.region.OwnActiveReservations(ctx, "check_quotas")
	action := inventory.DeniedAction(err)
	if action == "" {
		return err
	}
	m.warnings = append(m.warnings, ReservationsNotCounted.Warn("Quota usage in "+m.region.Name()+" may be higher than it seems",
		"AWS counts unused capacity reservations against a quota, and denied %s. Allow that action in IAM for check_quotas to count them.", action))
	return nil
}

// readReservationGroups finds the groups of those reservations that a selector, or the deployed object, needs them of.
func (m *marketRead) readReservationGroups(ctx context.Context) error {
	all, launch := m.market.Reservations, filter.LaunchOf(m.criteria, m.market.Now)
	offered := func(r *capacity.Reservation) bool { return m.shortlist.Offers(launch, m.criteria.Zones, r) }
	selected, err := m.region.ReservationGroups(ctx, filter.NeedGroups(m.query.Selectors, all, offered), groupArgument)
	if err != nil {
		return err
	}
	var held map[string][]string
	if d := m.found.deployed; d != nil && lo.FromPtr(d.Purchase).ReservationGroupARN != "" {
		own := lo.FilterMap(all, func(r *capacity.Reservation, _ int) (string, bool) {
			return r.ID, slices.Contains(d.InstanceTypes, r.InstanceType) && offered(r)
		})
		held, err = m.readHeldGroup(ctx, d, lo.Union(own, filter.NeedGroups(launch.Selectors, all, offered)))
	}
	m.market.Reservations = filter.WithGroups(all, lo.Assign(selected, held))
	return err
}

// GroupNotRead is the kind of warning for a reservation group whose members AWS would not list.
const GroupNotRead capacity.WarningKind = "group_not_read"

// readHeldGroup finds the groups of the reservations that the object could use. No argument asks for
// this call, and a policy may well lack it. Those of its types are then all taken for members, which changes nothing.
func (m *marketRead) readHeldGroup(ctx context.Context, deployed *capacity.Deployed, ids []string) (map[string][]string, error) {
	groupARN := deployed.Purchase.ReservationGroupARN
	groups, err := m.region.ReservationGroups(ctx, ids, "keep."+m.query.Keep.Argument())
	action := inventory.DeniedAction(err)
	if action == "" {
		return groups, err
	}
	m.warnings = append(m.warnings, GroupNotRead.Warn("Cannot tell which reservations are in "+groupARN,
		"The %s targets that group, and AWS denied %s. Every reservation of its type is taken for a member. Allow that action in IAM to know.", m.query.Keep.Object(), action))
	return lo.FilterSliceToMap(m.market.Reservations, func(r *capacity.Reservation) (string, []string, bool) {
		return r.ID, []string{groupARN}, slices.Contains(deployed.InstanceTypes, r.InstanceType)
	}), nil
}
