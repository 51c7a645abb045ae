// Package node works out what an instance type offers as a Kubernetes node: its
// pod limit, resources and labels, and how many such nodes a workload needs. The
// formulas are Karpenter's, or ones fitted to real nodes, with the rules of EKS
// managed node groups on top.
package node

import (
	"cmp"
	"errors"
	"maps"
	"strings"

	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

const (
	mib = 1 << 20
	gib = 1 << 30
)

// Observation is the memory capacity that a real node reported.
type Observation struct {
	InstanceType string
	Memory       resource.Quantity
	// ImageID is the AMI that the node ran, or "".
	ImageID string
}

// Settings describes the image, kubelet and CNI of the nodes. The zero value is
// AL2023 with its defaults.
type Settings struct {
	Estimate           Estimate
	AMIFamily          AMIFamily
	ManagedNodeGroup   bool
	PrefixDelegation   bool
	InstanceStoreRAID0 bool
	// CapPods holds any node to EKS's caps on pods, and assumes nothing else of a managed node group.
	CapPods bool
	// Launch is nil if it is unknown how the nodes are launched.
	Launch *capacity.LaunchSettings

	// Zero leaves each of these unset.
	KubeletMaxPods, PodsPerCore, ReservedENIs, RootVolumeGiB int64

	// Each key of these replaces its own default, and no other.
	KubeReserved, SystemReserved Resources
	EvictionHard                 map[string]Threshold

	// VMMemoryOverheadPercent replaces the estimate of memory unless it is null,
	// and an observation replaces both.
	VMMemoryOverheadPercent decimal.NullDecimal
	Observed                []Observation
	// ImageID, when set, voids the observations that name another image.
	ImageID string
}

// Node is what Kubernetes sees of an instance. A resource that the instance
// lacks is absent, not zero.
type Node struct {
	MaxPods               int64
	Capacity, Allocatable Resources
	Labels                map[string]string
}

// These name no type, so that the types rejected for one reason count together.
var (
	errUnknownFacts = errors.New("has no known vCPUs, memory or network interface limits, which the kubernetes block needs")
	errOutOfRange   = errors.New("cannot be sized, since kubelet_max_pods, pods_per_core, reserved_enis, root_volume_gib or vm_memory_overhead_percent is out of range")
	errObservation  = errors.New("has less memory than its observed_node reports")
	errNoPods       = errors.New("has no network interface left for pods after reserved_enis")
	errNoCPU        = errors.New("has no allocatable CPU left after kube_reserved and system_reserved")
	errNoMemory     = errors.New("has no allocatable memory left after kube_reserved, system_reserved and eviction_hard")
	errNoStorage    = errors.New("has no allocatable ephemeral storage left of root_volume_gib after kube_reserved, system_reserved and eviction_hard")
)

// OS returns linux or windows.
func (s Settings) OS() string {
	if s.AMIFamily == Windows {
		return "windows"
	}
	return "linux"
}

// Model returns the node that a type would make. An error says why it cannot be
// one, in words that can follow the name of the type.
func (s Settings) Model(t *capacity.InstanceType) (Node, error) {
	s.AMIFamily = cmp.Or(s.AMIFamily, AL2023)
	switch {
	case !s.AMIFamily.runs(t):
		return Node{}, errNoImage
	case !factsKnown(t):
		return Node{}, errUnknownFacts
	case !s.inRange():
		return Node{}, errOutOfRange
	}
	if s.AMIFamily == Windows {
		if err := s.checkWindowsNode(t); err != nil {
			return Node{}, err
		}
	}
	total, err := s.total(t)
	if err != nil {
		return Node{}, err
	}
	free := s.allocatable(t, total)
	if err := free.exhausted(); err != nil {
		return Node{}, err
	}
	return Node{
		MaxPods:     total.pods,
		Capacity:    s.resources(t, total),
		Allocatable: s.resources(t, free),
		Labels:      Labels(t, s.OS()),
	}, nil
}

// The upper bounds of factsKnown and inRange lie far past anything real, and
// keep the arithmetic within int64.
func factsKnown(t *capacity.InstanceType) bool {
	least := min(t.VCPUs, t.MemoryMiB, t.Network.DefaultCardInterfaces, t.Network.IPv4PerInterface)
	return least > 0 && max(t.VCPUs, t.MemoryMiB, t.LocalStorage.TotalGB) < 1<<31 &&
		max(t.Network.DefaultCardInterfaces, t.Network.IPv4PerInterface) < 1<<15
}

func (s Settings) inRange() bool {
	if percent := s.VMMemoryOverheadPercent; percent.Valid && (percent.Decimal.IsNegative() || percent.Decimal.GreaterThan(hundred)) {
		return false
	}
	return min(s.KubeletMaxPods, s.PodsPerCore, s.ReservedENIs, s.RootVolumeGiB) >= 0 &&
		max(s.KubeletMaxPods, s.PodsPerCore, s.ReservedENIs, s.RootVolumeGiB) < 1<<31
}

// amounts holds the resources that every node has.
type amounts struct {
	pods, milliCPU, memoryBytes, storageBytes int64
}

func (a amounts) exhausted() error {
	switch {
	case a.pods <= 0:
		return errNoPods
	case a.milliCPU <= 0:
		return errNoCPU
	case a.memoryBytes <= 0:
		return errNoMemory
	case a.storageBytes <= 0:
		return errNoStorage
	}
	return nil
}

func (s Settings) total(t *capacity.InstanceType) (amounts, error) {
	memory, observed := s.observedMemory(t)
	if !observed {
		memory = s.estimatedMemory(t)
	} else if memory > t.MemoryMiB*mib {
		// A wrong unit must not promise memory that is not there.
		return amounts{}, errObservation
	}
	return amounts{pods: s.maxPods(t), milliCPU: s.cpus(t) * 1000, memoryBytes: memory, storageBytes: s.storage(t)}, nil
}

// observedMemory returns the lowest observation that applies.
func (s Settings) observedMemory(t *capacity.InstanceType) (bytes int64, found bool) {
	for _, o := range s.Observed {
		if !strings.EqualFold(o.InstanceType, t.Name) || (o.ImageID != "" && s.ImageID != "" && !strings.EqualFold(o.ImageID, s.ImageID)) {
			continue
		}
		if value := o.Memory.Value(); !found || value < bytes {
			bytes, found = value, true
		}
	}
	return bytes, found
}

func (s Settings) rootVolumeGiB() int64 { return cmp.Or(s.RootVolumeGiB, s.AMIFamily.defaultDiskGiB()) }

func (s Settings) resources(t *capacity.InstanceType, a amounts) Resources {
	r := Resources{
		ResourcePods:             count(a.pods),
		ResourceCPU:              *resource.NewMilliQuantity(a.milliCPU, resource.DecimalSI),
		ResourceMemory:           *resource.NewQuantity(a.memoryBytes, resource.BinarySI),
		ResourceEphemeralStorage: *resource.NewQuantity(a.storageBytes, resource.BinarySI),
	}
	for _, accelerator := range t.Accelerators {
		devices := s.devices(accelerator)
		switch {
		case accelerator.Type == capacity.GPUAccelerator && gpuResources[accelerator.Manufacturer] != "":
			r.add(gpuResources[accelerator.Manufacturer], devices)
		case accelerator.Type == capacity.InferenceAccelerator && accelerator.Manufacturer == "aws":
			r.add(ResourceNeuron, devices)
			r.add(ResourceNeuronCore, devices*accelerator.NeuronCores)
		}
	}
	r.add(ResourceEFA, s.efaInterfaces(t))
	if s.AMIFamily == Windows {
		r.add(ResourcePrivateIPv4, s.addressesPerInterface(t))
	}
	return r
}

var gpuResources = map[string]string{"nvidia": ResourceNVIDIAGPU, "amd": ResourceAMDGPU, "habana": ResourceGaudi}

func count(n int64) resource.Quantity { return *resource.NewQuantity(n, resource.DecimalSI) }

func (r Resources) add(name string, n int64) {
	if n > 0 {
		held := r[name]
		r[name] = count(held.Value() + n)
	}
}

// Group returns what a pod can count on whichever of the nodes it lands on: the
// least of each resource that all have, and the labels that all share. Karpenter's
// labels are left out, since only the nodes that it launches carry them.
func Group(nodes []Node) Node {
	if len(nodes) == 0 {
		return Node{}
	}
	first := nodes[0]
	group := Node{first.MaxPods, maps.Clone(first.Capacity), maps.Clone(first.Allocatable), maps.Clone(first.Labels)}
	maps.DeleteFunc(group.Labels, func(key, _ string) bool { return strings.HasPrefix(key, awsPrefix) })
	for _, n := range nodes[1:] {
		group.MaxPods = min(group.MaxPods, n.MaxPods)
		group.Capacity.lowerTo(n.Capacity)
		group.Allocatable.lowerTo(n.Allocatable)
		maps.DeleteFunc(group.Labels, func(key, value string) bool {
			other, ok := n.Labels[key]
			return !ok || other != value
		})
	}
	return group
}

func (r Resources) lowerTo(other Resources) {
	for name, held := range r {
		if q, ok := other[name]; !ok {
			delete(r, name)
		} else if q.Cmp(held) < 0 {
			r[name] = q
		}
	}
}
