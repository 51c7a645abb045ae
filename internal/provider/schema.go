package provider

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Inputs are flat arguments and blocks, never nested attributes: Terraform drops
// a misspelt key in a nested attribute without a word. Fractions are Numbers,
// never Float64, under which 0.096 > 0.096.
type (
	attributes = map[string]schema.Attribute
	blocks     = map[string]schema.Block
)

var listLimit = []validator.List{listvalidator.SizeAtMost(maxEntries)}

func textArgument(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

func requiredText(description string) schema.Attribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description}
}

func flagArgument(description string) schema.Attribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

func numberArgument(description string) schema.Attribute {
	return schema.NumberAttribute{Optional: true, MarkdownDescription: description}
}

func integerArgument(least int64, description string) schema.Attribute {
	return schema.Int64Attribute{
		Optional: true, MarkdownDescription: description,
		Validators: []validator.Int64{int64validator.Between(least, largestNumber)},
	}
}

func listArgument(description string) schema.Attribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description, Validators: listLimit}
}

func mapArgument(description string) schema.Attribute {
	return schema.MapAttribute{
		Optional: true, ElementType: types.StringType, MarkdownDescription: description,
		Validators: []validator.Map{mapvalidator.SizeAtMost(maxEntries)},
	}
}

func repeatedBlock(description string, arguments attributes) schema.Block {
	return schema.ListNestedBlock{
		MarkdownDescription: description, NestedObject: schema.NestedBlockObject{Attributes: arguments}, Validators: listLimit,
	}
}

// wordsOf lists a vocabulary for a description.
func wordsOf[W ~string](vocabulary capacity.Vocabulary[W]) string {
	return "`" + strings.Join(capacity.Strings(vocabulary.Words), "`, `") + "`"
}
