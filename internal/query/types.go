package query

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// Types is what is asked of an instance type, and where. Empty fields are unset.
type Types struct {
	// Filters holds those that are set, by name.
	Filters      map[string]Setting
	Like         string
	ImageID      string
	Requirements Requirements
	Kubernetes   *Kubernetes
	Place        Place
	ZoneMatch    ZoneMatch
	Explain      []string
	// CPUPerformance holds the user's own figures.
	CPUPerformance capacity.CPUPerformance
	// Limit is the most types to return.
	Limit int
}

// Has reports whether one of the filters is set.
func (q *Types) Has(filters ...string) bool {
	return slices.ContainsFunc(filters, func(name string) bool { return lo.HasKey(q.Filters, name) })
}

// Place is the zones and subnets where instances may run. Its fields narrow each other.
type Place struct {
	// Zones holds names or IDs.
	Zones      []string
	SubnetIDs  []string
	SubnetTags map[string]string
	VPCID      string
}

// SubnetArgument names the first argument that speaks of subnets, or is "".
func (p Place) SubnetArgument() string {
	switch {
	case len(p.SubnetIDs) > 0:
		return "subnet_ids"
	case len(p.SubnetTags) > 0:
		return "subnet_tags"
	case p.VPCID != "":
		return "vpc_id"
	}
	return ""
}

// Given reports whether any zone or subnet is named.
func (p Place) Given() bool { return len(p.Zones) > 0 || p.SubnetArgument() != "" }

// ZoneMatch says in how many of the given zones a type must be available.
type ZoneMatch string

// The zone matches.
const (
	AllZones ZoneMatch = "all"
	AnyZone  ZoneMatch = "any"
)

// ZoneMatches reads a zone match.
var ZoneMatches = capacity.Vocabulary[ZoneMatch]{Words: []ZoneMatch{AllZones, AnyZone}}

// TypesArguments is what ec2capacity_instance_types takes.
func TypesArguments() Arguments[Types] {
	return Arguments[Types]{
		append(typeArguments(), under(listPurpose,
			argumentOf("limit", wholeFrom(1), "Most types to return, the first by name. Default: all.", func(q *Types) *int { return &q.Limit }))...),
		func(b block, q *Types) { checkTypes(b, q, q.Limit) },
	}
}

// RegionArguments is the one argument that every question about a single region takes.
func RegionArguments() Arguments[string] {
	return Arguments[string]{arguments: under(placePurpose,
		argumentOf("region", textOf(capacity.ParseRegion), "The region to read. Default: the provider's.", func(region *string) *string { return region }))}
}

var (
	typeName     = textOf(ParseTypeName)
	typePatterns = nonEmptyList(textOf(parsePattern))
	zoneList     = nonEmptyList(textOf(lowered))
)

// typeArguments is what both selecting data sources take, apart from limit.
func typeArguments() []argument[Types] {
	type c = *Types
	return slices.Concat(
		filterArguments(),
		under(kindsPurpose,
			argumentOf("image_id", textOf(parseImageID), "Only types that can boot this AMI, by architecture, boot mode, ENA, TPM, virtualization and root device. Under `keep` it replaces the deployed image. Default: none.",
				func(c c) *string { return &c.ImageID })),
		under(placePurpose,
			argumentOf("availability_zones", zoneList, "The zones to launch in, by name or ID. A Local Zone counts only if it is named here, or holds a subnet given by ID or tags. "+
				"Default: those of the kept object, else the region's ordinary zones.", func(c c) *[]string { return &c.Place.Zones }),
			argumentOf("subnet_ids", nonEmptyList(textOf(parseSubnetID)), "The subnets to launch in. Zones, `subnet_tags` and `vpc_id` narrow them further. Default: none.",
				func(c c) *[]string { return &c.Place.SubnetIDs }),
			argumentOf("subnet_tags", tagsToMatch, "Only subnets with all of these tags. The value `*` asks only for the key. Default: none.",
				func(c c) *map[string]string { return &c.Place.SubnetTags }),
			argumentOf("vpc_id", textOf(parseVPCID), "Only subnets of this VPC. Default: none.", func(c c) *string { return &c.Place.VPCID }),
			argumentOf("zone_match", textOf(ZoneMatches.Parse), "Whether a type must be available in `all` of those zones, or in `any`. "+
				"Default: `all` if zones or subnets are given or deployed, except for reservations and a kept instance; else `any`.", func(c c) *ZoneMatch { return &c.ZoneMatch })),
		under(listPurpose,
			argumentOf("explain", optionalList(typeName), "Types for which `explanations` says why each was chosen or not. Default: none.",
				func(c c) *[]string { return &c.Explain })),
		kubernetesArguments(),
	)
}

// filterArguments is those that judge a type alone, wherever it is sold.
func filterArguments() []argument[Types] {
	return slices.Concat(
		lo.FlatMap(Filters, func(f Filter, _ int) []argument[Types] {
			return under(cmp.Or(f.Purpose, hardwarePurpose), filterArgument(f))
		}),
		under(hardwarePurpose, cpuPerformanceArgument()),
		under(sizePurpose, argumentOf("like", typeName, "Only types that can stand in for this one: the same architecture and vCPUs, up to 10% more memory, and no worse in accelerators, "+
			"local disk, CPU performance or bandwidth. An argument on one of those points replaces it. Default: none.", func(c *Types) *string { return &c.Like })))
}

func filterArgument(f Filter) argument[Types] {
	words := func(entry parser[string]) kind[Setting] {
		list := lo.Ternary(f.EmptyIsUnset, optionalList[string], nonEmptyList[string])(textOf(entry))
		return converted(list, func(words []string) Setting { return Setting{Words: words} })
	}
	var value kind[Setting]
	description := f.Description
	switch f.Kind {
	case Bound:
		value = converted(amount, func(number decimal.NullDecimal) Setting { return Setting{Number: number.Decimal} })
	case Class:
		value = converted(textOf(f.Words.Parse), func(word string) Setting { return Setting{Words: []string{word}} })
		description = withValues(description, f.Words)
	case FixedWords:
		value = words(f.Words.Parse)
		description = withValues(description, f.Words)
	case Patterns:
		value = words(parsePattern)
	case CatalogWords:
		// Whether some type has the word is checked against the catalog.
		value = words(func(typed string) (string, error) {
			return lo.ValueOr(f.Words.Aliases, capacity.Kebab(typed), capacity.Kebab(typed)), nil
		})
	}
	return argumentWith(f.Name, value, description, func(c *Types, value Setting) {
		c.Filters = lo.Assign(c.Filters, map[string]Setting{f.Name: value})
	})
}

// withValues lists the valid words in a description, before its default.
func withValues(description string, words capacity.Vocabulary[string]) string {
	return strings.Replace(description, "Default:", "Valid values: "+words.Markdown()+". Default:", 1)
}

// checkFilters refuses filters that nothing could pass together.
func checkFilters(b block, c *Types) {
	for _, f := range Filters {
		measure, isMinimum := strings.CutPrefix(f.Name, "min_")
		if most, capped := c.Filters["max_"+measure]; isMinimum && capped && c.Filters[f.Name].Number.GreaterThan(most.Number) {
			b.refuse(f.Name, "min_%[1]s (%[2]s) is above max_%[1]s (%[3]s), so nothing could match", measure, c.Filters[f.Name].Number, most.Number)
		}
	}
	if both := lo.Intersect(c.Filters["required_features"].Words, c.Filters["excluded_features"].Words); len(both) > 0 {
		b.refuse("excluded_features", "required_features also has %s, so nothing could match", strings.Join(both, ", "))
	}
}

// checkTypes refuses arguments that cannot go together. The limit is 0 if there is none, or if it is not known yet.
func checkTypes(b block, c *Types, limit int) {
	checkFilters(b, c)
	for _, given := range b.argument("requirement").elements() {
		// A type has one value of each of its own labels.
		if r, ok := requirementKind.read(input{Value: given.Value, problems: new([]Problem)}); ok && limit > 0 && r.MinValues > limit && !node.IsOfferingLabel(r.Key) {
			given.field("min_values").refuse("min_values (%d) is above limit (%d)", r.MinValues, limit)
		}
	}
	if c.Kubernetes == nil {
		return
	}
	c.Kubernetes.ImageID = c.ImageID
	if c.ManagedNodeGroup() && limit > MaxNodeGroupTypes {
		b.refuse("limit", "a managed node group takes at most %d instance types, and limit is %d", MaxNodeGroupTypes, limit)
	}
	if c.ManagedNodeGroup() && len(c.Filters["architectures"].Words) > 1 {
		b.refuse("architectures", "a managed node group has one architecture")
	}
}

// largestCPUPerformance also catches a raw benchmark score, given in place of a ratio.
const largestCPUPerformance = 100

var parseFamily = shaped(`[a-z][a-z0-9-]*`, "an instance family, such as m7i; a key has no size and no *")

func cpuPerformanceArgument() argument[Types] {
	figures := entriesOf(orZero(decimalUpTo(largestCPUPerformance)), func(key string, figure decimal.Decimal) (string, decimal.Decimal, error) {
		family, err := parseFamily(capacity.Kebab(key))
		if err == nil && figure.IsZero() {
			err = errors.New("a figure must be above 0; to leave a family out, use excluded_instance_types")
		}
		return family, figure, err
	})
	return argumentWith("cpu_performance_by_family", figures, "Your own figures for work per vCPU, where `m5` is 1, such as `{ m7a = 2.9 }`. "+
		"They replace the built-in ones, which come from one integer benchmark. Default: none.", func(c *Types, own map[string]decimal.Decimal) { c.CPUPerformance = own })
}
