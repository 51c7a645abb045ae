package node

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Pod is a number of pods with the same requests.
type Pod struct {
	CPU, Memory, EphemeralStorage resource.Quantity
	// Extended holds entries that ParseExtended has read.
	Extended Resources
	// Count is 0 for a pod that is switched off.
	Count int64
}

// Workload is what a group of nodes has to run. The zero value asks for nothing.
type Workload struct {
	Pods []Pod
	// DaemonSets run on every node, Count times each.
	DaemonSets []Pod
	// MinNodes is the fewest nodes to have. A group has one even if this is 0.
	MinNodes int64
	// HeadroomPercent of each node's allocatable CPU and memory is left free.
	HeadroomPercent decimal.Decimal
}

// DefaultDaemonSets run on every Linux node of an EKS cluster: aws-node, whose two containers request 25m each, and kube-proxy.
var DefaultDaemonSets = []Pod{{CPU: resource.MustParse("50m"), Count: 1}, {CPU: resource.MustParse("100m"), Count: 1}}

var acceleratorResources = []string{ResourceNVIDIAGPU, ResourceAMDGPU, ResourceGaudi, ResourceNeuron, ResourceNeuronCore}

// devices are the resources that only some nodes have.
var devices = slices.Concat(acceleratorResources, []string{ResourceEFA, ResourcePrivateIPv4})

// hugePages are set aside from a node's memory, so a request for them counts as one for memory.
var hugePages = []string{"hugepages-2Mi", "hugepages-1Gi", "hugepages-64Ki", "hugepages-32Mi"}

// ExtendedResources reads the name of an entry of a pod's resources.
var ExtendedResources = capacity.Vocabulary[string]{Words: slices.Concat(devices, hugePages)}

// ParseExtended reads one entry of a pod's resources.
func ParseExtended(key, value string) (name string, q resource.Quantity, err error) {
	if name, err = ExtendedResources.Parse(key); err != nil {
		return "", resource.Quantity{}, err
	}
	if slices.Contains(hugePages, name) {
		q, err = ParseRequestedBytes(value)
		return name, q, err
	}
	if q, err = ParseQuantity(value); err != nil {
		return "", resource.Quantity{}, err
	}
	if q.CmpInt64(q.Value()) != 0 {
		return "", resource.Quantity{}, fmt.Errorf("%s is not a whole number, and Kubernetes does not divide %s", value, name)
	}
	return name, q, nil
}

// AsksForAccelerator reports whether a pod that is switched on requests a GPU or
// another accelerator. An EFA is not one, since ordinary types have those too.
func (w Workload) AsksForAccelerator() bool {
	return slices.ContainsFunc(acceleratorResources, w.asksFor)
}

// AsksForStorage reports whether a pod that is switched on requests ephemeral storage.
func (w Workload) AsksForStorage() bool { return w.asksFor(ResourceEphemeralStorage) }

// AsksForEFA reports whether a pod that is switched on requests an Elastic Fabric Adapter.
func (w Workload) AsksForEFA() bool { return w.asksFor(ResourceEFA) }

func (w Workload) asksFor(name string) bool {
	return slices.ContainsFunc(w.Pods, func(p Pod) bool { return p.Count > 0 && p.request(name) > 0 })
}

// request is what one pod takes of a resource, in the units of amountOf.
func (p Pod) request(name string) int64 {
	switch name {
	case ResourcePods:
		return 1
	case ResourceCPU:
		return amountOf(name, p.CPU)
	case ResourceMemory:
		return amountOf(name, p.Memory) + lo.SumBy(hugePages, p.request)
	case ResourceEphemeralStorage:
		return amountOf(name, p.EphemeralStorage)
	}
	return amountOf(name, p.Extended[name])
}

// amountOf rounds up to what the scheduler counts in: millicores, bytes or devices.
func amountOf(name string, q resource.Quantity) int64 {
	if name == ResourceCPU {
		return q.MilliValue()
	}
	return q.Value()
}

func quantityOf(name string, amount int64) resource.Quantity {
	switch name {
	case ResourceCPU:
		return *resource.NewMilliQuantity(amount, resource.DecimalSI)
	case ResourceMemory, ResourceEphemeralStorage:
		return *resource.NewQuantity(amount, resource.BinarySI)
	}
	return count(amount)
}

// daemonSetRequest is what the DaemonSets take of a resource on each node. A sum
// that would overflow stops at a figure that no node has.
func (w Workload) daemonSetRequest(name string) int64 {
	var sum int64
	for _, d := range w.DaemonSets {
		each := d.request(name)
		if exceeds(d.Count, each, math.MaxInt64-sum) {
			return math.MaxInt64
		}
		sum += each * d.Count
	}
	return sum
}

// AfterDaemonSets returns the node as the other pods find it: MaxPods and
// Allocatable are less what the DaemonSets take. The error is a *Misfit.
func (p *Packer) AfterDaemonSets(n Node) (Node, error) {
	left := n
	left.Allocatable = maps.Clone(n.Allocatable)
	for r, name := range p.resources {
		taken, has := p.daemonSets[r], amountOf(name, n.Allocatable[name])
		if taken > has {
			return Node{}, newMisfit(DaemonSets, name, taken, has)
		}
		if taken > 0 {
			left.Allocatable[name] = quantityOf(name, has-taken)
		}
	}
	left.MaxPods -= p.daemonSets[podSlots]
	return left, nil
}
