package provider

import (
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

func instanceTypesDataSource() *definition[query.Types, *choose.TypeList] {
	return &definition[query.Types, *choose.TypeList]{
		name:        "instance_types",
		description: "Lists the instance types that pass some filters and are offered in some zones. It reads no prices, and may find nothing.",
		arguments:   query.TypesArguments(),
		results:     typeListResults("sorted by name"),
		ask:         engine.InstanceTypes,
		warnings:    func(list *choose.TypeList) []capacity.Warning { return list.Warnings },
	}
}
