package filter

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

var excludedByDefault = []string{filterBareMetal, filterBurstable, filterAccelerated, filterLegacy}

// intent reads from the criteria what the user plainly asked for, so that a
// default never rejects it.
type intent struct {
	*Criteria
	image   *capacity.Image
	like    *capacity.InstanceType
	adopted []*capacity.InstanceType
}

func (c *Criteria) intent(catalog *capacity.Catalog, image *capacity.Image) intent {
	adopted := lo.Map(c.Adopted, func(name string, _ int) *capacity.InstanceType { return catalog.Type(name) })
	return intent{Criteria: c, image: image, like: catalog.Type(c.Like), adopted: lo.Compact(adopted)}
}

// defaultOf returns the value of a filter that is unset, and the test for the
// types that escape it. The test is nil if the filter has no default.
func (i intent) defaultOf(filter string) (Value, func(*capacity.InstanceType) bool) {
	excluded := Value{Words: []string{Excluded}}
	switch filter {
	case filterArchitectures:
		// The image and like have rules of their own, with clearer reasons.
		if i.image == nil && i.like == nil && !i.Requires(node.LabelArch) {
			return Value{Words: lo.CoalesceSliceOrEmpty(architecturesOf(i.adopted), []string{string(capacity.X8664)})}, i.named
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
		if !i.wantsAccelerators() && !i.adoptsAccelerators() {
			return excluded, i.namedOrInCategory
		}
	case filterLegacy:
		if i.like == nil || !i.like.Legacy() {
			return excluded, func(t *capacity.InstanceType) bool {
				return i.named(t) || i.RequiresValue(node.LabelGeneration, strconv.FormatInt(t.Generation, 10))
			}
		}
	}
	return Value{}, nil
}

// named reports whether the user spelt out the type's family.
func (i intent) named(t *capacity.InstanceType) bool {
	return i.allowedBy(t, func(capacity.Pattern) bool { return true }) ||
		i.RequiresValue(node.LabelInstanceType, t.Name) || i.RequiresValue(node.LabelFamily, t.Family)
}

func (i intent) allowedBy(t *capacity.InstanceType, such func(capacity.Pattern) bool) bool {
	return slices.ContainsFunc(i.Filters[filterAllowed].Words, func(word string) bool {
		pattern := capacity.Pattern(word)
		return pattern.NamesFamily() && such(pattern) && pattern.Matches(t.Name)
	})
}

func (i intent) namedOrInCategory(t *capacity.InstanceType) bool {
	return i.named(t) || slices.Contains(i.Filters[filterCategories].Words, t.Category) || i.RequiresValue(node.LabelCategory, t.Category)
}

func (i intent) namedAsMetal(t *capacity.InstanceType) bool {
	saysMetal := func(p capacity.Pattern) bool {
		return strings.Contains(string(p), "metal") || strings.HasPrefix(string(p), "mac")
	}
	// A Mac is always metal, so asking for one in any way asks for metal.
	mac := strings.HasSuffix(string(t.Architecture()), "_mac") && (i.namedOrInCategory(t) ||
		slices.Contains(i.Filters[filterArchitectures].Words, string(t.Architecture())) ||
		(i.image != nil && i.image.Architecture == t.Architecture()))
	return mac || i.allowedBy(t, saysMetal) || i.RequiresValue(node.LabelInstanceType, t.Name) || i.RequiresValue(node.LabelSize, t.Size)
}

func (i intent) wantsMetal() bool {
	return (i.like != nil && i.like.BareMetal) || i.RequiresValue(node.LabelHypervisor, "")
}

var acceleratorMeasures = []string{"gpus", "gpu_memory_gib", "accelerators", "accelerator_memory_gib"}

func (i intent) wantsAccelerators() bool {
	return i.NeedsGPU || i.Kubernetes.asksForAccelerator() || (i.like != nil && i.like.Accelerated()) ||
		i.has(filterAcceleratorTypes, filterAcceleratorManufacturers, filterAcceleratorNames) ||
		slices.Contains(i.Filters[filterRequiredFeatures].Words, string(capacity.FPGA)) ||
		slices.ContainsFunc(acceleratorMeasures, func(name string) bool { return i.Filters["min_"+name].Number.IsPositive() }) ||
		slices.ContainsFunc(i.Requirements, func(r node.Requirement) bool { return node.IsAcceleratorLabel(r.Key) && !r.Matches(nil) })
}

func (i intent) forbidsAccelerators() bool {
	return slices.Contains(i.Filters[filterAccelerated].Words, Excluded) ||
		slices.ContainsFunc(acceleratorMeasures, func(name string) bool { return i.has("max_"+name) && i.Filters["max_"+name].Number.IsZero() })
}
