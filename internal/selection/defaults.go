package selection

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

var excludedByDefault = []string{filterBareMetal, filterBurstable, filterAccelerated, filterLegacy}

// intent reads from the criteria what the user plainly asked for, so that a
// default never rejects it.
type intent struct {
	*Criteria
	image *capacity.Image
	like  *capacity.InstanceType
	// perGPU is set when capacity is counted in GPUs.
	perGPU bool
}

// defaultOf returns the value of a filter that is unset, and the test for the
// types that escape it. The test is nil if the filter has no default.
func (i intent) defaultOf(filter string) (Value, func(*capacity.InstanceType) bool) {
	excluded := Value{Words: []string{Excluded}}
	switch filter {
	case filterArchitectures:
		// The image and like have rules of their own, with clearer reasons.
		if i.image == nil && i.like == nil && !i.requires(node.LabelArch) {
			return Value{Words: []string{string(capacity.X8664)}}, i.named
		}
	case filterBareMetal:
		if !i.wantsMetal() {
			return excluded, i.namedAsMetal
		}
	case filterBurstable:
		if i.like == nil || !i.like.Burstable {
			return excluded, i.namedOrInCategory
		}
	case filterAccelerated:
		if !i.wantsAccelerators() {
			return excluded, i.namedOrInCategory
		}
	case filterLegacy:
		if i.like == nil || !i.like.Legacy() {
			return excluded, func(t *capacity.InstanceType) bool {
				return i.named(t) || i.requiresValue(node.LabelGeneration, strconv.FormatInt(t.Generation, 10))
			}
		}
	}
	return Value{}, nil
}

// named reports whether the user spelt out the type's family.
func (i intent) named(t *capacity.InstanceType) bool {
	return i.allowedBy(t, func(capacity.Pattern) bool { return true }) ||
		i.requiresValue(node.LabelInstanceType, t.Name) || i.requiresValue(node.LabelFamily, t.Family)
}

func (i intent) allowedBy(t *capacity.InstanceType, such func(capacity.Pattern) bool) bool {
	return slices.ContainsFunc(i.Filters[filterAllowed].Words, func(word string) bool {
		pattern := capacity.Pattern(word)
		return pattern.NamesFamily() && such(pattern) && pattern.Matches(t.Name)
	})
}

func (i intent) namedOrInCategory(t *capacity.InstanceType) bool {
	return i.named(t) || slices.Contains(i.Filters[filterCategories].Words, t.Category) || i.requiresValue(node.LabelCategory, t.Category)
}

func (i intent) namedAsMetal(t *capacity.InstanceType) bool {
	saysMetal := func(p capacity.Pattern) bool {
		return strings.Contains(string(p), "metal") || strings.HasPrefix(string(p), "mac")
	}
	// A Mac is always metal, so asking for one in any way asks for metal.
	mac := strings.HasSuffix(string(t.Architecture()), "_mac") && (i.namedOrInCategory(t) ||
		slices.Contains(i.Filters[filterArchitectures].Words, string(t.Architecture())) ||
		(i.image != nil && i.image.Architecture == t.Architecture()))
	return mac || i.allowedBy(t, saysMetal) || i.requiresValue(node.LabelInstanceType, t.Name) || i.requiresValue(node.LabelSize, t.Size)
}

func (i intent) wantsMetal() bool {
	return (i.like != nil && i.like.BareMetal) || i.requiresValue(node.LabelHypervisor, "")
}

var acceleratorMeasures = []string{"gpus", "gpu_memory_gib", "accelerators", "accelerator_memory_gib"}

func (i intent) wantsAccelerators() bool {
	return i.perGPU || (i.like != nil && i.like.Accelerated()) ||
		i.has(filterAcceleratorTypes, filterAcceleratorManufacturers, filterAcceleratorNames) ||
		slices.Contains(i.Filters[filterRequiredFeatures].Words, string(capacity.FPGA)) ||
		slices.ContainsFunc(acceleratorMeasures, func(name string) bool { return i.Filters["min_"+name].Number.IsPositive() }) ||
		slices.ContainsFunc(i.Requirements, func(r node.Requirement) bool { return node.IsAcceleratorLabel(r.Key) && !r.Matches(nil) })
}
