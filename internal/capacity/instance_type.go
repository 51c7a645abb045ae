package capacity

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
)

// InstanceType holds the facts about one type. Where no real type can have a
// zero (vCPUs, memory, clock, bandwidth, interfaces), zero means unknown.
// Words are in kebab case, and lists are sorted.
//
// The JSON names belong to the snapshot format: add to them, never change them.
type InstanceType struct {
	Name string `json:"-"`
	// NameParts always equals ParseName(Name).
	NameParts `json:"-"`

	// Architectures can hold i386 beside x86_64.
	Architectures   []Architecture  `json:"architectures"`
	VCPUs           int64           `json:"vcpus,omitzero"`
	MemoryMiB       int64           `json:"memory_mib,omitzero"`
	CPUManufacturer string          `json:"cpu_manufacturer,omitzero"`
	CPUClockGHz     decimal.Decimal `json:"cpu_clock_ghz,omitzero"`
	CPUOptions      CPUOptions      `json:"cpu_options,omitzero"`
	// Hypervisor is empty on bare metal.
	Hypervisor  string    `json:"hypervisor,omitzero"`
	BareMetal   bool      `json:"bare_metal,omitzero"`
	Burstable   bool      `json:"burstable,omitzero"`
	Paravirtual bool      `json:"paravirtual,omitzero"`
	Features    []Feature `json:"features"`
	// UsageClasses holds on-demand, spot and capacity-block, for the region as a whole.
	UsageClasses    []string      `json:"usage_classes"`
	RootDeviceTypes []string      `json:"root_device_types"`
	Accelerators    []Accelerator `json:"accelerators,omitempty"`
	LocalStorage    LocalDisks    `json:"local_storage,omitzero"`
	Network         Network       `json:"network,omitzero"`
	EBS             EBS           `json:"ebs,omitzero"`
}

// CPUOptions describes a type's cores, and the counts that a launch may ask for.
type CPUOptions struct {
	DefaultCores          int64 `json:"default_cores,omitzero"`
	DefaultThreadsPerCore int64 `json:"default_threads_per_core,omitzero"`
	// ValidCores and ValidThreadsPerCore are empty on a type that takes neither setting.
	ValidCores          []int64 `json:"valid_cores,omitempty"`
	ValidThreadsPerCore []int64 `json:"valid_threads_per_core,omitempty"`
}

// Accelerator is the devices of one model in an instance.
type Accelerator struct {
	Type         AcceleratorType `json:"type"`
	Manufacturer string          `json:"manufacturer,omitzero"`
	Name         string          `json:"name,omitzero"`
	// Count is in whole devices, so a slice of a GPU is a fraction.
	Count decimal.Decimal `json:"count"`
	// MemoryMiB is the total over the devices.
	MemoryMiB int64 `json:"memory_mib,omitzero"`
	// NeuronCores is per device, and zero unless it is a Neuron device.
	NeuronCores int64 `json:"neuron_cores,omitzero"`
}

// LocalDisks describes instance store volumes.
type LocalDisks struct {
	TotalGB int64 `json:"total_gb,omitzero"`
	// Type is ssd or hdd.
	Type string `json:"type,omitzero"`
	NVMe bool   `json:"nvme,omitzero"`
}

// Network describes an instance's networking.
type Network struct {
	// BandwidthGbps is the baseline over all cards, capped at the advertised figure.
	BandwidthGbps         decimal.Decimal `json:"bandwidth_gbps,omitzero"`
	Interfaces            int64           `json:"interfaces,omitzero"`
	DefaultCardInterfaces int64           `json:"default_card_interfaces,omitzero"`
	IPv4PerInterface      int64           `json:"ipv4_per_interface,omitzero"`
	EFAInterfaces         int64           `json:"efa_interfaces,omitzero"`
	ENARequired           bool            `json:"ena_required,omitzero"`
	IPv6PerInterface      int64           `json:"ipv6_per_interface,omitzero"`
	SecondaryInterfaces   int64           `json:"secondary_interfaces,omitzero"`
	BandwidthWeightings   []string        `json:"bandwidth_weightings,omitempty"`
	// Cards is in the order of their indexes, and empty if they are unknown.
	Cards []NetworkCard `json:"cards,omitempty"`
}

// NetworkCard describes what one network card takes.
type NetworkCard struct {
	Interfaces int64 `json:"interfaces,omitzero"`
	// InterfaceTypes is empty where EC2 does not say.
	InterfaceTypes []string `json:"interface_types,omitempty"`
	// DefaultENAQueues is for each interface.
	DefaultENAQueues int64 `json:"default_ena_queues,omitzero"`
	// ENAQueues and ENAQueuesPerInterface are limits, and 0 where the number cannot be chosen.
	ENAQueues             int64 `json:"ena_queues,omitzero"`
	ENAQueuesPerInterface int64 `json:"ena_queues_per_interface,omitzero"`
}

// EBS describes EBS-optimized performance. Figures are baselines unless named otherwise.
type EBS struct {
	BandwidthMbps         int64           `json:"bandwidth_mbps,omitzero"`
	MaximumBandwidthMbps  int64           `json:"maximum_bandwidth_mbps,omitzero"`
	ThroughputMBPerSecond decimal.Decimal `json:"throughput_mb_per_second,omitzero"`
	IOPS                  int64           `json:"iops,omitzero"`
	OptimizedByDefault    bool            `json:"optimized_by_default,omitzero"`
	NVMeRequired          bool            `json:"nvme_required,omitzero"`
	// Attachments is the most volumes. With SharedAttachments, each network interface after the first takes the place of one.
	Attachments       int64 `json:"attachments,omitzero"`
	SharedAttachments bool  `json:"shared_attachments,omitzero"`
	// Cards is 0 on a type that has no choice of EBS card.
	Cards int64 `json:"cards,omitzero"`
}

// Architecture returns the type's 64-bit architecture, or "" if it has none.
func (t *InstanceType) Architecture() Architecture {
	for _, architecture := range t.Architectures {
		if architecture != "i386" {
			return architecture
		}
	}
	return ""
}

// Has reports whether the type supports a feature.
func (t *InstanceType) Has(feature Feature) bool { return slices.Contains(t.Features, feature) }

// Lacks reports whether the type is known not to support a feature. A record without network cards is older than LaterFeatures.
func (t *InstanceType) Lacks(feature Feature) bool {
	return !t.Has(feature) && (len(t.Network.Cards) > 0 || !slices.Contains(LaterFeatures, feature))
}

// SoldAs reports whether the region sells the type on-demand or as spot.
func (t *InstanceType) SoldAs(capacityType Type) bool {
	return slices.Contains(t.UsageClasses, string(capacityType))
}

// Accelerated reports whether the type has an accelerator of any kind.
func (t *InstanceType) Accelerated() bool { return len(t.Accelerators) > 0 }

// Legacy reports whether the type is neither current nor ENA-capable. The
// current flag alone would not do: EC2 has cleared it on m5, c5 and m6i.
func (t *InstanceType) Legacy() bool { return !t.Has(CurrentGeneration) && !t.Has(ENA) }

// Nitro reports whether the type is built on the Nitro system, as all bare metal is.
func (t *InstanceType) Nitro() bool { return t.Hypervisor == "nitro" || t.BareMetal }

// Flex reports whether the type belongs to a flex family.
func (t *InstanceType) Flex() bool { return strings.Contains(t.Family, "-flex") }

// GPUs returns the accelerators that are GPUs.
func (t *InstanceType) GPUs() []Accelerator {
	var gpus []Accelerator
	for _, accelerator := range t.Accelerators {
		if accelerator.Type == GPUAccelerator {
			gpus = append(gpus, accelerator)
		}
	}
	return gpus
}

// CountDevices adds up accelerators, in whole devices.
func CountDevices(accelerators []Accelerator) decimal.Decimal {
	total := decimal.Zero
	for _, accelerator := range accelerators {
		total = total.Add(accelerator.Count)
	}
	return total
}

// gibPerMiB is 1/1024 exactly, so conversions never round.
var gibPerMiB = decimal.New(9765625, -10)

// GiB converts mebibytes to gibibytes.
func GiB(mib int64) decimal.Decimal { return decimal.NewFromInt(mib).Mul(gibPerMiB) }

// Names returns the names of some types, in their order.
func Names(types []*InstanceType) []string {
	return lo.Map(types, func(t *InstanceType, _ int) string { return t.Name })
}

// DeviceThousandths counts the type's accelerators in thousandths, since some types have a part of one.
func (t *InstanceType) DeviceThousandths() int64 {
	return CountDevices(t.Accelerators).Shift(3).IntPart()
}

// MemoryPerDeviceMiB is the memory of one whole accelerator, or of a slice. It is 0 without one.
func (t *InstanceType) MemoryPerDeviceMiB() int64 {
	device := lo.FirstOrEmpty(t.Accelerators)
	return device.MemoryMiB / max(1, device.Count.IntPart())
}
