package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/question"
)

type parseInstanceTypeFunction struct{}

func (parseInstanceTypeFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "parse_instance_type"
}

func (parseInstanceTypeFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	result, _ := question.ParsedName(capacity.NameParts{})
	object, _ := frameworkType(result.Type).(types.ObjectType)
	resp.Definition = function.Definition{
		Summary:             "Splits the name of an instance type",
		MarkdownDescription: "Returns what the name of an instance type says, without looking the type up:\n" + result.Description,
		Parameters:          []function.Parameter{function.StringParameter{Name: "name", MarkdownDescription: "A name such as `m5d.large`."}},
		Return:              function.ObjectReturn{AttributeTypes: object.AttrTypes},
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
	result, encoded := question.ParsedName(parts)
	value, err := frameworkType(result.Type).ValueFromTerraform(ctx, encoded)
	if err != nil {
		resp.Error = function.NewFuncError(err.Error())
		return
	}
	resp.Result = function.NewResultData(value)
}
