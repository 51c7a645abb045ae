package engine

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/keep"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// marketRead gathers the facts of one ranking. Its tasks run side by side, and write to different fields.
type marketRead struct {
	region *inventory.Region
	query  *OfferingsQuery

	shortlist *filter.Shortlist
	market    rank.Market
	onDemand  inventory.Dated[capacity.OnDemandPrices]
	spot      inventory.Dated[capacity.SpotPrices]
	shortages shortage.Report
	found     keep.Found
	warnings  []capacity.Warning
}

// readMarket fetches only what some argument asks for.
func readMarket(ctx context.Context, region *inventory.Region, query *OfferingsQuery) (*marketRead, error) {
	m := &marketRead{region: region, query: query}
	if err := inventory.Together(ctx, m.filterTypes, m.readPrices, m.readAccount); err != nil {
		return nil, err
	}
	if err := m.readReservationGroups(ctx); err != nil {
		return nil, err
	}
	m.market.Now, m.market.Shortages = region.Now(), m.shortages.Shortages
	m.market.OnDemand, m.market.OnDemandSnapshot = m.onDemand.Prices, m.onDemand.Snapshot
	m.market.Spot, m.market.SpotSnapshot = m.spot.Prices, m.spot.Snapshot
	return m, nil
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
	query := m.query
	site, err := readSite(ctx, m.region, query.FilterCriteria())
	if err != nil {
		return err
	}
	if m.shortlist, err = query.Shortlist(site); err != nil {
		return err
	}
	product, err := m.pricedProduct(ctx)
	if err != nil {
		return err
	}
	names := capacity.Names(m.shortlist.Types)
	var tasks steps
	tasks.add(m.onDemandArgument() != "", func(ctx context.Context) (err error) {
		m.onDemand, err = m.region.OnDemandPrices(ctx, product, m.onDemandArgument(), names)
		return err
	})
	tasks.add(query.CheckQuotas, func(ctx context.Context) (err error) {
		m.market.Quotas, err = m.region.VCPUQuotas(ctx, query.Quotas(m.shortlist))
		return err
	})
	tasks.add(query.Wants(capacity.Spot) && query.SpotPriceWindow > 0, func(ctx context.Context) (err error) {
		m.spot.Prices, err = m.region.MeanSpotPrices(ctx, product.Platform, query.SpotPriceWindow, names)
		return err
	})
	return inventory.Together(ctx, tasks...)
}

// onDemandArgument names the argument that needs on-demand prices, or is "".
func (m *marketRead) onDemandArgument() string {
	switch {
	case m.query.Wants(capacity.OnDemand):
		return "capacity_types"
	case m.query.Wants(capacity.Spot) && m.query.MinSpotSavingsPercent.Valid:
		return "min_spot_savings_percent"
	}
	return ""
}

// pricedProduct refuses a platform without prices, unless only reservations are wanted.
func (m *marketRead) pricedProduct(ctx context.Context) (inventory.Product, error) {
	query := m.query
	image, err := m.region.Image(ctx, lo.Ternary(query.Platform == "", query.ImageID, ""))
	platform := query.PlatformFor(image)
	if err == nil && !slices.Contains(capacity.Platforms.Words, platform) && (query.Wants(capacity.OnDemand) || query.Wants(capacity.Spot)) {
		err = capacity.InvalidArgument("image_id",
			"%s is billed as %q, for which this provider reads no prices. Set platform to the one to rank by: linux, windows, rhel or suse.", image.ID, platform)
	}
	return inventory.Product{Platform: platform, Tenancy: query.TenancyInEffect()}, err
}

// readPrices fetches those that need not wait for the shortlist.
func (m *marketRead) readPrices(ctx context.Context) error {
	product, err := m.pricedProduct(ctx)
	if err != nil {
		return err
	}
	query, spot := m.query, m.query.Wants(capacity.Spot)
	var tasks steps
	tasks.add(m.onDemandArgument() != "", func(ctx context.Context) error {
		return m.region.ExpectOnDemandPrices(ctx, product, m.onDemandArgument(), func() []string {
			types, _ := inventory.BuiltInTypes()
			return query.FilterCriteria().Likely(types)
		})
	})
	tasks.add(spot && query.SpotPriceWindow == 0, func(ctx context.Context) (err error) {
		m.spot, err = m.region.SpotPrices(ctx, product.Platform)
		return err
	})
	tasks.add(spot && query.MaxSpotInterruptionPercent.Valid, func(ctx context.Context) (err error) {
		m.market.Interruptions, err = m.region.InterruptionRates(ctx, product.Platform)
		return err
	})
	return inventory.Together(ctx, tasks...)
}

// readAccount fetches what only the account knows.
func (m *marketRead) readAccount(ctx context.Context) error {
	query, reserved := m.query, m.query.Wants(capacity.Reserved)
	var tasks steps
	tasks.add(reserved, func(ctx context.Context) (err error) {
		m.market.Reservations, err = m.region.Reservations(ctx, "capacity_types")
		return err
	})
	tasks.add(query.CheckQuotas, func(ctx context.Context) (err error) {
		m.market.Instances, err = m.region.Instances(ctx, "check_quotas")
		return err
	})
	tasks.add(query.AvoidShortages != nil, func(ctx context.Context) (err error) {
		m.shortages, err = m.region.Shortages(ctx, *query.AvoidShortages, "avoid_shortages")
		return err
	})
	tasks.add(query.Keep != nil, func(ctx context.Context) (err error) {
		m.found, err = findDeployed(ctx, m.region, query, reserved || query.CheckQuotas)
		return err
	})
	return inventory.Together(ctx, tasks...)
}

// readReservationGroups finds the groups of those reservations that a selector, or the deployed object, needs them of.
func (m *marketRead) readReservationGroups(ctx context.Context) error {
	all, rules := m.market.Reservations, m.query.ReservationRules
	offered := func(r *capacity.Reservation) bool { return m.shortlist.Offers(rules, r, m.region.Now()) }
	selected, err := m.region.ReservationGroups(ctx, rules.NeedGroups(all, offered), groupArgument)
	if err != nil {
		return err
	}
	var held map[string][]string
	if d := m.found.Deployed; d != nil && d.ReservationGroupARN != "" {
		held, err = m.readHeldGroup(ctx, d.ReservationGroupARN, lo.FilterMap(all, func(r *capacity.Reservation, _ int) (string, bool) {
			return r.ID, slices.Contains(d.InstanceTypes, r.InstanceType) && offered(r)
		}))
	}
	m.market.Reservations = filter.WithGroups(all, lo.Assign(selected, held))
	return err
}

// GroupNotRead is the kind of warning for a reservation group whose members AWS would not list.
const GroupNotRead capacity.WarningKind = "group_not_read"

// readHeldGroup finds the groups of the reservations that the object could use. No argument asks for
// this call, and a policy may well lack it. They are then all taken for members, which changes nothing.
func (m *marketRead) readHeldGroup(ctx context.Context, groupARN string, ids []string) (map[string][]string, error) {
	groups, err := m.region.ReservationGroups(ctx, ids, "keep."+m.query.Keep.Argument)
	action := inventory.DeniedAction(err)
	if action == "" {
		return groups, err
	}
	m.warnings = append(m.warnings, GroupNotRead.Warn("Cannot tell which reservations are in "+groupARN,
		"The %s targets that group, and AWS denied %s. Every reservation of its type is taken for a member. Allow that action in IAM to know.", m.query.Keep.Object(), action))
	return lo.SliceToMap(ids, func(id string) (string, []string) { return id, []string{groupARN} }), nil
}
