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
	"github.com/samber/lo"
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

func newRetryPolicy(c Config, loaded aws.Config) retryPolicy {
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

// newRetryer has no limit of its own, since attempts keeps the count.
func newRetryer(c Config, loaded aws.Config) aws.Retryer {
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

// paces holds the rate at which each operation is called in each region. AWS
// allows a burst, so there is no limit until it has throttled a request. From
// then on all requests for that operation queue, at the rate that AWS refills.
type paces struct {
	mutex    sync.Mutex
	limiters map[call]*rate.Limiter
}

// refillRates holds requests per second by service. The others get the rate of the Pricing API.
var refillRates = map[string]rate.Limit{ec2.ServiceID: 20, cloudtrail.ServiceID: 2}

func (p *paces) keep(ctx context.Context, service, operation, region string, try func() error) error {
	start, refill := rate.Inf, lo.ValueOr(refillRates, service, 5)
	// Neither CloudTrail nor the search for Capacity Blocks allows a burst.
	switch {
	case service == cloudtrail.ServiceID:
		start = refill
	case operation == searchBlocks:
		start, refill = blockSearchRate, blockSearchRate/2
	}
	limiter := p.limiter(call{operation, region}, start)
	if err := limiter.Wait(ctx); err != nil {
		return err
	}
	err := try()
	if err != nil && isThrottle(err) {
		limiter.SetLimit(refill)
	}
	return err
}

func (p *paces) limiter(what call, start rate.Limit) *rate.Limiter {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.limiters[what] == nil {
		p.limiters[what] = rate.NewLimiter(start, 1)
	}
	return p.limiters[what]
}
