package awsapi

import (
	"context"
	"io"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// addPlainBody hides a request body's WriteTo. The SDK closes the body as soon
// as the reply begins, and from then on WriteTo fails, which makes net/http drop
// the connection in mid-reply.
func addPlainBody(stack *middleware.Stack) error {
	return stack.Finalize.Add(middleware.FinalizeMiddlewareFunc("PlainBody", sendPlainBody), middleware.After)
}

func sendPlainBody(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (out middleware.FinalizeOutput, metadata middleware.Metadata, err error) {
	if request, ok := in.Request.(*smithyhttp.Request); ok {
		if stream, ok := request.GetStream().(io.ReadSeeker); ok {
			if in.Request, err = request.SetStream(struct{ io.ReadSeeker }{stream}); err != nil {
				return out, metadata, err
			}
		}
	}
	return next.HandleFinalize(ctx, in)
}
