// Package provider is the Terraform face of the provider: schemas, decoding and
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
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
)

const providerName = "ec2capacity"

// Address is the provider's source address.
const Address = "registry.terraform.io/ec2capacity/ec2capacity"

type capacityProvider struct {
	version string
	clock   func() time.Time
}

// run is what the data sources of one provider configuration share.
type run struct {
	inventory *inventory.Inventory
	// region may be empty, if each data source names its own.
	region      string
	readTimeout time.Duration
}

func (p *capacityProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = providerName, p.version
}

func (p *capacityProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = providerSchemaOf("Chooses EC2 capacity at plan time. It has only data sources and functions, and changes nothing in AWS.", settingsBody().declarations())
}

func (p *capacityProvider) ValidateConfig(_ context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	settingsBody().decode(newBlock(req.Config.Raw, path.Empty(), &resp.Diagnostics))
}

// Configure makes no request: facts are fetched when a read needs them.
func (p *capacityProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	args := newBlock(req.Config.Raw, path.Empty(), &resp.Diagnostics)
	if !req.Config.Raw.IsFullyKnown() {
		deferOrRefuse(args, req, resp)
		return
	}
	settings := settingsBody().decode(args)
	if resp.Diagnostics.HasError() {
		return
	}
	options, region := settings.inventory, settings.aws.Region
	options.Now = p.clock()
	if !settings.offline {
		settings.aws.Version, settings.aws.Now, settings.aws.ReadTimeout = p.version, options.Now, settings.readTimeout
		client, err := awsapi.New(ctx, settings.aws)
		if err != nil {
			resp.Diagnostics.AddError("Cannot load the AWS configuration", sentence(err.Error()))
			return
		}
		options.Client, region = client, client.Region()
	} else if region == "" {
		region = awsapi.AmbientRegion(ctx, settings.aws)
	}
	if options.SnapshotFile != "" && options.Client != nil && options.OnDemandPrices == "" && region != "" && options.Client.PricingRegion(region) != "" {
		resp.Diagnostics.AddAttributeWarning(path.Root("snapshot_file"), "snapshot_file has no effect in "+region,
			`Everything in `+region+` is read live. To use the file, set offline = true or on_demand_prices = "snapshot".`)
	}
	resp.DataSourceData = &run{inventory: inventory.New(options), region: region, readTimeout: settings.readTimeout}
}

// deferOrRefuse never treats an unknown argument as unset: that would read some other account with ambient credentials.
func deferOrRefuse(args block, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if req.ClientCapabilities.DeferralAllowed {
		resp.Deferred = &provider.Deferred{Reason: provider.DeferredReasonProviderConfigUnknown}
		return
	}
	for _, name := range slices.Sorted(maps.Keys(args.values)) {
		if !args.known(name) {
			resp.Diagnostics.AddAttributeError(path.Root(name), "Provider configuration is not known yet",
				"The value of "+name+" is known only after apply, and this provider reads at plan time. Use a value that is known now, or first apply what it depends on with -target.")
		}
	}
}

// dataSources lists them all. They are built once, since Terraform asks for each many times in a run.
var dataSources = sync.OnceValue(func() []anyDefinition {
	return []anyDefinition{
		instanceTypesDataSource(),
		offeringsDataSource(),
		reservationsDataSource(),
		shortagesDataSource(),
		nodeGroupDataSource(),
		regionsDataSource(),
		placementScoresDataSource(),
		capacityBlocksDataSource(),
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
