package inventory

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// typeBatch is some types that one region describes together.
type typeBatch struct {
	region  *Region
	names   []string
	records once[[]*capacity.InstanceType]
}

func (b *typeBatch) fetch(ctx context.Context) ([]*capacity.InstanceType, error) {
	return live(ctx, b.region, &b.records, struct{}{}, needTypes, func(ctx context.Context) ([]*capacity.InstanceType, error) {
		return b.region.client.NamedInstanceTypes(ctx, b.region.name, b.names)
	})
}

// typeBatches says which batch describes each type, so that none is described twice. The zero value is ready to use.
type typeBatches struct {
	mutex   sync.Mutex
	batchOf map[string]*typeBatch
}

// assign returns the batch of each name. Those that have none yet get it from choose.
func (t *typeBatches) assign(names []string, choose func(unassigned []string) map[string]*typeBatch) map[string]*typeBatch {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if unassigned := lo.Reject(names, func(name string, _ int) bool { return lo.HasKey(t.batchOf, name) }); len(unassigned) > 0 {
		t.batchOf = lo.Assign(t.batchOf, choose(unassigned))
	}
	return lo.PickByKeys(t.batchOf, names)
}

func (t *typeBatches) forget(batch *typeBatch) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	maps.DeleteFunc(t.batchOf, func(_ string, other *typeBatch) bool { return other == batch })
}

func (r *Region) ownBatches(names []string) map[string]*typeBatch {
	return r.described.assign(names, func(unassigned []string) map[string]*typeBatch {
		batch := &typeBatch{region: r, names: slices.Sorted(slices.Values(unassigned))}
		return lo.SliceToMap(unassigned, func(name string) (string, *typeBatch) { return name, batch })
	})
}

// describe returns the region's own records of some types, and perhaps of others, by name.
func (r *Region) describe(ctx context.Context, names []string) (map[string]*capacity.InstanceType, error) {
	parts, err := Each(ctx, lo.Uniq(lo.Values(r.ownBatches(names))), func(ctx context.Context, batch *typeBatch) ([]*capacity.InstanceType, error) {
		return batch.fetch(ctx)
	})
	return byName(parts), err
}

// typesPerTurn is one request's worth. Reading a reply takes megabytes, and every region may be reading one.
const typesPerTurn = 100

// describeInTurn is describe with one request at a time, for when many regions run side by side.
func (r *Region) describeInTurn(ctx context.Context, names []string) (map[string]*capacity.InstanceType, error) {
	records := map[string]*capacity.InstanceType{}
	for turn := range slices.Chunk(names, typesPerTurn) {
		described, err := r.describe(ctx, turn)
		if err != nil {
			return nil, err
		}
		maps.Copy(records, described)
	}
	return records, nil
}

// describeAnywhere returns a record of each type from whichever region was first to need it.
// If that region fails or is slow, another takes over, so that one region's fault stays its own.
func (r *Region) describeAnywhere(ctx context.Context, names []string) (map[string]*capacity.InstanceType, error) {
	shared := &r.inventory.described
	for {
		batches := lo.Uniq(lo.Values(shared.assign(names, r.ownBatches)))
		arrived := make([][]*capacity.InstanceType, len(batches))
		abandoned := make([]bool, len(batches))
		err := Together(ctx, lo.Map(batches, func(batch *typeBatch, i int) Task {
			return func(ctx context.Context) (err error) {
				if batch.region == r {
					arrived[i], err = batch.fetch(ctx)
					return err
				}
				if arrived[i], abandoned[i] = borrow(ctx, batch); abandoned[i] && ctx.Err() == nil {
					shared.forget(batch)
				}
				return nil
			}
		})...)
		switch {
		case err != nil:
			return nil, err
		case !slices.Contains(abandoned, true):
			return lo.PickByKeys(byName(arrived), names), nil
		case ctx.Err() != nil:
			return nil, r.failed(needTypes, context.Cause(ctx))
		}
	}
}

// longestBorrow is many times what a batch takes.
const longestBorrow = 10 * time.Second

// borrow waits for another region's batch, but leaves most of the read's time for doing without it.
func borrow(ctx context.Context, batch *typeBatch) (records []*capacity.InstanceType, abandoned bool) {
	patience := longestBorrow
	if deadline, limited := ctx.Deadline(); limited {
		patience = min(patience, time.Until(deadline)/4)
	}
	// A deadline would end the fetch for its own region too. A cancellation ends only this wait.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(patience, cancel).Stop()
	records, err := batch.fetch(ctx)
	return records, err != nil
}

func byName(parts [][]*capacity.InstanceType) map[string]*capacity.InstanceType {
	return lo.KeyBy(lo.Flatten(parts), func(t *capacity.InstanceType) string { return t.Name })
}

func sortedByName(types map[string]*capacity.InstanceType) []*capacity.InstanceType {
	return slices.SortedFunc(maps.Values(types), func(a, b *capacity.InstanceType) int { return strings.Compare(a.Name, b.Name) })
}
