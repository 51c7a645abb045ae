package resolve

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// intent reads from a query what the user plainly asked for, so that a default never rejects it.
type intent struct {
	*query.Offerings
	image    *capacity.Image
	like     *capacity.InstanceType
	deployed []*capacity.InstanceType
	// models are the types that others must stand in for: that of like, or else the deployed ones.
	models []*capacity.InstanceType
	// reserved are the types of the reservations that selectors give by ID.
	reserved []*capacity.InstanceType
	// knownByImageAlone is set for an object that lists no types, so that only its image tells its architecture.
	knownByImageAlone bool
}

func intentOf(q *query.Offerings, facts Facts) intent {
	like, deployed := facts.Catalog.Type(q.Like), facts.adopted(q).TypesIn(facts.Catalog)
	return intent{q, facts.Image, like, deployed, lo.Ternary(like == nil, deployed, []*capacity.InstanceType{like}), reservedByID(q, facts), facts.knownByImageAlone(q)}
}

// filterRules has a rule for each filter that is set or has a default. A default never rejects a deployed type.
func (i intent) filterRules() []Rule {
	var rules []Rule
	for _, filter := range query.Filters {
		value, set := i.Filters[filter.Name]
		value.CPUPerformance = i.CPUPerformance
		if set {
			rules = append(rules, ruleOf(filter.Name, FromArgument, filter.Reason(value), func(t *capacity.InstanceType) bool { return filter.Passes(value, t) }))
		} else if value, escapes := i.defaultOf(filter.Name); escapes != nil {
			source := lo.Ternary(filter.Name == query.FilterArchitectures && len(i.deployed) > 0, FromDeployed, FromDefault)
			rules = append(rules, ruleOf(filter.Name, source, filter.Reason(value), func(t *capacity.InstanceType) bool {
				return filter.Passes(value, t) || escapes(t) || slices.Contains(i.deployed, t)
			}))
		}
	}
	return rules
}

func (i intent) podsAskForAccelerator() bool {
	return i.Kubernetes != nil && i.Kubernetes.Workload.AsksForAccelerator()
}

// defaultOf returns the value of a filter that is unset, and the test for the
// types that escape it. The test is nil if the filter has no default.
func (i intent) defaultOf(filter string) (query.Setting, func(*capacity.InstanceType) bool) {
	excluded := query.Setting{Words: []string{query.Excluded}}
	switch filter {
	case query.FilterArchitectures:
		// The image and like have rules of their own, with clearer reasons.
		if i.image == nil && i.like == nil && !i.knownByImageAlone && !i.Requirements.Mention(node.LabelArch) {
			return query.Setting{Words: lo.CoalesceSliceOrEmpty(architecturesOf(i.deployed), i.impliedArchitectures())}, i.named
		}
	case query.FilterBareMetal:
		if !i.wantsMetal() {
			return excluded, i.namedAsMetal
		}
	case query.FilterBurstable:
		if !lo.SomeBy(i.models, func(t *capacity.InstanceType) bool { return t.Burstable }) {
			return excluded, i.namedOrInCategory
		}
	case query.FilterAccelerated:
		if !i.wantsAccelerators() {
			return excluded, i.namedOrInCategory
		}
	case query.FilterLegacy:
		if !lo.SomeBy(i.models, (*capacity.InstanceType).Legacy) {
			return excluded, func(t *capacity.InstanceType) bool {
				return i.named(t) || slices.Contains(i.reserved, t) || i.Requirements.Name(node.LabelGeneration, strconv.FormatInt(t.Generation, 10))
			}
		}
	}
	return query.Setting{}, nil
}

// named reports whether the user spelt out the type's family.
func (i intent) named(t *capacity.InstanceType) bool {
	return i.allowedBy(t, func(capacity.Pattern) bool { return true }) ||
		i.Requirements.Name(node.LabelInstanceType, t.Name) || i.Requirements.Name(node.LabelFamily, t.Family)
}

func (i intent) allowedBy(t *capacity.InstanceType, such func(capacity.Pattern) bool) bool {
	return slices.ContainsFunc(i.Filters[query.FilterAllowed].Words, func(word string) bool {
		pattern := capacity.Pattern(word)
		return pattern.NamesFamily() && such(pattern) && pattern.Matches(t.Name)
	})
}

func (i intent) namedOrInCategory(t *capacity.InstanceType) bool {
	return i.named(t) || slices.Contains(i.reserved, t) || slices.Contains(i.Filters[query.FilterCategories].Words, t.Category) || i.Requirements.Name(node.LabelCategory, t.Category)
}

func (i intent) namedAsMetal(t *capacity.InstanceType) bool {
	saysMetal := func(p capacity.Pattern) bool {
		return strings.Contains(string(p), "metal") || strings.HasPrefix(string(p), "mac")
	}
	// A Mac is always metal, so asking for one in any way asks for metal.
	mac := strings.HasSuffix(string(t.Architecture()), "_mac") && (i.namedOrInCategory(t) ||
		slices.Equal(i.Filters[query.FilterCPUManufacturers].Words, []string{"apple"}) ||
		slices.Contains(i.Filters[query.FilterArchitectures].Words, string(t.Architecture())) ||
		(i.image != nil && i.image.Architecture == t.Architecture()))
	return mac || slices.Contains(i.reserved, t) || i.allowedBy(t, saysMetal) || i.Requirements.Name(node.LabelInstanceType, t.Name) || i.Requirements.Name(node.LabelSize, t.Size)
}

func (i intent) wantsMetal() bool {
	return lo.SomeBy(i.models, func(t *capacity.InstanceType) bool { return t.BareMetal }) || i.Requirements.Name(node.LabelHypervisor, "")
}

var acceleratorMeasures = []string{"gpus", "gpu_memory_gib", "accelerators", "accelerator_memory_gib"}

func (i intent) wantsAccelerators() bool {
	return i.Unit == query.PerGPU || i.podsAskForAccelerator() || (len(i.models) > 0 && lo.EveryBy(i.models, (*capacity.InstanceType).Accelerated)) ||
		i.Has(query.FilterAcceleratorTypes, query.FilterAcceleratorManufacturers, query.FilterAcceleratorNames) ||
		slices.Contains(i.Filters[query.FilterRequiredFeatures].Words, string(capacity.FPGA)) ||
		slices.ContainsFunc(acceleratorMeasures, func(name string) bool { return i.Filters["min_"+name].Number.IsPositive() }) ||
		slices.ContainsFunc(i.Requirements, func(r node.Requirement) bool { return node.IsAcceleratorLabel(r.Key) && !r.Matches(nil) })
}

func (i intent) forbidsAccelerators() bool {
	return slices.Contains(i.Filters[query.FilterAccelerated].Words, query.Excluded) ||
		slices.ContainsFunc(acceleratorMeasures, func(name string) bool { return i.Has("max_"+name) && i.Filters["max_"+name].Number.IsZero() })
}

// architecturesOf returns the distinct architectures of some types, sorted.
func architecturesOf(types []*capacity.InstanceType) []string {
	return slices.Sorted(maps.Keys(lo.KeyBy(types, func(t *capacity.InstanceType) string { return string(t.Architecture()) })))
}
