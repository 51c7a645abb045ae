package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// A repair or a switch never shrinks a group, since nothing would add instances to make up for it. So on
// the points of size, a minimum is not enough to replace what is deployed. There are three ways to shrink:
// a way of counting size, reselect with a minimum, and a maximum that rules the old size out.

// counted reports whether more instances launch when they are smaller.
func (i intent) counted() bool {
	keep := lo.FromPtr(i.Keep)
	if keep.Kind == capacity.InstanceKind && !keep.Reselect {
		return false
	}
	// A node group and a launch template have no weights, so there a unit needs a target too.
	carriesWeights := keep.Kind != capacity.NodeGroupKind && keep.Kind != capacity.LaunchTemplateKind
	return i.Kubernetes.HasPods() || (cmp.Or(i.Unit, query.PerInstance) != query.PerInstance && (i.Target.Valid || carriesWeights || keep.Reselect))
}

// statesMinimum reports a lower bound that takes the place of the models' size.
func (i intent) statesMinimum(label string, measures ...string) bool {
	stated := i.Requirements.Mention(label) || slices.ContainsFunc(measures, func(m string) bool { return i.Has("min_" + m) })
	return stated && (i.like != nil || lo.FromPtr(i.Keep).Reselect)
}

func (i intent) mayHaveFewerVCPUs() bool {
	if i.like != nil {
		return i.bounded("vcpus") || i.Requirements.Mention(node.LabelCPU)
	}
	return i.counted() || i.statesMinimum(node.LabelCPU, "vcpus")
}

// resized reports whether a stand-in for a model may be of another size.
func (c comparison) resized() func(*capacity.InstanceType) bool {
	return oncePerType(func(model *capacity.InstanceType) bool {
		return c.mayHaveFewerVCPUs() || c.weighted || c.fails(model, "min_vcpus", "max_vcpus", node.LabelCPU) || c.overMemory(model)
	})
}

func (c comparison) overMemory(model *capacity.InstanceType) bool {
	return c.fails(model, "max_memory_gib", "max_memory_gib_per_vcpu", node.LabelMemory)
}

// sizePoints compares vCPUs, memory and accelerator count. If a maximum excludes a model, the bar
// drops to the largest of others, the types that pass every other comparison.
func (c comparison) sizePoints(others []*capacity.InstanceType) []point {
	vcpus, memoryMiB := func(t *capacity.InstanceType) int64 { return t.VCPUs }, func(t *capacity.InstanceType) int64 { return t.MemoryMiB }
	largest := func(types []*capacity.InstanceType, figure func(*capacity.InstanceType) int64) int64 {
		return lo.Max(lo.Map(types, func(t *capacity.InstanceType, _ int) int64 { return figure(t) }))
	}
	memory := c.atLeast(100, memoryMiB)
	ownMemory := c.statesMinimum(node.LabelMemory, "memory_gib", "memory_gib_per_vcpu") || (c.like != nil && c.bounded("memory_gib", "memory_gib_per_vcpu")) ||
		(c.counted() && c.Has("min_memory_gib_per_vcpu"))
	overMemory := oncePerType(c.overMemory)
	fewestVCPUs := oncePerType(func(model *capacity.InstanceType) int64 {
		if !c.fails(model, "max_vcpus", node.LabelCPU) && !overMemory(model) {
			return model.VCPUs
		}
		return min(model.VCPUs, largest(lo.Filter(others, func(t *capacity.InstanceType, _ int) bool { return overMemory(model) || memory(t, model) }), vcpus))
	})
	leastMemory := oncePerType(func(model *capacity.InstanceType) int64 {
		return min(model.MemoryMiB, largest(lo.Filter(others, func(t *capacity.InstanceType, _ int) bool { return t.VCPUs == fewestVCPUs(model) }), memoryMiB))
	})
	ownCount := c.forbidsAccelerators() || c.statesMinimum(node.LabelGPUCount, "gpus", "accelerators") || (c.counted() && (c.Unit == query.PerGPU || c.podsAskForAccelerator()))
	fewestDevices := oncePerType(func(model *capacity.InstanceType) int64 {
		if !c.fails(model, "max_gpus", "max_accelerators", node.LabelGPUCount, node.LabelAcceleratorCount) {
			return model.DeviceThousandths()
		}
		return min(model.DeviceThousandths(), largest(others, (*capacity.InstanceType).DeviceThousandths))
	})
	shrink := func(minimum, maximum string) string {
		return lo.Ternary(c.like == nil, "set reselect = true with "+minimum+", or a "+maximum+" below the present size", "")
	}
	return []point{
		{"min_vcpus", shrink("min_vcpus", "max_vcpus"), "has fewer vCPUs than", func(t, model *capacity.InstanceType) bool {
			return c.mayHaveFewerVCPUs() || t.VCPUs >= fewestVCPUs(model)
		}},
		{"min_memory_gib", shrink("min_memory_gib", "max_memory_gib"), "has less memory, or less per vCPU, than", func(t, model *capacity.InstanceType) bool {
			if overMemory(model) && !ownMemory {
				return c.mayHaveFewerVCPUs() || t.MemoryMiB >= leastMemory(model)
			}
			// In a weighted group, memory is compared per vCPU, but a new type must still have as much memory in total as the model.
			return ownMemory || (memory(t, model) && (c.mayHaveFewerVCPUs() || fewestVCPUs(model) < model.VCPUs || t.MemoryMiB >= model.MemoryMiB))
		}},
		{"min_accelerators", shrink("min_accelerators", "max_accelerators"), "has fewer accelerators than", func(t, model *capacity.InstanceType) bool {
			has, had := t.DeviceThousandths(), fewestDevices(model)
			// Where size is counted in something else, larger instances mean fewer of them, and so fewer accelerators in all.
			diluted := c.counted() && had == model.DeviceThousandths() && has*model.VCPUs < had*t.VCPUs
			return ownCount || (has >= had && !diluted)
		}},
	}
}

// growthRules reject types larger than any deployed one when types are ranked per unit. One large instance could overshoot a
// weighted group's size, and an object without weights would run as many instances at several times the cost.
func (c comparison) growthRules(criteria *Criteria, hasWeights bool) []Rule {
	byUnit := criteria.Weights != nil || cmp.Or(c.Unit, query.PerInstance) != query.PerInstance
	tooSmall := func(model *capacity.InstanceType) bool {
		return c.fails(model, "min_vcpus", "min_memory_gib", "min_gpus", "min_accelerators")
	}
	if !byUnit || (!hasWeights && c.counted()) || lo.EveryBy(c.models, tooSmall) {
		return nil
	}
	sizeOf := func(t *capacity.InstanceType, _ int) int64 {
		switch {
		case !hasWeights:
			return t.VCPUs
		case criteria.Weights != nil:
			return criteria.Weights[t.Name]
		}
		return criteria.UnitsOf(t).IntPart()
	}
	largest := lo.Max(lo.Map(c.models, sizeOf))
	reason := fmt.Sprintf(lo.Ternary(hasWeights, "would weigh more than %d, as no deployed type does", "has over %d vCPUs, and the object would not run fewer instances"), largest)
	rule := ruleOf(query.FilterAllowed, FromDeployed, reason, func(t *capacity.InstanceType) bool { return sizeOf(t, 0) <= largest || c.ownChoice(t) })
	rule.Advice = "name it in " + query.FilterAllowed
	return []Rule{rule}
}
