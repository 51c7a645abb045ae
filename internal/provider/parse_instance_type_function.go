package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/function"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

type parseInstanceTypeFunction struct{}

var parsedNameFields = append(slices.Clone(nameFields),
	fieldOf("generation", nonZero, "The number after those letters. Null where the name has none, as in `mac-m4.metal`.",
		func(p capacity.NameParts) int64 { return p.Generation }))

func (parseInstanceTypeFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "parse_instance_type"
}

func (parseInstanceTypeFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary:             "Splits the name of an instance type",
		MarkdownDescription: "Returns what the name of an instance type says, without looking the type up:\n" + objectOf(parsedNameFields...).fieldDocs,
		Parameters:          []function.Parameter{function.StringParameter{Name: "name", MarkdownDescription: "A name such as `m5d.large`."}},
		Return:              function.ObjectReturn{AttributeTypes: fieldTypes(parsedNameFields)},
	}
}

func (parseInstanceTypeFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var typed string
	if resp.Error = req.Arguments.Get(ctx, &typed); resp.Error != nil {
		return
	}
	name, err := query.ParseTypeName(typed)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	parts, _ := capacity.ParseName(name)
	result := objectOf(parsedNameFields...)
	value, err := result.typ.ValueFromTerraform(ctx, result.encode(parts))
	if err != nil {
		resp.Error = function.NewFuncError(err.Error())
		return
	}
	resp.Result = function.NewResultData(value)
}
