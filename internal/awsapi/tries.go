package awsapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// tries counts and times the tries of one request. The SDK's retryer makes them, and decides which errors are worth another.
type tries struct {
	client *Client
	// limit is how long the next try may take, or 0 for as long as it needs.
	limit    time.Duration
	failures int
}

// newTries learns from slow replies, or each page of a listing would waste a try on a slow link.
func (c *Client) newTries(operation string) *tries {
	// SSO may have used up the refresh token for a reply that is only late.
	if operation == "CreateToken" {
		return &tries{client: c}
	}
	return &tries{client: c, limit: max(c.policy.firstLimit, 2*time.Duration(c.slowestReply.Load()))}
}

// within ends a try that passes the limit, and doubles the limit: nothing tells a dead
// connection from a slow reply, and this way a slow one arrives in the end. The last try has no limit.
func (t *tries) within(ctx context.Context, send func(context.Context) error) error {
	t.client.requests.Add(1)
	stalled := stalledError{t.limit}
	if t.limit > 0 && t.failures < t.client.policy.maxRetries {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, t.limit, stalled)
		defer cancel()
	}
	started := time.Now()
	err := send(ctx)
	if took := int64(time.Since(started)); err == nil && took > t.client.slowestReply.Load() {
		t.client.slowestReply.Store(took)
	}
	if err != nil && errors.Is(context.Cause(ctx), stalled) {
		t.limit *= 2
		return stalled
	}
	return err
}

// count notes a try's failure, and makes it final if the retries are used up.
func (t *tries) count(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	noteFailure(ctx, err)
	policy := t.client.policy
	switch _, stalled := errors.AsType[stalledError](err); {
	case stalled:
		// It might have succeeded, so ending it must not use up a retry.
		return retryable{err, true}
	case codeOf(err) == blockSearchLimitCode:
		t.failures++
		return retryable{err, t.failures <= min(policy.maxRetries, blockSearchRetries)}
	case policy.countsThrottling || !isThrottle(err):
		if t.failures++; t.failures > policy.maxRetries {
			return retryable{err, false}
		}
	}
	return err
}

// addTries runs once for each request, and puts its middleware inside the SDK's retry loop.
func (c *Client) addTries(stack *middleware.Stack) error {
	tries := c.newTries(stack.ID())
	// The wait comes before signing, so that a signature cannot go stale in it.
	pace := middleware.FinalizeMiddlewareFunc("Pace", func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (out middleware.FinalizeOutput, metadata middleware.Metadata, err error) {
		err = c.paces.keep(ctx, awsmiddleware.GetServiceID(ctx), stack.ID(), awsmiddleware.GetRegion(ctx), func() error {
			out, metadata, err = next.HandleFinalize(ctx, in)
			return err
		})
		return out, metadata, tries.count(ctx, err)
	})
	// The limit starts after signing, which can wait for credentials.
	send := middleware.DeserializeMiddlewareFunc("Send", func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (out middleware.DeserializeOutput, metadata middleware.Metadata, err error) {
		request, ok := in.Request.(*smithyhttp.Request)
		if !ok {
			return out, metadata, fmt.Errorf("the SDK made a request of type %T", in.Request)
		}
		progressOf(ctx).fips.Store(strings.Contains(request.URL.Hostname(), "-fips."))
		// The wrapper hides WriteTo, which fails once the SDK has closed the body, and so makes net/http drop the connection in mid-reply.
		if body, has := request.GetStream().(io.ReadSeeker); has {
			if in.Request, err = request.SetStream(struct{ io.ReadSeeker }{body}); err != nil {
				return out, metadata, err
			}
		}
		err = tries.within(ctx, func(ctx context.Context) error {
			out, metadata, err = next.HandleDeserialize(ctx, in)
			return err
		})
		reply, _ := out.RawResponse.(*smithyhttp.Response)
		return out, metadata, c.clock.read(request, reply, err)
	})
	return errors.Join(stack.Finalize.Insert(pace, "Retry", middleware.After), stack.Deserialize.Add(send, middleware.Before))
}

type stalledError struct{ limit time.Duration }

func (e stalledError) Error() string { return fmt.Sprintf("no whole reply came within %s", e.limit) }
