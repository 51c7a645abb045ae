package provider

import (
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func kubernetesArguments() []argument[filter.Criteria] {
	return under(kubernetesPurpose,
		argumentOf("kubernetes", blockOf(kubernetesBody(), nil), nodeSettingsDescription, func(c *filter.Criteria) **filter.Kubernetes { return &c.Kubernetes }),
		requirementArgument(),
	)
}

const nodeSettingsDescription = "How nodes are configured, from which the provider works out what pods can use."

func kubernetesBody() body[filter.Kubernetes] {
	type k = *filter.Kubernetes
	return body[filter.Kubernetes]{finish: finishWorkload, arguments: slices.Concat(partOf(workloadArguments(), func(k k) *node.Workload { return &k.Workload }), []argument[filter.Kubernetes]{
		argumentOf("min_pods", wholeFrom[int64](0), "Fewest pods that a node must be able to run, beside the `daemonset` blocks. Default: no bound.", func(k k) *int64 { return &k.MinPods }),
		argumentOf("min_allocatable_cpu", orZero(amount), "Least CPU that the `daemonset` blocks leave for pods, in cores. Default: no bound.", func(k k) *decimal.Decimal { return &k.MinAllocatableCPU }),
		argumentOf("min_allocatable_memory_gib", orZero(amount), "Least memory that the `daemonset` blocks leave for pods, in GiB. Default: no bound.",
			func(k k) *decimal.Decimal { return &k.MinAllocatableMemoryGiB }),
	}, partOf(nodeSettingsArguments(true), func(k k) *node.Settings { return &k.Settings }))}
}

// nodeSettingsArguments serve either to choose types, or to describe a live node group, which supplies some of the defaults.
func nodeSettingsArguments(choosing bool) []argument[node.Settings] {
	type s = *node.Settings
	reserved := converted(entriesOf(anyString, node.ParseReserved), func(entries map[string]resource.Quantity) node.Resources { return entries })
	return []argument[node.Settings]{
		argumentOf("ami_family", textOf(node.AMIFamilies.Parse), "One of "+wordsOf(node.AMIFamilies)+". "+
			lo.Ternary(choosing, "Types that it cannot run are rejected; `Custom` rejects none. Default: `AL2023`.", "Default: that of the group's AMI type."),
			func(s s) *node.AMIFamily { return &s.AMIFamily }),
		argumentOf("managed_node_group", trueOrFalse.or(!choosing), "Apply EKS's caps of 110 and 250 pods. "+lo.Ternary(choosing,
			"Also refuses mixed architectures, spot mixed with other capacity types, and a `limit` over 20. Default: false, unless a `pod` block sizes a node group that `keep` adopts.",
			"They never apply to a group whose launch template names an image. Default: true."), func(s s) *bool { return &s.ManagedNodeGroup }),
		argumentOf("estimate", textOf(node.Estimates.Parse), "`karpenter`: Karpenter's figures. `measured`: figures fitted to real nodes, and meant never to exceed them. "+
			lo.Ternary(choosing, "Default: `measured` with a `pod` block, else `karpenter`.", "Default: `karpenter`."), func(s s) *node.Estimate { return &s.Estimate }),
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
		argumentOf("vm_memory_overhead_percent", percentage, "Percent of a type's memory that the node never sees. It replaces `estimate` for memory. Default: by `estimate`.",
			func(s s) *decimal.NullDecimal { return &s.VMMemoryOverheadPercent }),
		argumentOf("root_volume_gib", wholeFrom[int64](1), "Size in GiB of the volume that holds ephemeral storage. Default: "+
			lo.Ternary(choosing, "with a `pod` block, that of a node group that `keep` adopts, else ", "the group's or its launch template's, else ")+"20, or 50 on Windows.", func(s s) *int64 { return &s.RootVolumeGiB }),
		argumentOf("instance_store_raid0", trueOrFalse, "Whether ephemeral storage is on the instance store, for types that have one. Default: false.",
			func(s s) *bool { return &s.InstanceStoreRAID0 }),
		argumentOf("observed_node", blocksOf(observationBody(), nil), "A real node's memory, which replaces the estimate for its type. Of several, the lowest wins.",
			func(s s) *[]node.Observation { return &s.Observed }),
	}
}

func observationBody() body[node.Observation] {
	type o = *node.Observation
	return body[node.Observation]{arguments: []argument[node.Observation]{
		argumentOf("instance_type", typeName.required(), "The node's type.", func(o o) *string { return &o.InstanceType }),
		argumentOf("memory", textOf(node.ParseBytes).required(), "The node's `status.capacity.memory`, such as `7934440Ki`.", func(o o) *resource.Quantity { return &o.Memory }),
		argumentOf("image_id", textOf(parseImageID), "The node's AMI. The observation is ignored when another image is in use. Default: it counts for any image.",
			func(o o) *string { return &o.ImageID }),
	}}
}
