package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// staleAfter is the age at which recorded prices earn a warning.
const staleAfter = 180 * 24 * time.Hour

// OfferingsQuery is a request, with the arguments that only say which facts to fetch.
type OfferingsQuery struct {
	selection.Request
	// SpotPriceWindow is 0 for the prices in force.
	SpotPriceWindow time.Duration
	// AvoidShortages is nil without the block.
	AvoidShortages *ShortageSources
	CheckQuotas    bool
}

// Offerings is a result, and where its prices came from.
type Offerings struct {
	*selection.Result
	// Currency is empty where nothing read says what it is.
	Currency    string
	PriceSource PriceSource
	// SnapshotDate is that of the oldest recorded prices in use, or zero.
	SnapshotDate time.Time
}

// marketRead gathers the facts of one read. Its tasks write to different fields.
type marketRead struct {
	*Region
	query *OfferingsQuery

	shortlist *selection.Shortlist
	market    selection.Market
	onDemand  dated[capacity.OnDemandPrices]
	spot      dated[capacity.SpotPrices]

	keepWarnings, gapWarnings []selection.Warning
}

// Offerings answers ec2capacity_offerings. Only what an argument asks for is
// fetched, and all of it side by side.
func (r *Region) Offerings(ctx context.Context, query *OfferingsQuery) (*Offerings, error) {
	read := &marketRead{Region: r, query: query, market: selection.Market{Now: r.now}}
	if err := together(ctx, read.filterTypes, read.readPrices, read.readAccount); err != nil {
		return nil, err
	}
	read.market.OnDemand, read.market.Spot = read.onDemand.prices, read.spot.prices
	read.market.OnDemandSnapshot = lo.Ternary(r.priceSource() == FromSnapshot, r.snapshotName(), "")
	read.market.SpotSnapshot = lo.Ternary(r.offline(), r.snapshotName(), "")
	result, err := read.shortlist.Rank(&query.Request, &read.market)
	if err != nil {
		return nil, err
	}
	offerings := &Offerings{
		Result:       result,
		Currency:     cmp.Or(read.onDemand.prices.Currency, capacity.PartitionOf(r.name).Currency),
		PriceSource:  r.priceSource(),
		SnapshotDate: lo.Earliest(lo.Compact([]time.Time{read.onDemand.recordedAt, read.spot.recordedAt})...),
	}
	result.Warnings = slices.Concat(read.keepWarnings, read.gapWarnings, result.Warnings, r.staleWarnings(offerings.SnapshotDate))
	return offerings, nil
}

// filterTypes makes the shortlist, and then fetches what depends on it.
func (m *marketRead) filterTypes(ctx context.Context) error {
	site, err := m.site(ctx, &m.query.Request)
	if err != nil {
		return err
	}
	if m.shortlist, err = m.query.Shortlist(site); err != nil {
		return err
	}
	var tasks []task
	if m.query.CheckQuotas {
		tasks = append(tasks, into(&m.market.Quotas, func(ctx context.Context) (map[capacity.Quota]int64, error) {
			return m.vcpuQuotas(ctx, m.shortlist.Quotas(&m.query.Request))
		}))
	}
	if m.query.Wants(capacity.Spot) && m.query.SpotPriceWindow > 0 {
		tasks = append(tasks, into(&m.spot.prices, func(ctx context.Context) (capacity.SpotPrices, error) {
			platform, err := m.pricedPlatform(ctx)
			if err != nil {
				return nil, err
			}
			names := lo.Map(m.shortlist.Types, func(t *capacity.InstanceType, _ int) string { return t.Name })
			return m.meanSpotPrices(ctx, platform, m.query.SpotPriceWindow, names)
		}))
	}
	return together(ctx, tasks...)
}

func (m *marketRead) pricedPlatform(ctx context.Context) (capacity.Platform, error) {
	image, err := m.image(ctx, lo.Ternary(m.query.Platform == "", m.query.ImageID, ""))
	platform := m.query.PlatformFor(image)
	if err == nil && !slices.Contains(capacity.Platforms.Words, platform) {
		err = &selection.ArgumentError{Argument: "image_id", Message: fmt.Sprintf(
			"%s is billed as %q, for which this provider reads no prices. Set platform to the one to rank by: linux, windows, rhel or suse.", image.ID, platform)}
	}
	return platform, err
}

func (m *marketRead) readPrices(ctx context.Context) error {
	query := m.query
	onDemand, spot := query.Wants(capacity.OnDemand), query.Wants(capacity.Spot)
	if !onDemand && !spot {
		return nil
	}
	platform, err := m.pricedPlatform(ctx)
	if err != nil {
		return err
	}
	var tasks []task
	if onDemand || query.MinSpotSavingsPercent.Valid {
		tasks = append(tasks, into(&m.onDemand, func(ctx context.Context) (dated[capacity.OnDemandPrices], error) {
			return m.onDemandPrices(ctx, product{platform, query.TenancyInEffect()}, lo.Ternary(onDemand, "capacity_types", "min_spot_savings_percent"))
		}))
	}
	if spot && query.SpotPriceWindow == 0 {
		tasks = append(tasks, into(&m.spot, func(ctx context.Context) (dated[capacity.SpotPrices], error) { return m.spotPrices(ctx, platform) }))
	}
	if spot && query.MaxSpotInterruptionPercent.Valid {
		tasks = append(tasks, into(&m.market.Interruptions, func(ctx context.Context) (capacity.InterruptionRates, error) {
			return m.interruptionRates(ctx, platform)
		}))
	}
	return together(ctx, tasks...)
}

// readAccount fetches what only the account knows.
func (m *marketRead) readAccount(ctx context.Context) error {
	query, reserved := m.query, m.query.Wants(capacity.Reserved)
	var tasks []task
	if reserved {
		tasks = append(tasks, into(&m.market.Reservations, func(ctx context.Context) ([]*capacity.Reservation, error) {
			return m.listReservations(ctx, "capacity_types")
		}))
	}
	if query.CheckQuotas {
		tasks = append(tasks, into(&m.market.Running, m.runningInstances))
	}
	if query.AvoidShortages != nil {
		tasks = append(tasks, func(ctx context.Context) error {
			report, err := m.Shortages(ctx, *query.AvoidShortages, "avoid_shortages")
			m.market.Shortages, m.gapWarnings = report.Shortages, gapWarnings(report)
			return err
		})
	}
	if query.Keep != nil {
		tasks = append(tasks, func(ctx context.Context) (err error) {
			m.market.Deployed, m.keepWarnings, err = m.deployed(ctx, query.Keep, reserved || query.CheckQuotas)
			return err
		})
	}
	return together(ctx, tasks...)
}

// gapWarnings says when the evidence was cut short, which must not pass for "no shortages".
func gapWarnings(report shortage.Report) []selection.Warning {
	return lo.FilterMap(report.Unattributed, func(row shortage.Unattributed, _ int) (selection.Warning, bool) {
		return selection.Warning{Summary: "Some launch failures were not read", Detail: row.Message}, row.Code == shortage.CodeTruncated
	})
}

func (r *Region) staleWarnings(recordedAt time.Time) (warnings []selection.Warning) {
	if age := r.now.Sub(recordedAt); !recordedAt.IsZero() && age > staleAfter {
		r.inventory.staleWarning.Do(func() {
			warnings = []selection.Warning{{Summary: "Recorded prices are old", Detail: fmt.Sprintf(
				"The prices for %s in %s date from %s, %d days ago. Record new ones with `terraform-provider-ec2capacity snapshot`, and name the file in snapshot_file.",
				r.name, r.snapshotName(), recordedAt.Format(time.DateOnly), int(age.Hours()/24))}}
		})
	}
	return warnings
}
