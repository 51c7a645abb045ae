package query

import (
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Measure is a number that a type has. Each one gives a min_ filter, a max_
// filter and a field of details.
type Measure struct {
	Name string
	// Description is a noun phrase with the unit.
	Description string
	// Of returns null where the fact is unknown, and that fails any bound.
	Of func(*capacity.InstanceType) decimal.NullDecimal
}

// Measures lists every measure, in the order in which they filter.
var Measures = []Measure{
	{"vcpus", "number of vCPUs", func(t *capacity.InstanceType) decimal.NullDecimal {
		return ifPositive(decimal.NewFromInt(t.VCPUs))
	}},
	{"memory_gib", "memory in GiB", func(t *capacity.InstanceType) decimal.NullDecimal {
		return ifPositive(capacity.GiB(t.MemoryMiB))
	}},
	{"memory_gib_per_vcpu", "memory per vCPU in GiB, to six places", func(t *capacity.InstanceType) decimal.NullDecimal {
		if t.VCPUs == 0 {
			return decimal.NullDecimal{}
		}
		return ifPositive(capacity.GiB(t.MemoryMiB).DivRound(decimal.NewFromInt(t.VCPUs), 6))
	}},
	{"generation", "generation, as the name gives it (5 for `m5d.large`)", func(t *capacity.InstanceType) decimal.NullDecimal {
		return ifPositive(decimal.NewFromInt(t.Generation))
	}},
	{"cpu_clock_ghz", "sustained CPU clock in GHz", func(t *capacity.InstanceType) decimal.NullDecimal {
		return ifPositive(t.CPUClockGHz)
	}},
	{"gpus", "number of GPUs, a fraction for a slice of one", func(t *capacity.InstanceType) decimal.NullDecimal {
		return devices(t.GPUs())
	}},
	{"gpu_memory_gib", "total GPU memory in GiB", func(t *capacity.InstanceType) decimal.NullDecimal {
		return deviceMemory(t.GPUs())
	}},
	{"accelerators", "number of accelerators of every kind, GPUs included", func(t *capacity.InstanceType) decimal.NullDecimal {
		return devices(t.Accelerators)
	}},
	{"accelerator_memory_gib", "total accelerator memory in GiB", func(t *capacity.InstanceType) decimal.NullDecimal {
		return deviceMemory(t.Accelerators)
	}},
	{"local_storage_gb", "total instance storage in GB", func(t *capacity.InstanceType) decimal.NullDecimal {
		if !t.Has(capacity.LocalStorage) {
			return decimal.NewNullDecimal(decimal.Zero)
		}
		return ifPositive(decimal.NewFromInt(t.LocalStorage.TotalGB))
	}},
	{"network_bandwidth_gbps", "baseline network bandwidth in Gbps", func(t *capacity.InstanceType) decimal.NullDecimal {
		return ifPositive(t.Network.BandwidthGbps)
	}},
	{"network_interfaces", "number of network interfaces that can be attached", func(t *capacity.InstanceType) decimal.NullDecimal {
		return ifPositive(decimal.NewFromInt(t.Network.Interfaces))
	}},
	{"ebs_bandwidth_mbps", "baseline EBS bandwidth in Mbps", func(t *capacity.InstanceType) decimal.NullDecimal {
		return ifPositive(decimal.NewFromInt(t.EBS.BandwidthMbps))
	}},
	{"ebs_throughput_mb_per_second", "baseline EBS throughput in MB/s", func(t *capacity.InstanceType) decimal.NullDecimal {
		return ifPositive(t.EBS.ThroughputMBPerSecond)
	}},
	{"ebs_iops", "baseline EBS IOPS", func(t *capacity.InstanceType) decimal.NullDecimal {
		return ifPositive(decimal.NewFromInt(t.EBS.IOPS))
	}},
}

// launchLimits are for a launch template that does not exist yet. Each gives a min_ filter only.
var launchLimits = []Measure{
	{"network_cards", "number of network cards", func(t *capacity.InstanceType) decimal.NullDecimal {
		return ifPositive(decimal.NewFromInt(int64(len(t.Network.Cards))))
	}},
	{"ebs_attachments", "number of EBS volumes that can be attached beside one network interface", func(t *capacity.InstanceType) decimal.NullDecimal {
		return ifPositive(decimal.NewFromInt(t.EBS.Attachments))
	}},
}

// ifPositive is for facts whose zero means unknown.
func ifPositive(number decimal.Decimal) decimal.NullDecimal {
	return decimal.NullDecimal{Decimal: number, Valid: number.IsPositive()}
}

func devices(accelerators []capacity.Accelerator) decimal.NullDecimal {
	return deviceTotal(accelerators, func(a capacity.Accelerator) decimal.Decimal { return a.Count })
}

func deviceMemory(accelerators []capacity.Accelerator) decimal.NullDecimal {
	return deviceTotal(accelerators, func(a capacity.Accelerator) decimal.Decimal { return capacity.GiB(a.MemoryMiB) })
}

// deviceTotal is 0 without devices, and unknown if a device lacks its figure.
func deviceTotal(accelerators []capacity.Accelerator, figure func(capacity.Accelerator) decimal.Decimal) decimal.NullDecimal {
	total := decimal.Zero
	for _, accelerator := range accelerators {
		if !figure(accelerator).IsPositive() {
			return decimal.NullDecimal{}
		}
		total = total.Add(figure(accelerator))
	}
	return decimal.NewNullDecimal(total)
}
