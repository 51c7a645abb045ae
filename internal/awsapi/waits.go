package awsapi

import (
	"context"
	"slices"
	"sync"
)

// Waits holds what a shared fetch is waiting for. A reader who runs out of time can
// then name the call and its last failure, while the fetch goes on for the others.
type Waits struct {
	mutex    sync.Mutex
	timeouts []*func() error
}

type waitsKey struct{}

// Watch returns a context in which calls note themselves.
func (w *Waits) Watch(ctx context.Context) context.Context {
	return context.WithValue(ctx, waitsKey{}, w)
}

// Timeout returns the error of the latest wait, as if its time had run out now.
func (w *Waits) Timeout() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.timeouts) == 0 {
		return context.DeadlineExceeded
	}
	return (*w.timeouts[len(w.timeouts)-1])()
}

// NoteWait notes a wait, until it is over, in the Waits that watch the context.
func NoteWait(ctx context.Context, timeout func() error) (over func()) {
	w, watched := ctx.Value(waitsKey{}).(*Waits)
	if !watched {
		return func() {}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.timeouts = append(w.timeouts, &timeout)
	return func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.timeouts = slices.DeleteFunc(w.timeouts, func(other *func() error) bool { return other == &timeout })
	}
}
