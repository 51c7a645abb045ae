package inventory

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/samber/lo"
)

// batches reads facts by name, many to a request and each name once. The zero value is ready to use.
type batches[V any] struct {
	mutex   sync.Mutex
	batchOf map[string]*batch[V]
	count   int
}

type batch[V any] struct {
	result once[map[string]V]
	fetch  func(context.Context) (map[string]V, error)
}

// batching says how one kind of fact is read.
type batching[V any] struct {
	// group cuts sorted names into requests.
	group func(names []string) [][]string
	// fetch may leave a name out, and may return others.
	fetch func(ctx context.Context, names []string) (map[string]V, error)
	// rest is all the names that later reads may need. It may be empty.
	rest []string
}

// mostNarrowBatches is how many requests a run makes for just the names that its reads need. The next read that
// needs more takes all the rest along. Otherwise each of a hundred blocks could wait for a request of its own.
const mostNarrowBatches = 8

// byName is live for facts that are read in batches.
func byName[V any](ctx context.Context, r *Region, b *batches[V], names []string, need Need, how batching[V]) (map[string]V, error) {
	if err := r.admit(ctx, need); err != nil {
		return nil, err
	}
	found, err := b.get(ctx, names, how)
	return found, r.failed(need, err)
}

// get returns the facts that there are about some names.
func (b *batches[V]) get(ctx context.Context, names []string, how batching[V]) (map[string]V, error) {
	needed, batchOf := b.assign(names, how)
	parts, err := Each(ctx, needed, func(ctx context.Context, one *batch[V]) (map[string]V, error) {
		return one.result.get(ctx, struct{}{}, one.fetch)
	})
	found := make(map[string]V, len(names))
	for i, name := range names {
		if value, known := parts[slices.Index(needed, batchOf[i])][name]; known {
			found[name] = value
		}
	}
	return found, err
}

// assign returns the batches to wait for, and the batch of each name.
func (b *batches[V]) assign(names []string, how batching[V]) (needed, batchOf []*batch[V]) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	assigned := func(name string, _ int) bool { return b.batchOf[name] != nil }
	if fresh := lo.Reject(names, assigned); len(fresh) > 0 {
		if b.count >= mostNarrowBatches {
			fresh = append(fresh, lo.Reject(how.rest, assigned)...)
		}
		b.batchOf = lo.CoalesceMapOrEmpty(b.batchOf)
		for _, group := range how.group(slices.Compact(slices.Sorted(slices.Values(fresh)))) {
			added := &batch[V]{fetch: func(ctx context.Context) (map[string]V, error) { return how.fetch(ctx, group) }}
			maps.Copy(b.batchOf, lo.SliceToMap(group, func(name string) (string, *batch[V]) { return name, added }))
			needed, b.count = append(needed, added), b.count+1
		}
	}
	batchOf = lo.Map(names, func(name string, _ int) *batch[V] { return b.batchOf[name] })
	return lo.Union(batchOf, needed), batchOf
}

func groupsOf(size int) func([]string) [][]string {
	return func(names []string) [][]string { return lo.Chunk(names, size) }
}
