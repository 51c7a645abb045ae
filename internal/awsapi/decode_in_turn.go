package awsapi

import (
	"context"
	"errors"
	"net/http"
	"runtime"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/sync/semaphore"
)

// decodeInTurn returns an option under which requests run side by side, but leave one core
// free while their replies are decoded. A dozen large replies arrive together, and would
// otherwise hold up the listings that must decode each page before they can ask for the next.
func decodeInTurn() func(*middleware.Stack) error {
	cores := semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)-1)))
	return func(stack *middleware.Stack) error {
		var hasTurn bool
		// The turn begins once the body is whole, so that a stalled one holds up no other.
		begin := middleware.DeserializeMiddlewareFunc("BeginTurn", func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
			out, metadata, err := next.HandleDeserialize(ctx, in)
			// An error's body is small.
			if reply, ok := out.RawResponse.(*smithyhttp.Response); err == nil && ok && reply.StatusCode == http.StatusOK {
				err = cores.Acquire(ctx, 1)
				hasTurn = err == nil
			}
			return out, metadata, err
		})
		end := middleware.DeserializeMiddlewareFunc("EndTurn", func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
			out, metadata, err := next.HandleDeserialize(ctx, in)
			if hasTurn {
				cores.Release(1)
				hasTurn = false
			}
			return out, metadata, err
		})
		return errors.Join(stack.Deserialize.Insert(begin, sendID, middleware.Before), stack.Deserialize.Add(end, middleware.Before))
	}
}
