package resolve

import (
	"fmt"
	"slices"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// likeRules accept types with the architecture, vCPUs, memory and accelerators of `like` that are otherwise
// no worse. Deployed types skip the "no worse" rules, so that an existing list stays.
func (i intent) likeRules(others []Rule, types []*capacity.InstanceType) []Rule {
	model := i.like
	if model == nil {
		return nil
	}
	var rules []Rule
	compare := func(replaced bool, point string, same func(*capacity.InstanceType) bool) {
		if !replaced {
			rules = append(rules, ruleOf("like", FromArgument, fmt.Sprintf("differs from %s in %s", model.Name, point), same))
		}
	}
	compare(i.choosesArchitecture(), "architecture", func(t *capacity.InstanceType) bool { return sameArchitecture(t, model) || i.named(t) })
	compare(i.mayHaveFewerVCPUs(), "vCPUs", func(t *capacity.InstanceType) bool { return t.VCPUs == model.VCPUs })
	compare(i.bounded("memory_gib", "memory_gib_per_vcpu") || i.Requirements.Mention(node.LabelMemory), "memory, by over 10%", func(t *capacity.InstanceType) bool {
		return withinATenth(t.MemoryMiB*model.VCPUs, model.MemoryMiB*t.VCPUs) || (slices.Contains(i.deployed, t) && withinATenth(t.MemoryMiB, model.MemoryMiB))
	})
	// A model without accelerators has nothing to compare once some are asked for.
	replaced := i.forbidsAccelerators() || (!model.Accelerated() && (i.Has(query.FilterAccelerated) || i.wantsAccelerators()))
	compare(replaced, "accelerators", func(t *capacity.InstanceType) bool {
		return (sameDevice(t, model) || i.Has(query.FilterAcceleratorTypes, query.FilterAcceleratorNames, query.FilterAcceleratorManufacturers)) &&
			(t.DeviceThousandths() >= model.DeviceThousandths() || i.bounded("gpus", "accelerators"))
	})
	return append(rules, comparison{intent: i, models: i.models, among: passing(others, types)}.standInRules(FromLike)...)
}

func withinATenth(figure, of int64) bool { return 10*max(figure-of, of-figure) <= of }

func (i intent) bounded(measures ...string) bool {
	return slices.ContainsFunc(measures, func(name string) bool { return i.Has("min_"+name, "max_"+name) })
}

func (i intent) choosesArchitecture() bool {
	return i.Has(query.FilterArchitectures) || i.image != nil || i.Requirements.Mention(node.LabelArch)
}
