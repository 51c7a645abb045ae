package awsapi

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// attempts sees one request through all of its tries. The SDK decides what is
// worth another try and how long to wait; this sets the pace, the time limit of
// each try, and when to give up.
type attempts struct {
	client *Client
	// limit doubles after each try that runs out of time, so that a slow link gets through in the end.
	limit    time.Duration
	failures int
}

// newAttempts learns from slow replies, or each page of a listing would waste a try on a slow link.
func (c *Client) newAttempts() *attempts {
	return &attempts{client: c, limit: max(c.policy.firstLimit, 2*time.Duration(c.slowestReply.Load()))}
}

// addAttempts runs once for each request, and puts its middleware inside the SDK's retry loop.
func (c *Client) addAttempts(stack *middleware.Stack) error {
	tries := c.newAttempts()
	// The wait comes before signing, so that a signature cannot go stale in it.
	pace := middleware.FinalizeMiddlewareFunc("Pace", func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (out middleware.FinalizeOutput, metadata middleware.Metadata, err error) {
		err = c.paces.keep(ctx, awsmiddleware.GetServiceID(ctx), stack.ID(), awsmiddleware.GetRegion(ctx), func() error {
			out, metadata, err = next.HandleFinalize(ctx, in)
			return err
		})
		return out, metadata, tries.count(ctx, err)
	})
	limit := middleware.DeserializeMiddlewareFunc("TimeLimit", func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (out middleware.DeserializeOutput, metadata middleware.Metadata, err error) {
		request, ok := in.Request.(*smithyhttp.Request)
		progressOf(ctx).fips.Store(ok && strings.Contains(request.URL.Hostname(), "-fips."))
		err = tries.inTime(ctx, func(ctx context.Context) error {
			out, metadata, err = next.HandleDeserialize(ctx, in)
			return err
		})
		reply, _ := out.RawResponse.(*smithyhttp.Response)
		return out, metadata, c.clock.read(request, reply, err)
	})
	return errors.Join(stack.Finalize.Insert(pace, "Retry", middleware.After), stack.Deserialize.Add(limit, middleware.Before))
}

// inTime makes one try, which must have its whole reply within the limit, unless no other could follow it.
func (a *attempts) inTime(ctx context.Context, try func(context.Context) error) error {
	a.client.requests.Add(1)
	if a.failures >= a.client.policy.maxRetries {
		return try(ctx)
	}
	limited, cancel := context.WithTimeout(ctx, a.limit)
	defer cancel()
	started := time.Now()
	err := try(limited)
	if took := int64(time.Since(started)); err == nil && took > a.client.slowestReply.Load() {
		a.client.slowestReply.Store(took)
	}
	if err == nil || limited.Err() == nil || ctx.Err() != nil {
		return err
	}
	err, a.limit = stalledError{a.limit}, 2*a.limit
	return err
}

// count notes a try's failure, and makes it final if the retries are used up.
func (a *attempts) count(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	noteFailure(ctx, err)
	if codeOf(err) == blockSearchLimitCode {
		a.failures++
		return retryable{err, a.failures <= min(a.client.policy.maxRetries, blockSearchRetries)}
	}
	if policy := a.client.policy; policy.countsThrottling || !isThrottle(err) {
		if a.failures++; a.failures > policy.maxRetries {
			return retryable{err, false}
		}
	}
	return err
}

type stalledError struct{ limit time.Duration }

func (e stalledError) Error() string      { return fmt.Sprintf("no whole reply came within %s", e.limit) }
func (stalledError) RetryableError() bool { return true }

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
