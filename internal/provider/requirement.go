package provider

import (
	"errors"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func requirementArgument() argument[filter.Criteria] {
	return argumentOf("requirement", blocksOf(requirementBody(), requirementIsWhole),
		"A Karpenter NodePool requirement. All must hold, and those on zone and capacity type for the same offering. "+
			"A requirement replaces the default that it is about, such as that of `architectures`.", func(c *filter.Criteria) *[]node.Requirement { return &c.Requirements })
}

var requirementKind = blockOf(requirementBody(), requirementIsWhole)

func requirementIsWhole(r *node.Requirement) bool { return r.Key != "" }

func requirementBody() body[node.Requirement] {
	type r = *node.Requirement
	const mostValues = 50
	return body[node.Requirement]{
		arguments: []argument[node.Requirement]{
			argumentOf("key", textOf(node.ParseLabelKey).required(), "A well-known label, such as `karpenter.k8s.aws/instance-category`.", func(r r) *string { return &r.Key }),
			argumentOf("operator", textOf(node.Operators.Parse).required(), "One of "+wordsOf(node.Operators)+".", func(r r) *node.Operator { return &r.Operator }),
			// An empty value is meaningful here: it is bare metal's hypervisor.
			argumentOf("values", listOfEach(anyString), "The values to compare with. `Exists` and `DoesNotExist` take none, and comparisons take one whole number.",
				func(r r) *[]string { return &r.Values }),
			argumentOf("min_values", wholeBetween(1, mostValues), "How many different values of the label the chosen types must have between them. Default: no minimum.",
				func(r r) *int { return &r.MinValues }),
		},
		// A requirement that is refused, or not known yet, is left empty.
		finish: func(b block, r r) {
			typed := *r
			if *r = (node.Requirement{}); typed.Key == "" || typed.Operator == "" || !b.known("values") {
				return
			}
			checked, err := node.NewRequirement(typed.Key, typed.Operator, typed.Values, typed.MinValues)
			if err != nil {
				b.refuse(lo.Ternary(errors.Is(err, node.ErrMinValues), "min_values", "values"), "%w", err)
				return
			}
			*r = checked
		},
	}
}
