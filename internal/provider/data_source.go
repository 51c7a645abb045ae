package provider

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

// definition is all that differs between data sources: each decodes a Query,
// asks the engine one question, and encodes the Answer.
type definition[Query, Answer any] struct {
	name, description string
	// acrossRegions leaves out the region argument. The provider then need not have a region.
	acrossRegions bool
	arguments     query.Arguments[Query]
	results       []field[Answer]

	// ask is given the data source's region argument, or else the provider's region.
	ask func(ctx context.Context, facts *inventory.Inventory, region string, q *Query) (Answer, error)
	// warnings may be nil.
	warnings func(Answer) []capacity.Warning
}

// anyDefinition is a definition, whatever its query and its answer.
type anyDefinition interface {
	instantiate() datasource.DataSource
	reference() Reference
}

func (d *definition[Query, Answer]) instantiate() datasource.DataSource {
	return &dataSource[Query, Answer]{definition: d}
}

type dataSource[Query, Answer any] struct {
	*definition[Query, Answer]
	run *engine.Run
}

func (d *dataSource[Query, Answer]) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = providerName + "_" + d.name
}

func (d *dataSource[Query, Answer]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	attributes, blocks := schemaOf(d.arguments.Declarations())
	if !d.acrossRegions {
		attributes["region"] = schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: query.RegionArguments().Declarations()[0].Description}
	}
	for _, result := range d.results {
		attributes[result.name] = result.attribute()
	}
	resp.Schema = schema.Schema{MarkdownDescription: d.description, Attributes: attributes, Blocks: blocks}
}

func (d *dataSource[Query, Answer]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.run, _ = req.ProviderData.(*engine.Run)
}

func (d *dataSource[Query, Answer]) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	given := valueOf(req.Config.Raw)
	decode(query.RegionArguments(), given, &resp.Diagnostics)
	decode(d.arguments, given, &resp.Diagnostics)
}

func (d *dataSource[Query, Answer]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	given := valueOf(req.Config.Raw)
	q, ownRegion := decode(d.arguments, given, &resp.Diagnostics), *decode(query.RegionArguments(), given, &resp.Diagnostics)
	region := cmp.Or(ownRegion, d.run.DefaultRegion)
	if region == "" && !d.acrossRegions {
		resp.Diagnostics.AddError("No region", "Set region on the provider or on this data source, or set AWS_REGION.")
	}
	if resp.Diagnostics.HasError() {
		return
	}

	ctx, cancel := context.WithTimeout(ctx, d.run.ReadTimeout)
	defer cancel()
	answer, err := unlessCancelled(ctx, func() (Answer, error) { return d.ask(ctx, d.run.Inventory, region, q) })
	if err != nil {
		resp.Diagnostics.Append(diagnosticOf(wording.Error(err, d.run.ReadTimeout)))
		return
	}
	if d.warnings != nil {
		for _, warning := range d.warnings(answer) {
			resp.Diagnostics.AddWarning(warning.Title, warning.Detail)
		}
	}

	arguments, _ := as[map[string]tftypes.Value](req.Config.Raw)
	state := lo.Assign(arguments, encodeFields(d.results, answer))
	if !d.acrossRegions && ownRegion == "" {
		state["region"] = text.encode(region)
	}
	resp.State.Raw = tftypes.NewValue(req.Config.Raw.Type(), state)
	resp.State = aroundFramework(ctx, resp.State)
}

// unlessCancelled returns as soon as the user presses Ctrl-C, since the pure
// packages take no context. A read that runs out of time reports that itself, with its cause.
func unlessCancelled[Answer any](ctx context.Context, ask func() (Answer, error)) (none Answer, _ error) {
	answered := lo.Async2(ask)
	select {
	case result := <-answered:
		return result.Unpack()
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return none, ctx.Err()
	}
	return (<-answered).Unpack()
}
