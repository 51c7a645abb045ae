package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// FilterKind is the shape of a filter's argument.
type FilterKind int

// The kinds of filter.
const (
	// Bound takes a number.
	Bound FilterKind = iota
	// FixedWords takes a list of the filter's Words.
	FixedWords
	// CatalogWords takes a list of words that some type in the catalog has, since AWS keeps adding to them.
	CatalogWords
	// Patterns takes a list of names in which * is a wildcard.
	Patterns
	// Class takes one of Inclusions.
	Class
)

// The ways to treat a class of types.
const (
	Included = "included"
	Excluded = "excluded"
	Required = "required"
)

// Inclusions reads the argument of a Class filter.
var Inclusions = capacity.Vocabulary[string]{Words: []string{Included, Excluded, Required}}

// Setting is a filter's argument: a number for a Bound, else words.
type Setting struct {
	Number decimal.Decimal
	Words  []string
	// CPUPerformance holds the user's own figures, which the bounds on CPU performance need.
	CPUPerformance capacity.CPUPerformance
}

// Filter is one argument that rejects instance types.
type Filter struct {
	Name        string
	Description string
	Kind        FilterKind
	// Purpose is its heading in the manual, and "" for hardware.
	Purpose string
	// Words holds the valid words of a FixedWords or Class filter, and the
	// aliases of a CatalogWords filter.
	Words capacity.Vocabulary[string]
	// EmptyIsUnset is for lists that take nothing away when they are empty.
	EmptyIsUnset bool

	// Passes tests a type, and Reason says why one fails.
	Passes func(Setting, *capacity.InstanceType) bool
	Reason func(Setting) string
	// WordsOf gives the words that a type has, for a list of words.
	WordsOf func(*capacity.InstanceType) []string
}

// The filters that other rules refer to.
const (
	FilterAllowed                  = "allowed_instance_types"
	FilterArchitectures            = "architectures"
	FilterBareMetal                = "bare_metal"
	FilterBurstable                = "burstable"
	FilterAccelerated              = "accelerated"
	FilterLegacy                   = "legacy"
	FilterCPUManufacturers         = "cpu_manufacturers"
	FilterCategories               = "categories"
	FilterAcceleratorTypes         = "accelerator_types"
	FilterAcceleratorManufacturers = "accelerator_manufacturers"
	FilterAcceleratorNames         = "accelerator_names"
	FilterRequiredFeatures         = "required_features"
	FilterExcludedFeatures         = "excluded_features"
)

// Filters lists every filter, in the order of the funnel. Each row becomes an argument.
var Filters = slices.Concat([]Filter{
	{
		Name: FilterAllowed, Kind: Patterns, Purpose: kindsPurpose,
		Description: "Only these types: names, or patterns with `*`. A family that you spell out, such as `t4g.*`, comes in even if a default leaves it out. " +
			"For bare metal, the entry must contain `metal` or start with `mac`. Default: every type.",
		Passes: func(v Setting, t *capacity.InstanceType) bool { return capacity.AnyMatches(v.Words, t.Name) },
		Reason: func(Setting) string { return "not listed" },
	},
	{
		Name: "excluded_instance_types", Kind: Patterns, Purpose: kindsPurpose, EmptyIsUnset: true,
		Description: "Never these types: names, or patterns with `*`. Wins over `allowed_instance_types`. Default: none.",
		Passes:      func(v Setting, t *capacity.InstanceType) bool { return !capacity.AnyMatches(v.Words, t.Name) },
		Reason:      func(Setting) string { return "listed" },
	},
	anyOf(FilterArchitectures, "architecture", capacity.Architectures.Untyped(),
		"Default: that of the image, of `like` or of what is deployed, else `x86_64`. Arguments that only Arm types meet make it `arm64`.",
		func(t *capacity.InstanceType) []string { return capacity.Strings(t.Architectures) }),
	class(FilterBareMetal, "bare metal", "Bare metal types, Macs among them.", func(t *capacity.InstanceType) bool { return t.BareMetal }),
	class(FilterBurstable, "burstable", "Burstable (T) types.", func(t *capacity.InstanceType) bool { return t.Burstable }),
	class(FilterAccelerated, "accelerated", "Types with a GPU or another accelerator. Any argument that asks for one brings them in. "+
		"A slice of a GPU (`g6f`) comes in only by name, or with a fraction in `min_gpus`.", (*capacity.InstanceType).Accelerated),
	class(FilterLegacy, "legacy", "Types that are neither current nor ENA-capable, such as `m3` and `c4`.", (*capacity.InstanceType).Legacy),
	class("flex", "flex", "Flex types, such as `m7i-flex`.", (*capacity.InstanceType).Flex),
	anyOf(FilterCategories, "category", capacity.Vocabulary[string]{},
		"That is the name's leading letters, such as `c`, `m` or `inf`. Default: any.",
		func(t *capacity.InstanceType) []string { return []string{t.Category} }),
}, lo.FlatMap(Measures, bounds), lo.Map(launchLimits, minimum), cpuPerformanceBounds(), []Filter{
	anyOf(FilterCPUManufacturers, "CPU manufacturer", capacity.Vocabulary[string]{Aliases: amazon},
		"Such as `intel`, `amd`, `aws` or `apple`. Default: any.",
		func(t *capacity.InstanceType) []string { return []string{t.CPUManufacturer} }),
	anyOf("hypervisors", "hypervisor", capacity.Vocabulary[string]{Words: []string{"nitro", "xen"}},
		"Bare metal has none. Default: any.",
		func(t *capacity.InstanceType) []string { return []string{t.Hypervisor} }),
	anyOf("local_storage_types", "instance storage", capacity.Vocabulary[string]{Words: []string{"ssd", "hdd"}},
		"A type without instance storage fails. Default: any or none.",
		func(t *capacity.InstanceType) []string { return []string{t.LocalStorage.Type} }),
	anyOf(FilterAcceleratorTypes, "kind of accelerator", capacity.AcceleratorTypes.Untyped(),
		"Trainium counts as `inference`. Default: any or none.",
		acceleratorWords(func(a capacity.Accelerator) string { return string(a.Type) })),
	anyOf(FilterAcceleratorManufacturers, "accelerator manufacturer", capacity.Vocabulary[string]{Aliases: amazon},
		"Such as `nvidia`, `amd` or `aws`. Default: any or none.",
		acceleratorWords(func(a capacity.Accelerator) string { return a.Manufacturer })),
	anyOf(FilterAcceleratorNames, "accelerator", capacity.Vocabulary[string]{Aliases: acceleratorAliases},
		"Such as `a10g`, `h100` or `inferentia2`. Default: any or none.",
		acceleratorWords(func(a capacity.Accelerator) string { return a.Name })),
	{
		Name: FilterRequiredFeatures, Kind: FixedWords, Words: capacity.Features.Untyped(), EmptyIsUnset: true,
		Description: "Only types that support all of these. EC2 has cleared `current_generation` on `m5` and `c5`. Default: none.",
		Passes:      func(v Setting, t *capacity.InstanceType) bool { return lo.EveryBy(v.Words, hasFeature(t)) },
		Reason:      func(v Setting) string { return "lacks " + either(v.Words) },
	},
	{
		Name: FilterExcludedFeatures, Kind: FixedWords, Words: capacity.Features.Untyped(), EmptyIsUnset: true,
		Description: "Only types that support none of these. Default: none.",
		Passes: func(v Setting, t *capacity.InstanceType) bool {
			return lo.EveryBy(v.Words, func(word string) bool { return t.Lacks(capacity.Feature(word)) })
		},
		Reason: func(v Setting) string {
			return "supports " + either(v.Words) + lo.Ternary(lo.Some(v.Words, capacity.Strings(capacity.LaterFeatures)), ", or a snapshot does not say", "")
		},
	},
})

// acceleratorAliases holds the names of EC2's attribute-based selection that its type
// records spell otherwise, or that only retired types had. The latter match nothing.
var acceleratorAliases = map[string]string{"vu9p": "virtex-ultrascale-(vu9p)", "k520": "k520", "k80": "k80", "m60": "m60"}

// amazon is how EC2's attribute-based selection spells aws.
var amazon = map[string]string{"amazon-web-services": "aws", "amazon": "aws"}

var excludedByDefault = []string{FilterBareMetal, FilterBurstable, FilterAccelerated, FilterLegacy}

var sizeMeasures = []string{"vcpus", "memory_gib", "memory_gib_per_vcpu"}

func bounds(m Measure, _ int) []Filter {
	bound := func(prefix, adjective, relation string, refused int) Filter {
		return Filter{
			Name: prefix + m.Name, Kind: Bound, Purpose: lo.Ternary(slices.Contains(sizeMeasures, m.Name), sizePurpose, ""),
			Description: fmt.Sprintf("%s %s. Default: no bound.", adjective, m.Description),
			Passes: func(v Setting, t *capacity.InstanceType) bool {
				measured := m.Of(t)
				return measured.Valid && measured.Decimal.Cmp(v.Number) != refused
			},
			Reason: func(v Setting) string { return fmt.Sprintf("%s is not %s %s", m.Name, relation, v.Number) },
		}
	}
	return []Filter{bound("min_", "Minimum", "at least", -1), bound("max_", "Maximum", "at most", 1)}
}

func minimum(m Measure, i int) Filter { return bounds(m, i)[0] }

// anyOf makes a list filter, whose words come from the catalog if the vocabulary has none.
func anyOf(name, noun string, words capacity.Vocabulary[string], more string, wordsOf func(*capacity.InstanceType) []string) Filter {
	return Filter{
		Name: name, Kind: lo.Ternary(len(words.Words) > 0, FixedWords, CatalogWords), Words: words,
		Description: fmt.Sprintf("Only types whose %s is one of these. %s", noun, more),
		Passes:      func(v Setting, t *capacity.InstanceType) bool { return lo.Some(v.Words, wordsOf(t)) },
		Reason:      func(v Setting) string { return noun + " is not " + either(v.Words) },
		WordsOf:     wordsOf,
	}
}

func class(name, adjective, description string, belongs func(*capacity.InstanceType) bool) Filter {
	return Filter{
		Name: name, Kind: Class, Purpose: kindsPurpose, Words: Inclusions,
		Description: fmt.Sprintf("%s Default: `%s`.", description, lo.Ternary(slices.Contains(excludedByDefault, name), Excluded, Included)),
		Passes: func(v Setting, t *capacity.InstanceType) bool {
			return v.Words[0] == Included || belongs(t) == (v.Words[0] == Required)
		},
		Reason: func(v Setting) string {
			return lo.Ternary(v.Words[0] == Required, "is not "+adjective, "is "+adjective+", which is excluded")
		},
	}
}

func acceleratorWords(word func(capacity.Accelerator) string) func(*capacity.InstanceType) []string {
	return func(t *capacity.InstanceType) []string {
		return lo.Map(t.Accelerators, func(a capacity.Accelerator, _ int) string { return word(a) })
	}
}

func hasFeature(t *capacity.InstanceType) func(string) bool {
	return func(word string) bool { return t.Has(capacity.Feature(word)) }
}

func either(words []string) string { return strings.Join(words, " or ") }

// cpuPerformanceBounds are not a row of Measures, because the figure is not a
// fact of the type alone: the user can give their own.
func cpuPerformanceBounds() []Filter {
	bound := func(prefix, adjective, relation string, refused int) Filter {
		return Filter{
			Name: prefix + "cpu_performance", Kind: Bound,
			Description: adjective + " work per vCPU, where the `m5` family is 1. A family without a figure fails. Default: no bound.",
			Passes: func(v Setting, t *capacity.InstanceType) bool {
				figure := v.CPUPerformance.Of(t)
				return figure.Valid && figure.Decimal.Cmp(v.Number) != refused
			},
			Reason: func(v Setting) string {
				return fmt.Sprintf("cpu_performance is unknown, or not %s %s", relation, v.Number)
			},
		}
	}
	return []Filter{bound("min_", "Minimum", "at least", -1), bound("max_", "Maximum", "at most", 1)}
}
