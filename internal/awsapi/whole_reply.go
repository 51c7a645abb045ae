package awsapi

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/go-json-experiment/json/jsontext"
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
	request, ok := in.Request.(*smithyhttp.Request)
	inXML := ok && request.Header.Get("Content-Type") == "application/x-www-form-urlencoded"
	out, metadata, err := next.HandleDeserialize(ctx, in)
	reply, ok := out.RawResponse.(*smithyhttp.Response)
	if err != nil || !ok || reply.StatusCode >= http.StatusMultipleChoices {
		return out, metadata, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	if err != nil || !isWhole(bytes.TrimSpace(body), inXML) {
		return out, metadata, brokenReplyError{}
	}
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return out, metadata, nil
}

// isWhole judges a body by the protocol of its request. An XML answer ends as
// </DescribeSubnetsResponse> does, and the other two endings are those of errors.
func isWhole(body []byte, inXML bool) bool {
	ends := func(suffix string) bool { return bytes.HasSuffix(body, []byte(suffix)) }
	if inXML {
		return ends("Response>") && !ends("</Response>") && !ends("</ErrorResponse>")
	}
	return ends("}") && jsontext.Value(body).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

type brokenReplyError struct{}

func (brokenReplyError) Error() string {
	return "the reply was cut short, or came from something other than AWS, such as a proxy"
}

func (brokenReplyError) RetryableError() bool { return true }
