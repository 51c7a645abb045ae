package inventory

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Task is one step of a read, which leaves its result in a variable of the caller's.
type Task = func(context.Context) error

// Together runs tasks side by side. A failure cancels only the tasks after its
// own, and the first in order counts: so the message does not depend on timing,
// and a catalog that other reads need is not thrown away half fetched.
func Together(ctx context.Context, tasks ...Task) error {
	var group sync.WaitGroup
	failures := make([]error, len(tasks))
	for i, run := range tasks {
		own := ctx
		later, cancel := context.WithCancel(own)
		defer cancel()
		ctx = later
		group.Go(func() {
			if failures[i] = run(own); failures[i] != nil {
				cancel()
			}
		})
	}
	group.Wait()
	return cmp.Or(failures...)
}

// Into makes a task that stores what a look-up returns.
func Into[V any](target *V, get func(context.Context) (V, error)) Task {
	return func(ctx context.Context) (err error) {
		*target, err = get(ctx)
		return err
	}
}

// maxParallel keeps a fan of look-ups well inside AWS's request bursts.
const maxParallel = 10

// Each looks up every key, a few at a time, and returns the results in the keys' order.
func Each[K, V any](ctx context.Context, keys []K, get func(context.Context, K) (V, error)) ([]V, error) {
	values := make([]V, len(keys))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallel)
	for i, key := range keys {
		group.Go(func() (err error) {
			if err = context.Cause(ctx); err == nil {
				values[i], err = get(ctx, key)
			}
			return err
		})
	}
	return values, group.Wait()
}
