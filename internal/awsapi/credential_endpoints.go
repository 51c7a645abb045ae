package awsapi

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sso"
	"github.com/aws/aws-sdk-go-v2/service/ssooidc"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// chainOptions sends the SDK's own credential calls to the configured endpoints.
// The SDK builds those clients before it reads AWS_ENDPOINT_URL or any service
// options, so a profile's role would otherwise always go to the public STS.
func (c *Client) chainOptions() []func(*config.LoadOptions) error {
	return []func(*config.LoadOptions) error{
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			o.Client = chainCalls{client: c, role: o.Client}
		}),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			o.Client = chainCalls{client: c}
		}),
		config.WithSSOProviderOptions(func(o *ssocreds.Options) {
			o.Client = chainCalls{client: c, sso: o.Client}
		}),
		config.WithSSOTokenProviderOptions(func(o *ssocreds.SSOTokenProviderOptions) {
			o.ClientOptions = append(o.ClientOptions, func(o *ssooidc.Options) {
				o.BaseEndpoint, o.APIOptions = cmp.Or(o.BaseEndpoint, c.aws.BaseEndpoint), slices.Clone(c.aws.APIOptions)
			})
		}),
	}
}

// chainCalls settles each call's endpoint and safeguards when it is made, after the configuration has loaded.
type chainCalls struct {
	client *Client
	role   stscreds.AssumeRoleAPIClient
	sso    ssocreds.GetRoleCredentialsAPIClient
}

// stsRegion is the provider's region, or else that of the call which needs the
// credentials. STS's global endpoint issues tokens that opt-in regions refuse.
func (c chainCalls) stsRegion(ctx context.Context) string {
	return cmp.Or(c.client.Region(), progressOf(ctx).region)
}

// signingIn notes failures on the client, since one look-up serves every call that waits for credentials.
func (c chainCalls) signingIn(ctx context.Context) context.Context {
	return context.WithValue(ctx, progressKey{}, &progress{call: progressOf(ctx).call, lastFailure: &c.client.signInFailure})
}

func (c chainCalls) AssumeRole(ctx context.Context, in *sts.AssumeRoleInput, options ...func(*sts.Options)) (*sts.AssumeRoleOutput, error) {
	return c.role.AssumeRole(c.signingIn(ctx), in, append(options, c.client.stsOptions(c.stsRegion(ctx)))...)
}

func (c chainCalls) AssumeRoleWithWebIdentity(ctx context.Context, in *sts.AssumeRoleWithWebIdentityInput, options ...func(*sts.Options)) (*sts.AssumeRoleWithWebIdentityOutput, error) {
	c.client.secrets.add(*in.WebIdentityToken)
	// The SDK's option makes a refused token always worth another try, and its retryer has no limit.
	bounded := func(o *sts.Options) { o.Retryer = boundedRetryer{o.Retryer} }
	return c.client.sts(c.stsRegion(ctx)).AssumeRoleWithWebIdentity(c.signingIn(ctx), in, append(options, bounded)...)
}

func (c chainCalls) GetRoleCredentials(ctx context.Context, in *sso.GetRoleCredentialsInput, options ...func(*sso.Options)) (*sso.GetRoleCredentialsOutput, error) {
	c.client.secrets.add(*in.AccessToken)
	return c.sso.GetRoleCredentials(c.signingIn(ctx), in, append(options, func(o *sso.Options) {
		o.BaseEndpoint, o.APIOptions = cmp.Or(o.BaseEndpoint, c.client.aws.BaseEndpoint), slices.Clone(c.client.aws.APIOptions)
	})...)
}
