package selection

import (
	"cmp"
	"fmt"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// MaxNodeGroupTypes is the most types that an EKS managed node group takes.
const MaxNodeGroupTypes = 20

// Kubernetes judges types by what pods can use.
type Kubernetes struct {
	node.Settings
	MinPods int64
	// MinAllocatableCPU is in cores.
	MinAllocatableCPU       decimal.Decimal
	MinAllocatableMemoryGiB decimal.Decimal
}

func (c *Criteria) managedNodeGroup() bool {
	return c.Kubernetes != nil && c.Kubernetes.ManagedNodeGroup
}

// checkSystem refuses to price one operating system and model the other.
func (k *Kubernetes) checkSystem(platform capacity.Platform) error {
	if k == nil || k.AMIFamily == node.Custom || (k.AMIFamily == node.Windows) == (platform == capacity.Windows) {
		return nil
	}
	return argumentError("kubernetes.ami_family", "ami_family is %s, but platform, image_id or a requirement asks for %s. "+
		"Set ami_family to a family of that system, or to Custom.", cmp.Or(k.AMIFamily, node.AL2023), platform)
}

// kubernetesRules model each type that reaches them, and record the node.
func (s *Shortlist) kubernetesRules() []rule {
	k := s.criteria.Kubernetes
	if k == nil {
		return nil
	}
	model := func(t *capacity.InstanceType) string {
		modelled, err := k.Model(t)
		if err != nil {
			return "kubernetes: " + err.Error()
		}
		// A Custom image can be of either system, which only the platform tells.
		modelled.Labels = s.labelsOf(t)
		s.nodes[t.Name] = modelled
		return ""
	}
	return []rule{
		model,
		fixedRule("min_pods", fmt.Sprintf("runs fewer than %d pods", k.MinPods), func(t *capacity.InstanceType) bool {
			return s.nodes[t.Name].MaxPods >= k.MinPods
		}),
		fixedRule("min_allocatable_cpu", fmt.Sprintf("has under %s cores allocatable", k.MinAllocatableCPU), func(t *capacity.InstanceType) bool {
			cpu := s.nodes[t.Name].Allocatable["cpu"]
			return decimal.New(cpu.MilliValue(), -3).GreaterThanOrEqual(k.MinAllocatableCPU)
		}),
		fixedRule("min_allocatable_memory_gib", fmt.Sprintf("has under %s GiB allocatable", k.MinAllocatableMemoryGiB), func(t *capacity.InstanceType) bool {
			memory := s.nodes[t.Name].Allocatable["memory"]
			return decimal.NewFromInt(memory.Value()).GreaterThanOrEqual(k.MinAllocatableMemoryGiB.Mul(decimal.NewFromInt(1 << 30)))
		}),
	}
}

// requirementRules hold the requirements on a type's own labels.
func (s *Shortlist) requirementRules() []rule {
	var rules []rule
	for _, requirement := range s.criteria.Requirements {
		if !node.IsOfferingLabel(requirement.Key) {
			rules = append(rules, fixedRule("requirement", "fails "+requirement.String(), func(t *capacity.InstanceType) bool {
				return requirement.Matches(s.labelsOf(t))
			}))
		}
	}
	return rules
}

func (s *Shortlist) labelsOf(t *capacity.InstanceType) map[string]string {
	if s.labels[t.Name] == nil {
		s.labels[t.Name] = node.Labels(t, lo.Ternary(s.platform == capacity.Windows, "windows", "linux"))
	}
	return s.labels[t.Name]
}

// meetsRequirements tests those on zone, capacity type and the like, which must
// all hold for the same offering.
func (s *Shortlist) meetsRequirements(o *capacity.Offering) bool {
	var labels map[string]string
	for _, requirement := range s.criteria.Requirements {
		if !node.IsOfferingLabel(requirement.Key) {
			continue
		}
		if labels == nil {
			labels = node.OfferingLabels(o, s.catalog.Region, s.tenancy)
		}
		if !requirement.Matches(labels) {
			return false
		}
	}
	return true
}
