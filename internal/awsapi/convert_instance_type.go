package awsapi

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// ConvertInstanceType reads one DescribeInstanceTypes record. It reports false
// for a type that cannot run HVM images.
func ConvertInstanceType(info ec2types.InstanceTypeInfo) (*capacity.InstanceType, bool) {
	virtualization := info.SupportedVirtualizationTypes
	if info.InstanceType == "" || (len(virtualization) > 0 && !slices.Contains(virtualization, ec2types.VirtualizationTypeHvm)) {
		return nil, false
	}
	processor := lo.FromPtr(info.ProcessorInfo)
	t := &capacity.InstanceType{
		Name:            string(info.InstanceType),
		Architectures:   sortedWords[capacity.Architecture](processor.SupportedArchitectures),
		VCPUs:           count(lo.FromPtr(info.VCpuInfo).DefaultVCpus),
		MemoryMiB:       aws.ToInt64(lo.FromPtr(info.MemoryInfo).SizeInMiB),
		CPUManufacturer: capacity.Kebab(aws.ToString(processor.Manufacturer)),
		CPUClockGHz:     fraction(processor.SustainedClockSpeedInGhz),
		CPUOptions:      cpuOptions(lo.FromPtr(info.VCpuInfo)),
		Hypervisor:      string(info.Hypervisor),
		BareMetal:       aws.ToBool(info.BareMetal),
		Burstable:       aws.ToBool(info.BurstablePerformanceSupported),
		Paravirtual:     slices.Contains(virtualization, ec2types.VirtualizationTypeParavirtual),
		Features:        features(info),
		UsageClasses:    sortedWords[string](info.SupportedUsageClasses),
		RootDeviceTypes: sortedWords[string](info.SupportedRootDeviceTypes),
		Accelerators:    accelerators(info),
		LocalStorage:    localDisks(lo.FromPtr(info.InstanceStorageInfo)),
		Network:         network(lo.FromPtr(info.NetworkInfo)),
		EBS:             ebs(lo.FromPtr(info.EbsInfo)),
	}
	t.NameParts, _ = capacity.ParseName(t.Name)
	return t, true
}

func count(n *int32) int64 { return int64(aws.ToInt32(n)) }

// fraction recovers the decimal that EC2 sent, which is the shortest one that
// the SDK's float stands for.
func fraction(f *float64) decimal.Decimal {
	// The bounds keep out NaN and infinity, on which the conversion panics.
	if f == nil || !(*f > 0 && *f < 1e15) {
		return decimal.Decimal{}
	}
	return decimal.NewFromFloat(*f)
}

func sortedWords[To, From ~string](words []From) []To {
	converted := lo.Map(words, func(word From, _ int) To { return To(word) })
	slices.Sort(converted)
	return converted
}

// supported reads the enums whose words are unsupported, supported, required and default.
func supported[W ~string](word W) bool {
	return word == "supported" || word == "required" || word == "default"
}

func features(info ec2types.InstanceTypeInfo) []capacity.Feature {
	networkInfo, ebsInfo := lo.FromPtr(info.NetworkInfo), lo.FromPtr(info.EbsInfo)
	storage := lo.FromPtr(info.InstanceStorageInfo)
	strategies := lo.FromPtr(info.PlacementGroupInfo).SupportedStrategies
	processorFeatures := lo.FromPtr(info.ProcessorInfo).SupportedFeatures
	has := map[capacity.Feature]bool{
		capacity.CurrentGeneration:      aws.ToBool(info.CurrentGeneration),
		capacity.ENA:                    supported(networkInfo.EnaSupport),
		capacity.EFA:                    aws.ToBool(networkInfo.EfaSupported),
		capacity.IPv6:                   aws.ToBool(networkInfo.Ipv6Supported),
		capacity.NVMe:                   supported(ebsInfo.NvmeSupport) || supported(storage.NvmeSupport),
		capacity.LocalStorage:           aws.ToBool(info.InstanceStorageSupported),
		capacity.LocalStorageEncryption: supported(storage.EncryptionSupport),
		capacity.EncryptionInTransit:    aws.ToBool(networkInfo.EncryptionInTransitSupported),
		capacity.EBSOptimized:           supported(ebsInfo.EbsOptimizedSupport),
		capacity.Hibernation:            aws.ToBool(info.HibernationSupported),
		capacity.NitroEnclaves:          supported(info.NitroEnclavesSupport),
		capacity.NitroTPM:               supported(info.NitroTpmSupport),
		capacity.AutoRecovery:           aws.ToBool(info.AutoRecoverySupported),
		capacity.DedicatedHosts:         aws.ToBool(info.DedicatedHostsSupported),
		capacity.FreeTier:               aws.ToBool(info.FreeTierEligible),
		capacity.FPGA:                   len(lo.FromPtr(info.FpgaInfo).Fpgas) > 0,
		capacity.ClusterPlacement:       slices.Contains(strategies, ec2types.PlacementGroupStrategyCluster),
		capacity.PartitionPlacement:     slices.Contains(strategies, ec2types.PlacementGroupStrategyPartition),
		capacity.SpreadPlacement:        slices.Contains(strategies, ec2types.PlacementGroupStrategySpread),
		capacity.UEFI:                   slices.Contains(info.SupportedBootModes, ec2types.BootModeTypeUefi),
		capacity.LegacyBIOS:             slices.Contains(info.SupportedBootModes, ec2types.BootModeTypeLegacyBios),
		capacity.NestedVirtualization:   slices.Contains(processorFeatures, "nested-virtualization"),
		capacity.AMDSEVSNP:              slices.Contains(processorFeatures, "amd-sev-snp"),
		capacity.ENAExpress:             aws.ToBool(networkInfo.EnaSrdSupported),
	}
	return sortedWords[capacity.Feature](lo.Filter(capacity.Features.Words, func(f capacity.Feature, _ int) bool { return has[f] }))
}

func cpuOptions(info ec2types.VCpuInfo) capacity.CPUOptions {
	sorted := func(counts []int32) []int64 {
		return slices.Sorted(slices.Values(lo.Map(counts, func(n int32, _ int) int64 { return int64(n) })))
	}
	return capacity.CPUOptions{
		DefaultCores: count(info.DefaultCores), DefaultThreadsPerCore: count(info.DefaultThreadsPerCore),
		ValidCores: sorted(info.ValidCores), ValidThreadsPerCore: sorted(info.ValidThreadsPerCore),
	}
}

func accelerators(info ec2types.InstanceTypeInfo) []capacity.Accelerator {
	var all []capacity.Accelerator
	add := func(kind capacity.AcceleratorType, maker, name *string, devices, memoryMiB *int32) *capacity.Accelerator {
		all = append(all, capacity.Accelerator{
			Type:         kind,
			Manufacturer: capacity.Kebab(aws.ToString(maker)),
			Name:         capacity.Kebab(aws.ToString(name)),
			Count:        decimal.NewFromInt(count(devices)),
			MemoryMiB:    count(devices) * count(memoryMiB),
		})
		return &all[len(all)-1]
	}
	for _, gpu := range lo.FromPtr(info.GpuInfo).Gpus {
		memory := lo.FromPtr(gpu.MemoryInfo).SizeInMiB
		if count(gpu.Count) > 0 {
			add(capacity.GPUAccelerator, gpu.Manufacturer, gpu.Name, gpu.Count, memory)
			continue
		}
		// A slice of a GPU has a count of 0, and its size in other fields.
		slice := add(capacity.GPUAccelerator, gpu.Manufacturer, gpu.Name, gpu.LogicalGpuCount, memory)
		slice.Count = slice.Count.Mul(fraction(gpu.GpuPartitionSize))
	}
	neuron := lo.FromPtr(info.NeuronInfo).NeuronDevices
	for _, device := range neuron {
		added := add(capacity.InferenceAccelerator, aws.String("aws"), device.Name, device.Count, lo.FromPtr(device.MemoryInfo).SizeInMiB)
		added.NeuronCores = count(lo.FromPtr(device.CoreInfo).Count)
	}
	// Inferentia is listed both as a Neuron device and as an inference accelerator.
	if len(neuron) == 0 {
		for _, device := range lo.FromPtr(info.InferenceAcceleratorInfo).Accelerators {
			add(capacity.InferenceAccelerator, device.Manufacturer, device.Name, device.Count, lo.FromPtr(device.MemoryInfo).SizeInMiB)
		}
	}
	for _, device := range lo.FromPtr(info.FpgaInfo).Fpgas {
		add(capacity.FPGAAccelerator, device.Manufacturer, device.Name, device.Count, lo.FromPtr(device.MemoryInfo).SizeInMiB)
	}
	for _, device := range lo.FromPtr(info.MediaAcceleratorInfo).Accelerators {
		add(capacity.MediaAccelerator, device.Manufacturer, device.Name, device.Count, lo.FromPtr(device.MemoryInfo).SizeInMiB)
	}
	slices.SortFunc(all, func(a, b capacity.Accelerator) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Manufacturer, b.Manufacturer), cmp.Compare(a.Name, b.Name), a.Count.Cmp(b.Count))
	})
	return all
}

func localDisks(info ec2types.InstanceStorageInfo) capacity.LocalDisks {
	return capacity.LocalDisks{
		TotalGB: aws.ToInt64(info.TotalSizeInGB),
		Type:    lo.Min(lo.Map(info.Disks, func(disk ec2types.DiskInfo, _ int) string { return string(disk.Type) })),
		NVMe:    supported(info.NvmeSupport),
	}
}

func network(info ec2types.NetworkInfo) capacity.Network {
	result := capacity.Network{
		Interfaces:          count(info.MaximumNetworkInterfaces),
		IPv4PerInterface:    count(info.Ipv4AddressesPerInterface),
		EFAInterfaces:       count(lo.FromPtr(info.EfaInfo).MaximumEfaInterfaces),
		ENARequired:         info.EnaSupport == ec2types.EnaSupportRequired,
		IPv6PerInterface:    count(info.Ipv6AddressesPerInterface),
		SecondaryInterfaces: count(info.MaximumSecondaryNetworkInterfaces),
		BandwidthWeightings: lo.Ternary(len(info.BandwidthWeightings) == 0, nil, sortedWords[string](info.BandwidthWeightings)),
	}
	byIndex := func(a, b ec2types.NetworkCardInfo) int {
		return cmp.Compare(count(a.NetworkCardIndex), count(b.NetworkCardIndex))
	}
	for _, card := range slices.SortedFunc(slices.Values(info.NetworkCards), byIndex) {
		result.Cards = append(result.Cards, capacity.NetworkCard{
			Interfaces:            count(card.MaximumNetworkInterfaces),
			InterfaceTypes:        lo.Ternary(len(card.InterfaceTypes) == 0, nil, sortedWords[string](card.InterfaceTypes)),
			DefaultENAQueues:      count(card.DefaultEnaQueueCountPerInterface),
			ENAQueues:             count(card.MaximumEnaQueueCount),
			ENAQueuesPerInterface: count(card.MaximumEnaQueueCountPerInterface),
		})
		result.BandwidthGbps = result.BandwidthGbps.Add(fraction(card.BaselineBandwidthInGbps))
		if count(card.NetworkCardIndex) == count(info.DefaultNetworkCardIndex) {
			result.DefaultCardInterfaces = count(card.MaximumNetworkInterfaces)
		}
	}
	// Cards can share one link: g6e.48xlarge's add up to 1,600 Gbps, and it has 400.
	if advertised, ok := advertisedGbps(aws.ToString(info.NetworkPerformance)); ok {
		result.BandwidthGbps = decimal.Min(result.BandwidthGbps, advertised)
	}
	return result
}

var networkPerformance = regexp.MustCompile(`^(?:Up to )?(?:([0-9]+)x )?([0-9]+(?:\.[0-9]+)?) Gigabit$`)

// advertisedGbps reads "Up to 12.5 Gigabit" and "4x 100 Gigabit", but not "Moderate".
func advertisedGbps(text string) (decimal.Decimal, bool) {
	match := networkPerformance.FindStringSubmatch(text)
	if match == nil {
		return decimal.Decimal{}, false
	}
	return decimal.RequireFromString(cmp.Or(match[1], "1")).Mul(decimal.RequireFromString(match[2])), true
}

func ebs(info ec2types.EbsInfo) capacity.EBS {
	optimized := lo.FromPtr(info.EbsOptimizedInfo)
	return capacity.EBS{
		BandwidthMbps:         count(optimized.BaselineBandwidthInMbps),
		MaximumBandwidthMbps:  count(optimized.MaximumBandwidthInMbps),
		ThroughputMBPerSecond: fraction(optimized.BaselineThroughputInMBps),
		IOPS:                  count(optimized.BaselineIops),
		OptimizedByDefault:    info.EbsOptimizedSupport == ec2types.EbsOptimizedSupportDefault,
		NVMeRequired:          info.NvmeSupport == ec2types.EbsNvmeSupportRequired,
		Attachments:           count(info.MaximumEbsAttachments),
		SharedAttachments:     info.AttachmentLimitType == ec2types.AttachmentLimitTypeShared,
		Cards:                 count(info.MaximumEbsCards),
	}
}
