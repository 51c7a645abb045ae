package awsapi

import (
	"cmp"
	"context"
	"net/http"
	"sync/atomic"
	"time"

	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/samber/lo"
)

const (
	// clockTolerance is how far the local clock may be from AWS's before a request
	// is made again. Requests reach back this much further, so that it hides no record.
	clockTolerance = time.Minute
	// signingTolerance is a little under the five minutes that the strictest services allow a signature.
	signingTolerance = 4 * time.Minute
)

// clock is the run's one reading of the time.
type clock struct {
	local time.Time
	// aws is from the first reply that succeeded. refused is from the first error, which a gateway may have sent.
	aws, refused atomic.Pointer[time.Time]
}

// Now returns the time of AWS's first whole reply, or else of its first error, or the local time until there is one.
func (c *Client) Now() time.Time {
	return *cmp.Or(c.clock.aws.Load(), c.clock.refused.Load(), &c.clock.local)
}

// read takes the time from a reply, if that is AWS's own and not a proxy's. It
// returns the try's error, marked for another try if only a wrong clock caused it.
func (c *clock) read(request *smithyhttp.Request, reply *smithyhttp.Response, err error) error {
	code := codeOf(err)
	if request == nil || reply == nil || (err != nil && code == "") {
		return err
	}
	now, undated := http.ParseTime(reply.Header.Get("Date"))
	if undated != nil {
		return err
	}
	lo.Ternary(err == nil, &c.aws, &c.refused).CompareAndSwap(nil, &now)
	// The SDK signs the next try by the reply's time, but does not retry this code by itself.
	signed, unsigned := time.Parse("20060102T150405Z", request.Header.Get("X-Amz-Date"))
	if code == "RequestExpired" && unsigned == nil && signed.Sub(now).Abs() > signingTolerance {
		return retryable{err, true}
	}
	return err
}

// byAWSClock is for a listing whose request holds the time, and that may be the
// run's first. If its first reply shows the local clock to be wrong, it starts again.
func byAWSClock[Row any](c *Client, newChain func(now time.Time) chain[Row]) chain[Row] {
	var now time.Time
	var fetch chain[Row]
	return func(ctx context.Context, token *string) (page[Row], error) {
		if token == nil {
			now = c.Now()
			fetch = newChain(now)
		}
		p, err := fetch(ctx, token)
		if token == nil && c.Now().Sub(now).Abs() > clockTolerance {
			fetch = newChain(c.Now())
			return fetch(ctx, nil)
		}
		return p, err
	}
}
