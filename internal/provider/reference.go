package provider

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/question"
)

// Reference is what the manual says of a data source.
type Reference struct {
	// Name lacks the provider's prefix.
	Name      string
	Arguments []query.Declaration
	Results   []query.Declaration
}

// References returns that of every data source, with arguments and results in the order of their declaration.
func References() []Reference {
	return lo.Map(dataSources(), func(d anyDefinition, _ int) Reference { return d.reference() })
}

func (d *definition[Query, Answer]) reference() Reference {
	arguments := d.Arguments.Declarations()
	region := query.RegionArguments().Declarations()[0]
	if !slices.ContainsFunc(arguments, func(a query.Declaration) bool { return a.Purpose == region.Purpose }) {
		region.Purpose = ""
	}
	if !d.AcrossRegions {
		arguments = append(arguments, region)
	}
	return Reference{d.Name, arguments, lo.Map(d.Results(), func(r question.Result, _ int) query.Declaration {
		return query.Declaration{Name: r.Name, Form: formOf(frameworkType(r.Type)), Description: r.Description}
	})}
}

func formOf(t attr.Type) query.Form {
	switch t := t.(type) {
	case types.ListType:
		return "List of " + formOf(t.ElemType)
	case types.MapType:
		return "Map of " + formOf(t.ElemType)
	case types.ObjectType:
		return "Object"
	case basetypes.NumberType:
		return query.NumberForm
	case basetypes.BoolType:
		return query.FlagForm
	}
	return query.TextForm
}
