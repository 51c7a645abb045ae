package filter

import (
	"fmt"
	"slices"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// likeRules compares types with the model, on each point that no explicit argument speaks of.
func (i intent) likeRules() []rule {
	model := i.like
	if model == nil {
		return nil
	}
	var rules []rule
	compare := func(overridden bool, point string, same func(*capacity.InstanceType) bool) {
		if !overridden {
			rules = append(rules, fixedRule("like", fmt.Sprintf("differs from %s in %s", model.Name, point), same))
		}
	}
	compare(i.has(filterArchitectures) || i.image != nil || i.Requires(node.LabelArch), "architecture",
		func(t *capacity.InstanceType) bool { return t.Architecture() == model.Architecture() || i.named(t) })
	compare(i.bounded("vcpus") || i.Requires(node.LabelCPU), "vCPUs",
		func(t *capacity.InstanceType) bool { return t.VCPUs == model.VCPUs })
	compare(i.bounded("memory_gib", "memory_gib_per_vcpu") || i.Requires(node.LabelMemory), "memory, by over 10%",
		func(t *capacity.InstanceType) bool {
			return 10*max(t.MemoryMiB-model.MemoryMiB, model.MemoryMiB-t.MemoryMiB) <= model.MemoryMiB
		})

	// A model without accelerators has nothing to compare once some are asked for.
	replaced := i.forbidsAccelerators() || (!model.Accelerated() && (i.has(filterAccelerated) || i.wantsAccelerators()))
	compare(replaced, "accelerators", func(t *capacity.InstanceType) bool {
		return slices.EqualFunc(t.Accelerators, model.Accelerators, i.sameAccelerator)
	})
	return rules
}

func (i intent) sameAccelerator(a, b capacity.Accelerator) bool {
	return (a.Type == b.Type || i.has(filterAcceleratorTypes, filterAcceleratorNames)) &&
		(a.Manufacturer == b.Manufacturer || i.has(filterAcceleratorTypes, filterAcceleratorNames, filterAcceleratorManufacturers)) &&
		(a.Count.Equal(b.Count) || i.bounded("gpus", "accelerators"))
}

func (c *Criteria) bounded(measures ...string) bool {
	return slices.ContainsFunc(measures, func(name string) bool { return c.has("min_"+name, "max_"+name) })
}
