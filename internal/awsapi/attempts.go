package awsapi

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// attempts sees one request through all of its tries. The SDK decides what is
// worth another try and how long to wait; this sets the pace, when a try is
// overdue, and when to give up.
type attempts struct {
	client *Client
	// limit is how long a try may take before it is overdue. It doubles each time, so that a slow link is not flooded.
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
	// This stands outside the decoding, since it needs the error's code.
	note := middleware.DeserializeMiddlewareFunc("NoteReply", func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
		request, ok := in.Request.(*smithyhttp.Request)
		progressOf(ctx).fips.Store(ok && strings.Contains(request.URL.Hostname(), "-fips."))
		out, metadata, err := next.HandleDeserialize(ctx, in)
		reply, _ := out.RawResponse.(*smithyhttp.Response)
		return out, metadata, c.clock.read(request, reply, err)
	})
	return errors.Join(
		stack.Finalize.Insert(pace, "Retry", middleware.After),
		stack.Deserialize.Add(note, middleware.Before),
		stack.Deserialize.Insert(middleware.DeserializeMiddlewareFunc(sendID, tries.send), wholeReplyID, middleware.Before),
	)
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
