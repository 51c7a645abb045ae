package resolve

import (
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func hasGPUSlice(t *capacity.InstanceType) bool {
	return t != nil && slices.ContainsFunc(t.GPUs(), func(gpu capacity.Accelerator) bool { return !gpu.Count.IsInteger() })
}

// gpuSliceRules leave out the types with a slice of a GPU, unless they are asked for.
// They are the cheapest GPU types, so they would lead every list that asks for a GPU.
func (i intent) gpuSliceRules() []Rule {
	fractional := func(bound string) bool { return !i.Filters[bound].Number.IsInteger() }
	if hasGPUSlice(i.like) || slices.ContainsFunc(i.deployed, hasGPUSlice) || i.Requirements.Name(node.LabelGPUCount, "0") ||
		lo.SomeBy([]string{"min_gpus", "max_gpus", "min_accelerators", "max_accelerators"}, fractional) {
		return nil
	}
	rule := ruleOf("min_gpus", FromDefault, "has only a slice of a GPU", func(t *capacity.InstanceType) bool {
		return !hasGPUSlice(t) || i.named(t) || slices.Contains(i.reserved, t)
	})
	rule.Advice = "set min_gpus to a fraction, or name its family in allowed_instance_types"
	return []Rule{rule}
}
