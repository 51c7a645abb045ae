package node

import (
	"strconv"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

const (
	awsPrefix         = "karpenter.k8s.aws/"
	instancePrefix    = awsPrefix + "instance-"
	gpuPrefix         = instancePrefix + "gpu-"
	acceleratorPrefix = instancePrefix + "accelerator-"
)

// The labels of an instance type.
const (
	LabelArch                    = "kubernetes.io/arch"
	LabelOS                      = "kubernetes.io/os"
	LabelInstanceType            = "node.kubernetes.io/instance-type"
	LabelFamily                  = instancePrefix + "family"
	LabelSize                    = instancePrefix + "size"
	LabelCategory                = instancePrefix + "category"
	LabelGeneration              = instancePrefix + "generation"
	LabelFlex                    = instancePrefix + "capability-flex"
	LabelCPU                     = instancePrefix + "cpu"
	LabelCPUManufacturer         = instancePrefix + "cpu-manufacturer"
	LabelCPUClock                = instancePrefix + "cpu-sustained-clock-speed-mhz"
	LabelMemory                  = instancePrefix + "memory"
	LabelHypervisor              = instancePrefix + "hypervisor"
	LabelEncryptionInTransit     = instancePrefix + "encryption-in-transit-supported"
	LabelLocalNVMe               = instancePrefix + "local-nvme"
	LabelEBSBandwidth            = instancePrefix + "ebs-bandwidth"
	LabelNetworkBandwidth        = instancePrefix + "network-bandwidth"
	LabelNitroSandbox            = awsPrefix + "nitro-sandbox"
	LabelGPUName                 = gpuPrefix + "name"
	LabelGPUManufacturer         = gpuPrefix + "manufacturer"
	LabelGPUCount                = gpuPrefix + "count"
	LabelGPUMemory               = gpuPrefix + "memory"
	LabelAcceleratorName         = acceleratorPrefix + "name"
	LabelAcceleratorManufacturer = acceleratorPrefix + "manufacturer"
	LabelAcceleratorCount        = acceleratorPrefix + "count"
)

// The labels that belong to an offering rather than to its type.
const (
	LabelZone                     = "topology.kubernetes.io/zone"
	LabelZoneID                   = "topology.k8s.aws/zone-id"
	LabelRegion                   = "topology.kubernetes.io/region"
	LabelCapacityType             = "karpenter.sh/capacity-type"
	LabelTenancy                  = instancePrefix + "tenancy"
	LabelReservationID            = awsPrefix + "capacity-reservation-id"
	LabelReservationType          = awsPrefix + "capacity-reservation-type"
	LabelReservationInterruptible = awsPrefix + "capacity-reservation-interruptible"
)

// kubernetesArchitectures leaves out Macs, which run neither Linux nor Windows
// and must not pass for amd64 or arm64.
var kubernetesArchitectures = map[capacity.Architecture]string{capacity.X8664: "amd64", capacity.ARM64: "arm64"}

// labelSet leaves an unknown fact out, so that no comparison can match it.
type labelSet map[string]string

func (l labelSet) word(key, value string) {
	if value != "" {
		l[key] = value
	}
}

func (l labelSet) number(key string, value int64) {
	if value > 0 {
		l[key] = strconv.FormatInt(value, 10)
	}
}

// Labels returns the well-known labels that a type has wherever it is launched.
func Labels(t *capacity.InstanceType, os string) map[string]string {
	l := make(labelSet, 24)
	if arch, ok := kubernetesArchitectures[t.Architecture()]; ok {
		l[LabelArch] = arch
		l.word(LabelOS, os)
	}
	l.word(LabelInstanceType, t.Name)
	l.word(LabelFamily, t.Family)
	l.word(LabelSize, t.Size)
	l.word(LabelCategory, t.Category)
	l.number(LabelGeneration, t.Generation)
	l.number(LabelCPU, t.VCPUs)
	l.word(LabelCPUManufacturer, t.CPUManufacturer)
	l.number(LabelCPUClock, t.CPUClockGHz.Shift(3).IntPart())
	l.number(LabelMemory, t.MemoryMiB)
	l.number(LabelNetworkBandwidth, t.Network.BandwidthGbps.Shift(3).IntPart())
	// Bare metal has the label, with an empty value.
	l[LabelHypervisor] = t.Hypervisor
	l[LabelFlex] = strconv.FormatBool(t.Flex())
	l[LabelEncryptionInTransit] = strconv.FormatBool(t.Has(capacity.EncryptionInTransit))
	l[LabelNitroSandbox] = strconv.FormatBool(t.Has(capacity.NitroEnclaves))
	if t.LocalStorage.NVMe {
		l.number(LabelLocalNVMe, t.LocalStorage.TotalGB)
	}
	if t.EBS.OptimizedByDefault {
		l.number(LabelEBSBandwidth, t.EBS.MaximumBandwidthMbps)
	}
	l.accelerators(t)
	return l
}

func (l labelSet) accelerators(t *capacity.InstanceType) {
	if gpu, ok := onlyAccelerator(t, capacity.GPUAccelerator); ok {
		// A slice of a GPU counts as 0, and has the memory of the slice.
		whole := gpu.Count.IntPart()
		l.word(LabelGPUName, gpu.Name)
		l.word(LabelGPUManufacturer, gpu.Manufacturer)
		l[LabelGPUCount] = strconv.FormatInt(whole, 10)
		l.number(LabelGPUMemory, gpu.MemoryMiB/max(whole, 1))
	}
	if device, ok := onlyAccelerator(t, capacity.InferenceAccelerator); ok {
		l.word(LabelAcceleratorName, device.Name)
		l.word(LabelAcceleratorManufacturer, device.Manufacturer)
		l.number(LabelAcceleratorCount, device.Count.IntPart())
	}
}

// onlyAccelerator returns the type's one model of a kind. A label cannot describe two.
func onlyAccelerator(t *capacity.InstanceType, kind capacity.AcceleratorType) (only capacity.Accelerator, ok bool) {
	models := 0
	for _, accelerator := range t.Accelerators {
		if accelerator.Type == kind {
			only = accelerator
			models++
		}
	}
	return only, models == 1
}

// OfferingLabels returns the labels that depend on where and how a type is
// bought. LabelZone is absent when the zone is known by its ID alone.
func OfferingLabels(o *capacity.Offering, region string, tenancy capacity.Tenancy) map[string]string {
	l := labelSet{}
	l.word(LabelZone, o.Zone.Name)
	l.word(LabelZoneID, o.Zone.ID)
	l.word(LabelRegion, region)
	l.word(LabelCapacityType, string(o.CapacityType))
	l.word(LabelTenancy, string(tenancy))
	if r := o.Reservation; r != nil {
		l[LabelReservationID] = r.ID
		l[LabelReservationInterruptible] = strconv.FormatBool(r.Type == capacity.InterruptibleReservation)
		l[LabelReservationType] = string(capacity.DefaultReservation)
		if r.Type == capacity.CapacityBlock {
			l[LabelReservationType] = string(capacity.CapacityBlock)
		}
	}
	return l
}
