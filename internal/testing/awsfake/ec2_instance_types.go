package awsfake

import (
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type instanceType = capacity.InstanceType

var instanceTypeTable = table[*instanceType]{
	set:     "instanceTypeSet",
	sizes:   pageSizes{least: 5, most: 100, usual: 100},
	lookups: []lookup[*instanceType]{{param: "InstanceType", value: typeName, notFound: "InvalidInstanceType", most: 100}},
	filters: filterSet[*instanceType]{fields: map[string]field[*instanceType]{
		"instance-type":                                word(typeName),
		"auto-recovery-supported":                      hasFeature(capacity.AutoRecovery),
		"current-generation":                           hasFeature(capacity.CurrentGeneration),
		"dedicated-hosts-supported":                    hasFeature(capacity.DedicatedHosts),
		"free-tier-eligible":                           hasFeature(capacity.FreeTier),
		"hibernation-supported":                        hasFeature(capacity.Hibernation),
		"instance-storage-supported":                   hasFeature(capacity.LocalStorage),
		"network-info.efa-supported":                   hasFeature(capacity.EFA),
		"network-info.encryption-in-transit-supported": hasFeature(capacity.EncryptionInTransit),
		"network-info.ipv6-supported":                  hasFeature(capacity.IPv6),
		"network-info.ena-support":                     word(enaSupport),
		"ebs-info.ebs-optimized-support":               word(ebsOptimizedSupport),
		"supported-boot-mode":                          bootModes,
		"supported-virtualization-type":                virtualizationTypes,
		"bare-metal":                                   truth(func(t *instanceType) bool { return t.BareMetal }),
		"burstable-performance-supported":              truth(func(t *instanceType) bool { return t.Burstable }),
		"hypervisor":                                   func(t *instanceType) []string { return lo.Compact([]string{t.Hypervisor}) },
		"memory-info.size-in-mib":                      number(func(t *instanceType) int64 { return t.MemoryMiB }),
		"vcpu-info.default-vcpus":                      number(func(t *instanceType) int64 { return t.VCPUs }),
		"processor-info.supported-architecture":        func(t *instanceType) []string { return capacity.Strings(t.Architectures) },
		"supported-root-device-type":                   func(t *instanceType) []string { return t.RootDeviceTypes },
		"supported-usage-class":                        func(t *instanceType) []string { return t.UsageClasses },
	}},
	rows: func(c *call) ([]*instanceType, *refusal) {
		types := lo.Values(c.view.Types)
		if c.flag("IncludeUnsupportedInRegion") {
			types = lo.UniqBy(append(types, everyType()...), typeName)
		}
		return types, nil
	},
	key:    typeName,
	render: renderInstanceType,
}

func typeName(t *instanceType) string { return t.Name }

func hasFeature(feature capacity.Feature) field[*instanceType] {
	return truth(func(t *instanceType) bool { return t.Has(feature) })
}

// support spells a feature in EC2's enums of unsupported, supported, required and default.
func support(has bool, word string) string { return lo.Ternary(has, word, "unsupported") }

func enaSupport(t *instanceType) string {
	return support(t.Has(capacity.ENA), lo.Ternary(t.Network.ENARequired, "required", "supported"))
}

func ebsOptimizedSupport(t *instanceType) string {
	return support(t.Has(capacity.EBSOptimized), lo.Ternary(t.EBS.OptimizedByDefault, "default", "supported"))
}

func virtualizationTypes(t *instanceType) []string {
	return lo.Compact([]string{"hvm", when(t.Paravirtual, "paravirtual")})
}

func bootModes(t *instanceType) []string {
	return lo.Compact([]string{when(t.Has(capacity.LegacyBIOS), "legacy-bios"), when(t.Has(capacity.UEFI), "uefi")})
}

func placementStrategies(t *instanceType) []string {
	return lo.Compact([]string{
		when(t.Has(capacity.ClusterPlacement), "cluster"),
		when(t.Has(capacity.PartitionPlacement), "partition"),
		when(t.Has(capacity.SpreadPlacement), "spread"),
	})
}

// properName undoes kebab case, as far as needed to keep a client from relying on it.
func properName(word string) string {
	switch word {
	case "amd", "aws", "nvidia":
		return strings.ToUpper(word)
	}
	return strings.Join(lo.Map(strings.Split(word, "-"), func(part string, _ int) string { return lo.Capitalize(part) }), " ")
}

// renderInstanceType is the inverse of the provider's conversion. Facts that the
// catalog does not keep are made up, so that a record has its real size.
func renderInstanceType(c *call, t *instanceType) string {
	v := c.view
	return strings.Join([]string{
		text("instanceType", t.Name),
		boolean("currentGeneration", t.Has(capacity.CurrentGeneration)),
		boolean("freeTierEligible", t.Has(capacity.FreeTier)),
		v.words("supportedUsageClasses", t.Name, t.UsageClasses),
		v.words("supportedRootDeviceTypes", t.Name, t.RootDeviceTypes),
		v.words("supportedVirtualizationTypes", t.Name, virtualizationTypes(t)),
		boolean("bareMetal", t.BareMetal),
		text("hypervisor", t.Hypervisor),
		element("processorInfo",
			v.words("supportedArchitectures", t.Name, capacity.Strings(t.Architectures)),
			fraction("sustainedClockSpeedInGhz", t.CPUClockGHz),
			text("manufacturer", properName(t.CPUManufacturer))),
		renderVCPUs(t),
		optional("memoryInfo", positive("sizeInMiB", t.MemoryMiB)),
		boolean("instanceStorageSupported", t.Has(capacity.LocalStorage)),
		renderLocalStorage(t),
		renderEBS(t),
		renderNetwork(v, t),
		renderAccelerators(v, t),
		element("placementGroupInfo", v.words("supportedStrategies", t.Name, placementStrategies(t))),
		boolean("hibernationSupported", t.Has(capacity.Hibernation)),
		boolean("burstablePerformanceSupported", t.Burstable),
		boolean("dedicatedHostsSupported", t.Has(capacity.DedicatedHosts)),
		boolean("autoRecoverySupported", t.Has(capacity.AutoRecovery)),
		v.words("supportedBootModes", t.Name, bootModes(t)),
		text("nitroEnclavesSupport", support(t.Has(capacity.NitroEnclaves), "supported")),
		text("nitroTpmSupport", support(t.Has(capacity.NitroTPM), "supported")),
		when(t.Has(capacity.NitroTPM), element("nitroTpmInfo", element("supportedVersions", text("item", "2.0")))),
		text("phcSupport", "unsupported"),
		text("rebootMigrationSupport", support(!t.BareMetal, "supported")),
		boolean("supportedInRegion", v.Types[t.Name] != nil),
	}, "")
}

func threadsPerCore(t *instanceType) int {
	return lo.Ternary(t.Architecture() == capacity.X8664 && t.VCPUs%2 == 0, 2, 1)
}

func renderVCPUs(t *instanceType) string {
	threads := threadsPerCore(t)
	cores := int(t.VCPUs) / threads
	step := lo.Ternary(cores > 4, threads, 1)
	return optional("vCpuInfo",
		positive("defaultVCpus", t.VCPUs),
		positive("defaultCores", int64(cores)),
		integer("defaultThreadsPerCore", int64(threads)),
		when(!t.BareMetal, optional("validCores", each("item", lo.RangeWithSteps(step, cores+1, step), strconv.Itoa))),
		when(!t.BareMetal, element("validThreadsPerCore", each("item", lo.RangeFrom(1, threads), strconv.Itoa))))
}

func renderLocalStorage(t *instanceType) string {
	disks := t.LocalStorage
	return when(disks != capacity.LocalDisks{}, element("instanceStorageInfo",
		positive("totalSizeInGB", disks.TotalGB),
		element("disks", element("item", positive("sizeInGB", disks.TotalGB), integer("count", 1), text("type", disks.Type))),
		text("nvmeSupport", support(disks.NVMe, "required")),
		text("encryptionSupport", support(t.Has(capacity.LocalStorageEncryption), "required"))))
}

func renderEBS(t *instanceType) string {
	ebs := t.EBS
	return element("ebsInfo",
		text("ebsOptimizedSupport", ebsOptimizedSupport(t)),
		text("encryptionSupport", "supported"),
		optional("ebsOptimizedInfo",
			positive("baselineBandwidthInMbps", ebs.BandwidthMbps),
			fraction("baselineThroughputInMBps", ebs.ThroughputMBPerSecond),
			positive("baselineIops", ebs.IOPS),
			positive("maximumBandwidthInMbps", ebs.MaximumBandwidthMbps),
			positive("maximumThroughputInMBps", ebs.MaximumBandwidthMbps/8),
			positive("maximumIops", max(ebs.IOPS, ebs.MaximumBandwidthMbps*4))),
		text("nvmeSupport", support(t.Has(capacity.NVMe), "required")),
		integer("maximumEbsAttachments", 27),
		text("attachmentLimitType", "shared"))
}

func renderNetwork(v *view, t *instanceType) string {
	network := t.Network
	cards := int64(1)
	if network.DefaultCardInterfaces > 0 {
		cards = max(1, (network.Interfaces+network.DefaultCardInterfaces-1)/network.DefaultCardInterfaces)
	}
	baseline, peak := network.BandwidthGbps, network.BandwidthGbps
	performance := baseline.String() + " Gigabit"
	switch {
	case cards > 1:
		// The cards of a g6e each claim the whole link, and so do those among which it does not divide.
		if share, rest := baseline.QuoRem(decimal.NewFromInt(cards), 3); rest.IsZero() && t.Family != "g6e" {
			baseline, peak = share, share
		}
	case !t.Has(capacity.ENA):
		performance = "Moderate"
	case baseline.LessThan(decimal.NewFromInt(10)):
		peak, performance = decimal.New(125, -1), "Up to 12.5 Gigabit"
	}
	indexes := shuffled(v, lo.RangeFrom(int64(0), int(cards)), func(i int64) string { return t.Name + strconv.FormatInt(i, 10) })
	return element("networkInfo",
		text("networkPerformance", performance),
		positive("maximumNetworkInterfaces", network.Interfaces),
		integer("maximumNetworkCards", cards),
		integer("defaultNetworkCardIndex", 0),
		element("networkCards", each("item", indexes, func(i int64) string {
			interfaces := min(network.DefaultCardInterfaces, network.Interfaces-i*network.DefaultCardInterfaces)
			return integer("networkCardIndex", i) + text("networkPerformance", performance) +
				positive("maximumNetworkInterfaces", interfaces) +
				fraction("baselineBandwidthInGbps", baseline) + fraction("peakBandwidthInGbps", peak)
		})),
		positive("ipv4AddressesPerInterface", network.IPv4PerInterface),
		when(t.Has(capacity.IPv6), positive("ipv6AddressesPerInterface", network.IPv4PerInterface)),
		boolean("ipv6Supported", t.Has(capacity.IPv6)),
		text("enaSupport", enaSupport(t)),
		boolean("efaSupported", t.Has(capacity.EFA)),
		optional("efaInfo", positive("maximumEfaInterfaces", network.EFAInterfaces)),
		boolean("encryptionInTransitSupported", t.Has(capacity.EncryptionInTransit)),
		boolean("enaSrdSupported", false),
		text("flexibleEnaQueuesSupport", "unsupported"))
}
