// Package awsapi reads facts from AWS: authentication, paging and conversion.
// It is the only package that imports the AWS SDK, and it changes nothing in AWS.
package awsapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
	"github.com/samber/lo"
	"golang.org/x/net/http/httpproxy"
	"golang.org/x/time/rate"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// Client makes the calls. It is safe for concurrent use, and keeps no answers.
type Client struct {
	aws           aws.Config
	endpoints     query.Endpoints
	pricingRegion string
	secrets       *secrets
	policy        retryPolicy
	paces         paces
	clock         clock
	requests      atomic.Int64
	// slowestReply is the longest that a try has taken to succeed.
	slowestReply  atomic.Int64
	signInFailure atomic.Pointer[error]
}

// New resolves a configuration. It makes no request.
func New(ctx context.Context, c query.Connection) (*Client, error) {
	client := &Client{endpoints: c.Endpoints, pricingRegion: c.PricingRegion, secrets: &secrets{}}
	client.paces.limiters, client.clock.local = map[call]*rate.Limiter{}, cmp.Or(c.Now, time.Now())
	if err := checkWebIdentity(c.WebIdentity); err != nil {
		return nil, err
	}
	options, err := client.loadOptions(c)
	if err != nil {
		return nil, err
	}
	if client.aws, err = config.LoadDefaultConfig(ctx, options...); err != nil {
		return nil, err
	}
	client.aws.Region = tidyRegion(client.aws.Region)
	client.policy = newRetryPolicy(c, client.aws)
	retryer := newRetryer(c, client.aws)
	client.aws.Retryer = func() aws.Retryer { return retryer }
	client.aws.RetryMaxAttempts = 0
	client.aws.APIOptions = append(client.aws.APIOptions, client.addSafeguards)
	client.authenticate(c)
	return client, nil
}

// addSafeguards is what every request to AWS goes through.
func (c *Client) addSafeguards(stack *middleware.Stack) error {
	return errors.Join(addWholeReplyCheck(stack), c.addTries(stack))
}

// Requests returns how many requests the client has sent, retries included.
func (c *Client) Requests() int64 { return c.requests.Load() }

// Region returns the configured region, which may be empty.
func (c *Client) Region() string { return c.aws.Region }

// AmbientRegion returns the region of the environment, else of the profile, else
// "". A run without credentials may well lack the profile, so that is no error.
func AmbientRegion(ctx context.Context, c query.Connection) string {
	if env, err := config.NewEnvConfig(); err == nil && env.Region != "" {
		return tidyRegion(env.Region)
	}
	loaded, _ := config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(c.Profile),
		config.WithSharedConfigFiles(c.SharedConfigFiles),
		config.WithSharedCredentialsFiles(c.SharedCredentialsFiles),
		config.WithCredentialsProvider(aws.AnonymousCredentials{}),
		config.WithDefaultsMode(aws.DefaultsModeLegacy),
	)
	return tidyRegion(loaded.Region)
}

func tidyRegion(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func (c *Client) loadOptions(settings query.Connection) ([]func(*config.LoadOptions) error, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(settings.Region),
		config.WithSharedConfigProfile(settings.Profile),
		config.WithSharedConfigFiles(settings.SharedConfigFiles),
		config.WithSharedCredentialsFiles(settings.SharedCredentialsFiles),
		config.WithHTTPClient(newHTTPClient(settings)),
		config.WithAppID("terraform-provider-ec2capacity-" + settings.Version),
		config.WithLogger(logging.Nop{}),
		// The mode "auto" would ask the metadata service while loading.
		config.WithDefaultsMode(aws.DefaultsModeLegacy),
	}
	options = append(options, c.chainOptions()...)
	if settings.WebIdentity != nil {
		// The SDK's own chain is not needed, and fails to load if the environment has the token but not the role.
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	if settings.AccessKey != "" {
		keys := credentials.NewStaticCredentialsProvider(settings.AccessKey, settings.SecretKey, settings.Token)
		options = append(options, config.WithCredentialsProvider(keys))
	}
	if fips := settings.FIPS; fips != nil {
		states := map[bool]aws.FIPSEndpointState{true: aws.FIPSEndpointStateEnabled, false: aws.FIPSEndpointStateDisabled}
		options = append(options, config.WithUseFIPSEndpoint(states[*fips]))
	}
	if dualStack := settings.DualStack; dualStack != nil {
		states := map[bool]aws.DualStackEndpointState{true: aws.DualStackEndpointStateEnabled, false: aws.DualStackEndpointStateDisabled}
		options = append(options, config.WithUseDualStackEndpoint(states[*dualStack]))
	}
	if settings.CABundleFile != "" {
		bundle, err := os.ReadFile(settings.CABundleFile)
		if err != nil {
			return nil, fmt.Errorf("reading custom_ca_bundle: %w", err)
		}
		options = append(options, config.WithCustomCABundle(bytes.NewReader(bundle)))
	}
	return options, nil
}

func newHTTPClient(c query.Connection) *awshttp.BuildableClient {
	proxies := httpproxy.FromEnvironment()
	proxies.HTTPProxy = lo.FromPtrOr(c.HTTPProxy, proxies.HTTPProxy)
	// As in hashicorp/aws, http_proxy alone serves HTTPS too.
	proxies.HTTPSProxy = lo.FromPtrOr(c.HTTPSProxy, cmp.Or(proxies.HTTPSProxy, lo.FromPtr(c.HTTPProxy)))
	proxies.NoProxy = cmp.Or(c.NoProxy, proxies.NoProxy)
	proxyFor := proxies.ProxyFunc()
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		// Types and prices are read a dozen requests at a time, and each keeps its connection.
		t.MaxIdleConnsPerHost = 32
		t.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
	})
}
