// Package provider is the Terraform face of the provider: schemas, functions and
// diagnostics. It is the only package that imports the plugin framework.
package provider

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/question"
)

const providerName = "ec2capacity"

// Address is the provider's source address.
const Address = "registry.terraform.io/ec2capacity/ec2capacity"

type capacityProvider struct {
	version string
	clock   func() time.Time
}

func (p *capacityProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = providerName, p.version
}

func (p *capacityProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = providerSchemaOf("Chooses EC2 capacity at plan time. It has only data sources and functions, and changes nothing in AWS.", query.SettingsArguments().Declarations())
}

func (p *capacityProvider) ValidateConfig(_ context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	decode(query.SettingsArguments(), valueOf(req.Config.Raw), &resp.Diagnostics)
}

// Configure makes no request: facts are fetched when a read needs them.
func (p *capacityProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if !req.Config.Raw.IsFullyKnown() {
		deferOrRefuse(req, resp)
		return
	}
	settings := decode(query.SettingsArguments(), valueOf(req.Config.Raw), &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	run, err := engine.Open(ctx, *settings, p.version, p.clock())
	if err != nil {
		resp.Diagnostics.AddError("Cannot load the AWS configuration", capacity.Sentence(err.Error()))
		return
	}
	if run.IgnoresSnapshot {
		resp.Diagnostics.AddAttributeWarning(path.Root("snapshot_file"), "snapshot_file has no effect in "+run.DefaultRegion,
			`Everything in `+run.DefaultRegion+` is read live. To use the file, set offline = true or on_demand_prices = "snapshot".`)
	}
	resp.DataSourceData = run
}

// deferOrRefuse never treats an unknown argument as unset: that would read some other account with ambient credentials.
func deferOrRefuse(req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if req.ClientCapabilities.DeferralAllowed {
		resp.Deferred = &provider.Deferred{Reason: provider.DeferredReasonProviderConfigUnknown}
		return
	}
	arguments, _ := as[map[string]tftypes.Value](req.Config.Raw)
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !arguments[name].IsFullyKnown() {
			resp.Diagnostics.AddAttributeError(path.Root(name), "Provider configuration is not known yet",
				"The value of "+name+" is known only after apply, and this provider reads at plan time. Use a value that is known now, or first apply what it depends on with -target.")
		}
	}
}

// dataSources lists them all. They are built once, since Terraform asks for each many times in a run.
var dataSources = sync.OnceValue(func() []anyDefinition {
	return []anyDefinition{
		define(question.InstanceTypes()),
		define(question.Offerings()),
		define(question.Reservations()),
		define(question.Shortages()),
		define(question.NodeGroup()),
		define(question.Regions()),
		define(question.PlacementScores()),
		define(question.CapacityBlocks()),
		define(question.Savings()),
	}
})

func (p *capacityProvider) DataSources(context.Context) []func() datasource.DataSource {
	return lo.Map(dataSources(), func(d anyDefinition, _ int) func() datasource.DataSource { return d.instantiate })
}

func (p *capacityProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{
		func() function.Function { return parseInstanceTypeFunction{} },
		func() function.Function { return autoscalerTagsFunction{} },
	}
}

// Resources is empty: the provider never changes anything in AWS.
func (p *capacityProvider) Resources(context.Context) []func() resource.Resource { return nil }
