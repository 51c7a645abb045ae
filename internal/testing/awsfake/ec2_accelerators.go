package awsfake

import (
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// acceleratorLists are the five places where EC2 lists devices.
var acceleratorLists = []struct {
	info, list, member, totalMemory string
	holds                           func(capacity.Accelerator) bool
	render                          func(capacity.Accelerator) string
}{
	{"gpuInfo", "gpus", "item", "totalGpuMemoryInMiB", isKind(capacity.GPUAccelerator), renderGPU},
	{"fpgaInfo", "fpgas", "item", "totalFpgaMemoryInMiB", isKind(capacity.FPGAAccelerator), renderDevice},
	{"mediaAcceleratorInfo", "accelerators", "item", "totalMediaMemoryInMiB", isKind(capacity.MediaAccelerator), renderDevice},
	{"inferenceAcceleratorInfo", "accelerators", "member", "totalInferenceMemoryInMiB", isInferenceDevice, renderDevice},
	{"neuronInfo", "neuronDevices", "item", "totalNeuronDeviceMemoryInMiB", isNeuron, renderNeuron},
}

func isKind(kind capacity.AcceleratorType) func(capacity.Accelerator) bool {
	return func(a capacity.Accelerator) bool { return a.Type == kind }
}

func isNeuron(a capacity.Accelerator) bool { return a.NeuronCores > 0 }

// isInferenceDevice is true of Inferentia, which is thus listed twice, but not of Trainium.
func isInferenceDevice(a capacity.Accelerator) bool {
	return a.Type == capacity.InferenceAccelerator && (!isNeuron(a) || strings.HasPrefix(a.Name, "inferentia"))
}

func renderAccelerators(v *view, t *instanceType) string {
	all := shuffled(v, t.Accelerators, func(a capacity.Accelerator) string { return a.Name })
	var xml string
	for _, l := range acceleratorLists {
		devices := lo.Filter(all, func(a capacity.Accelerator, _ int) bool { return l.holds(a) })
		xml += optional(l.info,
			optional(l.list, each(l.member, devices, l.render)),
			positive(l.totalMemory, lo.SumBy(devices, func(a capacity.Accelerator) int64 { return a.MemoryMiB })))
	}
	return xml
}

// renderUnits gives a slice of a GPU a count of 0, as EC2 does.
func renderUnits(a capacity.Accelerator) string {
	count := a.Count.IntPart()
	return text("name", properName(a.Name)) + integer("count", count) +
		optional("memoryInfo", positive("sizeInMiB", a.MemoryMiB/max(count, 1)))
}

func renderDevice(a capacity.Accelerator) string {
	return renderUnits(a) + text("manufacturer", properName(a.Manufacturer))
}

func renderGPU(a capacity.Accelerator) string {
	if a.Count.IsInteger() {
		return renderDevice(a) + integer("logicalGpuCount", a.Count.IntPart()) + text("gpuPartitionSize", "1.0")
	}
	return renderDevice(a) + integer("logicalGpuCount", 1) + fraction("gpuPartitionSize", a.Count)
}

func renderNeuron(a capacity.Accelerator) string {
	return renderUnits(a) + element("coreInfo", integer("count", a.NeuronCores), integer("version", 2))
}
