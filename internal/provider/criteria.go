package provider

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// The headings under which the manual lists arguments, in its order.
const (
	sizePurpose       = "Size"
	hardwarePurpose   = "Hardware"
	kindsPurpose      = "Names and kinds"
	placePurpose      = "Zones and subnets"
	kubernetesPurpose = "Kubernetes"
	pricePurpose      = "Price"
	capacityPurpose   = "Reservations and shortages"
	listPurpose       = "Length of the list, and explanations"
	holdingPurpose    = "Keeping what is deployed"
)

// Purposes lists the headings in order. Arguments without one come first.
var Purposes = []string{"", sizePurpose, hardwarePurpose, kindsPurpose, placePurpose, pricePurpose, listPurpose, holdingPurpose, capacityPurpose, kubernetesPurpose}

var (
	typeName     = textOf(parseTypeName)
	typePatterns = nonEmptyList(textOf(parsePattern))
	zoneList     = nonEmptyList(textOf(lowered))
)

// criteriaArguments is what both selecting data sources take, apart from limit.
func criteriaArguments() []argument[filter.Criteria] {
	type c = *filter.Criteria
	return slices.Concat(
		filterArguments(),
		under(kindsPurpose,
			argumentOf("image_id", textOf(parseImageID), "Only types that can boot this AMI, by architecture, boot mode, ENA, virtualization and root device. Default: none.",
				func(c c) *string { return &c.ImageID })),
		under(placePurpose,
			argumentOf("availability_zones", zoneList, "The zones to launch in, by name or ID. A Local Zone counts only if it is named here, or holds a subnet given by ID or tags. "+
				"Default: the region's ordinary zones.", func(c c) *[]string { return &c.Place.Zones }),
			argumentOf("subnet_ids", nonEmptyList(textOf(parseSubnetID)), "The subnets to launch in. A subnet must also satisfy `availability_zones`, `subnet_tags` and `vpc_id`, where those are set. Default: none.",
				func(c c) *[]string { return &c.Place.SubnetIDs }),
			argumentOf("subnet_tags", tagsToMatch, "Only subnets with all of these tags. The value `*` asks only for the key. Default: none.",
				func(c c) *map[string]string { return &c.Place.SubnetTags }),
			argumentOf("vpc_id", textOf(parseVPCID), "Only subnets of this VPC. Default: none.", func(c c) *string { return &c.Place.VPCID }),
			argumentOf("zone_match", textOf(filter.ZoneMatches.Parse), "`all`: a type must be available in every one of those zones. `any`: one zone is enough. "+
				"Default: `all` when zones or subnets are given and `reserved` is not requested, else `any`.", func(c c) *filter.ZoneMatch { return &c.ZoneMatch })),
		under(listPurpose,
			argumentOf("explain", optionalList(typeName), "Names of types. `explanations` then says why each was chosen or not. Default: none.",
				func(c c) *[]string { return &c.Explain })),
		kubernetesArguments(),
	)
}

// filterArguments is those that judge a type alone, wherever it is sold.
func filterArguments() []argument[filter.Criteria] {
	purposes := map[filter.Topic]string{filter.SizeTopic: sizePurpose, filter.HardwareTopic: hardwarePurpose, filter.KindTopic: kindsPurpose}
	return slices.Concat(
		lo.FlatMap(filter.Filters, func(f filter.Filter, _ int) []argument[filter.Criteria] {
			return under(purposes[f.Topic], filterArgument(f))
		}),
		under(hardwarePurpose, cpuPerformanceArgument()),
		under(sizePurpose, argumentOf("like", typeName, "Only types that can stand in for this one: the same architecture and vCPUs, memory within 10%, and the same kind, "+
			"maker and number of accelerators. An explicit argument on one of those points replaces it. Default: none.", func(c *filter.Criteria) *string { return &c.Like })))
}

func filterArgument(f filter.Filter) argument[filter.Criteria] {
	words := func(entry parser[string]) kind[filter.Value] {
		list := lo.Ternary(f.EmptyIsUnset, optionalList[string], nonEmptyList[string])(textOf(entry))
		return converted(list, func(words []string) filter.Value { return filter.Value{Words: words} })
	}
	var value kind[filter.Value]
	description := f.Description
	switch f.Kind {
	case filter.Bound:
		value = converted(amount, func(number decimal.NullDecimal) filter.Value { return filter.Value{Number: number.Decimal} })
	case filter.Class:
		value = converted(textOf(f.Words.Parse), func(word string) filter.Value { return filter.Value{Words: []string{word}} })
		description = withValues(description, f.Words)
	case filter.FixedWords:
		value = words(f.Words.Parse)
		description = withValues(description, f.Words)
	case filter.Patterns:
		value = words(parsePattern)
	case filter.CatalogWords:
		// Whether some type has the word is checked against the catalog.
		value = words(func(typed string) (string, error) {
			return lo.ValueOr(f.Words.Aliases, capacity.Kebab(typed), capacity.Kebab(typed)), nil
		})
	}
	return argumentWith(f.Name, value, description, func(c *filter.Criteria, value filter.Value) {
		c.Filters = lo.Assign(c.Filters, map[string]filter.Value{f.Name: value})
	})
}

// withValues lists the valid words in a description, before its default.
func withValues(description string, words capacity.Vocabulary[string]) string {
	return strings.Replace(description, "Default:", "Valid values: "+wordsOf(words)+". Default:", 1)
}

// finishFilters refuses filters that nothing could pass together.
func finishFilters(b block, c *filter.Criteria) {
	for _, f := range filter.Filters {
		measure, isMinimum := strings.CutPrefix(f.Name, "min_")
		if most, capped := c.Filters["max_"+measure]; isMinimum && capped && c.Filters[f.Name].Number.GreaterThan(most.Number) {
			b.refuse(f.Name, "min_%[1]s (%[2]s) is above max_%[1]s (%[3]s), so nothing could match", measure, c.Filters[f.Name].Number, most.Number)
		}
	}
	if both := lo.Intersect(c.Filters["required_features"].Words, c.Filters["excluded_features"].Words); len(both) > 0 {
		b.refuse("excluded_features", "required_features also has %s, so nothing could match", strings.Join(both, ", "))
	}
}

// finishCriteria refuses criteria that cannot go together. The limit is 0 if there is none, or if it is not known yet.
func finishCriteria(b block, c *filter.Criteria, limit int) {
	finishFilters(b, c)
	for _, given := range b.argument("requirement").elements() {
		var ignored diag.Diagnostics
		// A type has one value of each of its own labels.
		if r, ok := requirementKind.read(input{given.Value, given.name, given.path, &ignored}); ok && limit > 0 && r.MinValues > limit && !node.IsOfferingLabel(r.Key) {
			newBlock(given.Value, given.path, given.diags).refuse("min_values", "min_values (%d) is above limit (%d)", r.MinValues, limit)
		}
	}
	if c.Kubernetes == nil {
		return
	}
	c.Kubernetes.ImageID = c.ImageID
	if c.ManagedNodeGroup() && limit > filter.MaxNodeGroupTypes {
		b.refuse("limit", "a managed node group takes at most %d instance types, and limit is %d", filter.MaxNodeGroupTypes, limit)
	}
	if c.ManagedNodeGroup() && len(c.Filters["architectures"].Words) > 1 {
		b.refuse("architectures", "a managed node group has one architecture")
	}
}
