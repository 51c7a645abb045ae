package awsapi

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// The clock here is synctest's, so the times are exact and nothing waits.
func TestFirstReply(t *testing.T) {
	const second, never = time.Second, time.Hour
	tests := map[string]struct {
		maxRetries int
		// takes holds how long each try takes. The last stands for all later ones.
		takes     []time.Duration
		wantTry   int64
		wantTries int64
		wantAfter time.Duration
	}{
		"a quick reply":                    {25, []time.Duration{second}, 1, 1, second},
		"a slow reply is not given up":     {25, []time.Duration{50 * second}, 1, 3, 50 * second},
		"a lost reply is asked for again":  {25, []time.Duration{never, second}, 2, 2, 16 * second},
		"the wait doubles":                 {25, []time.Duration{never, never, second}, 3, 3, 46 * second},
		"max_retries bounds the tries":     {1, []time.Duration{never}, 1, 2, never},
		"without retries there is one try": {0, []time.Duration{never, second}, 1, 1, never},
		"an old signature is not sent":     {25, []time.Duration{never}, 0, 5, 465 * second},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client := &Client{policy: retryPolicy{maxRetries: test.maxRetries, firstLimit: longestFirstTry}}
				var tries, open atomic.Int64
				started := time.Now()
				winner, err := firstReply(t.Context(), client.newAttempts(), func(ctx context.Context) (int64, error) {
					open.Add(1)
					defer open.Add(-1)
					number := tries.Add(1)
					select {
					case <-time.After(test.takes[min(int(number), len(test.takes))-1]):
						return number, nil
					case <-ctx.Done():
						return 0, ctx.Err()
					}
				})
				if took := time.Since(started); winner != test.wantTry || client.Requests() != test.wantTries || took != test.wantAfter {
					t.Errorf("try %d of %d answered after %s; want %d of %d after %s", winner, client.Requests(), took, test.wantTry, test.wantTries, test.wantAfter)
				}
				if _, stalled := errors.AsType[stalledError](err); stalled != (test.wantTry == 0) {
					t.Errorf("the error is %v", err)
				}
				if synctest.Wait(); open.Load() != 0 {
					t.Errorf("%d tries are still open", open.Load())
				}
			})
		})
	}
}
