package filter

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
	// ManagedByDefault is set if the user did not write ManagedNodeGroup. It then shapes the nodes, and refuses nothing.
	ManagedByDefault bool
	MinPods          int64
	// MinAllocatableCPU is in cores.
	MinAllocatableCPU       decimal.Decimal
	MinAllocatableMemoryGiB decimal.Decimal
	Workload                node.Workload
	// Packer is made from Workload, and is nil if that has neither pods nor DaemonSets.
	Packer *node.Packer
}

// HasPods reports whether there are pods to size a group by, even if all are switched off.
func (k *Kubernetes) HasPods() bool { return k != nil && len(k.Workload.Pods) > 0 }

func (k *Kubernetes) asksForAccelerator() bool { return k != nil && k.Workload.AsksForAccelerator() }

// ManagedNodeGroup reports whether the user has said that the types are for an EKS managed node group.
func (c *Criteria) ManagedNodeGroup() bool {
	return c.Kubernetes != nil && c.Kubernetes.ManagedNodeGroup && !c.Kubernetes.ManagedByDefault
}

// checkSystem refuses to price one operating system and model the other.
func (k *Kubernetes) checkSystem(platform capacity.Platform) error {
	if k == nil || k.AMIFamily == node.Custom || (k.AMIFamily == node.Windows) == (platform == capacity.Windows) {
		return nil
	}
	return capacity.InvalidArgument("kubernetes.ami_family", "ami_family is %s, but platform, image_id or a requirement asks for %s. "+
		"Set ami_family to a family of that system, or to Custom.", cmp.Or(k.AMIFamily, node.AL2023), platform)
}

// Node returns the node that a type would make.
func (k *Kubernetes) Node(t *capacity.InstanceType, platform capacity.Platform) (node.Node, error) {
	modelled, err := k.Model(t)
	if k.AMIFamily == node.Custom {
		// A custom image can be of either system, which only the platform tells.
		modelled.Labels = Labels(t, platform)
	}
	return modelled, err
}

// rules keep the types that make a node, and one that is large enough.
func (k *Kubernetes) rules() []rule {
	if k == nil {
		return nil
	}
	atLeast := func(argument, reason string, passes func(node.Node) bool) rule {
		return rule{argument, func(t subject) string {
			modelled, _ := t.node()
			if k.Packer != nil {
				var err error
				if modelled, err = k.Packer.AfterDaemonSets(modelled); err != nil {
					// The last rule rejects it, with the real cause.
					return ""
				}
			}
			return lo.Ternary(passes(modelled), "", reason)
		}}
	}
	return []rule{
		{"kubernetes", func(t subject) string {
			_, err := t.node()
			return reasonOf(err)
		}},
		atLeast("min_pods", fmt.Sprintf("runs fewer than %d pods", k.MinPods), func(n node.Node) bool { return n.MaxPods >= k.MinPods }),
		atLeast("min_allocatable_cpu", fmt.Sprintf("has under %s cores allocatable", k.MinAllocatableCPU), func(n node.Node) bool {
			cpu := n.Allocatable["cpu"]
			return decimal.New(cpu.MilliValue(), -3).GreaterThanOrEqual(k.MinAllocatableCPU)
		}),
		atLeast("min_allocatable_memory_gib", fmt.Sprintf("has under %s GiB allocatable", k.MinAllocatableMemoryGiB), func(n node.Node) bool {
			memory := n.Allocatable["memory"]
			return decimal.NewFromInt(memory.Value()).GreaterThanOrEqual(k.MinAllocatableMemoryGiB.Mul(decimal.NewFromInt(1 << 30)))
		}),
		{k.workloadArgument(), func(t subject) string {
			if k.Packer == nil {
				return ""
			}
			modelled, _ := t.node()
			return reasonOf(k.Packer.Fits(modelled))
		}},
	}
}

func reasonOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (k *Kubernetes) workloadArgument() string { return lo.Ternary(k.HasPods(), "pod", "daemonset") }

// PodTooLargeError is a pod, or the DaemonSets, that no type which passes the other criteria has room for.
type PodTooLargeError struct {
	// Misfit has as Available the most that any of those types has.
	*node.Misfit
	// Combined is set if each request fits some type, but no type fits them all.
	Combined bool
}

func (e *PodTooLargeError) Error() string { return "every matching type " + e.Misfit.Error() }

// checkPodsFit explains a shortlist that only the workload has emptied.
func (k *Kubernetes) checkPodsFit(s *Shortlist) *PodTooLargeError {
	if k == nil || k.Packer == nil || len(s.Types) > 0 {
		return nil
	}
	nodes := lo.FilterMap(s.Catalog.Types, func(t *capacity.InstanceType, _ int) (node.Node, bool) {
		modelled, _ := k.Model(t)
		return modelled, s.Funnel[t.Name].Argument == k.workloadArgument()
	})
	if misfit, combined := k.Packer.WhyNoneFits(nodes); misfit != nil {
		return &PodTooLargeError{misfit, combined}
	}
	return nil
}

// requirementRules apply the requirements on a type's own labels. Those on zone
// and capacity type are about offerings, and are left to the ranking.
func (c *Criteria) requirementRules() []rule {
	var rules []rule
	for _, requirement := range c.Requirements {
		if reason := "fails " + requirement.String(); !node.IsOfferingLabel(requirement.Key) {
			rules = append(rules, rule{"requirement", func(t subject) string { return lo.Ternary(requirement.Matches(t.labels()), "", reason) }})
		}
	}
	return rules
}

// Labels returns the well-known labels of a type that runs a platform.
func Labels(t *capacity.InstanceType, platform capacity.Platform) map[string]string {
	return node.Labels(t, lo.Ternary(platform == capacity.Windows, "windows", "linux"))
}
