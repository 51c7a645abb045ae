package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// schemaOf turns declarations into the framework's attributes and blocks.
func schemaOf(declarations []query.Declaration) (map[string]schema.Attribute, map[string]schema.Block) {
	attributes, blocks := map[string]schema.Attribute{}, map[string]schema.Block{}
	for _, d := range declarations {
		nestedAttributes, nestedBlocks := schemaOf(d.Nested)
		switch d.Form {
		case query.TextForm:
			attributes[d.Name] = schema.StringAttribute{Required: d.Required, Optional: !d.Required, Sensitive: d.Sensitive, MarkdownDescription: d.Description}
		case query.NumberForm:
			attributes[d.Name] = schema.NumberAttribute{Required: d.Required, Optional: !d.Required, MarkdownDescription: d.Description}
		case query.FlagForm:
			attributes[d.Name] = schema.BoolAttribute{Optional: true, MarkdownDescription: d.Description}
		case query.ListForm:
			attributes[d.Name] = schema.ListAttribute{
				Required: d.Required, Optional: !d.Required, ElementType: types.StringType, MarkdownDescription: d.Description,
			}
		case query.TextMapForm, query.NumberMapForm:
			element := lo.Ternary[attr.Type](d.Form == query.NumberMapForm, types.NumberType, types.StringType)
			attributes[d.Name] = schema.MapAttribute{Optional: true, ElementType: element, MarkdownDescription: d.Description}
		case query.BlockForm:
			blocks[d.Name] = schema.SingleNestedBlock{Attributes: nestedAttributes, Blocks: nestedBlocks, MarkdownDescription: d.Description}
		case query.BlocksForm:
			blocks[d.Name] = schema.ListNestedBlock{
				NestedObject: schema.NestedBlockObject{Attributes: nestedAttributes, Blocks: nestedBlocks}, MarkdownDescription: d.Description,
			}
		}
	}
	return attributes, blocks
}

// providerSchemaOf reuses a data source's attributes and blocks, which satisfy the provider's interfaces too.
func providerSchemaOf(description string, declarations []query.Declaration) providerschema.Schema {
	attributes, blocks := schemaOf(declarations)
	return providerschema.Schema{
		MarkdownDescription: description,
		Attributes:          lo.MapValues(attributes, func(a schema.Attribute, _ string) providerschema.Attribute { return a }),
		Blocks:              lo.MapValues(blocks, func(b schema.Block, _ string) providerschema.Block { return b }),
	}
}
