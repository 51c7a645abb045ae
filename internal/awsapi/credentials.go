package awsapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

func checkWebIdentity(w *query.WebIdentity) error {
	switch {
	case w == nil:
		return nil
	case w.ARN == "":
		return errors.New("assume_role_with_web_identity needs role_arn, or AWS_ROLE_ARN")
	case w.Token == "" && w.TokenFile == "":
		return errors.New("assume_role_with_web_identity needs web_identity_token, web_identity_token_file or AWS_WEB_IDENTITY_TOKEN_FILE")
	}
	return nil
}

// authenticate layers the configured roles over the SDK's credential chain.
func (c *Client) authenticate(settings query.Connection) {
	c.aws.Credentials = c.guard(c.aws.Credentials, "finding credentials")
	if identity := settings.WebIdentity; identity != nil {
		c.aws.Credentials = c.guard(aws.NewCredentialsCache(c.webIdentity(*identity)), "assuming "+identity.ARN+" with a web identity")
	}
	for _, role := range settings.AssumeRoles {
		c.aws.Credentials = c.guard(aws.NewCredentialsCache(c.assumeRole(role)), "assuming "+role.ARN)
	}
}

func (c *Client) assumeRole(role query.Role) aws.CredentialsProvider {
	return stscreds.NewAssumeRoleProvider(chainCalls{client: c, role: c.sts(c.aws.Region)}, role.ARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = role.SessionName
		o.Duration = role.Duration
		o.ExternalID = lo.EmptyableToPtr(role.ExternalID)
		o.SourceIdentity = lo.EmptyableToPtr(role.SourceIdentity)
		o.Policy = lo.EmptyableToPtr(role.Policy)
		o.PolicyARNs = policyDescriptors(role.PolicyARNs)
		o.TransitiveTagKeys = role.TransitiveTagKeys
		for _, key := range slices.Sorted(maps.Keys(role.Tags)) {
			o.Tags = append(o.Tags, ststypes.Tag{Key: aws.String(key), Value: aws.String(role.Tags[key])})
		}
	})
}

func (c *Client) webIdentity(identity query.WebIdentity) aws.CredentialsProvider {
	token := tokenFunc(func() (text []byte, err error) {
		text = []byte(identity.Token)
		if identity.Token == "" {
			text, err = stscreds.IdentityTokenFile(identity.TokenFile).GetIdentityToken()
		}
		return bytes.TrimSpace(text), err
	})
	return stscreds.NewWebIdentityRoleProvider(chainCalls{client: c}, identity.ARN, token, func(o *stscreds.WebIdentityRoleOptions) {
		o.RoleSessionName = identity.SessionName
		o.Duration = identity.Duration
		o.Policy = lo.EmptyableToPtr(identity.Policy)
		o.PolicyARNs = policyDescriptors(identity.PolicyARNs)
	})
}

type tokenFunc func() ([]byte, error)

func (f tokenFunc) GetIdentityToken() ([]byte, error) { return f() }

func policyDescriptors(arns []string) []ststypes.PolicyDescriptorType {
	var descriptors []ststypes.PolicyDescriptorType
	for _, arn := range arns {
		descriptors = append(descriptors, ststypes.PolicyDescriptorType{Arn: aws.String(arn)})
	}
	return descriptors
}

// guard labels a provider's failures with their step, and notes its secrets so
// that they can be kept out of errors.
func (c *Client) guard(provider aws.CredentialsProvider, step string) aws.CredentialsProvider {
	return aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		progressOf(ctx).signInStep.Store(&step)
		found, err := provider.Retrieve(ctx)
		if err == nil {
			progressOf(ctx).signInStep.Store(nil)
			c.secrets.add(found.SecretAccessKey, found.SessionToken)
			return found, nil
		}
		if earlier, ok := errors.AsType[*credentialsError](err); ok {
			return found, earlier
		}
		if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
			// The SDK's text quotes the process's output.
			err = errors.New("the profile's credential_process failed, or did not print valid credentials")
		}
		return found, &credentialsError{step, err}
	})
}

// credentialsError does not unwrap, so that its cause is never taken for the failure of the call that waited.
type credentialsError struct {
	step  string
	cause error
}

func (e *credentialsError) Error() string { return fmt.Sprintf("%s: %v", e.step, e.cause) }

// RetryableError stops the SDK from repeating a look-up that has had its own retries.
func (*credentialsError) RetryableError() bool { return false }

// secrets holds the credentials in use, since AWS and proxies can quote a request back.
type secrets struct{ known sync.Map }

func (s *secrets) add(values ...string) {
	for _, value := range values {
		// Shorter ones are placeholders such as "test", which would garble ordinary words.
		if len(value) >= 8 {
			s.known.Store(value, true)
		}
	}
}

func (s *secrets) redact(text string) string {
	for secret := range s.known.Range {
		text = strings.ReplaceAll(text, fmt.Sprint(secret), "[redacted]")
	}
	return text
}

// AccountID returns the account that the credentials belong to.
func (c *Client) AccountID(ctx context.Context, region string) (string, error) {
	ctx, over := c.begin(ctx, call{"sts:GetCallerIdentity", region})
	defer over()
	out, err := c.sts(region).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", c.fail(ctx, err)
	}
	return aws.ToString(out.Account), nil
}
