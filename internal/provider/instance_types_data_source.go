package provider

import (
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

func instanceTypesDataSource() *definition[filter.Criteria, *rank.TypeList] {
	return &definition[filter.Criteria, *rank.TypeList]{
		name:        "instance_types",
		description: "Lists the instance types that pass some filters and are offered in some zones. It reads no prices, and may find nothing.",
		body: body[filter.Criteria]{
			arguments: append(criteriaArguments(), under(listPurpose,
				argumentOf("limit", wholeFrom(1), "Most types to return, the first by name. Default: all.", func(c *filter.Criteria) *int { return &c.Limit }))...),
			finish: func(b block, c *filter.Criteria) { finishCriteria(b, c, c.Limit) },
		},
		results:  typeListResults("sorted by name"),
		ask:      engine.InstanceTypes,
		warnings: func(list *rank.TypeList) []capacity.Warning { return list.Warnings },
	}
}
