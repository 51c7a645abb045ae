package inventory

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// slowFetch takes a minute of a bubble's time, and counts its calls.
func slowFetch(calls *int) func(context.Context) (int, error) {
	return func(ctx context.Context) (int, error) {
		*calls++
		call := *calls
		select {
		case <-time.After(time.Minute):
			return call, nil
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}

func TestMemo_timeoutFailsEveryReaderAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m once[int]
		var calls int
		started := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go func() { _, _ = m.get(ctx, struct{}{}, slowFetch(&calls)) }()
		synctest.Wait()
		// One reader is waiting when the time runs out, and one comes after it.
		for range 2 {
			if _, err := m.get(t.Context(), struct{}{}, slowFetch(&calls)); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("want a timeout, got: %v", err)
			}
		}
		if took := time.Since(started); calls != 1 || took != time.Second {
			t.Errorf("%d fetches in %s, want one in a second", calls, took)
		}
	})
}

func TestMemo_startsAfreshOnceEveryReaderHasLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m once[int]
		var calls int
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if _, err := m.get(ctx, struct{}{}, slowFetch(&calls)); !errors.Is(err, context.Canceled) {
			t.Errorf("want a cancellation, got: %v", err)
		}
		synctest.Wait()
		for range 2 {
			if got, err := m.get(t.Context(), struct{}{}, slowFetch(&calls)); got != 2 || err != nil {
				t.Errorf("got %d, %v, want the value of the second fetch", got, err)
			}
		}
	})
}

func TestMemo_goesOnWhenTheReaderThatBeganItLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m once[int]
		var calls int
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		go func() { _, _ = m.get(ctx, struct{}{}, slowFetch(&calls)) }()
		synctest.Wait()
		if got, err := m.get(t.Context(), struct{}{}, slowFetch(&calls)); got != 1 || calls != 1 || err != nil {
			t.Errorf("got %d after %d fetches, and %v; want the value of the only fetch", got, calls, err)
		}
	})
}

func TestMemo_cancelledReaderStartsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m once[int]
		var calls int
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := m.get(ctx, struct{}{}, slowFetch(&calls))
		if synctest.Wait(); calls != 0 || !errors.Is(err, context.Canceled) {
			t.Errorf("got %d fetches and %v, want none and a cancellation", calls, err)
		}
	})
}

func TestTogether_firstFailureInOrderCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errSlow, errQuick := errors.New("slow"), errors.New("quick")
		slow := func(ctx context.Context) error {
			var calls int
			if _, err := slowFetch(&calls)(ctx); err != nil {
				return err
			}
			return errSlow
		}
		quick := func(context.Context) error { return errQuick }
		endless := func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		}
		if err := Together(t.Context(), slow, quick, endless); !errors.Is(err, errSlow) {
			t.Errorf("got %v, want the failure of the first task", err)
		}
	})
}
