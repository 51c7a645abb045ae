package awsapi

import (
	"bytes"
	"context"
	"encoding/xml"
	"io"
	"net/http"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxReplyBytes is some fifty times the largest real page.
const maxReplyBytes = 64 << 20

// resultMembers names, for each operation that answers in JSON, the member that
// holds its result. An operation that is not here must answer in XML.
var resultMembers = map[string]string{
	"GetProducts":               "PriceList",
	"ListNodegroups":            "nodegroups",
	"DescribeNodegroup":         "nodegroup",
	"DescribeCluster":           "cluster",
	"DescribeSavingsPlans":      "savingsPlans",
	"LookupEvents":              "Events",
	"GetServiceQuota":           "Quota",
	"GetAWSDefaultServiceQuota": "Quota",
	"GetRoleCredentials":        "roleCredentials",
	"CreateToken":               "accessToken",
}

const wholeReplyID = "WholeReply"

// addWholeReplyCheck refuses a successful reply that is not the whole of the
// operation's own document. The SDK reads an empty body, a proxy's page or any
// other JSON as a last page with no rows, and that would shorten a listing without a word.
func addWholeReplyCheck(stack *middleware.Stack) error {
	check := func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		reply, ok := out.RawResponse.(*smithyhttp.Response)
		if err != nil || !ok {
			return out, metadata, err
		}
		defer reply.Body.Close()
		body := bytes.NewBuffer(make([]byte, 0, min(max(reply.ContentLength, 0), maxReplyBytes)+bytes.MinRead))
		// An error's body is read here too, since it can stall like any other.
		_, err = body.ReadFrom(io.LimitReader(reply.Body, maxReplyBytes))
		if err != nil || (reply.StatusCode < http.StatusMultipleChoices && !isReplyOf(stack.ID(), body.Bytes())) {
			return out, metadata, brokenReplyError{}
		}
		reply.Body = io.NopCloser(body)
		return out, metadata, nil
	}
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc(wholeReplyID, check), middleware.After)
}

func isReplyOf(operation string, body []byte) bool {
	if member, inJSON := resultMembers[operation]; inJSON {
		var members map[string]kindOnly
		err := json.Unmarshal(body, &members, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		return err == nil && members[member].present
	}
	// The SDK checks what lies between the two ends. A real reply has at least its request ID there.
	root := operation + "Response"
	decoder := xml.NewDecoder(bytes.NewReader(body))
	return nextElement(decoder) == root && nextElement(decoder) != "" && bytes.HasSuffix(bytes.TrimSpace(body), []byte("</"+root+">"))
}

// kindOnly notes that a member is not null, without keeping a copy of it.
type kindOnly struct{ present bool }

func (k *kindOnly) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	k.present = decoder.PeekKind() != 'n'
	return decoder.SkipValue()
}

// nextElement returns the name of the next element to open, or "".
func nextElement(decoder *xml.Decoder) string {
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return ""
		}
		if start, ok := token.(xml.StartElement); ok {
			return start.Name.Local
		}
	}
}

type brokenReplyError struct{}

func (brokenReplyError) Error() string {
	return "the reply was cut short, or came from something other than AWS, such as a proxy"
}

func (brokenReplyError) RetryableError() bool { return true }
