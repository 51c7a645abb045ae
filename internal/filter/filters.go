package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Kind is the shape of a filter's argument.
type Kind int

// The kinds of filter.
const (
	// Bound takes a number.
	Bound Kind = iota
	// FixedWords takes a list of the filter's Words.
	FixedWords
	// CatalogWords takes a list of words that some type in the catalog has, since AWS keeps adding to them.
	CatalogWords
	// Patterns takes a list of names in which * is a wildcard.
	Patterns
	// Class takes one of Inclusions.
	Class
)

// Topic is what a filter is about. The manual groups filters by it.
type Topic int

// The topics.
const (
	HardwareTopic Topic = iota
	SizeTopic
	KindTopic
)

// The ways to treat a class of types.
const (
	Included = "included"
	Excluded = "excluded"
	Required = "required"
)

// Inclusions reads the argument of a Class filter.
var Inclusions = capacity.Vocabulary[string]{Words: []string{Included, Excluded, Required}}

// Value is a filter's argument: a number for a Bound, else words.
type Value struct {
	Number decimal.Decimal
	Words  []string
	// ownFigures is the criteria's CPUPerformance, for the bounds on that.
	ownFigures capacity.CPUPerformance
}

// Filter is one argument that rejects instance types.
type Filter struct {
	Name        string
	Description string
	Kind        Kind
	Topic       Topic
	// Words holds the valid words of a FixedWords or Class filter, and the
	// aliases of a CatalogWords filter.
	Words capacity.Vocabulary[string]
	// EmptyIsUnset is for lists that take nothing away when they are empty.
	EmptyIsUnset bool

	passes func(Value, *capacity.InstanceType) bool
	reason func(Value) string
	// wordsOf gives the words that a type has, for a list of words.
	wordsOf func(*capacity.InstanceType) []string
}

// The filters that other rules refer to.
const (
	filterAllowed                  = "allowed_instance_types"
	filterArchitectures            = "architectures"
	filterBareMetal                = "bare_metal"
	filterBurstable                = "burstable"
	filterAccelerated              = "accelerated"
	filterLegacy                   = "legacy"
	filterCategories               = "categories"
	filterAcceleratorTypes         = "accelerator_types"
	filterAcceleratorManufacturers = "accelerator_manufacturers"
	filterAcceleratorNames         = "accelerator_names"
	filterRequiredFeatures         = "required_features"
	filterExcludedFeatures         = "excluded_features"
)

// Filters lists every filter, in the order of the funnel. The provider turns each row into an argument.
var Filters = slices.Concat([]Filter{
	{
		Name: filterAllowed, Kind: Patterns, Topic: KindTopic,
		Description: "Only these types: names, or patterns with `*`. One that spells out its family, such as `t4g.*`, " +
			"brings its types in even where the default of `architectures`, `burstable`, `accelerated` or `legacy` would leave them out. " +
			"Bare metal comes in if the pattern contains `metal` or starts with `mac`. Default: every type.",
		passes: func(v Value, t *capacity.InstanceType) bool { return capacity.AnyMatches(v.Words, t.Name) },
		reason: func(Value) string { return "not listed" },
	},
	{
		Name: "excluded_instance_types", Kind: Patterns, Topic: KindTopic, EmptyIsUnset: true,
		Description: "Never these types: names, or patterns with `*`. Wins over `allowed_instance_types`. Default: none.",
		passes:      func(v Value, t *capacity.InstanceType) bool { return !capacity.AnyMatches(v.Words, t.Name) },
		reason:      func(Value) string { return "listed" },
	},
	anyOf(filterArchitectures, "architecture", capacity.Architectures.Untyped(),
		"Default: the image's, else that of `like`, else the deployed types' under `keep.adopt`, else `x86_64`.",
		func(t *capacity.InstanceType) []string { return capacity.Strings(t.Architectures) }),
	class(filterBareMetal, "bare metal", "Bare metal types, Macs among them.", func(t *capacity.InstanceType) bool { return t.BareMetal }),
	class(filterBurstable, "burstable", "Burstable (T) types.", func(t *capacity.InstanceType) bool { return t.Burstable }),
	class(filterAccelerated, "accelerated", "Types with an accelerator of any kind. Any argument that asks for one brings them in.", (*capacity.InstanceType).Accelerated),
	class(filterLegacy, "legacy", "Types that are neither current nor ENA-capable, such as `m3` and `c4`.", (*capacity.InstanceType).Legacy),
	class("flex", "flex", "Flex types, such as `m7i-flex`.", (*capacity.InstanceType).Flex),
	anyOf(filterCategories, "category", capacity.Vocabulary[string]{},
		"The category is the leading letters of the name, such as `c`, `m` or `inf`. Default: any.",
		func(t *capacity.InstanceType) []string { return []string{t.Category} }),
}, lo.FlatMap(Measures, bounds), cpuPerformanceBounds(), []Filter{
	anyOf("cpu_manufacturers", "CPU manufacturer", capacity.Vocabulary[string]{Aliases: amazon},
		"Such as `intel`, `amd`, `aws` or `apple`. Default: any.",
		func(t *capacity.InstanceType) []string { return []string{t.CPUManufacturer} }),
	anyOf("hypervisors", "hypervisor", capacity.Vocabulary[string]{Words: []string{"nitro", "xen"}},
		"Bare metal has none. Default: any.",
		func(t *capacity.InstanceType) []string { return []string{t.Hypervisor} }),
	anyOf("local_storage_types", "instance storage", capacity.Vocabulary[string]{Words: []string{"ssd", "hdd"}},
		"A type without instance storage fails. Default: any or none.",
		func(t *capacity.InstanceType) []string { return []string{t.LocalStorage.Type} }),
	anyOf(filterAcceleratorTypes, "kind of accelerator", capacity.AcceleratorTypes.Untyped(),
		"Trainium counts as `inference`. Default: any or none.",
		acceleratorWords(func(a capacity.Accelerator) string { return string(a.Type) })),
	anyOf(filterAcceleratorManufacturers, "accelerator manufacturer", capacity.Vocabulary[string]{Aliases: amazon},
		"Such as `nvidia`, `amd` or `aws`. Default: any or none.",
		acceleratorWords(func(a capacity.Accelerator) string { return a.Manufacturer })),
	anyOf(filterAcceleratorNames, "accelerator", capacity.Vocabulary[string]{Aliases: acceleratorAliases},
		"Such as `a10g`, `h100` or `inferentia2`. Default: any or none.",
		acceleratorWords(func(a capacity.Accelerator) string { return a.Name })),
	{
		Name: filterRequiredFeatures, Kind: FixedWords, Words: capacity.Features.Untyped(), EmptyIsUnset: true,
		Description: "Only types that support all of these features. Default: none, not even `current_generation`, which EC2 has cleared on `m5` and `c5`.",
		passes:      func(v Value, t *capacity.InstanceType) bool { return lo.EveryBy(v.Words, hasFeature(t)) },
		reason:      func(v Value) string { return "lacks " + either(v.Words) },
	},
	{
		Name: filterExcludedFeatures, Kind: FixedWords, Words: capacity.Features.Untyped(), EmptyIsUnset: true,
		Description: "Only types that support none of these features. Default: none.",
		passes:      func(v Value, t *capacity.InstanceType) bool { return lo.NoneBy(v.Words, hasFeature(t)) },
		reason:      func(v Value) string { return "supports " + either(v.Words) },
	},
})

// acceleratorAliases holds the names of EC2's attribute-based selection that its type
// records spell otherwise, or that only retired types had. The latter match nothing.
var acceleratorAliases = map[string]string{"vu9p": "virtex-ultrascale-(vu9p)", "k520": "k520", "k80": "k80", "m60": "m60"}

// amazon is how EC2's attribute-based selection spells aws.
var amazon = map[string]string{"amazon-web-services": "aws", "amazon": "aws"}

var sizeMeasures = []string{"vcpus", "memory_gib", "memory_gib_per_vcpu"}

func bounds(m Measure, _ int) []Filter {
	bound := func(prefix, adjective, relation string, refused int) Filter {
		return Filter{
			Name: prefix + m.Name, Kind: Bound, Topic: lo.Ternary(slices.Contains(sizeMeasures, m.Name), SizeTopic, HardwareTopic),
			Description: fmt.Sprintf("%s %s; inclusive. Default: no bound.", adjective, m.Description),
			passes: func(v Value, t *capacity.InstanceType) bool {
				measured := m.Of(t)
				return measured.Valid && measured.Decimal.Cmp(v.Number) != refused
			},
			reason: func(v Value) string { return fmt.Sprintf("%s is not %s %s", m.Name, relation, v.Number) },
		}
	}
	return []Filter{bound("min_", "Minimum", "at least", -1), bound("max_", "Maximum", "at most", 1)}
}

// anyOf makes a list filter, whose words come from the catalog if the vocabulary has none.
func anyOf(name, noun string, words capacity.Vocabulary[string], more string, wordsOf func(*capacity.InstanceType) []string) Filter {
	return Filter{
		Name: name, Kind: lo.Ternary(len(words.Words) > 0, FixedWords, CatalogWords), Words: words,
		Description: fmt.Sprintf("Only types whose %s is one of these. %s", noun, more),
		passes:      func(v Value, t *capacity.InstanceType) bool { return lo.Some(v.Words, wordsOf(t)) },
		reason:      func(v Value) string { return noun + " is not " + either(v.Words) },
		wordsOf:     wordsOf,
	}
}

func class(name, adjective, description string, belongs func(*capacity.InstanceType) bool) Filter {
	return Filter{
		Name: name, Kind: Class, Topic: KindTopic, Words: Inclusions,
		Description: fmt.Sprintf("%s Default: `%s`.", description, lo.Ternary(slices.Contains(excludedByDefault, name), Excluded, Included)),
		passes: func(v Value, t *capacity.InstanceType) bool {
			return v.Words[0] == Included || belongs(t) == (v.Words[0] == Required)
		},
		reason: func(v Value) string {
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
