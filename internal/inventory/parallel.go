package inventory

import (
	"cmp"
	"context"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
)

// Task is one step of a read, which leaves its result in a variable of the caller's.
type Task = func(context.Context) error

// Together runs tasks side by side. A failure cancels only the tasks after its
// own, and the first in order counts: so the message does not depend on timing,
// and a catalog that other reads need is not thrown away half fetched.
func Together(ctx context.Context, tasks ...Task) error { return inOrder(ctx, len(tasks), tasks) }

func inOrder(ctx context.Context, atOnce int, tasks []Task) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	failures := make([]error, len(tasks))
	for i, run := range tasks {
		own := ctx
		later, cancel := context.WithCancel(own)
		defer cancel()
		ctx = later
		group.Go(func() error {
			if failures[i] = run(own); failures[i] != nil {
				cancel()
			}
			return nil
		})
	}
	_ = group.Wait()
	return cmp.Or(failures...)
}

// Into makes a task that stores what a look-up returns.
func Into[V any](target *V, get func(context.Context) (V, error)) Task {
	return func(ctx context.Context) (err error) {
		*target, err = get(ctx)
		return err
	}
}

// maxParallel lets a region's types be described in one round, well inside EC2's burst of 100.
const maxParallel = 16

// Each looks up every key, a few at a time, and returns the results in the keys' order. It fails as Together does.
func Each[K, V any](ctx context.Context, keys []K, get func(context.Context, K) (V, error)) ([]V, error) {
	values := make([]V, len(keys))
	return values, inOrder(ctx, maxParallel, lo.Map(keys, func(key K, i int) Task {
		return Into(&values[i], func(ctx context.Context) (V, error) { return get(ctx, key) })
	}))
}
