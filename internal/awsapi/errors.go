package awsapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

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
	// Message is the cause. It is empty if the call ran out of time before any try had failed.
	Message string
	// TimedOut is set when the caller's time ran out. Failure and Message are then those of the last try.
	TimedOut bool
	// FIPS is set when the call went to a FIPS endpoint.
	FIPS bool
	code string
}

// Is makes a call that ran out of time match context.DeadlineExceeded.
func (e *Error) Is(target error) bool { return e.TimedOut && target == context.DeadlineExceeded }

func (e *Error) Error() string { return fmt.Sprintf("%s in %s: %s", e.Action, e.Region, e.cause()) }

func (e *Error) cause() string { return cmp.Or(e.Message, "no reply came in time") }

// call names one operation in one region.
type call struct{ action, region string }

// progress is a call under way. It travels in the context, since the SDK passes
// nothing else to the middleware and the credential look-ups that serve the call.
type progress struct {
	call
	lastFailure *atomic.Pointer[error]
	fips        atomic.Bool
	// signInStep is set while the call waits for credentials.
	signInStep atomic.Pointer[string]
}

type progressKey struct{}

func (c *Client) begin(ctx context.Context, what call) (_ context.Context, over func()) {
	under := &progress{call: what, lastFailure: new(atomic.Pointer[error])}
	return context.WithValue(ctx, progressKey{}, under), NoteWait(ctx, func() error { return c.timedOut(under) })
}

func progressOf(ctx context.Context) *progress {
	under, _ := ctx.Value(progressKey{}).(*progress)
	return cmp.Or(under, &progress{lastFailure: new(atomic.Pointer[error])})
}

func noteFailure(ctx context.Context, err error) { progressOf(ctx).lastFailure.Store(&err) }

var (
	deniedCodes = []string{"UnauthorizedOperation", "AccessDenied", "AccessDeniedException"}
	badKeyCodes = []string{
		"AuthFailure", "ExpiredToken", "ExpiredTokenException", "RequestExpired", "InvalidClientTokenId",
		"UnrecognizedClientException", "SignatureDoesNotMatch", "InvalidSignatureException",
	}
)

func (c *Client) fail(ctx context.Context, err error) *Error {
	if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return c.timedOut(progressOf(ctx))
	}
	return c.describe(progressOf(ctx), err)
}

func (c *Client) timedOut(under *progress) *Error {
	if step := under.signInStep.Load(); step != nil {
		// The call itself was never sent, so the fault is not its service's.
		return c.describe(under, c.stillSigningIn(*step))
	}
	failed := c.describe(under, lo.FromPtr(under.lastFailure.Load()))
	failed.TimedOut = true
	return failed
}

func (c *Client) describe(under *progress, err error) *Error {
	failed := &Error{Action: under.action, Region: under.region, FIPS: under.fips.Load()}
	if err == nil {
		return failed
	}
	failed.Failure, failed.Message = classify(err)
	failed.code = codeOf(err)
	// Later lines can quote the signed request.
	firstLine, _, _ := strings.Cut(c.secrets.redact(failed.Message), "\n")
	failed.Message = lo.Ellipsis(withoutURLSecrets(firstLine), 600)
	return failed
}

func (c *Client) stillSigningIn(step string) error {
	cause := "no credentials came in time"
	if last := c.signInFailure.Load(); last != nil {
		_, message := classify(*last)
		cause += "; last failure: " + message
	}
	return &credentialsError{step, errors.New(cause)}
}

// urlParts matches a URL, and captures its scheme, and its host with its path.
var urlParts = regexp.MustCompile(`(\w+://)(?:[^\s/?#"]*@)?([^\s?#"]*)(?:[?#](?:\\.|[^"\\])*)?`)

// withoutURLSecrets takes the user and the query from the URLs in a text, since either can hold a token.
func withoutURLSecrets(text string) string { return urlParts.ReplaceAllString(text, "$1$2") }

// codeOf returns AWS's error code, or "" if the error is not one that AWS sent.
func codeOf(err error) string {
	if _, inCredentials := errors.AsType[*credentialsError](err); inCredentials {
		return ""
	}
	if api, ok := errors.AsType[smithy.APIError](err); ok && api.ErrorCode() != "UnknownError" {
		return api.ErrorCode()
	}
	return ""
}

func classify(err error) (failure Failure, message string) {
	if credentials, ok := errors.AsType[*credentialsError](err); ok {
		return NoCredentials, credentials.Error()
	}
	code := codeOf(err)
	switch {
	case slices.Contains(deniedCodes, code):
		failure = Denied
	case slices.Contains(badKeyCodes, code):
		failure = BadCredentials
	case isThrottle(err):
		failure = Throttled
	}
	if api, ok := errors.AsType[smithy.APIError](err); ok && code != "" {
		return failure, code + ": " + api.ErrorMessage()
	}
	if stalled, ok := errors.AsType[stalledError](err); ok {
		return Unreachable, stalled.Error()
	}
	if send, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return Unreachable, send.Err.Error()
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return Unreachable, network.Error()
	}
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return failure, fmt.Sprintf("unreadable reply with HTTP status %d: %v", reply.HTTPStatusCode(), reply.Err)
	}
	return failure, err.Error()
}

// hasCode reports whether err is a failed call with one of AWS's error codes.
func hasCode(err error, codes ...string) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, failed.code)
}
