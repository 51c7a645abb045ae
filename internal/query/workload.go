package query

import (
	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// podBlock is a pod or a DaemonSet. One that names nothing is switched off and not dropped, so that the others keep their indexes.
type podBlock struct {
	node.Pod
	namesSomething bool
}

func workloadArguments() []argument[node.Workload] {
	type w = *node.Workload
	pods := func(withResources bool) kind[[]node.Pod] {
		return converted(blocksOf(podArguments(withResources), nil), func(blocks []podBlock) []node.Pod {
			if !lo.SomeBy(blocks, func(b podBlock) bool { return b.namesSomething }) {
				return nil
			}
			return lo.Map(blocks, func(b podBlock, _ int) node.Pod { return b.Pod })
		})
	}
	return []argument[node.Workload]{
		argumentOf("pod", pods(true), "Pods of one shape. A type must fit every shape, and `ec2capacity_offerings` ranks it by the cost of the whole nodes that hold them all. "+
			"It conflicts with `capacity_unit` and `target_capacity`. Ignored if it names nothing.", func(w w) *[]node.Pod { return &w.Pods }),
		argumentOf("daemonset", pods(false), "Pods that run on every node. "+
			"Default: with a `pod` block on Linux, `aws-node` and `kube-proxy`, which request 150m together.", func(w w) *[]node.Pod { return &w.DaemonSets }),
		argumentOf("min_nodes", wholeFrom[int64](1), "Fewest nodes, with a `pod` block. Default: one per zone given and at least 2, but no more than the pods.", func(w w) *int64 { return &w.MinNodes }),
		argumentOf("headroom_percent", orZero(percentage), "Share of each node's allocatable CPU and memory to leave free; under 100. Default: 0.",
			func(w w) *decimal.Decimal { return &w.HeadroomPercent }),
	}
}

func podArguments(withResources bool) Arguments[podBlock] {
	type p = *podBlock
	bytes := textOf(node.ParseRequestedBytes)
	arguments := []argument[podBlock]{
		argumentOf("cpu", textOf(node.ParseQuantity), "The CPU request, such as `2` or `500m`. Default: none.", func(p p) *resource.Quantity { return &p.CPU }),
		argumentOf("memory", bytes, "The memory request, such as `6Gi`. Default: none.", func(p p) *resource.Quantity { return &p.Memory }),
		argumentOf("ephemeral_storage", bytes, "The storage request, such as `10Gi`. Default: none.", func(p p) *resource.Quantity { return &p.EphemeralStorage }),
		argumentOf("count", wholeFrom[int64](0), "How many; 0 for none. Default: 1.", func(p p) *int64 { return &p.Count }),
	}
	if withResources {
		arguments = append(arguments, argumentWith("resources", entriesOf(anyString, node.ParseExtended),
			"Other requests, such as `{ \"nvidia.com/gpu\" = 1 }`. Huge pages count as memory. Default: none.",
			func(p p, resources map[string]resource.Quantity) { p.Extended = resources }))
	}
	return Arguments[podBlock]{arguments, func(b block, p p) {
		p.namesSomething = len(p.Extended) > 0 ||
			lo.SomeBy(arguments, func(a argument[podBlock]) bool { return a.Form != TextMapForm && b.set(a.Name) && b.known(a.Name) })
		if p.namesSomething && !b.set("count") {
			p.Count = 1
		}
	}}
}

func checkWorkload(b block, k *Kubernetes) {
	k.ManagedIsSet = b.set("managed_node_group")
	if k.Workload.HeadroomPercent.Equal(decimal.NewFromInt(100)) {
		b.refuse("headroom_percent", "it must be under 100, or no pod could run")
	} else if k.HasPods() || len(k.Workload.DaemonSets) > 0 {
		var err error
		if k.Packer, err = node.NewPacker(k.Workload); err != nil {
			b.refuse("pod", "%w", err)
		}
	}
}
