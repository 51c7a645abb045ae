package inventory

import (
	"context"
	"errors"
	"sync"

	"github.com/samber/lo"
)

// memo fetches each key once, for everyone who asks, and keeps the answer or
// the failure for the rest of the run. The zero value is ready to use.
type memo[K comparable, V any] struct {
	mutex   sync.Mutex
	flights map[K]*flight[V]
}

type flight[V any] struct {
	done    chan struct{}
	value   V
	err     error
	waiters int
	cancel  context.CancelCauseFunc
}

// get waits for the key's value. The fetch belongs to no one reader: it goes on
// while anyone waits, and is cancelled and forgotten when the last one leaves.
// But if a reader runs out of time, so does the fetch, for all of its readers. The
// plan has failed by then, and each further reader would only wait as long again.
func (m *memo[K, V]) get(ctx context.Context, key K, fetch func(context.Context) (V, error)) (none V, err error) {
	if ctx.Err() != nil {
		return none, context.Cause(ctx)
	}
	f := m.join(ctx, key, fetch)
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
	}
	if cause := context.Cause(ctx); errors.Is(cause, context.DeadlineExceeded) {
		f.cancel(cause)
		<-f.done
		return f.value, f.err
	}
	m.leave(key, f)
	return none, ctx.Err()
}

func (m *memo[K, V]) join(ctx context.Context, key K, fetch func(context.Context) (V, error)) *flight[V] {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	f, ok := m.flights[key]
	if !ok {
		fetchCtx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
		f = &flight[V]{done: make(chan struct{}), cancel: cancel}
		if m.flights == nil {
			m.flights = map[K]*flight[V]{}
		}
		m.flights[key] = f
		go func() {
			defer cancel(nil)
			f.value, f.err = fetch(fetchCtx)
			close(f.done)
		}()
	}
	f.waiters++
	return f
}

func (m *memo[K, V]) leave(key K, f *flight[V]) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	select {
	case <-f.done:
	default:
		if f.waiters--; f.waiters == 0 {
			f.cancel(nil)
			delete(m.flights, key)
		}
	}
}

// once is a memo with a single key.
type once[V any] = memo[struct{}, V]

// table holds a value for each key, from its first use on. The zero value is ready to use.
type table[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]*V
}

func (t *table[K, V]) at(key K) *V {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.values = lo.CoalesceMapOrEmpty(t.values); t.values[key] == nil {
		t.values[key] = new(V)
	}
	return t.values[key]
}
