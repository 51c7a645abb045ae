package provider

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
)

const defaultReadTimeout = 2 * time.Minute

var retryModes = capacity.Vocabulary[string]{Words: []string{"standard", "adaptive"}}

// settings is the provider block, decoded.
type settings struct {
	aws         awsapi.Config
	inventory   inventory.Options
	offline     bool
	readTimeout time.Duration
}

var (
	setting      = textOrEmpty(verbatim)
	secret       = setting.sensitive()
	pathSetting  = textOrEmpty(parsePath)
	optionalFlag = converted(trueOrFalse, lo.ToPtr[bool])
	// proxyURL tells "" from unset: as in hashicorp/aws, it turns off the environment's proxy.
	proxyURL = kindOf(textForm, func(in input) (*string, bool) {
		url, _ := textOrEmpty(urlWith("http", "https", "socks5")).read(in)
		return &url, !in.IsNull()
	}).sensitive()
)

func settingsBody() body[settings] {
	type s = *settings
	return body[settings]{
		arguments: append(partOf(awsArguments(), func(s s) *awsapi.Config { return &s.aws }),
			argumentOf("allowed_account_ids", nonEmptyList(textOf(parseAccountID)), "Accounts that may be read; credentials of any other are an error. Default: any.",
				func(s s) *[]string { return &s.inventory.AllowedAccountIDs }),
			argumentOf("offline", trueOrFalse, "Answer from the snapshot, with no network and no credentials. Whatever needs the account is an error. Default: false.",
				func(s s) *bool { return &s.offline }),
			argumentOf("snapshot_file", pathSetting, "Path of a file from `terraform-provider-ec2capacity snapshot`, for `offline` and `on_demand_prices = \"snapshot\"`. "+
				"Default: the built-in catalog, which has no spot prices and knows zones by ID only.",
				func(s s) *string { return &s.inventory.SnapshotFile }),
			argumentOf("on_demand_prices", textOrEmpty(inventory.PriceSources.Parse),
				"Where on-demand prices come from: `api` or `snapshot`. Default: `api`, or `snapshot` where the partition has no Pricing API.",
				func(s s) *inventory.PriceSource { return &s.inventory.OnDemandPrices }),
			argumentOf("read_timeout", textOrEmpty(durationUpTo(24*time.Hour)), "Bound on one read of a data source, retries included, such as `30s`. Default: `2m`.",
				func(s s) *time.Duration { return &s.readTimeout }),
		),
		finish: func(b block, s s) {
			s.readTimeout = cmp.Or(s.readTimeout, defaultReadTimeout)
			if s.offline && s.inventory.OnDemandPrices == inventory.FromAPI {
				b.refuse("on_demand_prices", "the Pricing API cannot be used with offline = true")
			}
			if key := s.aws.AccessKey; b.known("access_key", "secret_key") && ((key == "") != (s.aws.SecretKey == "") || (s.aws.Token != "" && key == "")) {
				b.refuse("access_key", "access_key and secret_key go together, and token needs both")
			}
		},
	}
}

func awsArguments() []argument[awsapi.Config] {
	type c = *awsapi.Config
	region, paths := textOrEmpty(capacity.ParseRegion), nonEmptyList(textOf(parsePath))
	return []argument[awsapi.Config]{
		argumentOf("region", region, "Region to read. Default: `AWS_REGION`, else the profile's.", func(c c) *string { return &c.Region }),
		argumentOf("pricing_region", region, "Region in which to call the Pricing API. Default: the partition's nearest.", func(c c) *string { return &c.PricingRegion }),
		argumentOf("profile", setting, "Profile in the shared AWS files, SSO profiles included. Default: `AWS_PROFILE`.", func(c c) *string { return &c.Profile }),
		argumentOf("access_key", secret, "Access key ID; needs `secret_key`. Default: the SDK's credential chain.", func(c c) *string { return &c.AccessKey }),
		argumentOf("secret_key", secret, "Secret access key; needs `access_key`. Default: the SDK's credential chain.", func(c c) *string { return &c.SecretKey }),
		argumentOf("token", secret, "Session token of temporary keys. Default: none.", func(c c) *string { return &c.Token }),
		argumentOf("shared_config_files", paths, "Paths of shared config files. Default: `AWS_CONFIG_FILE`, else `~/.aws/config`.",
			func(c c) *[]string { return &c.SharedConfigFiles }),
		argumentOf("shared_credentials_files", paths, "Paths of shared credentials files. Default: `AWS_SHARED_CREDENTIALS_FILE`, else `~/.aws/credentials`.",
			func(c c) *[]string { return &c.SharedCredentialsFiles }),
		argumentOf("max_retries", converted(wholeBetween[int64](0, maxEntries), lo.ToPtr[int64]),
			fmt.Sprintf("How often a throttled or failed request is repeated. Default: from `AWS_MAX_ATTEMPTS`; "+
				"else a failure is repeated %d times, and throttling is waited out until `read_timeout`.", awsapi.DefaultMaxRetries),
			func(c c) **int64 { return &c.MaxRetries }),
		argumentOf("retry_mode", textOrEmpty(retryModes.Parse), "`standard` or `adaptive`. Default: `AWS_RETRY_MODE`, else `standard`.", func(c c) *string { return &c.RetryMode }),
		argumentOf("custom_ca_bundle", pathSetting, "Path of a PEM file of certificate authorities to trust. Default: `AWS_CA_BUNDLE`, else the system's.",
			func(c c) *string { return &c.CABundleFile }),
		argumentOf("http_proxy", proxyURL, "URL of a proxy for HTTP, and for HTTPS too unless one is set for that; `\"\"` for none, which leaves `HTTPS_PROXY` in force. Default: `HTTP_PROXY`.",
			func(c c) **string { return &c.HTTPProxy }),
		argumentOf("https_proxy", proxyURL, "URL of a proxy for HTTPS; `\"\"` for none. Default: `HTTPS_PROXY`.", func(c c) **string { return &c.HTTPSProxy }),
		argumentOf("no_proxy", setting, "Comma-separated hosts to reach without a proxy. Default: `NO_PROXY`.", func(c c) *string { return &c.NoProxy }),
		argumentOf("use_fips_endpoint", optionalFlag,
			"Use FIPS endpoints, for every service without a URL of its own. AWS lists none for the Pricing API or for Service Quotas, and the provider does not fall back: "+
				"also set `on_demand_prices = \"snapshot\"` or `endpoints.pricing`, and for `check_quotas` set `endpoints.servicequotas`. Default: `AWS_USE_FIPS_ENDPOINT`, else false.",
			func(c c) **bool { return &c.FIPS }),
		argumentOf("use_dualstack_endpoint", optionalFlag, "Use dual-stack endpoints, for every service without a URL of its own. Default: `AWS_USE_DUALSTACK_ENDPOINT`, else false.",
			func(c c) **bool { return &c.DualStack }),
		argumentOf("assume_role", blocksOf(roleBody(), func(r *awsapi.Role) bool { return r.ARN != "" }), "A role to assume. Several blocks form a chain, in their order.",
			func(c c) *[]awsapi.Role { return &c.AssumeRoles }),
		argumentOf("assume_role_with_web_identity", blockOf(webIdentityBody(), nil), "A role to assume with an OpenID Connect token, before any `assume_role`.",
			func(c c) **awsapi.WebIdentity { return &c.WebIdentity }),
		argumentWith("endpoints", blockOf(endpointsBody(), nil), "URLs that replace AWS's own.", func(c c, e *awsapi.Endpoints) { c.Endpoints = *e }),
	}
}

func sessionArguments(withoutARN string) []argument[awsapi.Role] {
	type r = *awsapi.Role
	return []argument[awsapi.Role]{
		argumentOf("role_arn", textOrEmpty(parseARN), "ARN of the role. "+withoutARN, func(r r) *string { return &r.ARN }),
		argumentOf("session_name", setting, "Name of the session. Default: a generated one.", func(r r) *string { return &r.SessionName }),
		argumentOf("duration", textOrEmpty(durationUpTo(12*time.Hour)), "Length of the session, such as `1h`; at most `12h`. Default: the SDK's.",
			func(r r) *time.Duration { return &r.Duration }),
		argumentOf("policy", setting, "IAM policy, in JSON, that narrows the session. Default: none.", func(r r) *string { return &r.Policy }),
		argumentOf("policy_arns", optionalList(textOf(parseARN)), "Managed policies that narrow the session. Default: none.", func(r r) *[]string { return &r.PolicyARNs }),
	}
}

func roleBody() body[awsapi.Role] {
	type r = *awsapi.Role
	return body[awsapi.Role]{arguments: append(sessionArguments("Without it the block is ignored."),
		argumentOf("external_id", setting, "External ID that the role's trust policy asks for. Default: none.", func(r r) *string { return &r.ExternalID }),
		argumentOf("source_identity", setting, "Source identity of the session. Default: none.", func(r r) *string { return &r.SourceIdentity }),
		argumentOf("tags", tagMap, "Session tags. Default: none.", func(r r) *map[string]string { return &r.Tags }),
		argumentOf("transitive_tag_keys", optionalList(textOf(verbatim)), "Keys of the session tags that pass on to later roles. Default: none.",
			func(r r) *[]string { return &r.TransitiveTagKeys }),
	)}
}

// webIdentityBody leaves a missing role or token to fail when it is used, as
// `terraform validate` may run without the environment that supplies them.
func webIdentityBody() body[awsapi.WebIdentity] {
	type w = *awsapi.WebIdentity
	return body[awsapi.WebIdentity]{
		arguments: append(partOf(sessionArguments("Default: `AWS_ROLE_ARN`."), func(w w) *awsapi.Role { return &w.Role }),
			argumentOf("web_identity_token", secret, "The token. Default: the content of `web_identity_token_file`.", func(w w) *string { return &w.Token }),
			argumentOf("web_identity_token_file", pathSetting, "Path of a file that holds the token. Default: `AWS_WEB_IDENTITY_TOKEN_FILE`.",
				func(w w) *string { return &w.TokenFile }),
		),
		finish: func(b block, w w) {
			if w.Token != "" && w.TokenFile != "" {
				b.refuse("web_identity_token", "give the token or web_identity_token_file, not both")
			}
			w.ARN = cmp.Or(w.ARN, os.Getenv("AWS_ROLE_ARN"))
			w.SessionName = cmp.Or(w.SessionName, os.Getenv("AWS_ROLE_SESSION_NAME"))
			w.TokenFile = cmp.Or(w.TokenFile, os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"))
		},
	}
}

func endpointsBody() body[awsapi.Endpoints] {
	type e = *awsapi.Endpoints
	url := textOrEmpty(urlWith("http", "https"))
	endpoint := func(name, service string, field func(e) *string) argument[awsapi.Endpoints] {
		return argumentOf(name, url, "URL of "+service+". Default: `AWS_ENDPOINT_URL` and the SDK's other settings, else AWS's own.", field)
	}
	return body[awsapi.Endpoints]{arguments: []argument[awsapi.Endpoints]{
		endpoint("ec2", "EC2", func(e e) *string { return &e.EC2 }),
		endpoint("pricing", "the Pricing API", func(e e) *string { return &e.Pricing }),
		endpoint("eks", "EKS", func(e e) *string { return &e.EKS }),
		endpoint("autoscaling", "Auto Scaling", func(e e) *string { return &e.AutoScaling }),
		endpoint("sts", "STS", func(e e) *string { return &e.STS }),
		endpoint("cloudtrail", "CloudTrail", func(e e) *string { return &e.CloudTrail }),
		endpoint("servicequotas", "Service Quotas", func(e e) *string { return &e.ServiceQuotas }),
		argumentOf("spot_advisor", url, "Whole URL of the Spot Advisor file. `AWS_ENDPOINT_URL` does not apply. Default: `"+awsapi.SpotAdvisorURL+"`.",
			func(e e) *string { return &e.SpotAdvisor }),
	}}
}
