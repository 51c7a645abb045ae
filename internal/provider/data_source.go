package provider

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
)

// definition is all that differs between data sources: each decodes a Query,
// asks the engine one question, and encodes the Answer.
type definition[Query, Answer any] struct {
	name, description string
	// acrossRegions leaves out the region argument. The provider then need not have a region.
	acrossRegions bool
	body[Query]
	results []field[Answer]

	// ask is given the data source's region argument, or else the provider's region.
	ask func(ctx context.Context, facts *inventory.Inventory, region string, query *Query) (Answer, error)
	// warnings may be nil.
	warnings func(Answer) []capacity.Warning
}

// anyDefinition is a definition, whatever its query and its answer.
type anyDefinition interface {
	instantiate() datasource.DataSource
	reference() Reference
}

const regionDescription = "The region to read. Default: the provider's."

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
	attributes, blocks := schemaOf(d.declarations())
	if !d.acrossRegions {
		attributes["region"] = schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: regionDescription}
	}
	for _, result := range d.results {
		attributes[result.name] = result.attribute()
	}
	resp.Schema = schema.Schema{MarkdownDescription: d.description, Attributes: attributes, Blocks: blocks}
}

func (d *definition[Query, Answer]) regionOf(args block) string {
	if d.acrossRegions {
		return ""
	}
	region, _ := textOf(capacity.ParseRegion).read(args.argument("region"))
	return region
}

func (d *dataSource[Query, Answer]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.run, _ = req.ProviderData.(*run)
}

func (d *dataSource[Query, Answer]) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	args := newBlock(req.Config.Raw, path.Empty(), &resp.Diagnostics)
	d.regionOf(args)
	d.decode(args)
}

func (d *dataSource[Query, Answer]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	args := newBlock(req.Config.Raw, path.Empty(), &resp.Diagnostics)
	query, region := d.decode(args), cmp.Or(d.regionOf(args), d.run.region)
	if region == "" && !d.acrossRegions {
		resp.Diagnostics.AddError("No region", "Set region on the provider or on this data source, or set AWS_REGION.")
	}
	if resp.Diagnostics.HasError() {
		return
	}

	ctx, cancel := context.WithTimeout(ctx, d.run.readTimeout)
	defer cancel()
	answer, err := unlessCancelled(ctx, func() (Answer, error) { return d.ask(ctx, d.run.inventory, region, query) })
	if err != nil {
		resp.Diagnostics.Append(d.run.diagnose(err))
		return
	}
	if d.warnings != nil {
		for _, warning := range d.warnings(answer) {
			resp.Diagnostics.AddWarning(warning.Title, warning.Detail)
		}
	}

	state := lo.Assign(args.values, encodeFields(d.results, answer))
	if !d.acrossRegions && !args.set("region") {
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
