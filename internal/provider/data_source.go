package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

// definition is all that differs between data sources: each decodes a Query,
// asks the core one question, and encodes the Answer.
type definition[Query, Answer any] struct {
	name, description string
	arguments         attributes
	blocks            blocks
	results           []field[Answer]

	decode func(arguments) Query
	ask    func(*inventory.Region, context.Context, Query) (Answer, error)
	// warnings may be nil.
	warnings func(Answer) []selection.Warning
}

func (d *definition[Query, Answer]) instantiate() datasource.DataSource {
	return &dataSource[Query, Answer]{definition: d}
}

type dataSource[Query, Answer any] struct {
	*definition[Query, Answer]
	run *run
}

func (d *dataSource[Query, Answer]) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = providerName + "_" + d.name
}

func (d *dataSource[Query, Answer]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	results := lo.SliceToMap(d.results, func(f field[Answer]) (string, schema.Attribute) { return f.name, f.attribute() })
	region := attributes{"region": schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: "The region to read. Default: the provider's."}}
	resp.Schema = schema.Schema{MarkdownDescription: d.description, Attributes: lo.Assign(d.arguments, region, results), Blocks: d.blocks}
}

func (d *dataSource[Query, Answer]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.run, _ = req.ProviderData.(*run)
}

func (d *dataSource[Query, Answer]) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	args := newArguments(req.Config.Raw, path.Empty(), &resp.Diagnostics)
	parsed(args, "region", capacity.ParseRegion)
	d.decode(args)
}

func (d *dataSource[Query, Answer]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	args := newArguments(req.Config.Raw, path.Empty(), &resp.Diagnostics)
	query, region := d.decode(args), cmp.Or(parsed(args, "region", capacity.ParseRegion), d.run.region)
	if region == "" {
		resp.Diagnostics.AddError("No region", "Set region on the provider or on this data source, or set AWS_REGION.")
	}
	if resp.Diagnostics.HasError() {
		return
	}

	ctx, cancel := context.WithTimeout(ctx, d.run.readTimeout)
	defer cancel()
	answer, err := d.ask(d.run.inventory.Region(region), ctx, query)
	if err != nil {
		resp.Diagnostics.Append(d.run.diagnose(err))
		return
	}
	if d.warnings != nil {
		for _, warning := range d.warnings(answer) {
			resp.Diagnostics.AddWarning(warning.Summary, warning.Detail)
		}
	}

	results := readResults{req.Config.Raw.Type(), encodeFields(d.results, answer)}
	if !args.set("region") {
		results.values["region"] = text.encode(region)
	}
	results.deliver(ctx)
	// The framework's copy of the state is not used, and a null costs it least.
	resp.State.Raw = tftypes.NewValue(results.stateType, nil)
}
