package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
)

func providerSchema() schema.Schema {
	type settings = map[string]schema.Attribute
	plain := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description}
	}
	secret := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
	}
	flag := func(description string) schema.Attribute {
		return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
	}
	list := func(description string) schema.Attribute {
		return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description, Validators: listLimit}
	}
	endpoint := func(service string) schema.Attribute {
		return plain("URL of " + service + ". Default: `AWS_ENDPOINT_URL` and the SDK's other settings, else AWS's own.")
	}
	session := settings{
		"session_name": plain("Name of the session. Default: a generated one."),
		"duration":     plain("Length of the session, such as `1h`; at most `12h`. Default: the SDK's."),
		"policy":       plain("IAM policy, in JSON, that narrows the session. Default: none."),
		"policy_arns":  list("Managed policies that narrow the session. Default: none."),
	}
	return schema.Schema{
		MarkdownDescription: "Chooses EC2 capacity at plan time. It has only data sources and functions, and changes nothing in AWS.",
		Attributes: settings{
			"region":                   plain("Region to read. Default: `AWS_REGION`, else the profile's."),
			"profile":                  plain("Profile in the shared AWS files, SSO profiles included. Default: `AWS_PROFILE`."),
			"access_key":               secret("Access key ID; needs `secret_key`. Default: the SDK's credential chain."),
			"secret_key":               secret("Secret access key; needs `access_key`. Default: the SDK's credential chain."),
			"token":                    secret("Session token of temporary keys. Default: none."),
			"shared_config_files":      list("Paths of shared config files. Default: `AWS_CONFIG_FILE`, else `~/.aws/config`."),
			"shared_credentials_files": list("Paths of shared credentials files. Default: `AWS_SHARED_CREDENTIALS_FILE`, else `~/.aws/credentials`."),
			"allowed_account_ids":      list("Accounts that may be read; credentials of any other are an error. Default: any."),
			"max_retries": schema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.Between(0, maxEntries)},
				MarkdownDescription: fmt.Sprintf("How often a throttled or failed request is repeated. Default: from `AWS_MAX_ATTEMPTS`, else %d.", awsapi.DefaultMaxRetries),
			},
			"retry_mode":       plain("`standard` or `adaptive`. Default: `AWS_RETRY_MODE`, else `standard`."),
			"custom_ca_bundle": plain("Path of a PEM file of certificate authorities to trust. Default: `AWS_CA_BUNDLE`, else the system's."),
			"http_proxy":       secret("URL of a proxy for HTTP, and for HTTPS too unless one is set for that. Default: `HTTP_PROXY`."),
			"https_proxy":      secret("URL of a proxy for HTTPS. Default: `HTTPS_PROXY`."),
			"no_proxy":         plain("Comma-separated hosts to reach without a proxy. Default: `NO_PROXY`."),
			"use_fips_endpoint": flag("Use FIPS endpoints, for every service without a URL of its own. AWS lists none for the Pricing API, and the provider does not fall back: " +
				"also set `on_demand_prices = \"snapshot\"` or `endpoints.pricing`. Default: `AWS_USE_FIPS_ENDPOINT`, else false."),
			"use_dualstack_endpoint": flag("Use dual-stack endpoints, for every service without a URL of its own. Default: `AWS_USE_DUALSTACK_ENDPOINT`, else false."),
			"offline":                flag("Answer from the snapshot, with no network and no credentials. Whatever needs the account is an error. Default: false."),
			"snapshot_file": plain("Path of a file from `terraform-provider-ec2capacity snapshot`, for `offline` and `on_demand_prices = \"snapshot\"`. " +
				"Default: the built-in catalog, which has no spot prices and knows zones by ID only."),
			"on_demand_prices": plain("Where on-demand prices come from: `api` or `snapshot`. Default: `api`, or `snapshot` where the partition has no Pricing API."),
			"pricing_region":   plain("Region in which to call the Pricing API. Default: the partition's nearest."),
			"read_timeout":     plain("Bound on one read of a data source, retries included, such as `30s`. Default: `2m`."),
		},
		Blocks: map[string]schema.Block{
			"assume_role": schema.ListNestedBlock{
				MarkdownDescription: "A role to assume. Several blocks form a chain, in their order.",
				Validators:          listLimit,
				NestedObject: schema.NestedBlockObject{Attributes: lo.Assign(session, settings{
					"role_arn":            plain("ARN of the role. Without it the block is ignored."),
					"external_id":         plain("External ID that the role's trust policy asks for. Default: none."),
					"source_identity":     plain("Source identity of the session. Default: none."),
					"tags":                schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Session tags. Default: none."},
					"transitive_tag_keys": list("Keys of the session tags that pass on to later roles. Default: none."),
				})},
			},
			"assume_role_with_web_identity": schema.SingleNestedBlock{
				MarkdownDescription: "A role to assume with an OpenID Connect token, before any `assume_role`.",
				Attributes: lo.Assign(session, settings{
					"role_arn":                plain("ARN of the role. Default: `AWS_ROLE_ARN`."),
					"web_identity_token":      secret("The token. Default: the content of `web_identity_token_file`."),
					"web_identity_token_file": plain("Path of a file that holds the token. Default: `AWS_WEB_IDENTITY_TOKEN_FILE`."),
				}),
			},
			"endpoints": schema.SingleNestedBlock{
				MarkdownDescription: "URLs that replace AWS's own.",
				Attributes: settings{
					"ec2": endpoint("EC2"), "pricing": endpoint("the Pricing API"), "eks": endpoint("EKS"), "autoscaling": endpoint("Auto Scaling"),
					"sts": endpoint("STS"), "cloudtrail": endpoint("CloudTrail"), "servicequotas": endpoint("Service Quotas"),
					"spot_advisor": plain("Whole URL of the Spot Advisor file. `AWS_ENDPOINT_URL` does not apply. Default: `" + awsapi.SpotAdvisorURL + "`."),
				},
			},
		},
	}
}
