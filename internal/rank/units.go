package rank

import (
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// Unit is what capacity is counted in.
type Unit string

// The units. The zero value counts instances too.
const (
	PerInstance  Unit = "instance"
	PerVCPU      Unit = "vcpu"
	PerMemoryGiB Unit = "memory_gib"
	PerGPU       Unit = "gpu"
	PerPod       Unit = "pod"
	// PerVCPUEquivalent is the work that one vCPU of the m5 family does.
	PerVCPUEquivalent Unit = "vcpu_equivalent"
)

// Units reads a unit.
var Units = capacity.Vocabulary[Unit]{
	Words:   []Unit{PerInstance, PerVCPU, PerVCPUEquivalent, PerMemoryGiB, PerGPU, PerPod},
	Aliases: map[string]Unit{"instances": PerInstance, "vcpus": PerVCPU, "vcpu_equivalents": PerVCPUEquivalent, "gpus": PerGPU, "pods": PerPod},
}

// unitsOf returns how many units one instance supplies, for any unit but PerInstance.
func (s Sizing) unitsOf(t *capacity.InstanceType, shortlist *filter.Shortlist) decimal.Decimal {
	switch s.Unit {
	case PerVCPU:
		return decimal.NewFromInt(t.VCPUs)
	case PerVCPUEquivalent:
		return shortlist.CPUPerformance.Of(t).Decimal.Mul(decimal.NewFromInt(t.VCPUs))
	case PerMemoryGiB:
		return capacity.GiB(t.MemoryMiB)
	case PerGPU:
		return capacity.CountDevices(t.GPUs())
	}
	return decimal.NewFromInt(shortlist.Nodes[t.Name].MaxPods)
}
