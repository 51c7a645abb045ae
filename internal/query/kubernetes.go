package query

import (
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// MaxNodeGroupTypes is the most types that an EKS managed node group takes.
const MaxNodeGroupTypes = 20

// Kubernetes judges types by what pods can use.
type Kubernetes struct {
	node.Settings
	// ManagedIsSet tells managed_node_group = false from no such argument.
	ManagedIsSet bool
	MinPods      int64
	// MinAllocatableCPU is in cores.
	MinAllocatableCPU       decimal.Decimal
	MinAllocatableMemoryGiB decimal.Decimal
	Workload                node.Workload
	// Packer is made from Workload, and is nil if that has neither pods nor DaemonSets.
	Packer *node.Packer
}

// HasPods reports whether there are pods to size a group by, even if all are switched off.
func (k *Kubernetes) HasPods() bool { return k != nil && len(k.Workload.Pods) > 0 }

// ManagedNodeGroup reports whether the user has said that the types are for an EKS managed node group.
func (q *Types) ManagedNodeGroup() bool { return q.Kubernetes != nil && q.Kubernetes.ManagedNodeGroup }

// NodeGroup names a managed node group, and says how its nodes are configured.
type NodeGroup struct {
	Cluster, Name string
	Settings      node.Settings
}

// NodeGroupArguments is what ec2capacity_node_group takes.
func NodeGroupArguments() Arguments[NodeGroup] {
	type q = *NodeGroup
	settings := blockOf(Arguments[node.Settings]{arguments: nodeSettingsArguments(false)}, nil).or(&node.Settings{ManagedNodeGroup: true})
	return Arguments[NodeGroup]{arguments: []argument[NodeGroup]{
		argumentOf("cluster_name", textOf(parseName).required(), "The cluster's name.", func(q q) *string { return &q.Cluster }),
		argumentOf("node_group_name", textOf(parseName).required(), "The node group's exact name. A group that does not exist is an error.", func(q q) *string { return &q.Name }),
		argumentWith("kubernetes", settings, nodeSettingsDescription, func(q q, s *node.Settings) { q.Settings = *s }),
	}}
}

func kubernetesArguments() []argument[Types] {
	return under(kubernetesPurpose,
		argumentOf("kubernetes", blockOf(kubernetesBlock(), nil), nodeSettingsDescription, func(c *Types) **Kubernetes { return &c.Kubernetes }),
		requirementArgument(),
	)
}

const nodeSettingsDescription = "How nodes are set up, which decides what pods can use."

func kubernetesBlock() Arguments[Kubernetes] {
	type k = *Kubernetes
	return Arguments[Kubernetes]{check: checkWorkload, arguments: slices.Concat(partOf(workloadArguments(), func(k k) *node.Workload { return &k.Workload }), []argument[Kubernetes]{
		argumentOf("min_pods", wholeFrom[int64](0), "Fewest pods that a node must hold, beside the `daemonset` blocks. Default: no bound.", func(k k) *int64 { return &k.MinPods }),
		argumentOf("min_allocatable_cpu", orZero(amount), "Fewest cores left for pods, after the `daemonset` blocks. Default: no bound.", func(k k) *decimal.Decimal { return &k.MinAllocatableCPU }),
		argumentOf("min_allocatable_memory_gib", orZero(amount), "Least memory left for pods, after the `daemonset` blocks. Default: no bound.",
			func(k k) *decimal.Decimal { return &k.MinAllocatableMemoryGiB }),
	}, partOf(nodeSettingsArguments(true), func(k k) *node.Settings { return &k.Settings }))}
}

// nodeSettingsArguments serve either to choose types, or to describe a live node group, which supplies some of the defaults.
func nodeSettingsArguments(choosing bool) []argument[node.Settings] {
	type s = *node.Settings
	reserved := converted(entriesOf(anyString, node.ParseReserved), func(entries map[string]resource.Quantity) node.Resources { return entries })
	return []argument[node.Settings]{
		argumentOf("ami_family", textOf(node.AMIFamilies.Parse), "One of "+node.AMIFamilies.Markdown()+". "+
			lo.Ternary(choosing, "Types that it cannot run are rejected; `Custom` rejects none. Default: a kept node group's, else `AL2023`.", "Default: that of the group's AMI type."),
			func(s s) *node.AMIFamily { return &s.AMIFamily }),
		argumentOf("managed_node_group", trueOrFalse.or(!choosing), "Apply EKS's caps of 110 and 250 pods. "+lo.Ternary(choosing,
			"Also refuses mixed architectures, spot mixed with other capacity types, and a `limit` over 20. Default: true for a node group that `keep` names. "+
				"Otherwise only a `pod` block keeps to the caps, unless `kubelet_max_pods` is set.",
			"They never apply to a group whose launch template names an image. Default: true."), func(s s) *bool { return &s.ManagedNodeGroup }),
		argumentOf("estimate", textOf(node.Estimates.Parse), "Whose figures to use for a node: `measured`, fitted to real nodes and meant never to exceed them, or `karpenter`. Default: `measured`.",
			func(s s) *node.Estimate { return &s.Estimate }),
		argumentOf("kubelet_max_pods", wholeFrom[int64](1), "The kubelet's `maxPods`. Default: what the type's network interfaces allow, or 110 on Windows.",
			func(s s) *int64 { return &s.KubeletMaxPods }),
		argumentOf("pods_per_core", wholeFrom[int64](0), "The kubelet's `podsPerCore`, which Bottlerocket ignores. Default: 0, no limit.", func(s s) *int64 { return &s.PodsPerCore }),
		argumentOf("reserved_enis", wholeFrom[int64](0), "Network interfaces that pods cannot use; 1 with custom networking. Default: 0.", func(s s) *int64 { return &s.ReservedENIs }),
		argumentOf("prefix_delegation", trueOrFalse, "Whether the VPC CNI assigns prefixes, on Nitro and bare metal types. Default: false.", func(s s) *bool { return &s.PrefixDelegation }),
		argumentOf("kube_reserved", reserved, "The kubelet's `kubeReserved`, such as `{ memory = \"1Gi\" }`. Each key replaces its default, which is EKS's formula.",
			func(s s) *node.Resources { return &s.KubeReserved }),
		argumentOf("system_reserved", reserved, "The kubelet's `systemReserved`. Default: none.", func(s s) *node.Resources { return &s.SystemReserved }),
		argumentOf("eviction_hard", entriesOf(anyString, node.ParseEviction), "The kubelet's `evictionHard`, in quantities or percentages. "+
			"Default: `memory.available` is `100Mi` and `nodefs.available` is `10%`.", func(s s) *map[string]node.Threshold { return &s.EvictionHard }),
		argumentOf("vm_memory_overhead_percent", percentage, "Percent of a type's memory that the node never sees. Default: by `estimate`.",
			func(s s) *decimal.NullDecimal { return &s.VMMemoryOverheadPercent }),
		argumentOf("root_volume_gib", wholeFrom[int64](1), "Size of the volume that holds ephemeral storage. Default: "+
			lo.Ternary(choosing, "with a `pod` block, a kept node group's, else ", "the group's or its launch template's, else ")+"20, or 50 on Windows.", func(s s) *int64 { return &s.RootVolumeGiB }),
		argumentOf("instance_store_raid0", trueOrFalse, "Whether ephemeral storage is on the instance store, for types that have one. Default: false.",
			func(s s) *bool { return &s.InstanceStoreRAID0 }),
		argumentOf("observed_node", blocksOf(observationBlock(), nil), "A real node's memory, which replaces the estimate for its type. Of several, the lowest wins.",
			func(s s) *[]node.Observation { return &s.Observed }),
	}
}

func observationBlock() Arguments[node.Observation] {
	type o = *node.Observation
	return Arguments[node.Observation]{arguments: []argument[node.Observation]{
		argumentOf("instance_type", typeName.required(), "The node's type.", func(o o) *string { return &o.InstanceType }),
		argumentOf("memory", textOf(node.ParseBytes).required(), "The node's `status.capacity.memory`, such as `7934440Ki`.", func(o o) *resource.Quantity { return &o.Memory }),
		argumentOf("image_id", textOf(parseImageID), "The node's AMI, if the figure is to count for no other. Default: any.",
			func(o o) *string { return &o.ImageID }),
	}}
}
