package filter

import (
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// architecturesOf returns the distinct architectures of some types, sorted.
func architecturesOf(types []*capacity.InstanceType) []string {
	return slices.Sorted(maps.Keys(lo.KeyBy(types, func(t *capacity.InstanceType) string { return string(t.Architecture()) })))
}

// adoptsAccelerators reports whether every deployed type has an accelerator, and no argument asks for another kind or for none.
func (i intent) adoptsAccelerators() bool {
	if len(i.adopted) == 0 || !lo.EveryBy(i.adopted, (*capacity.InstanceType).Accelerated) {
		return false
	}
	wantsGPU := i.NeedsGPU || i.Filters["min_gpus"].Number.IsPositive() || i.Filters["min_gpu_memory_gib"].Number.IsPositive()
	overridden := i.like != nil || i.forbidsAccelerators() || i.Kubernetes.asksForAccelerator() ||
		i.has(filterAcceleratorTypes, filterAcceleratorManufacturers, filterAcceleratorNames) ||
		slices.Contains(i.Filters[filterAccelerated].Words, Included) ||
		slices.ContainsFunc(i.Requirements, func(r node.Requirement) bool { return node.IsAcceleratorLabel(r.Key) }) ||
		(wantsGPU && !slices.ContainsFunc(i.adopted, func(t *capacity.InstanceType) bool { return len(t.GPUs()) > 0 }))
	return !overridden
}

// adoptedRules keep a group with accelerators on the same kind, from the same maker, since its image has the drivers for those.
func (i intent) adoptedRules() []rule {
	devices := lo.FlatMap(i.adopted, func(t *capacity.InstanceType, _ int) []capacity.Accelerator { return t.Accelerators })
	if len(devices) == 0 {
		return nil
	}
	var rules []rule
	kindOf := func(a capacity.Accelerator, _ int) string { return a.Manufacturer + " " + string(a.Type) }
	kinds := lo.Uniq(lo.Map(devices, kindOf))
	hasKind := func(t *capacity.InstanceType) bool { return lo.Some(kinds, lo.Map(t.Accelerators, kindOf)) }
	reason := "lacks the deployed kind of accelerator, " + either(kinds)
	if i.adoptsAccelerators() {
		rules = append(rules, fixedRule("keep.adopt", reason, func(t *capacity.InstanceType) bool { return hasKind(t) || i.namedOrInCategory(t) }))
	}
	// Asking for GPUs, or for the category g, does not ask for another maker's.
	if !i.namesAMaker() {
		typeOf := func(a capacity.Accelerator, _ int) capacity.AcceleratorType { return a.Type }
		deviceTypes := lo.Map(devices, typeOf)
		rules = append(rules, fixedRule("keep.adopt", reason, func(t *capacity.InstanceType) bool {
			return hasKind(t) || i.named(t) || !lo.Some(deviceTypes, lo.Map(t.Accelerators, typeOf))
		}))
	}
	return rules
}

func (i intent) namesAMaker() bool {
	return i.like != nil || i.Kubernetes.asksForAccelerator() || i.has(filterAcceleratorManufacturers, filterAcceleratorNames) ||
		i.Requires(node.LabelGPUManufacturer) || i.Requires(node.LabelAcceleratorManufacturer) ||
		slices.ContainsFunc(i.Requirements, func(r node.Requirement) bool {
			return r.Operator == node.In && (r.Key == node.LabelGPUName || r.Key == node.LabelAcceleratorName)
		})
}

// adoptedArchitectureRules settle a mix of architectures that comes only from naming families of both.
// The deployed ones win if any of their types passed; otherwise the user has asked for the other.
func (i intent) adoptedArchitectureRules(passed []*capacity.InstanceType) []rule {
	deployed := architecturesOf(i.adopted)
	isDeployed := func(t *capacity.InstanceType) bool { return slices.Contains(deployed, string(t.Architecture())) }
	if len(deployed) == 0 || i.has(filterArchitectures) || i.Requires(node.LabelArch) || !lo.SomeBy(passed, isDeployed) || lo.EveryBy(passed, isDeployed) {
		return nil
	}
	return []rule{fixedRule("keep.adopt", "lacks the deployed architecture, "+either(deployed), isDeployed)}
}
