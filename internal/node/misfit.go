package node

import (
	"fmt"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/resource"
)

// DaemonSets stands in a Misfit for all of the DaemonSets together.
const DaemonSets = -1

// Misfit is a request that a node cannot meet.
type Misfit struct {
	// Pod is an index into the workload's Pods, or DaemonSets.
	Pod      int
	Resource string
	// Available to a pod is what the DaemonSets and the headroom leave.
	Asked, Available resource.Quantity
}

func newMisfit(pod int, name string, asked, available int64) *Misfit {
	if (name == ResourceMemory || name == ResourceEphemeralStorage) && available > mib {
		// Whole mebibytes print with a unit.
		available -= available % mib
	}
	return &Misfit{Pod: pod, Resource: name, Asked: quantityOf(name, asked), Available: quantityOf(name, available)}
}

// Error can follow the name of a type. It leaves out what the type has, so that
// the types rejected for one reason count together.
func (m *Misfit) Error() string {
	switch {
	case m.Resource == ResourcePods && m.Pod == DaemonSets:
		return fmt.Sprintf("runs fewer pods than the %s of the daemonset blocks", &m.Asked)
	case m.Resource == ResourcePods:
		return "has no pod slot left after the daemonset blocks"
	case m.Pod == DaemonSets:
		return fmt.Sprintf("has no room for the %s of %s that the daemonset blocks request", &m.Asked, m.Resource)
	}
	return fmt.Sprintf("has no room for the %s of %s that pod[%d] requests", &m.Asked, m.Resource, m.Pod)
}

// demand is one request that every node of the group must be able to meet.
type demand struct {
	pod, resource int
	amount        int64
}

// available is what a node has to set against the demand.
func (d demand) available(r room) int64 {
	if d.pod == DaemonSets {
		return r.allocatable[d.resource]
	}
	return r.forPods[d.resource]
}

// demandsOf lists the DaemonSets' requests, then the largest of the pods' for each resource.
func demandsOf(pods []Pod, resources []string, daemonSets amountList) []demand {
	var demands []demand
	for r, amount := range daemonSets {
		demands = append(demands, demand{DaemonSets, r, amount})
	}
	for r, name := range resources {
		largest := demand{resource: r}
		for i, pod := range pods {
			if amount := pod.request(name); pod.Count > 0 && amount > largest.amount {
				largest = demand{i, r, amount}
			}
		}
		demands = append(demands, largest)
	}
	return slices.DeleteFunc(demands, func(d demand) bool { return d.amount == 0 })
}

func (p *Packer) misfit(r room) *Misfit {
	for _, d := range p.demands {
		if has := d.available(r); d.amount > has {
			return newMisfit(d.pod, p.resources[d.resource], d.amount, has)
		}
	}
	return nil
}

// WhyNoneFits explains a workload that fits none of the nodes, with the most that
// any of them has as Available. It returns nil if one fits, or if there are none.
//
// Every request may fit some node while no node fits them all. Then combined is
// true, and Available is the most among the nodes that meet the earlier requests.
func (p *Packer) WhyNoneFits(nodes []Node) (m *Misfit, combined bool) {
	if len(nodes) == 0 {
		return nil, false
	}
	rooms := lo.Map(nodes, func(n Node, _ int) room { return p.roomOn(n) })
	unmet := func(d demand) *Misfit {
		most := lo.Max(lo.Map(rooms, func(r room, _ int) int64 { return d.available(r) }))
		if most >= d.amount {
			return nil
		}
		return newMisfit(d.pod, p.resources[d.resource], d.amount, most)
	}
	for _, d := range p.demands {
		if m := unmet(d); m != nil {
			return m, false
		}
	}
	for _, d := range p.demands {
		if m := unmet(d); m != nil {
			return m, true
		}
		rooms = slices.DeleteFunc(rooms, func(r room) bool { return d.available(r) < d.amount })
	}
	return nil, false
}
