package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"go.uber.org/goleak"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

type readOutcome struct {
	answer string
	err    error
}

func startRead(ctx context.Context, r *inventory.Inventory, read faultRead) <-chan readOutcome {
	done := make(chan readOutcome, 1)
	go func() {
		answer, err := read(ctx, r)
		done <- readOutcome{answer, err}
	}()
	return done
}

// This test is not parallel, so that every new goroutine is its own.
func TestSharing_cancelledReadLeavesNoGoroutine(t *testing.T) {
	fake := faultAccount(t)
	run := faultRun(t, fake, query.DefaultMaxRetries)
	before := goleak.IgnoreCurrent()
	silence := fake.Inject(awsfake.Fault{Kind: awsfake.Silent, Action: "DescribeInstanceTypes"})

	ctx, cancel := context.WithCancel(t.Context())
	reads := lo.Times(10, func(int) <-chan readOutcome { return startRead(ctx, run, offeringsRead(wideQuery())) })
	<-silence.Struck()
	cancel()
	for _, read := range reads {
		if got := <-read; !errors.Is(got.err, context.Canceled) {
			t.Errorf("want a cancellation, got: %v", got.err)
		}
	}
	// Idle connections stay open, at both ends. A request in flight has a goroutine besides these.
	ignored := []goleak.Option{
		before, goleak.IgnoreAnyFunction("net/http.(*connReader).Read"),
		goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"),
	}
	// One search waits under a second for goroutines to end, which a busy machine can exceed.
	// It also panics on a stack too deep to print whole, which a request has while it is still in the SDK.
	if _, _, err := lo.AttemptWithDelay(40, 100*time.Millisecond, func(int, time.Duration) error {
		if found, clean := lo.TryWithErrorValue(func() error { return goleak.Find(ignored...) }); !clean {
			return fmt.Errorf("%v", found)
		}
		return nil
	}); err != nil {
		t.Error(err)
	}
}

func TestSharing_cancellationIsForgotten(t *testing.T) {
	t.Parallel()
	fake, read := faultAccount(t), offeringsRead(wideQuery())
	want := cleanAnswer(t, fake, read)
	run := faultRun(t, fake, 0)
	silence := fake.Inject(awsfake.Fault{Kind: awsfake.Silent, Action: "DescribeInstanceTypeOfferings"})
	ctx, cancel := context.WithCancel(t.Context())
	first := startRead(ctx, run, read)
	<-silence.Struck()
	cancel()
	<-first

	silence.Remove()
	got, err := read(t.Context(), run)
	expectAnswer(t, got, err, want)
}

func TestSharing_failureIsRemembered(t *testing.T) {
	t.Parallel()
	fake := faultAccount(t)
	run := faultRun(t, fake, 0)
	fake.Inject(awsfake.Fault{Kind: awsfake.ServerError, Action: "GetProducts", Times: 1})
	_, err := Offerings(t.Context(), run, faultRegion, faultQuery(capacity.OnDemand))
	expectFailedCall(t, err, "GetProducts", "internal")

	fake.ResetLog()
	_, err = Offerings(t.Context(), run, faultRegion, faultQuery(capacity.OnDemand))
	expectFailedCall(t, err, "GetProducts", "internal")
	if _, err := run.Region(faultRegion).Catalog(t.Context()); err != nil {
		t.Errorf("a read that needs no prices failed: %v", err)
	}
	if again := fake.Counts(); len(again) > 0 {
		t.Errorf("later reads made requests: %v", again)
	}
}

func TestSharing_severalFailuresGiveOneMessage(t *testing.T) {
	t.Parallel()
	fake := faultAccount(t)
	fake.Inject(awsfake.Fault{Kind: awsfake.Denied})
	for range 10 {
		_, err := Offerings(t.Context(), faultRun(t, fake, 0), faultRegion, wideQuery())
		expectFailedCall(t, err, "DescribeInstanceTypeOfferings", "not authorized")
	}
}

func TestSharing_manyReadsOverRegionsAndAccounts(t *testing.T) {
	t.Parallel()
	regions := []string{"us-east-1", "eu-west-1", "ap-south-1"}
	price := func(account, region int) string { return fmt.Sprintf("0.0%d%d", account+1, region+1) }
	fakes := lo.Times(2, func(account int) *awsfake.Server {
		fake := awsfake.New(t, awsfake.WithAccountID(fmt.Sprintf("%012d", account)))
		for i, name := range regions {
			fake.Update(name, func(r *awsfake.Region) {
				r.KeepTypes("m5.*", "c5.*")
				r.SetSpotPrice("m5.large", price(account, i))
			})
		}
		return fake
	})
	read := func(run *inventory.Inventory, account, region, limit int) {
		q := faultQuery(capacity.Spot, capacity.OnDemand)
		q.Limit = limit
		got, err := Offerings(t.Context(), run, regions[region], q)
		if err != nil {
			t.Error(err)
			return
		}
		offer, _ := lo.Find(got.Offerings, func(o *rank.Offering) bool { return o.InstanceType.Name == "m5.large" })
		if want := price(account, region); len(got.Types) != limit || !offer.Price.Decimal.Equal(decimal.RequireFromString(want)) {
			t.Errorf("account %d in %s: got %d types and m5.large at %s, want %d and %s", account, regions[region], len(got.Types), offer.Price.Decimal, limit, want)
		}
	}

	alone := lo.Map(fakes, func(fake *awsfake.Server, account int) map[string]int {
		run := faultRun(t, fake, 0)
		for region := range regions {
			read(run, account, region, 5)
		}
		defer fake.ResetLog()
		return fake.Counts()
	})
	runs := lo.Map(fakes, func(fake *awsfake.Server, _ int) *inventory.Inventory { return faultRun(t, fake, 0) })
	var reads sync.WaitGroup
	for i := range 200 {
		reads.Go(func() { read(runs[i%2], i%2, i%3, 5+i%7) })
	}
	reads.Wait()
	for account, fake := range fakes {
		if got := fake.Counts(); !maps.Equal(got, alone[account]) {
			t.Errorf("account %d got the requests %v, and from one read a region %v", account, got, alone[account])
		}
	}
}

func TestSharing_skippedRegionsTimeoutFailsNoOtherRead(t *testing.T) {
	t.Parallel()
	fake := faultAccount(t)
	run, spot := faultRun(t, fake, 0), faultQuery(capacity.Spot)
	hold := fake.Inject(awsfake.Fault{Kind: awsfake.Held, Action: "DescribeSpotPriceHistory"})
	ctx, expire := context.WithCancelCause(t.Context())
	go func() {
		<-hold.Struck()
		expire(context.DeadlineExceeded)
	}()
	_, err := Regions(ctx, run, faultRegion, &query.Regions{Offerings: *spot, RegionScope: query.RegionScope{Regions: []string{faultRegion}, SkipUnreadable: true}})
	if _, unread := errors.AsType[*UnreadableRegionsError](err); !unread {
		t.Fatalf("want an unreadable region, got: %v", err)
	}
	hold.Remove()
	if _, err := Offerings(t.Context(), run, faultRegion, spot); err != nil {
		t.Errorf("the later read had no time of its own: %v", err)
	}
}
