package provider

import (
	"cmp"
	"os"
	"time"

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

func decodeSettings(a arguments) settings {
	s := settings{
		aws: decodeAWS(a),
		inventory: inventory.Options{
			SnapshotFile:      parsedUnlessEmpty(a, "snapshot_file", parsePath),
			OnDemandPrices:    parsedUnlessEmpty(a, "on_demand_prices", inventory.PriceSources.Parse),
			AllowedAccountIDs: parsedList(a, "allowed_account_ids", parseAccountID),
		},
		offline:     a.flag("offline"),
		readTimeout: parsedUnlessEmpty(a, "read_timeout", durationUpTo(24*time.Hour)),
	}
	if s.offline && s.inventory.OnDemandPrices == inventory.FromAPI {
		a.refuse("on_demand_prices", "the Pricing API cannot be used with offline = true")
	}
	return s
}

func decodeAWS(a arguments) awsapi.Config {
	proxy := urlWith("http", "https", "socks5")
	config := awsapi.Config{
		Region:                 parsedUnlessEmpty(a, "region", capacity.ParseRegion),
		PricingRegion:          parsedUnlessEmpty(a, "pricing_region", capacity.ParseRegion),
		Profile:                a.setting("profile"),
		AccessKey:              a.setting("access_key"),
		SecretKey:              a.setting("secret_key"),
		Token:                  a.setting("token"),
		SharedConfigFiles:      parsedList(a, "shared_config_files", parsePath),
		SharedCredentialsFiles: parsedList(a, "shared_credentials_files", parsePath),
		RetryMode:              parsedUnlessEmpty(a, "retry_mode", retryModes.Parse),
		CABundleFile:           parsedUnlessEmpty(a, "custom_ca_bundle", parsePath),
		HTTPProxy:              parsedUnlessEmpty(a, "http_proxy", proxy),
		HTTPSProxy:             parsedUnlessEmpty(a, "https_proxy", proxy),
		NoProxy:                a.setting("no_proxy"),
		FIPS:                   a.optionalFlag("use_fips_endpoint"),
		DualStack:              a.optionalFlag("use_dualstack_endpoint"),
	}
	if a.set("max_retries") {
		config.MaxRetries = new(a.integer("max_retries", 0))
	}
	if a.known("access_key", "secret_key") && ((config.AccessKey == "") != (config.SecretKey == "") || (config.Token != "" && config.AccessKey == "")) {
		a.refuse("access_key", "access_key and secret_key go together, and token needs both")
	}
	for _, block := range a.blocks("assume_role") {
		role := decodeSession(block)
		role.ExternalID, role.SourceIdentity = block.setting("external_id"), block.setting("source_identity")
		role.Tags, role.TransitiveTagKeys = block.tags("tags"), optionalList(block, "transitive_tag_keys", verbatim)
		if role.ARN != "" {
			config.AssumeRoles = append(config.AssumeRoles, role)
		}
	}
	if block, ok := a.block("assume_role_with_web_identity"); ok {
		config.WebIdentity = decodeWebIdentity(block)
	}
	if block, ok := a.block("endpoints"); ok {
		url := func(name string) string { return parsedUnlessEmpty(block, name, urlWith("http", "https")) }
		config.Endpoints = awsapi.Endpoints{
			EC2: url("ec2"), Pricing: url("pricing"), EKS: url("eks"), AutoScaling: url("autoscaling"), STS: url("sts"),
			CloudTrail: url("cloudtrail"), ServiceQuotas: url("servicequotas"), SpotAdvisor: url("spot_advisor"),
		}
	}
	return config
}

func (a arguments) setting(name string) string { return parsedUnlessEmpty(a, name, verbatim) }

func decodeSession(a arguments) awsapi.Role {
	return awsapi.Role{
		ARN:         parsedUnlessEmpty(a, "role_arn", parseARN),
		SessionName: a.setting("session_name"),
		Duration:    parsedUnlessEmpty(a, "duration", durationUpTo(12*time.Hour)),
		Policy:      a.setting("policy"),
		PolicyARNs:  optionalList(a, "policy_arns", parseARN),
	}
}

// decodeWebIdentity leaves a missing role or token to fail when it is used, as
// `terraform validate` may run without the environment that supplies them.
func decodeWebIdentity(a arguments) *awsapi.WebIdentity {
	identity := &awsapi.WebIdentity{
		Role:      decodeSession(a),
		Token:     a.setting("web_identity_token"),
		TokenFile: parsedUnlessEmpty(a, "web_identity_token_file", parsePath),
	}
	if identity.Token != "" && identity.TokenFile != "" {
		a.refuse("web_identity_token", "give the token or web_identity_token_file, not both")
	}
	identity.ARN = cmp.Or(identity.ARN, os.Getenv("AWS_ROLE_ARN"))
	identity.SessionName = cmp.Or(identity.SessionName, os.Getenv("AWS_ROLE_SESSION_NAME"))
	identity.TokenFile = cmp.Or(identity.TokenFile, os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"))
	return identity
}
