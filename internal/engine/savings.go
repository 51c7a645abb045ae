package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// SavingsAnswer is every group and unmanaged instance of some regions, with what it could save.
type SavingsAnswer struct {
	// Objects has the largest saving first.
	Objects []*SavingsObject
	// The totals leave out the objects without a figure. They are null if there are only such objects.
	CostPerHour, SavingPerHour decimal.NullDecimal
	// Currency is empty where nothing read says what it is.
	Currency string
	// Regions names those that were read, and Skipped holds those that could not be.
	Regions []string
	Skipped []UnreadableRegion
	// Managed counts the running instances that belong to no object, since a fleet or a service chooses their types.
	Managed int
	// SnapshotDate is that of the oldest recorded prices in use, or zero.
	SnapshotDate time.Time
	Warnings     []capacity.Warning
}

// SavingsObject is a group or an instance.
type SavingsObject struct {
	Region string
	Kind   capacity.ObjectKind
	// Name is empty for an instance without one. ID is as hashicorp/aws gives it.
	Name, ID string
	// Cluster is a node group's.
	Cluster       string
	InstanceCount int64
	// Ambiguous is set if keep cannot find the object by its name, not even with a tag. Otherwise
	// OwnTag tells an instance from others of its name, and is zero if there are none.
	Ambiguous bool
	OwnTag    inventory.Tag
	// Verdict is shared by objects that are alike.
	*Verdict
}

// Savings answers ec2capacity_savings.
func Savings(ctx context.Context, facts *inventory.Inventory, providerRegion string, q *query.Savings) (*SavingsAnswer, error) {
	set, err := regionScope{q.RegionScope}.resolve(ctx, facts, providerRegion)
	if err != nil {
		return nil, err
	}
	found, err := surveyRegions(ctx, set, q.SkipUnreadable, func(ctx context.Context, region string) (*holdings, error) {
		h, err := listHoldings(ctx, facts.Region(region), q.Tags)
		if err != nil {
			return nil, err
		}
		return h, h.judge(ctx)
	})
	if err != nil {
		return nil, err
	}
	answer := &SavingsAnswer{Skipped: found.unreadable, Warnings: set.warnings}
	for _, in := range found.answers {
		h := in.answer
		answer.Regions, answer.Managed = append(answer.Regions, in.region), answer.Managed+h.managed
		answer.Objects = append(answer.Objects, lo.Map(h.members, func(m member, _ int) *SavingsObject { return m.SavingsObject })...)
		answer.SnapshotDate = lo.Earliest(lo.Compact([]time.Time{answer.SnapshotDate, h.prices.RecordedAt})...)
		answer.Warnings = slices.Concat(answer.Warnings, h.deniedWarnings(), staleWarnings(h.region, h.prices.Snapshot, h.prices.RecordedAt))
	}
	slices.SortFunc(answer.Objects, compareSavings)
	answer.CostPerHour = totalOf(answer.Objects, func(o *SavingsObject) decimal.NullDecimal { return o.CostPerHour })
	answer.SavingPerHour = totalOf(answer.Objects, func(o *SavingsObject) decimal.NullDecimal { return o.Suggested.SavingPerHour })
	answer.Currency, err = oneCurrency(found.answers, func(in inRegion[*holdings]) (string, string) {
		return in.region, cmp.Or(in.answer.prices.Prices.Currency, capacity.PartitionOf(in.region).Currency)
	})
	return answer, err
}

func compareSavings(a, b *SavingsObject) int {
	if a.Verdict != b.Verdict {
		if order := cmp.Or(b.Suggested.SavingPerHour.Decimal.Cmp(a.Suggested.SavingPerHour.Decimal), b.CostPerHour.Decimal.Cmp(a.CostPerHour.Decimal)); order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(a.Region, b.Region), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
}

func totalOf(objects []*SavingsObject, figure func(*SavingsObject) decimal.NullDecimal) decimal.NullDecimal {
	total := decimal.NullDecimal{Valid: len(objects) == 0}
	for _, o := range objects {
		if one := figure(o); one.Valid {
			total = decimal.NewNullDecimal(total.Decimal.Add(one.Decimal))
		}
	}
	return total
}

// NotChecked is the kind of warning for a denied read, without which some objects have no suggestion.
const NotChecked capacity.WarningKind = "not_checked"

func (h *holdings) deniedWarnings() []capacity.Warning {
	counts := lo.CountValues(lo.FlatMap(h.members, func(m member, _ int) []string { return m.Denied }))
	actions := lo.Union(lo.Keys(counts), h.deniedListings)
	slices.Sort(actions)
	return lo.Map(actions, func(action string, _ int) capacity.Warning {
		return NotChecked.Warn("Savings in "+h.region.Name()+" are not all checked: AWS denied "+action,
			"Nothing is suggested for an object that needs it, and the total leaves its saving out. Objects affected: %d. Allow that action in IAM.", counts[action])
	})
}
