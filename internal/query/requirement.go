package query

import (
	"errors"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func requirementArgument() argument[Types] {
	return argumentWith("requirement", blocksOf(requirementBlock(), requirementIsWhole),
		"A Karpenter NodePool requirement. All must hold, those on zone and capacity type for the same offering. "+
			"It replaces the default on its subject, such as that of `architectures`.", func(c *Types, all []node.Requirement) { c.Requirements = all })
}

var requirementKind = blockOf(requirementBlock(), requirementIsWhole)

func requirementIsWhole(r *node.Requirement) bool { return r.Key != "" }

func requirementBlock() Arguments[node.Requirement] {
	type r = *node.Requirement
	const mostValues = 50
	return Arguments[node.Requirement]{
		arguments: []argument[node.Requirement]{
			argumentOf("key", textOf(node.ParseLabelKey).required(), "A well-known label, such as `karpenter.k8s.aws/instance-category`.", func(r r) *string { return &r.Key }),
			argumentOf("operator", textOf(node.Operators.Parse).required(), "One of "+node.Operators.Markdown()+".", func(r r) *node.Operator { return &r.Operator }),
			// An empty value is meaningful here: it is bare metal's hypervisor.
			argumentOf("values", listOfEach(anyString), "`Exists` and `DoesNotExist` take none, and a comparison takes one whole number.",
				func(r r) *[]string { return &r.Values }),
			argumentOf("min_values", wholeBetween(1, mostValues), "Fewest different values of the label among the chosen types. Default: no minimum.",
				func(r r) *int { return &r.MinValues }),
		},
		// A requirement that is refused, or not known yet, is left empty.
		check: func(b block, r r) {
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

// Requirements are a NodePool's, all of which must hold.
type Requirements []node.Requirement

// Mention reports whether some requirement is about a label.
func (rs Requirements) Mention(key string) bool {
	return slices.ContainsFunc(rs, func(r node.Requirement) bool { return r.Key == key })
}

// Name reports whether a requirement asks for a label's value by name.
func (rs Requirements) Name(key, value string) bool {
	return slices.ContainsFunc(rs, func(r node.Requirement) bool {
		return r.Key == key && r.Operator == node.In && slices.Contains(r.Values, value)
	})
}

// Allow reports whether every requirement on a label accepts a value.
func (rs Requirements) Allow(key, value string) bool {
	return !slices.ContainsFunc(rs, func(r node.Requirement) bool {
		return r.Key == key && !r.Matches(map[string]string{key: value})
	})
}
