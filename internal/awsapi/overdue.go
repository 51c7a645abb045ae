package awsapi

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/samber/lo"
)

// firstReply makes a try, and another beside it each time the latest is overdue. The first to end
// gives the result. An overdue try stays open because nothing tells a slow reply from one that will
// never come, and starting again may need more time than the read has left.
func firstReply[Reply any](ctx context.Context, a *attempts, try func(context.Context) (Reply, error)) (none Reply, _ error) {
	ctx, endTheOthers := context.WithCancel(ctx)
	defer endTheOthers()
	ended := make(chan lo.Tuple2[Reply, error])

	for began := time.Now(); ; a.failures++ {
		a.client.requests.Add(1)
		go func() {
			started := time.Now()
			reply, err := try(ctx)
			if took := int64(time.Since(started)); err == nil && took > a.client.slowestReply.Load() {
				a.client.slowestReply.Store(took)
			}
			select {
			case ended <- lo.T2(reply, err):
			case <-ctx.Done():
			}
		}()

		var overdue <-chan time.Time
		if a.failures < a.client.policy.maxRetries {
			overdue = time.After(a.limit)
		}
		select {
		case result := <-ended:
			return result.Unpack()
		case <-ctx.Done():
			return none, ctx.Err()
		case <-overdue:
		}
		stalled := stalledError{a.limit}
		a.limit *= 2
		if time.Since(began) > signingTolerance {
			// The tries share one signature. The SDK's own retry makes a new one.
			return none, stalled
		}
		noteFailure(ctx, stalled)
	}
}

type stalledError struct{ limit time.Duration }

func (e stalledError) Error() string      { return fmt.Sprintf("no whole reply came within %s", e.limit) }
func (stalledError) RetryableError() bool { return true }

const sendID = "Send"

// send is firstReply for a request that the SDK has signed. Sending one twice is safe, since none changes anything in AWS.
func (a *attempts) send(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (out middleware.DeserializeOutput, metadata middleware.Metadata, err error) {
	request, ok := in.Request.(*smithyhttp.Request)
	if !ok {
		return out, metadata, fmt.Errorf("the SDK made a request of type %T", in.Request)
	}
	var body []byte
	if stream := request.GetStream(); stream != nil {
		if body, err = io.ReadAll(stream); err != nil {
			return out, metadata, err
		}
	}
	type reply struct {
		out      middleware.DeserializeOutput
		metadata middleware.Metadata
	}
	first, err := firstReply(ctx, a, func(ctx context.Context) (r reply, err error) {
		// Each try reads the body for itself. The wrapper hides WriteTo, which fails once the
		// SDK has closed the body, and so makes net/http drop the connection in mid-reply.
		own, err := request.SetStream(struct{ io.ReadSeeker }{bytes.NewReader(body)})
		if err == nil {
			r.out, r.metadata, err = next.HandleDeserialize(ctx, middleware.DeserializeInput{Request: own})
		}
		return r, err
	})
	return first.out, first.metadata, err
}
