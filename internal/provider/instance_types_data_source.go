package provider

import (
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

func instanceTypesDataSource() *definition[selection.Criteria, *selection.TypeList] {
	return &definition[selection.Criteria, *selection.TypeList]{
		name:        "instance_types",
		description: "Lists the instance types that pass some filters and are offered in a place. It reads no prices, and may find nothing.",
		arguments:   lo.Assign(criteriaArguments(), attributes{"limit": integerArgument(1, "Most types to return, the first by name. Default: all.")}),
		blocks:      criteriaBlocks(),
		results:     typeListResults("sorted by name"),
		decode:      func(a arguments) selection.Criteria { return decodeCriteria(a, 0) },
		ask:         (*inventory.Region).InstanceTypes,
		warnings:    func(list *selection.TypeList) []selection.Warning { return list.Warnings },
	}
}
