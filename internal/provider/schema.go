package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/samber/lo"
)

var (
	listLimit = []validator.List{listvalidator.SizeAtMost(maxEntries)}
	mapLimit  = []validator.Map{mapvalidator.SizeAtMost(maxEntries)}
)

// schemaOf turns declarations into the framework's attributes and blocks.
func schemaOf(declarations []Declaration) (map[string]schema.Attribute, map[string]schema.Block) {
	attributes, blocks := map[string]schema.Attribute{}, map[string]schema.Block{}
	for _, d := range declarations {
		nestedAttributes, nestedBlocks := schemaOf(d.Nested)
		switch d.Form {
		case textForm:
			attributes[d.Name] = schema.StringAttribute{Required: d.Required, Optional: !d.Required, Sensitive: d.Sensitive, MarkdownDescription: d.Description}
		case numberForm:
			attributes[d.Name] = schema.NumberAttribute{Required: d.Required, Optional: !d.Required, MarkdownDescription: d.Description}
		case flagForm:
			attributes[d.Name] = schema.BoolAttribute{Optional: true, MarkdownDescription: d.Description}
		case listForm:
			attributes[d.Name] = schema.ListAttribute{
				Required: d.Required, Optional: !d.Required, ElementType: types.StringType, MarkdownDescription: d.Description, Validators: listLimit,
			}
		case textMapForm, numberMapForm:
			element := lo.Ternary[attr.Type](d.Form == numberMapForm, types.NumberType, types.StringType)
			attributes[d.Name] = schema.MapAttribute{Optional: true, ElementType: element, MarkdownDescription: d.Description, Validators: mapLimit}
		case blockForm:
			blocks[d.Name] = schema.SingleNestedBlock{Attributes: nestedAttributes, Blocks: nestedBlocks, MarkdownDescription: d.Description}
		case blocksForm:
			blocks[d.Name] = schema.ListNestedBlock{
				NestedObject: schema.NestedBlockObject{Attributes: nestedAttributes, Blocks: nestedBlocks}, MarkdownDescription: d.Description, Validators: listLimit,
			}
		}
	}
	return attributes, blocks
}

// providerSchemaOf reuses a data source's attributes and blocks, which satisfy the provider's interfaces too.
func providerSchemaOf(description string, declarations []Declaration) providerschema.Schema {
	attributes, blocks := schemaOf(declarations)
	return providerschema.Schema{
		MarkdownDescription: description,
		Attributes:          lo.MapValues(attributes, func(a schema.Attribute, _ string) providerschema.Attribute { return a }),
		Blocks:              lo.MapValues(blocks, func(b schema.Block, _ string) providerschema.Block { return b }),
	}
}
