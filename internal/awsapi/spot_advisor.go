package awsapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/go-json-experiment/json"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// SpotAdvisor holds the interruption bands of every region.
type SpotAdvisor struct {
	// Bands is keyed by region, operating system and type.
	Bands map[string]map[string]map[string]struct {
		Index *int `json:"r"`
	} `json:"spot_advisor"`
}

// bandTops follows the labels that AWS shows: <5%, 5-10%, 10-15%, 15-20%, >20%.
// The file's own "max" figures (11, 16, 22) would fail a cap typed from those labels.
var bandTops = []int64{5, 10, 15, 20, 100}

// Rates returns the top of each type's band. The file knows only Linux and
// Windows; the other Linux platforms draw on the same pools as Linux.
func (a *SpotAdvisor) Rates(region string, platform capacity.Platform) capacity.InterruptionRates {
	system := "Linux"
	if platform == capacity.Windows {
		system = "Windows"
	}
	rates := capacity.InterruptionRates{}
	for name, band := range a.Bands[region][system] {
		if i := band.Index; i != nil && *i >= 0 && *i < len(bandTops) {
			rates[name] = bandTops[*i]
		}
	}
	return rates
}

// SpotAdvisor downloads the Spot Advisor file, with the retries of any other
// call. The request carries no credentials.
func (c *Client) SpotAdvisor(ctx context.Context) (*SpotAdvisor, error) {
	started, address := time.Now(), cmp.Or(c.endpoints.SpotAdvisor, query.SpotAdvisorURL)
	ctx, over := c.begin(ctx, call{})
	defer over()
	explain := func(failed *Error) error {
		return fmt.Errorf("downloading %s: %s; endpoints.spot_advisor can name a copy", printable(address), failed.cause())
	}
	defer NoteWait(ctx, func() error { return explain(c.timedOut(progressOf(ctx))) })()
	var advisor *SpotAdvisor
	tries := c.newTries("")
	try := func(ctx context.Context, _ middleware.FinalizeInput) (out middleware.FinalizeOutput, _ middleware.Metadata, err error) {
		err = tries.within(ctx, func(ctx context.Context) error {
			advisor, err = c.downloadAdvisor(ctx, address)
			return err
		})
		return out, middleware.Metadata{}, tries.count(ctx, err)
	}
	retries := retry.NewAttemptMiddleware(c.aws.Retryer(), smithyhttp.RequestCloner)
	if _, _, err := retries.HandleFinalize(ctx, middleware.FinalizeInput{Request: smithyhttp.NewStackRequest()}, middleware.FinalizeHandlerFunc(try)); err != nil {
		return nil, explain(c.fail(ctx, err))
	}
	logListing(ctx, call{action: "the Spot Advisor file"}, 1, len(advisor.Bands), started)
	return advisor, nil
}

// printable returns a URL without its user, query and fragment, since each can hold a token.
func printable(address string) string {
	parts, err := url.Parse(address)
	if err != nil {
		return "the Spot Advisor file"
	}
	return (&url.URL{Scheme: parts.Scheme, Host: parts.Host, Path: parts.Path}).String()
}

func (c *Client) downloadAdvisor(ctx context.Context, address string) (*SpotAdvisor, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	reply, err := c.aws.HTTPClient.Do(request)
	if err != nil {
		// Its own text quotes the whole URL.
		return nil, &smithyhttp.RequestSendError{Err: cmp.Or(errors.Unwrap(err), err)}
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, statusError(reply.StatusCode)
	}
	var advisor SpotAdvisor
	if err := json.UnmarshalRead(io.LimitReader(reply.Body, maxReplyBytes), &advisor); err != nil {
		return nil, brokenReplyError{}
	}
	if len(advisor.Bands) == 0 {
		return nil, errors.New("it is not a Spot Advisor file")
	}
	return &advisor, nil
}

// statusError tells the SDK's retryer the status of a reply.
type statusError int

func (e statusError) Error() string       { return fmt.Sprintf("the reply has HTTP status %d", int(e)) }
func (e statusError) HTTPStatusCode() int { return int(e) }
