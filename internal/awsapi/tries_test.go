package awsapi

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssooidc"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

const never = 24 * time.Hour

// scriptedTry is how long a try takes, and its status.
type scriptedTry struct {
	takes  time.Duration
	status int
}

// scriptedClient opens no connection, so it can run on synctest's clock. The last try
// of the script stands for all later ones. It also returns when each try began.
func scriptedClient(t *testing.T, maxRetries int64, body string, script ...scriptedTry) (*Client, *[]time.Duration) {
	t.Helper()
	client := lo.Must(New(t.Context(), query.Connection{
		Region: "us-east-1", AccessKey: "made-up", SecretKey: "made-up", MaxRetries: &maxRetries, MaxBackoff: time.Nanosecond,
		SharedConfigFiles: []string{os.DevNull}, SharedCredentialsFiles: []string{os.DevNull},
	}))
	var mutex sync.Mutex
	var began []time.Duration
	started := time.Now()
	client.aws.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
		mutex.Lock()
		try := script[min(len(began), len(script)-1)]
		began = append(began, time.Since(started))
		mutex.Unlock()
		select {
		case <-time.After(try.takes):
			return &http.Response{StatusCode: try.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
		case <-r.Context().Done():
			return nil, r.Context().Err()
		}
	})
	return client, &began
}

const noSubnets = "<DescribeSubnetsResponse><subnetSet/></DescribeSubnetsResponse>"

func TestTries(t *testing.T) {
	const second = time.Second
	quick, slow, dead, failed := scriptedTry{second, 200}, scriptedTry{50 * second, 200}, scriptedTry{never, 200}, scriptedTry{second, 500}
	for name, test := range map[string]struct {
		maxRetries int64
		script     []scriptedTry
		wantTries  int
		wantAfter  time.Duration
	}{
		"a quick reply":                     {25, []scriptedTry{quick}, 1, second},
		"a dead connection costs one try":   {25, []scriptedTry{dead, quick}, 2, 16 * second},
		"a slow reply arrives in the end":   {25, []scriptedTry{slow}, 3, (15 + 30 + 50) * second},
		"without retries there is no limit": {0, []scriptedTry{slow}, 1, 50 * second},
		"an ended try uses up no retry":     {1, []scriptedTry{slow, failed, slow}, 3, (15 + 1 + 50) * second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, began := scriptedClient(t, test.maxRetries, noSubnets, test.script...)
				started := time.Now()
				_, err := client.Subnets(t.Context(), "us-east-1")
				if took := time.Since(started).Round(second); err != nil || len(*began) != test.wantTries || took != test.wantAfter {
					t.Errorf("%d tries in %s, and %v; want %d in %s", len(*began), took, err, test.wantTries, test.wantAfter)
				}
			})
		})
	}
}

func TestTries_slowReplyLengthensTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, began := scriptedClient(t, 25, noSubnets, scriptedTry{20 * time.Second, 200})
		for range 3 {
			lo.Must(client.Subnets(t.Context(), "us-east-1"))
		}
		if len(*began) != 4 {
			t.Errorf("tries began at %v; want only the first request sent twice", *began)
		}
	})
}

func TestTries_slowSSOTokenIsNotAskedForTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, began := scriptedClient(t, 25, `{"accessToken":"made-up"}`, scriptedTry{time.Minute, 200})
		word := aws.String("made-up")
		_, err := ssooidc.NewFromConfig(client.aws).CreateToken(t.Context(), &ssooidc.CreateTokenInput{ClientId: word, ClientSecret: word, GrantType: word})
		if err != nil || len(*began) != 1 {
			t.Errorf("tries began at %v, and the call ended with %v", *began, err)
		}
	})
}

func TestTries_everyTryKeepsToThePace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const requests = 100
		client, began := scriptedClient(t, 25, "", scriptedTry{never, 200})
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		var group sync.WaitGroup
		for range requests {
			group.Go(func() { _, _ = client.OnDemandPrices(ctx, "us-east-1", capacity.Linux, capacity.DefaultTenancy) })
		}
		group.Wait()
		if len(*began) < 2*requests {
			t.Fatalf("only %d tries", len(*began))
		}
		// The Pricing API takes a burst of 10, and then 5 a second.
		for i, at := range (*began)[15:] {
			if apart := at - (*began)[i]; apart < time.Second {
				t.Fatalf("16 tries within %s", apart)
			}
		}
	})
}
