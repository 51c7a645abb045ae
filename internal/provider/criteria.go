package provider

import (
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

// criteriaArguments is what both selecting data sources take, apart from limit.
func criteriaArguments() attributes {
	filters := lo.SliceToMap(selection.Filters, func(f selection.Filter) (string, schema.Attribute) { return f.Name, filterArgument(f) })
	return lo.Assign(filters, attributes{
		"like": textArgument("Only types that can stand in for this one: the same architecture and vCPUs, memory within 10%, and the same kind, " +
			"maker and number of accelerators. An explicit argument on one of those points replaces it. Default: none."),
		"image_id": textArgument("Only types that can boot this AMI, by architecture, boot mode, ENA, virtualization and root device. Default: none."),
		"availability_zones": listArgument("The zones of the place, by name or ID. Local Zones count only when named here or holding a subnet given by ID or tags. " +
			"Default: the region's ordinary zones."),
		"subnet_ids":  listArgument("The subnets of the place. Zones, IDs, tags and VPC narrow each other. Default: none."),
		"subnet_tags": mapArgument("Only subnets with all of these tags. The value `*` asks only for the key. Default: none."),
		"vpc_id":      textArgument("Only subnets of this VPC. Default: none."),
		"zone_match": textArgument("`all`: a type must be available in every zone of the place. `any`: one zone is enough. " +
			"Default: `all` when a place is given and `reserved` is not requested, else `any`."),
		"explain": listArgument("Names of types whose fate to report in `explanations`. Default: none."),
	})
}

func filterArgument(f selection.Filter) schema.Attribute {
	switch f.Kind {
	case selection.Bound:
		return numberArgument(f.Description)
	case selection.Class:
		return textArgument(f.Description + " One of " + wordsOf(f.Words) + ".")
	case selection.ClosedWords:
		return listArgument(f.Description + " Of " + wordsOf(f.Words) + ".")
	}
	return listArgument(f.Description)
}

func criteriaBlocks() blocks {
	const mostValues = 50
	return blocks{
		"kubernetes": kubernetesBlock(true),
		"requirement": repeatedBlock("A Karpenter NodePool requirement. All must hold, and those on zone and capacity type for the same offering. "+
			"A requirement lifts the default that it speaks of.", attributes{
			"key":      requiredText("A well-known label, such as `karpenter.k8s.aws/instance-category`."),
			"operator": requiredText("One of " + wordsOf(node.Operators) + "."),
			"values":   listArgument("The values to compare with. `Exists` and `DoesNotExist` take none, and comparisons take one whole number."),
			"min_values": schema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.Between(1, mostValues)},
				MarkdownDescription: "How many different values of the label the chosen types must have between them. Default: no minimum.",
			},
		}),
	}
}

func decodeCriteria(a arguments, defaultLimit int64) selection.Criteria {
	criteria := selection.Criteria{
		Filters: decodeFilters(a),
		Like:    parsed(a, "like", parseTypeName),
		ImageID: parsed(a, "image_id", parseImageID),
		Place: selection.Place{
			Zones:      parsedList(a, "availability_zones", lowered),
			SubnetIDs:  parsedList(a, "subnet_ids", parseSubnetID),
			SubnetTags: a.tagsToMatch("subnet_tags"),
			VPCID:      parsed(a, "vpc_id", parseVPCID),
		},
		ZoneMatch: parsed(a, "zone_match", selection.ZoneMatches.Parse),
		Explain:   optionalList(a, "explain", parseTypeName),
		Limit:     int(a.integer("limit", defaultLimit)),
	}
	for _, block := range a.blocks("requirement") {
		if requirement, ok := decodeRequirement(block); ok {
			criteria.Requirements = append(criteria.Requirements, requirement)
			// A type has one value of each of its own labels.
			if a.known("limit") && criteria.Limit > 0 && requirement.MinValues > criteria.Limit && !node.IsOfferingLabel(requirement.Key) {
				block.refuse("min_values", "min_values (%d) is above limit (%d)", requirement.MinValues, criteria.Limit)
			}
		}
	}
	if block, ok := a.block("kubernetes"); ok {
		criteria.Kubernetes = decodeKubernetes(block, selection.Kubernetes{Settings: node.Settings{AMIFamily: node.AL2023, ImageID: criteria.ImageID}})
		if criteria.Kubernetes.ManagedNodeGroup && criteria.Limit > selection.MaxNodeGroupTypes {
			a.refuse("limit", "a managed node group takes at most %d instance types, and limit is %d", selection.MaxNodeGroupTypes, criteria.Limit)
		}
		if criteria.Kubernetes.ManagedNodeGroup && len(criteria.Filters["architectures"].Words) > 1 {
			a.refuse("architectures", "a managed node group has one architecture")
		}
	}
	return criteria
}

// tagsToMatch refuses an empty map, which would match everything.
func (a arguments) tagsToMatch(name string) map[string]string {
	tags := a.tags(name)
	if a.set(name) && a.known(name) && len(tags) == 0 {
		a.refuse(name, "it names no tag; to match everything, leave it out or use null")
	}
	return tags
}

func decodeFilters(a arguments) map[string]selection.Value {
	values := map[string]selection.Value{}
	for _, f := range selection.Filters {
		if value, ok := decodeFilter(a, f); ok {
			values[f.Name] = value
		}
	}
	for _, measure := range selection.Measures {
		least, most := values["min_"+measure.Name].Number, values["max_"+measure.Name].Number
		if lo.HasKey(values, "max_"+measure.Name) && least.GreaterThan(most) {
			a.refuse("min_"+measure.Name, "min_%[1]s (%[2]s) is above max_%[1]s (%[3]s), so nothing could match", measure.Name, least, most)
		}
	}
	if both := lo.Intersect(values["required_features"].Words, values["excluded_features"].Words); len(both) > 0 {
		a.refuse("excluded_features", "required_features also has %s, so nothing could match", strings.Join(both, ", "))
	}
	return values
}

func decodeFilter(a arguments, f selection.Filter) (value selection.Value, set bool) {
	parse := f.Words.Parse
	switch f.Kind {
	case selection.Bound:
		number := a.number(f.Name, largestNumber)
		return selection.Value{Number: number.Decimal}, number.Valid
	case selection.Class:
		word := parsed(a, f.Name, parse)
		return selection.Value{Words: []string{word}}, word != ""
	case selection.Patterns:
		parse = parsePattern
	case selection.OpenWords:
		// Whether some type has the word is checked against the catalog.
		parse = func(text string) (string, error) {
			return lo.ValueOr(f.Words.Aliases, capacity.Kebab(text), capacity.Kebab(text)), nil
		}
	}
	value.Words = lo.Ternary(f.EmptyIsUnset, optionalList[string], parsedList[string])(a, f.Name, parse)
	return value, len(value.Words) > 0
}

func decodeRequirement(a arguments) (node.Requirement, bool) {
	key, operator := parsed(a, "key", node.ParseLabelKey), parsed(a, "operator", node.Operators.Parse)
	// An empty value is meaningful here: it is bare metal's hypervisor.
	var values []string
	a.elements("values", func(_ path.Path, text string) { values = append(values, text) })
	if key == "" || operator == "" || !a.known("values") {
		return node.Requirement{}, false
	}
	requirement, err := node.NewRequirement(key, operator, values, int(a.integer("min_values", 0)))
	if err != nil {
		a.refuse(lo.Ternary(errors.Is(err, node.ErrMinValues), "min_values", "values"), "%w", err)
	}
	return requirement, err == nil
}
