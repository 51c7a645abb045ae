package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
)

// readSurroundings adds to a deployed object the facts that it only refers to: what its launches need, its subnets, and the commitments that it uses.
func (f *finder) readSurroundings(ctx context.Context, deployed *capacity.Deployed) error {
	tasks := f.needReads(deployed)
	subnetIDs := lo.CoalesceSliceOrEmpty(deployed.SubnetIDs, lo.Compact([]string{deployed.SubnetID}))
	tasks.add(len(subnetIDs) > 0, func(ctx context.Context) error {
		all, err := f.region.Subnets(ctx, f.argument)
		deployed.Subnets = lo.Filter(all, func(s capacity.Subnet, _ int) bool { return slices.Contains(subnetIDs, s.ID) })
		return f.denied.note(err)
	})
	tasks.add(slices.Contains(deployed.Purchase.CapacityTypes(), capacity.OnDemand), func(ctx context.Context) error {
		all, err := f.region.Commitments(ctx, f.argument)
		deployed.Commitments = lo.Filter(all, func(c capacity.Commitment, _ int) bool {
			return slices.ContainsFunc(deployed.InstanceTypes, capacity.Pattern(c.Family+".*").Matches)
		})
		return f.denied.note(err)
	})
	err := inventory.Together(ctx, tasks...)
	deployed.Unchecked = f.denied.actions()
	return err
}

// denials collects the IAM actions that AWS denied to reads which run side by side. The object then does not move.
type denials struct {
	mutex sync.Mutex
	found []string
}

// note records a denial, and returns any other error.
func (d *denials) note(err error) error {
	action := inventory.DeniedAction(err)
	if action == "" {
		return err
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.found = append(d.found, action)
	return nil
}

// actions is for when the reads have ended.
func (d *denials) actions() []string { return slices.Compact(slices.Sorted(slices.Values(d.found))) }

// withRetiredTypes adds to a catalog the deployed types that the region no longer sells. No zone offers them, and others must still stand in for them.
func withRetiredTypes(region *inventory.Region, read catalogReader, deployed *capacity.Deployed) catalogReader {
	return func(ctx context.Context) (*capacity.Catalog, error) {
		catalog, err := read(ctx)
		if err != nil {
			return nil, err
		}
		missing := lo.Filter(lo.FromPtr(deployed).InstanceTypes, func(name string, _ int) bool { return catalog.Type(name) == nil })
		if len(missing) == 0 {
			return catalog, nil
		}
		retired, err := region.DescribeRetired(ctx, missing)
		wider := *catalog
		wider.Types = slices.SortedFunc(slices.Values(slices.Concat(catalog.Types, retired)), func(a, b *capacity.InstanceType) int { return cmp.Compare(a.Name, b.Name) })
		return &wider, err
	}
}

// readOwnPrices adds the prices of the markets that the object buys in and the criteria do not ask for. They only say
// what the object costs now, so where they cannot be had that cost is null, and the plan goes on.
func (m *marketRead) readOwnPrices(ctx context.Context) error {
	d, purchase := m.found.deployed, m.criteria.Purchase
	if d == nil || d.Purchase == nil || !purchase.Platform.Priced() || purchase.Unpriced {
		return nil
	}
	var tasks steps
	tasks.add(slices.Contains(d.Purchase.Markets(), capacity.OnDemand) && onDemandArgument(m.query, purchase) == "", func(ctx context.Context) (err error) {
		m.onDemand, err = m.region.OnDemandPrices(ctx, productFor(purchase), "keep", capacity.Names(choose.TypesToPrice(m.criteria, m.shortlist, d)))
		return err
	})
	tasks.add(slices.Contains(d.Purchase.Markets(), capacity.Spot) && !purchase.Wants(capacity.Spot), func(ctx context.Context) (err error) {
		m.spot, err = m.region.SpotPrices(ctx, purchase.Platform)
		return err
	})
	err := inventory.Together(ctx, tasks...)
	if _, unrecorded := errors.AsType[*inventory.NotRecordedError](err); unrecorded || inventory.DeniedAction(err) != "" {
		return nil
	}
	return err
}
