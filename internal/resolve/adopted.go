package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// architecturesOf returns the distinct architectures of some types, sorted.
func architecturesOf(types []*capacity.InstanceType) []string {
	return slices.Sorted(maps.Keys(lo.KeyBy(types, func(t *capacity.InstanceType) string { return string(t.Architecture()) })))
}

// adoptsAccelerators reports whether every deployed type has an accelerator, and no argument asks for another kind or for none.
func (i intent) adoptsAccelerators() bool {
	if len(i.deployed) == 0 || !lo.EveryBy(i.deployed, (*capacity.InstanceType).Accelerated) {
		return false
	}
	wantsGPU := i.Unit == query.PerGPU || i.Filters["min_gpus"].Number.IsPositive() || i.Filters["min_gpu_memory_gib"].Number.IsPositive()
	overridden := i.like != nil || i.forbidsAccelerators() || i.podsAskForAccelerator() ||
		i.Has(query.FilterAcceleratorTypes, query.FilterAcceleratorManufacturers, query.FilterAcceleratorNames) ||
		slices.Contains(i.Filters[query.FilterAccelerated].Words, query.Included) ||
		slices.ContainsFunc(i.Requirements, func(r node.Requirement) bool { return node.IsAcceleratorLabel(r.Key) }) ||
		(wantsGPU && !slices.ContainsFunc(i.deployed, func(t *capacity.InstanceType) bool { return len(t.GPUs()) > 0 }))
	return !overridden
}

// acceleratorRules keep a group with accelerators on the same kind, from the same maker, since its image has the drivers for those.
func (i intent) acceleratorRules() []Rule {
	devices := lo.FlatMap(i.deployed, func(t *capacity.InstanceType, _ int) []capacity.Accelerator { return t.Accelerators })
	if len(devices) == 0 {
		return nil
	}
	var rules []Rule
	kindOf := func(a capacity.Accelerator, _ int) string { return a.Manufacturer + " " + string(a.Type) }
	kinds := lo.Uniq(lo.Map(devices, kindOf))
	hasKind := func(t *capacity.InstanceType) bool { return lo.Some(kinds, lo.Map(t.Accelerators, kindOf)) }
	reason := "lacks the deployed kind of accelerator, " + strings.Join(kinds, " or ")
	if i.adoptsAccelerators() {
		rules = append(rules, ruleOf("keep.adopt", FromDeployed, reason, func(t *capacity.InstanceType) bool { return hasKind(t) || i.namedOrInCategory(t) }))
	}
	// Asking for GPUs, or for the category g, does not ask for another maker's.
	if !i.namesAMaker() {
		typeOf := func(a capacity.Accelerator, _ int) capacity.AcceleratorType { return a.Type }
		deviceTypes := lo.Map(devices, typeOf)
		rules = append(rules, ruleOf("keep.adopt", FromDeployed, reason, func(t *capacity.InstanceType) bool {
			return hasKind(t) || i.named(t) || !lo.Some(deviceTypes, lo.Map(t.Accelerators, typeOf))
		}))
	}
	return rules
}

func (i intent) namesAMaker() bool {
	return i.like != nil || i.podsAskForAccelerator() || i.Has(query.FilterAcceleratorManufacturers, query.FilterAcceleratorNames) ||
		i.Requirements.Mention(node.LabelGPUManufacturer) || i.Requirements.Mention(node.LabelAcceleratorManufacturer) ||
		slices.ContainsFunc(i.Requirements, func(r node.Requirement) bool {
			return r.Operator == node.In && (r.Key == node.LabelGPUName || r.Key == node.LabelAcceleratorName)
		})
}

// architectureRules settle a mix of architectures that comes only from naming families of both.
// The deployed ones win if any of their types passed; otherwise the user has asked for the other.
func (i intent) architectureRules(others []Rule, types []*capacity.InstanceType) []Rule {
	if len(i.deployed) == 0 {
		return nil
	}
	passed := passing(others, types)
	deployed := architecturesOf(i.deployed)
	isDeployed := func(t *capacity.InstanceType) bool { return slices.Contains(deployed, string(t.Architecture())) }
	if len(deployed) == 0 || i.Has(query.FilterArchitectures) || i.Requirements.Mention(node.LabelArch) || !lo.SomeBy(passed, isDeployed) || lo.EveryBy(passed, isDeployed) {
		return nil
	}
	return []Rule{ruleOf("keep.adopt", FromDeployed, "lacks the deployed architecture, "+strings.Join(deployed, " or "), isDeployed)}
}
