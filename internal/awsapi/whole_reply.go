package awsapi

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// maxReplyBytes is some fifty times the largest real page.
const maxReplyBytes = 64 << 20

// addWholeReplyCheck refuses a successful reply that is not a whole AWS
// document. The SDK reads an empty body, or a proxy's HTML page, as a last page
// with no rows, and that would shorten a listing without a word.
func addWholeReplyCheck(stack *middleware.Stack) error {
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("WholeReply", checkWholeReply), middleware.After)
}

func checkWholeReply(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	if request, ok := in.Request.(*smithyhttp.Request); ok {
		// The SDK closes a request's body as soon as the reply begins, and from then on
		// its WriteTo fails, which makes net/http drop the connection in mid-reply.
		if stream, ok := request.GetStream().(io.ReadSeeker); ok {
			withoutWriteTo, err := request.SetStream(struct{ io.ReadSeeker }{stream})
			if err != nil {
				return middleware.DeserializeOutput{}, middleware.Metadata{}, err
			}
			in.Request = withoutWriteTo
		}
	}
	out, metadata, err := next.HandleDeserialize(ctx, in)
	reply, ok := out.RawResponse.(*smithyhttp.Response)
	if err != nil || !ok || reply.StatusCode >= http.StatusMultipleChoices {
		return out, metadata, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	end := bytes.TrimSpace(body)
	if err != nil || (!bytes.HasSuffix(end, []byte("Response>")) && !bytes.HasSuffix(end, []byte("}"))) {
		return out, metadata, brokenReplyError{}
	}
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return out, metadata, nil
}

type brokenReplyError struct{}

func (brokenReplyError) Error() string {
	return "the reply was cut short, or came from something other than AWS, such as a proxy"
}

func (brokenReplyError) RetryableError() bool { return true }
