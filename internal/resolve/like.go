package resolve

import (
	"fmt"
	"slices"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// likeRules compares types with the model, on each point that no explicit argument speaks of.
func (i intent) likeRules() []Rule {
	model := i.like
	if model == nil {
		return nil
	}
	var rules []Rule
	compare := func(overridden bool, point string, same func(*capacity.InstanceType) bool) {
		if !overridden {
			rules = append(rules, ruleOf("like", FromLike, fmt.Sprintf("differs from %s in %s", model.Name, point), same))
		}
	}
	compare(i.Has(query.FilterArchitectures) || i.image != nil || i.Requirements.Mention(node.LabelArch), "architecture",
		func(t *capacity.InstanceType) bool { return t.Architecture() == model.Architecture() || i.named(t) })
	compare(i.bounded("vcpus") || i.Requirements.Mention(node.LabelCPU), "vCPUs",
		func(t *capacity.InstanceType) bool { return t.VCPUs == model.VCPUs })
	compare(i.bounded("memory_gib", "memory_gib_per_vcpu") || i.Requirements.Mention(node.LabelMemory), "memory, by over 10%",
		func(t *capacity.InstanceType) bool {
			return 10*max(t.MemoryMiB-model.MemoryMiB, model.MemoryMiB-t.MemoryMiB) <= model.MemoryMiB
		})

	// A model without accelerators has nothing to compare once some are asked for.
	replaced := i.forbidsAccelerators() || (!model.Accelerated() && (i.Has(query.FilterAccelerated) || i.wantsAccelerators()))
	compare(replaced, "accelerators", func(t *capacity.InstanceType) bool {
		return slices.EqualFunc(t.Accelerators, model.Accelerators, i.sameAccelerator)
	})
	return rules
}

func (i intent) sameAccelerator(a, b capacity.Accelerator) bool {
	return (a.Type == b.Type || i.Has(query.FilterAcceleratorTypes, query.FilterAcceleratorNames)) &&
		(a.Manufacturer == b.Manufacturer || i.Has(query.FilterAcceleratorTypes, query.FilterAcceleratorNames, query.FilterAcceleratorManufacturers)) &&
		(a.Count.Equal(b.Count) || i.bounded("gpus", "accelerators"))
}

func (i intent) bounded(measures ...string) bool {
	return slices.ContainsFunc(measures, func(name string) bool { return i.Has("min_"+name, "max_"+name) })
}
