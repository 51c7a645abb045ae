package awsapi

import (
	"cmp"
	"context"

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
			o.ClientOptions = append(o.ClientOptions, func(o *ssooidc.Options) { o.BaseEndpoint = cmp.Or(o.BaseEndpoint, c.aws.BaseEndpoint) })
		}),
	}
}

// chainCalls settles each call's endpoint when it is made, after the configuration has loaded.
type chainCalls struct {
	client *Client
	role   stscreds.AssumeRoleAPIClient
	sso    ssocreds.GetRoleCredentialsAPIClient
}

func (c chainCalls) AssumeRole(ctx context.Context, in *sts.AssumeRoleInput, options ...func(*sts.Options)) (*sts.AssumeRoleOutput, error) {
	return c.role.AssumeRole(ctx, in, append(options, c.client.stsOptions(c.client.Region()))...)
}

func (c chainCalls) AssumeRoleWithWebIdentity(ctx context.Context, in *sts.AssumeRoleWithWebIdentityInput, options ...func(*sts.Options)) (*sts.AssumeRoleWithWebIdentityOutput, error) {
	c.client.secrets.add(*in.WebIdentityToken)
	return c.client.sts(c.client.Region()).AssumeRoleWithWebIdentity(ctx, in, options...)
}

func (c chainCalls) GetRoleCredentials(ctx context.Context, in *sso.GetRoleCredentialsInput, options ...func(*sso.Options)) (*sso.GetRoleCredentialsOutput, error) {
	c.client.secrets.add(*in.AccessToken)
	return c.sso.GetRoleCredentials(ctx, in, append(options, func(o *sso.Options) { o.BaseEndpoint = cmp.Or(o.BaseEndpoint, c.client.aws.BaseEndpoint) })...)
}
