package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/question"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

// definition makes a question a data source.
type definition[Query, Answer any] struct {
	*question.Question[Query, Answer]
}

func define[Query, Answer any](q *question.Question[Query, Answer]) anyDefinition {
	return &definition[Query, Answer]{q}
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
	resp.TypeName = providerName + "_" + d.Name
}

func (d *dataSource[Query, Answer]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	attributes, blocks := schemaOf(d.Arguments.Declarations())
	if !d.AcrossRegions {
		attributes["region"] = schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: query.RegionArguments().Declarations()[0].Description}
	}
	for _, result := range d.Results() {
		attributes[result.Name] = resultAttribute(result)
	}
	resp.Schema = schema.Schema{MarkdownDescription: d.Description, Attributes: attributes, Blocks: blocks}
}

func (d *dataSource[Query, Answer]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.run, _ = req.ProviderData.(*engine.Run)
}

func (d *dataSource[Query, Answer]) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	given := valueOf(req.Config.Raw)
	decode(query.RegionArguments(), given, &resp.Diagnostics)
	decode(d.Arguments, given, &resp.Diagnostics)
}

func (d *dataSource[Query, Answer]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	given := valueOf(req.Config.Raw)
	q, ownRegion := decode(d.Arguments, given, &resp.Diagnostics), *decode(query.RegionArguments(), given, &resp.Diagnostics)
	region := cmp.Or(ownRegion, d.run.DefaultRegion)
	if region == "" && !d.AcrossRegions {
		resp.Diagnostics.AddError("No region", "Set region on the provider or on this data source, or set AWS_REGION.")
	}
	if resp.Diagnostics.HasError() {
		return
	}

	answer, err := d.Ask(ctx, d.run, region, q)
	if err != nil {
		resp.Diagnostics.Append(diagnosticOf(wording.Face{ReadTimeout: d.run.ReadTimeout}.Error(err)))
		return
	}
	if d.Warnings != nil {
		for _, warning := range d.Warnings(answer) {
			resp.Diagnostics.AddWarning(warning.Title, warning.Detail)
		}
	}

	arguments, _ := as[map[string]tftypes.Value](req.Config.Raw)
	state := lo.Assign(arguments, d.Encode(answer))
	if !d.AcrossRegions && ownRegion == "" {
		state["region"] = tftypes.NewValue(tftypes.String, region)
	}
	resp.State.Raw = tftypes.NewValue(req.Config.Raw.Type(), state)
	resp.State = aroundFramework(ctx, resp.State)
}

// frameworkType fails only for a kind of type that no result has.
func frameworkType(t tftypes.Type) attr.Type {
	return lo.Must(basetypes.TerraformTypeToFrameworkType(t))
}

func resultAttribute(result question.Result) schema.Attribute {
	switch typ := frameworkType(result.Type).(type) {
	case types.ListType:
		return schema.ListAttribute{Computed: true, ElementType: typ.ElemType, MarkdownDescription: result.Description}
	case types.MapType:
		return schema.MapAttribute{Computed: true, ElementType: typ.ElemType, MarkdownDescription: result.Description}
	case types.ObjectType:
		return schema.ObjectAttribute{Computed: true, AttributeTypes: typ.AttrTypes, MarkdownDescription: result.Description}
	case basetypes.NumberType:
		return schema.NumberAttribute{Computed: true, MarkdownDescription: result.Description}
	case basetypes.BoolType:
		return schema.BoolAttribute{Computed: true, MarkdownDescription: result.Description}
	}
	return schema.StringAttribute{Computed: true, MarkdownDescription: result.Description}
}
