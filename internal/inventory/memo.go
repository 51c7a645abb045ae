package inventory

import (
	"context"
	"errors"
	"sync"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
)

// memo fetches each key once, for everyone who asks, and keeps the answer or
// the failure for the rest of the run. The zero value is ready to use.
type memo[K comparable, V any] struct {
	mutex sync.Mutex
	facts map[K]*fact[V]
}

type fact[V any] struct {
	// flight is nil if nobody waits for the fact, and it has not come.
	flight *flight[V]
	// timeout is the error of a reader that ran out of time, and planFailed says that one of them could not do without the fact.
	timeout    error
	planFailed bool
}

type flight[V any] struct {
	done    chan struct{}
	value   V
	err     error
	readers int
	waits   awsapi.Waits
	cancel  context.CancelCauseFunc
}

func (f *flight[V]) ended() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

type skippableKey struct{}

// Skippable marks a read that goes on without the facts that do not come in time.
func Skippable(ctx context.Context) context.Context {
	return context.WithValue(ctx, skippableKey{}, true)
}

// get waits for the key's value. The fetch belongs to no one reader: each waits for as long as its own
// context allows, and the fetch is cancelled when the last one leaves. Once a reader has run out of time,
// new ones get its error at once, or a hundred blocks would each wait as long again. But a skippable
// reader's timeout must not fail a plan, so it counts only for other skippable readers.
func (m *memo[K, V]) get(ctx context.Context, key K, fetch func(context.Context) (V, error)) (none V, err error) {
	if ctx.Err() != nil {
		return none, context.Cause(ctx)
	}
	f, err := m.join(ctx, key, fetch)
	if err != nil {
		return none, err
	}
	defer awsapi.NoteWait(ctx, f.waits.Timeout)()
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
		return m.leave(ctx, key, f)
	}
}

func (m *memo[K, V]) join(ctx context.Context, key K, fetch func(context.Context) (V, error)) (*flight[V], error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.facts = lo.CoalesceMapOrEmpty(m.facts); m.facts[key] == nil {
		m.facts[key] = &fact[V]{}
	}
	known := m.facts[key]
	arrived := known.flight != nil && known.flight.ended()
	if known.timeout != nil && !arrived && (known.planFailed || ctx.Value(skippableKey{}) != nil) {
		return nil, known.timeout
	}
	if known.flight == nil {
		fetchCtx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
		f := &flight[V]{done: make(chan struct{}), cancel: cancel}
		known.flight = f
		go func() {
			defer cancel(nil)
			f.value, f.err = fetch(f.waits.Watch(fetchCtx))
			close(f.done)
		}()
	}
	known.flight.readers++
	return known.flight, nil
}

func (m *memo[K, V]) leave(ctx context.Context, key K, f *flight[V]) (none V, err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if f.ended() {
		return f.value, f.err
	}
	known, err := m.facts[key], ctx.Err()
	if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		err = f.waits.Timeout()
		known.timeout, known.planFailed = err, known.planFailed || ctx.Value(skippableKey{}) == nil
	}
	if f.readers--; f.readers == 0 {
		f.cancel(context.Cause(ctx))
		known.flight = nil
	}
	return none, err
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
