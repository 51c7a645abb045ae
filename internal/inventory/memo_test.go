package inventory

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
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

// within reads the memo's only key, and gives up after a time.
func within(ctx context.Context, limit time.Duration, m *once[int], calls *int) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return m.get(ctx, struct{}{}, slowFetch(calls))
}

func TestMemo_eachReaderHasItsOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m once[int]
		var calls int
		first := lo.Async2(func() (int, error) { return within(t.Context(), 58*time.Second, &m, &calls) })
		time.Sleep(4 * time.Second)
		if got, err := within(t.Context(), 58*time.Second, &m, &calls); got != 1 || err != nil {
			t.Errorf("the second reader got %d, %v; want the value of the only fetch", got, err)
		}
		if err := (<-first).B; !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the first reader got %v, want a timeout", err)
		}
	})
}

func TestMemo_readerThatComesAfterATimeout(t *testing.T) {
	same := func(ctx context.Context) context.Context { return ctx }
	for name, test := range map[string]struct {
		first, second func(context.Context) context.Context
		triesAgain    bool
	}{
		"the plan has failed":       {same, same, false},
		"both can skip":             {Skippable, Skippable, false},
		"only the first could skip": {Skippable, same, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var m once[int]
				var calls int
				_, timeout := within(test.first(t.Context()), time.Second, &m, &calls)
				synctest.Wait()
				started := time.Now()
				_, err := within(test.second(t.Context()), time.Hour, &m, &calls)
				if waited := time.Since(started) > 0; timeout == nil || waited != test.triesAgain || (err == nil) != test.triesAgain {
					t.Errorf("got %v, and then %v after %s", timeout, err, time.Since(started))
				}
			})
		})
	}
}

// The call is two fetches deep, and another reader keeps it going.
func TestMemo_timeoutNamesTheCallThatGoesOn(t *testing.T) {
	t.Parallel()
	fake, run := twinRegions(t)
	hold := fake.Inject(awsfake.Fault{Kind: awsfake.Held, Action: describeTypes})
	region := run.Region("us-east-1")
	patient := lo.Async2(func() ([]*capacity.InstanceType, error) { return region.Types(t.Context()) })
	<-hold.Struck()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := region.Types(ctx)
	if call, ok := errors.AsType[*awsapi.Error](err); !ok || !call.TimedOut || call.Action != "ec2:"+describeTypes {
		t.Errorf("got %v, want a timeout of %s", err, describeTypes)
	}
	hold.Remove()
	if types, err := (<-patient).Unpack(); len(types) != 3 || fake.Count(describeTypes) != 1 {
		t.Errorf("the other reader got %v, %v after %d requests", types, err, fake.Count(describeTypes))
	}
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

func TestEach_firstFailureInOrderCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := Each(t.Context(), []time.Duration{time.Hour, time.Second}, func(ctx context.Context, takes time.Duration) (int, error) {
			select {
			case <-time.After(takes):
				return 0, errors.New(takes.String())
			case <-ctx.Done():
				return 0, ctx.Err()
			}
		})
		if err == nil || err.Error() != "1h0m0s" {
			t.Errorf("got %v, want the failure of the first key", err)
		}
	})
}
