package awsapi

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/samber/lo"
)

// Failure is the kind of thing that went wrong, which decides the advice.
type Failure int

// The kinds of failure.
const (
	OtherFailure Failure = iota
	NoCredentials
	BadCredentials
	Denied
	Throttled
	Unreachable
)

// Error is a failed call. It holds no credentials.
type Error struct {
	// Action is the IAM action, such as ec2:DescribeSubnets.
	Action  string
	Region  string
	Failure Failure
	Message string
	code    string
}

func (e *Error) Error() string { return fmt.Sprintf("%s in %s: %s", e.Action, e.Region, e.Message) }

// call names one operation in one region.
type call struct{ action, region string }

var (
	deniedCodes = []string{"UnauthorizedOperation", "AccessDenied", "AccessDeniedException"}
	badKeyCodes = []string{
		"AuthFailure", "ExpiredToken", "ExpiredTokenException", "RequestExpired", "InvalidClientTokenId",
		"UnrecognizedClientException", "SignatureDoesNotMatch", "InvalidSignatureException",
	}
)

func (c *Client) fail(what call, err error) *Error {
	failed := &Error{Action: what.action, Region: what.region}
	failed.Failure, failed.code, failed.Message = classify(err)
	// Later lines can quote the signed request.
	firstLine, _, _ := strings.Cut(c.secrets.redact(failed.Message), "\n")
	failed.Message = lo.Ellipsis(firstLine, 600)
	return failed
}

func classify(err error) (failure Failure, code, message string) {
	if credentials, ok := errors.AsType[*credentialsError](err); ok {
		return NoCredentials, "", credentials.Error()
	}
	if api, ok := errors.AsType[smithy.APIError](err); ok && api.ErrorCode() != "UnknownError" {
		code = api.ErrorCode()
		switch {
		case slices.Contains(deniedCodes, code):
			failure = Denied
		case slices.Contains(badKeyCodes, code):
			failure = BadCredentials
		case retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err) == aws.TrueTernary:
			failure = Throttled
		}
		return failure, code, code + ": " + api.ErrorMessage()
	}
	if send, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return Unreachable, "", send.Err.Error()
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return Unreachable, "", network.Error()
	}
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return OtherFailure, "", fmt.Sprintf("unreadable reply with HTTP status %d: %v", reply.HTTPStatusCode(), reply.Err)
	}
	return OtherFailure, "", err.Error()
}

// hasCode reports whether err is a failed call with one of AWS's error codes.
func hasCode(err error, codes ...string) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, failed.code)
}
