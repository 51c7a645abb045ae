package awsapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"golang.org/x/time/rate"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

const (
	// maxBackoff lets the default retries end well inside the default read timeout.
	maxBackoff = 2 * time.Second
	// longestFirstTry is many times what a full page takes.
	longestFirstTry = 15 * time.Second
)

// retryPolicy says how long a request is kept up.
type retryPolicy struct {
	maxRetries int
	// countsThrottling is set when the user has chosen the number of retries.
	// Otherwise a throttled request is repeated until the read runs out of time.
	countsThrottling bool
	firstLimit       time.Duration
}

func newRetryPolicy(c query.Connection, loaded aws.Config) retryPolicy {
	// A quarter of the read's time leaves room for a second and a third try.
	policy := retryPolicy{maxRetries: query.DefaultMaxRetries, firstLimit: min(cmp.Or(c.ReadTimeout/4, longestFirstTry), longestFirstTry)}
	switch {
	case c.MaxRetries != nil:
		policy.maxRetries, policy.countsThrottling = int(*c.MaxRetries), true
	case loaded.RetryMaxAttempts > 0:
		policy.maxRetries, policy.countsThrottling = loaded.RetryMaxAttempts-1, true
	}
	return policy
}

// newRetryer has no limit of its own, since tries keeps the count.
func newRetryer(c query.Connection, loaded aws.Config) aws.Retryer {
	standard := func(o *retry.StandardOptions) {
		o.MaxBackoff = cmp.Or(c.MaxBackoff, maxBackoff)
		// The SDK's retry budget would fail a throttled plan that waiting would save.
		o.RateLimiter = ratelimit.None
		o.Retryables = slices.Concat([]retry.IsErrorRetryable{retry.IsErrorRetryableFunc(untrustedIsFinal)}, o.Retryables,
			[]retry.IsErrorRetryable{retry.IsErrorRetryableFunc(passingStatus)})
	}
	if cmp.Or(aws.RetryMode(c.RetryMode), loaded.RetryMode) == aws.RetryModeAdaptive {
		return retry.AddWithMaxAttempts(retry.NewAdaptiveMode(func(o *retry.AdaptiveModeOptions) {
			o.StandardOptions = append(o.StandardOptions, standard)
		}), 0)
	}
	return retry.AddWithMaxAttempts(retry.NewStandard(standard), 0)
}

// retryable overrules the SDK on whether an error is worth another try.
type retryable struct {
	error
	again bool
}

func (e retryable) Unwrap() error        { return e.error }
func (e retryable) RetryableError() bool { return e.again }

// boundedRetryer lets a retryable have the last word over the retryer that it wraps.
type boundedRetryer struct{ aws.Retryer }

func (r boundedRetryer) IsErrorRetryable(err error) bool {
	if verdict, given := errors.AsType[retryable](err); given {
		return verdict.again
	}
	return r.Retryer.IsErrorRetryable(err)
}

// untrustedIsFinal spares the wait for retries that would meet the same certificate.
func untrustedIsFinal(err error) aws.Ternary {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return aws.FalseTernary
	}
	return aws.UnknownTernary
}

// passingStatus adds the statuses with which proxies and gateways report trouble that passes.
func passingStatus(err error) aws.Ternary {
	status := statusOf(err)
	if status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || (status >= http.StatusInternalServerError && status != http.StatusNotImplemented) {
		return aws.TrueTernary
	}
	return aws.UnknownTernary
}

// statusOf returns 0 for an error without a reply.
func statusOf(err error) int {
	var reply interface{ HTTPStatusCode() int }
	if errors.As(err, &reply) {
		return reply.HTTPStatusCode()
	}
	return 0
}

func isThrottle(err error) bool {
	return statusOf(err) == http.StatusTooManyRequests || codeOf(err) == blockSearchLimitCode ||
		retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}

// paces holds the rate at which each operation is called in each region.
type paces struct {
	mutex    sync.Mutex
	limiters map[call]*rate.Limiter
}

// pace is requests per second: at first, with a burst, and once AWS has throttled one.
type pace struct {
	start     rate.Limit
	burst     int
	throttled rate.Limit
}

// paceOf starts without a limit where AWS's burst is large or not published.
func paceOf(service, operation string) pace {
	switch {
	case operation == searchBlocks:
		return pace{blockSearchRate, 1, blockSearchRate / 2}
	case service == ec2.ServiceID:
		return pace{rate.Inf, 1, 20}
	case service == pricing.ServiceID:
		// The burst is 10. One is spare, since requests do not arrive as evenly as they leave.
		return pace{5, 9, 5}
	case service == cloudtrail.ServiceID:
		return pace{2, 1, 2}
	}
	return pace{rate.Inf, 1, 5}
}

func (p *paces) keep(ctx context.Context, service, operation, region string, try func() error) error {
	pace, what := paceOf(service, operation), call{operation, region}
	p.mutex.Lock()
	limiter := cmp.Or(p.limiters[what], rate.NewLimiter(pace.start, pace.burst))
	p.limiters[what] = limiter
	p.mutex.Unlock()
	if err := limiter.Wait(ctx); err != nil {
		return err
	}
	err := try()
	if err != nil && isThrottle(err) {
		limiter.SetLimit(pace.throttled)
		limiter.SetBurst(1)
	}
	return err
}
