package provider

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

// kubernetesBlock has filters when it serves to choose types. Otherwise it
// describes a live node group, which supplies some of the defaults.
func kubernetesBlock(choosing bool) schema.Block {
	arguments := attributes{
		"ami_family": textArgument("One of " + wordsOf(node.AMIFamilies) + ". " +
			lo.Ternary(choosing, "Types that it cannot run are rejected; `Custom` rejects none. Default: `AL2023`.", "Default: that of the group's AMI type.")),
		"managed_node_group": flagArgument("Apply EKS's caps of 110 and 250 pods. " + lo.Ternary(choosing,
			"Also refuses mixed architectures, spot mixed with other capacity types, and a `limit` over 20. Default: false.",
			"They never apply to a group whose launch template names an image. Default: true.")),
		"kubelet_max_pods":  integerArgument(1, "The kubelet's `maxPods`. Default: what the type's network interfaces allow, or 110 on Windows."),
		"pods_per_core":     integerArgument(0, "The kubelet's `podsPerCore`, which Bottlerocket ignores. Default: 0, no limit."),
		"reserved_enis":     integerArgument(0, "Network interfaces that pods cannot use; 1 with custom networking. Default: 0."),
		"prefix_delegation": flagArgument("Whether the VPC CNI assigns prefixes, on Nitro types. Default: false."),
		"kube_reserved":     mapArgument("The kubelet's `kubeReserved`, such as `{ memory = \"1Gi\" }`. Each key replaces its default, which is EKS's formula."),
		"system_reserved":   mapArgument("The kubelet's `systemReserved`. Default: none."),
		"eviction_hard": mapArgument("The kubelet's `evictionHard`, in quantities or percentages. " +
			"Default: `memory.available` is `100Mi` and `nodefs.available` is `10%`."),
		"vm_memory_overhead_percent": numberArgument("Percent of a type's memory that the node never sees. Default: 7.5."),
		"root_volume_gib": integerArgument(1, "Size in GiB of the volume that holds ephemeral storage. Default: "+
			lo.Ternary(choosing, "", "the group's or its launch template's, else ")+"20, or 50 on Windows."),
		"instance_store_raid0": flagArgument("Whether ephemeral storage is on the instance store, for types that have one. Default: false."),
	}
	if choosing {
		arguments["min_pods"] = integerArgument(0, "Fewest pods that a node must be able to run. Default: no bound.")
		arguments["min_allocatable_cpu"] = numberArgument("Least CPU that pods can use, in cores. Default: no bound.")
		arguments["min_allocatable_memory_gib"] = numberArgument("Least memory that pods can use, in GiB. Default: no bound.")
	}
	return schema.SingleNestedBlock{
		MarkdownDescription: "How nodes are configured, from which the provider works out what pods can use.",
		Attributes:          arguments,
		Blocks: blocks{"observed_node": repeatedBlock("A real node's memory, which replaces the estimate for its type. Of several, the lowest wins.", attributes{
			"instance_type": requiredText("The node's type."),
			"memory":        requiredText("The node's `status.capacity.memory`, such as `7934440Ki`."),
			"image_id":      textArgument("The node's AMI. The observation is ignored when another image is in use. Default: it counts for any image."),
		})},
	}
}

func decodeKubernetes(a arguments, k selection.Kubernetes) *selection.Kubernetes {
	k.AMIFamily = cmp.Or(parsed(a, "ami_family", node.AMIFamilies.Parse), k.AMIFamily)
	k.ManagedNodeGroup = lo.FromPtrOr(a.optionalFlag("managed_node_group"), k.ManagedNodeGroup)
	k.KubeletMaxPods, k.PodsPerCore = a.integer("kubelet_max_pods", 0), a.integer("pods_per_core", 0)
	k.ReservedENIs, k.PrefixDelegation = a.integer("reserved_enis", 0), a.flag("prefix_delegation")
	k.KubeReserved = parsedMap(a, "kube_reserved", node.ParseReserved)
	k.SystemReserved = parsedMap(a, "system_reserved", node.ParseReserved)
	k.EvictionHard = parsedMap(a, "eviction_hard", node.ParseEviction)
	k.VMMemoryOverheadPercent = a.percent("vm_memory_overhead_percent")
	k.RootVolumeGiB, k.InstanceStoreRAID0 = a.integer("root_volume_gib", 0), a.flag("instance_store_raid0")
	k.MinPods = a.integer("min_pods", 0)
	k.MinAllocatableCPU = a.number("min_allocatable_cpu", largestNumber).Decimal
	k.MinAllocatableMemoryGiB = a.number("min_allocatable_memory_gib", largestNumber).Decimal
	for _, block := range a.blocks("observed_node") {
		k.Observed = append(k.Observed, node.Observation{
			InstanceType: parsed(block, "instance_type", parseTypeName),
			Memory:       parsed(block, "memory", node.ParseBytes),
			ImageID:      parsed(block, "image_id", parseImageID),
		})
	}
	return &k
}

func parsedMap[V any](a arguments, name string, parse func(key, value string) (string, V, error)) map[string]V {
	values := map[string]V{}
	a.entries(name, func(key, text string) error {
		key, value, err := parse(key, text)
		values[key] = value
		return err
	})
	return values
}

var (
	resourceMap = via(textMap, node.Resources.Strings)
	nodeFields  = []field[node.Node]{
		fieldOf("max_pods", integer, "How many pods it can run.", func(n node.Node) int64 { return n.MaxPods }),
		fieldOf("capacity", resourceMap, "Its resources, as Kubernetes quantities such as `7577Mi`. Memory is an estimate unless observed.",
			func(n node.Node) node.Resources { return n.Capacity }),
		fieldOf("allocatable", resourceMap, "What pods can use of them.", func(n node.Node) node.Resources { return n.Allocatable }),
		fieldOf("labels", textMap, "Its well-known labels, Karpenter's among them.", func(n node.Node) map[string]string { return n.Labels }),
	}
)

// groupNode is a whole group as one node.
type groupNode struct {
	node.Node
	eksAMIType string
}

func groupNodeField[T any](whenNull string, get func(T) (*node.Node, string)) field[T] {
	fields := append(within(nodeFields, func(g groupNode) node.Node { return g.Node }),
		fieldOf("eks_ami_type", text, "The node group's `ami_type`. Null when no single one can be told to run every type.", func(g groupNode) string { return g.eksAMIType }))
	return fieldOf("node", orNull(objectOf(fields...)),
		"The group as one node: the least of each resource, and the labels that all types share. Null "+whenNull+".",
		func(answer T) *groupNode {
			if modelled, amiType := get(answer); modelled != nil {
				return &groupNode{*modelled, amiType}
			}
			return nil
		})
}
