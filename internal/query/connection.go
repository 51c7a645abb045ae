package query

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Connection says how to reach AWS. Whatever is unset comes from the SDK's
// environment variables and shared files.
type Connection struct {
	Region, Profile             string
	AccessKey, SecretKey, Token string
	SharedConfigFiles           []string
	SharedCredentialsFiles      []string
	WebIdentity                 *WebIdentity
	// AssumeRoles are assumed in order, each with the credentials of the one before.
	AssumeRoles []Role

	// MaxRetries is nil for the default, under which throttling is waited out.
	MaxRetries *int64
	// RetryMode is standard or adaptive.
	RetryMode    string
	CABundleFile string
	// HTTPProxy and HTTPSProxy are nil to follow the environment, and empty for no proxy.
	HTTPProxy, HTTPSProxy *string
	NoProxy               string
	FIPS, DualStack       *bool
	Endpoints             Endpoints
	PricingRegion         string

	// No argument sets the fields below. They belong to the run.

	// Now is the local time, which counts until AWS has given its own.
	Now time.Time
	// ReadTimeout is how long the caller will wait, from which it follows how long a try may take.
	ReadTimeout time.Duration
	// MaxBackoff is the longest wait before a retry, and 0 for the default.
	MaxBackoff time.Duration
	// Version is the provider's, for the user agent.
	Version string
}

// Role is an IAM role to assume.
type Role struct {
	ARN, SessionName, ExternalID, SourceIdentity, Policy string
	Duration                                             time.Duration
	PolicyARNs, TransitiveTagKeys                        []string
	Tags                                                 map[string]string
}

// WebIdentity is a role to assume with an OIDC token, given as text or as a file.
type WebIdentity struct {
	Role
	Token, TokenFile string
}

// Endpoints holds URLs that replace AWS's own.
type Endpoints struct {
	EC2, Pricing, EKS, AutoScaling, STS, CloudTrail, ServiceQuotas, SavingsPlans, SpotAdvisor string
}

// The defaults that the manual states.
const (
	// DefaultMaxRetries is the same as in hashicorp/aws.
	DefaultMaxRetries = 25
	SpotAdvisorURL    = "https://spot-bid-advisor.s3.amazonaws.com/spot-advisor-data.json"
)

var retryModes = capacity.Vocabulary[string]{Words: []string{"standard", "adaptive"}}

var (
	setting      = textOrEmpty(verbatim)
	secret       = setting.sensitive()
	pathSetting  = textOrEmpty(parsePath)
	optionalFlag = converted(trueOrFalse, lo.ToPtr[bool])
	// proxyURL tells "" from unset: as in hashicorp/aws, it turns off the environment's proxy.
	proxyURL = kindOf(TextForm, func(in input) (*string, bool) {
		url, _ := textOrEmpty(urlWith("http", "https", "socks5")).read(in)
		return &url, !in.isNull()
	}).sensitive()
)

func awsArguments() []argument[Connection] {
	type c = *Connection
	region, paths := textOrEmpty(capacity.ParseRegion), nonEmptyList(textOf(parsePath))
	return []argument[Connection]{
		argumentOf("region", region, "Region to read. Default: `AWS_REGION`, else the profile's.", func(c c) *string { return &c.Region }),
		argumentOf("pricing_region", region, "Where to call the Pricing API, if your policies block the usual region. Default: the partition's nearest.", func(c c) *string { return &c.PricingRegion }),
		argumentOf("profile", setting, "Profile in the shared AWS files. Default: `AWS_PROFILE`.", func(c c) *string { return &c.Profile }),
		argumentOf("access_key", secret, "Access key ID; needs `secret_key`.", func(c c) *string { return &c.AccessKey }),
		argumentOf("secret_key", secret, "Secret access key; needs `access_key`.", func(c c) *string { return &c.SecretKey }),
		argumentOf("token", secret, "Session token of temporary keys. Default: none.", func(c c) *string { return &c.Token }),
		argumentOf("shared_config_files", paths, "Paths of shared config files. Default: `AWS_CONFIG_FILE`, else `~/.aws/config`.",
			func(c c) *[]string { return &c.SharedConfigFiles }),
		argumentOf("shared_credentials_files", paths, "Paths of shared credentials files. Default: `AWS_SHARED_CREDENTIALS_FILE`, else `~/.aws/credentials`.",
			func(c c) *[]string { return &c.SharedCredentialsFiles }),
		argumentOf("max_retries", converted(wholeBetween[int64](0, MaxEntries), lo.ToPtr[int64]),
			fmt.Sprintf("How often a request is repeated. Default: from `AWS_MAX_ATTEMPTS`; "+
				"else a failure is repeated %d times, and throttling is waited out until `read_timeout`.", DefaultMaxRetries),
			func(c c) **int64 { return &c.MaxRetries }),
		argumentOf("retry_mode", textOrEmpty(retryModes.Parse), "`standard` or `adaptive`. Default: `AWS_RETRY_MODE`, else `standard`.", func(c c) *string { return &c.RetryMode }),
		argumentOf("custom_ca_bundle", pathSetting, "Path of a PEM file of certificate authorities to trust. Default: `AWS_CA_BUNDLE`, else the system's.",
			func(c c) *string { return &c.CABundleFile }),
		argumentOf("http_proxy", proxyURL, "Proxy for HTTP, and for HTTPS if that has none; `\"\"` for none. Default: `HTTP_PROXY`.",
			func(c c) **string { return &c.HTTPProxy }),
		argumentOf("https_proxy", proxyURL, "Proxy for HTTPS; `\"\"` for none. Default: `HTTPS_PROXY`.", func(c c) **string { return &c.HTTPSProxy }),
		argumentOf("no_proxy", setting, "Comma-separated hosts to reach without a proxy. Default: `NO_PROXY`.", func(c c) *string { return &c.NoProxy }),
		argumentOf("use_fips_endpoint", optionalFlag, "Use FIPS endpoints for every service without a URL of its own. Prices, Savings Plans and quotas have none: see `endpoints`. Default: `AWS_USE_FIPS_ENDPOINT`.",
			func(c c) **bool { return &c.FIPS }),
		argumentOf("use_dualstack_endpoint", optionalFlag, "Use dual-stack endpoints for every service without a URL of its own. Default: `AWS_USE_DUALSTACK_ENDPOINT`.",
			func(c c) **bool { return &c.DualStack }),
		argumentOf("assume_role", blocksOf(roleBlock(), func(r *Role) bool { return r.ARN != "" }), "A role to assume. Several form a chain.",
			func(c c) *[]Role { return &c.AssumeRoles }),
		argumentOf("assume_role_with_web_identity", blockOf(webIdentityBlock(), nil), "A role to assume with an OpenID Connect token.",
			func(c c) **WebIdentity { return &c.WebIdentity }),
		argumentWith("endpoints", blockOf(endpointsBlock(), nil), "URLs that replace AWS's own. Default: `AWS_ENDPOINT_URL` and the SDK's other settings.", func(c c, e *Endpoints) { c.Endpoints = *e }),
	}
}

func sessionArguments(withoutARN string) []argument[Role] {
	type r = *Role
	return []argument[Role]{
		argumentOf("role_arn", textOrEmpty(parseARN), "ARN of the role. "+withoutARN, func(r r) *string { return &r.ARN }),
		argumentOf("session_name", setting, "Name of the session.", func(r r) *string { return &r.SessionName }),
		argumentOf("duration", textOrEmpty(durationUpTo(12*time.Hour)), "Length of the session, such as `1h`; at most `12h`.",
			func(r r) *time.Duration { return &r.Duration }),
		argumentOf("policy", setting, "IAM policy, in JSON, that narrows the session. Default: none.", func(r r) *string { return &r.Policy }),
		argumentOf("policy_arns", optionalList(textOf(parseARN)), "Managed policies that narrow the session. Default: none.", func(r r) *[]string { return &r.PolicyARNs }),
	}
}

func roleBlock() Arguments[Role] {
	type r = *Role
	return Arguments[Role]{arguments: append(sessionArguments("Without it the block is ignored."),
		argumentOf("external_id", setting, "External ID that the role's trust policy asks for. Default: none.", func(r r) *string { return &r.ExternalID }),
		argumentOf("source_identity", setting, "Source identity of the session. Default: none.", func(r r) *string { return &r.SourceIdentity }),
		argumentOf("tags", tagMap, "Session tags. Default: none.", func(r r) *map[string]string { return &r.Tags }),
		argumentOf("transitive_tag_keys", optionalList(textOf(verbatim)), "Session tags that pass on to later roles. Default: none.",
			func(r r) *[]string { return &r.TransitiveTagKeys }),
	)}
}

// webIdentityBlock leaves a missing role or token to fail when it is used, as
// `terraform validate` may run without the environment that supplies them.
func webIdentityBlock() Arguments[WebIdentity] {
	type w = *WebIdentity
	return Arguments[WebIdentity]{
		arguments: append(partOf(sessionArguments("Default: `AWS_ROLE_ARN`."), func(w w) *Role { return &w.Role }),
			argumentOf("web_identity_token", secret, "The token itself.", func(w w) *string { return &w.Token }),
			argumentOf("web_identity_token_file", pathSetting, "Path of a file that holds the token. Default: `AWS_WEB_IDENTITY_TOKEN_FILE`.",
				func(w w) *string { return &w.TokenFile }),
		),
		check: func(b block, w w) {
			if w.Token != "" && w.TokenFile != "" {
				b.refuse("web_identity_token", "give the token or web_identity_token_file, not both")
			}
			w.ARN = cmp.Or(w.ARN, os.Getenv("AWS_ROLE_ARN"))
			w.SessionName = cmp.Or(w.SessionName, os.Getenv("AWS_ROLE_SESSION_NAME"))
			w.TokenFile = cmp.Or(w.TokenFile, os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"))
		},
	}
}

func endpointsBlock() Arguments[Endpoints] {
	type e = *Endpoints
	url := textOrEmpty(urlWith("http", "https"))
	endpoint := func(name, service string, field func(e) *string) argument[Endpoints] {
		return argumentOf(name, url, "URL of "+service+".", field)
	}
	return Arguments[Endpoints]{arguments: []argument[Endpoints]{
		endpoint("ec2", "EC2", func(e e) *string { return &e.EC2 }),
		endpoint("pricing", "the Pricing API", func(e e) *string { return &e.Pricing }),
		endpoint("eks", "EKS", func(e e) *string { return &e.EKS }),
		endpoint("autoscaling", "Auto Scaling", func(e e) *string { return &e.AutoScaling }),
		endpoint("sts", "STS", func(e e) *string { return &e.STS }),
		endpoint("cloudtrail", "CloudTrail", func(e e) *string { return &e.CloudTrail }),
		endpoint("servicequotas", "Service Quotas", func(e e) *string { return &e.ServiceQuotas }),
		endpoint("savingsplans", "Savings Plans", func(e e) *string { return &e.SavingsPlans }),
		argumentOf("spot_advisor", url, "URL of the Spot Advisor's public file, to which no other endpoint setting applies. Default: `"+SpotAdvisorURL+"`.",
			func(e e) *string { return &e.SpotAdvisor }),
	}}
}
