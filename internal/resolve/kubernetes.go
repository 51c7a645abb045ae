package resolve

import (
	"cmp"
	"fmt"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// Nodes is how instance types become Kubernetes nodes.
type Nodes struct {
	query.Kubernetes
	// ForNodeGroup is set if the user has said that the types are for an EKS managed node group, which then limits the list.
	ForNodeGroup bool
	// Node returns the node that a type would make.
	Node func(*capacity.InstanceType) (node.Node, error)
}

// HasPods reports whether there are pods to size a group by.
func (k *Nodes) HasPods() bool { return k != nil && k.Kubernetes.HasPods() }

// WorkloadArgument is the argument that rejects a type without room for the workload.
func (k *Nodes) WorkloadArgument() string { return lo.Ternary(k.HasPods(), "pod", "daemonset") }

// nodesOf returns nil without a kubernetes block.
func nodesOf(q *query.Offerings, deployed *capacity.Deployed, c *Criteria) (*Nodes, error) {
	if q.Kubernetes == nil {
		return nil, nil
	}
	k := &Nodes{Kubernetes: *q.Kubernetes, ForNodeGroup: q.ManagedNodeGroup()}
	suitsPlatform := func(family node.AMIFamily) bool {
		return family == node.Custom || (family == node.Windows) == (c.Platform == capacity.Windows)
	}
	if own := node.FamilyOfAMIType(deployed.AMIType); k.AMIFamily == "" && deployed.AMIType != "" && suitsPlatform(own) {
		k.AMIFamily = own
	}
	if !suitsPlatform(k.AMIFamily) {
		return nil, capacity.InvalidArgument("kubernetes.ami_family", "ami_family is %s, but platform, image_id or a requirement asks for %s. "+
			"Set ami_family to a family of that system, or to Custom.", cmp.Or(k.AMIFamily, node.AL2023), c.Platform)
	}
	if k.HasPods() {
		k.RootVolumeGiB = cmp.Or(k.RootVolumeGiB, deployed.DataVolumeGiB)
		// EKS's caps on pods apply before the group exists too, or its first plan would count too few nodes.
		k.ManagedNodeGroup = k.ManagedNodeGroup || (!k.ManagedIsSet && lo.FromPtr(q.Keep).Kind == capacity.NodeGroupKind)
	}
	model := oncePerType(func(t *capacity.InstanceType) lo.Tuple2[node.Node, error] {
		modelled, err := k.Model(t)
		if k.AMIFamily == node.Custom {
			// A custom image can be of either system, which only the platform tells.
			modelled.Labels = c.Labels(t)
		}
		return lo.T2(modelled, err)
	})
	k.Node = func(t *capacity.InstanceType) (node.Node, error) { return model(t).Unpack() }
	return k, nil
}

// rules keep the types that make a node, and one that is large enough.
func (k *Nodes) rules() []Rule {
	if k == nil {
		return nil
	}
	atLeast := func(argument, reason string, passes func(node.Node) bool) Rule {
		return Rule{argument, FromArgument, func(t *capacity.InstanceType) string {
			modelled, _ := k.Node(t)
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
	return []Rule{
		{"kubernetes", FromArgument, func(t *capacity.InstanceType) string {
			_, err := k.Node(t)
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
		{k.WorkloadArgument(), FromArgument, func(t *capacity.InstanceType) string {
			if k.Packer == nil {
				return ""
			}
			modelled, _ := k.Node(t)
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

// requirementRules apply the requirements on a type's own labels. Those on zone
// and capacity type are about offerings, and are left to the ranking.
func requirementRules(requirements query.Requirements, labels func(*capacity.InstanceType) map[string]string) []Rule {
	return lo.FilterMap(requirements, func(r node.Requirement, _ int) (Rule, bool) {
		return ruleOf("requirement", FromArgument, "fails "+r.String(), func(t *capacity.InstanceType) bool { return r.Matches(labels(t)) }), !node.IsOfferingLabel(r.Key)
	})
}

func labelsFor(platform capacity.Platform) func(*capacity.InstanceType) map[string]string {
	return oncePerType(func(t *capacity.InstanceType) map[string]string {
		return node.Labels(t, lo.Ternary(platform == capacity.Windows, "windows", "linux"))
	})
}

// oncePerType remembers a costly result. Most types are rejected before they need it.
func oncePerType[V any](compute func(*capacity.InstanceType) V) func(*capacity.InstanceType) V {
	known := map[*capacity.InstanceType]V{}
	return func(t *capacity.InstanceType) V {
		if !lo.HasKey(known, t) {
			known[t] = compute(t)
		}
		return known[t]
	}
}
