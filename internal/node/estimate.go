package node

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Estimate is a way to tell what a node has without launching it. The zero
// value behaves as Karpenter.
type Estimate string

// The estimates.
const (
	// Karpenter gives the figures that Karpenter plans with.
	Karpenter Estimate = "karpenter"
	// Measured gives no more than real nodes were found to have.
	Measured Estimate = "measured"
)

// Estimates reads an estimate.
var Estimates = capacity.Vocabulary[Estimate]{Words: []Estimate{Karpenter, Measured}}

// estimatedMemory is the memory capacity in bytes of a type that was not observed.
func (s Settings) estimatedMemory(t *capacity.InstanceType) int64 {
	switch {
	case s.VMMemoryOverheadPercent.Valid:
		return memoryLessPercent(t, s.VMMemoryOverheadPercent.Decimal)
	case s.Estimate == Measured:
		return (memoryOverhead(t).subtractFrom(t.MemoryMiB) - s.AMIFamily.memoryMarginMiB()) * mib
	}
	return memoryLessPercent(t, karpenterOverheadPercent)
}

var karpenterOverheadPercent = decimal.New(75, -1)

func memoryLessPercent(t *capacity.InstanceType, percent decimal.Decimal) int64 {
	size := t.MemoryMiB
	if t.Architecture() == capacity.ARM64 {
		// The kernel sets this much aside on Graviton.
		size -= 64
	}
	return (size - percentOf(size, percent)) * mib
}

// overhead is the part of a memory or a disk that Kubernetes never sees.
type overhead struct{ perMille, fixedMiB int64 }

func (o overhead) subtractFrom(sizeMiB int64) int64 {
	return sizeMiB - divideUp(sizeMiB*o.perMille, 1000) - o.fixedMiB
}

// divideUp is for a dividend of 0 or more and a positive divisor.
func divideUp(dividend, divisor int64) int64 { return (dividend + divisor - 1) / divisor }

// memoryOverhead is what the hypervisor and the kernel take. It is fitted to
// the memory that Linux reported on each type, as measured by ec2instances.info
// (github.com/vantage-sh/ec2instances.info, MIT licence). Each share lies a
// little above the worst measurement of its class.
func memoryOverhead(t *capacity.InstanceType) overhead {
	o := overhead{fixedMiB: 180}
	switch {
	case t.BareMetal || t.Hypervisor == "xen":
		o.perMille = 25
	case t.Accelerated() || t.Family == "a1":
		o.perMille = 57
	case t.Burstable:
		o.perMille = 30
	case t.CPUManufacturer == "intel" && t.Generation == 5:
		// Sizes of one family differ by up to a point here, so hosts may too.
		o.perMille = 45
	default:
		o.perMille = 39
	}
	if t.MemoryMiB <= 1024 {
		// The kernel's own buffers are smaller on the smallest types.
		o.fixedMiB = 112
	}
	if slices.ContainsFunc(t.Accelerators, func(a capacity.Accelerator) bool { return a.Type == capacity.MediaAccelerator }) {
		o.fixedMiB += 768
	}
	return o
}

// memoryMarginMiB is how much less than the measurements a family's nodes may
// have. AL2023 nodes had no less. AL2 and Bottlerocket nodes had up to 204 MiB
// less, and the families that nobody measured get the same margin as those.
func (f AMIFamily) memoryMarginMiB() int64 {
	if f == AL2023 {
		return 0
	}
	return 256
}

// storage is the ephemeral storage capacity in bytes.
func (s Settings) storage(t *capacity.InstanceType) int64 {
	bytes, lost := s.rootVolumeGiB()*gib, s.AMIFamily.fileSystemOverhead()
	if s.InstanceStoreRAID0 && t.LocalStorage.TotalGB > 0 {
		bytes, lost = t.LocalStorage.TotalGB*1e9, instanceStoreOverhead
	}
	if s.Estimate != Measured {
		return bytes
	}
	return max(lost.subtractFrom(bytes/mib), 0) * mib
}

// instanceStoreOverhead is not measured. It allows for a RAID header and for
// the costliest file system that was.
var instanceStoreOverhead = overhead{perMille: 20, fixedMiB: 256}

// fileSystemOverhead is how much smaller than its volume a family's file system is.
func (f AMIFamily) fileSystemOverhead() overhead {
	switch f {
	case AL2023:
		// Real nodes lost 76 MiB, whatever the size of the volume.
		return overhead{fixedMiB: 128}
	case AL2:
		// A real node lost 12 MiB.
		return overhead{fixedMiB: 64}
	case Bottlerocket:
		// A real node lost 1.7%, which may grow with the volume as inode tables do.
		return overhead{perMille: 20, fixedMiB: 64}
	default:
		// Nobody measured these, so allow for a boot partition as well.
		return overhead{perMille: 40, fixedMiB: 1024}
	}
}

// devices is how many of an accelerator Kubernetes can hand out.
func (s Settings) devices(a capacity.Accelerator) int64 {
	if s.Estimate == Measured {
		// The device plugin presents a slice of a GPU as a whole one.
		return a.Count.Ceil().IntPart()
	}
	return a.Count.IntPart()
}
