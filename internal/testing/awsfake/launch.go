package awsfake

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Launch is an attempt to start an instance.
type Launch struct {
	InstanceType string
	// Template has the settings. Its image counts even if it is deregistered, as for a launch from a copy of it.
	Template capacity.TemplateVersion
	// SubnetIDs are all those in which it must be able to start.
	SubnetIDs []string
	// Cluster is the EKS cluster that it joins, if any.
	Cluster string
	// SellerTypes are those that the seller of a Marketplace image allows.
	SellerTypes []string
}

// launchRecord is the part of a DescribeInstanceTypes record by which EC2 judges a launch.
type launchRecord struct {
	Hypervisor, NitroEnclavesSupport, NitroTpmSupport                          string
	BareMetal, BurstablePerformanceSupported, HibernationSupported             bool
	SupportedBootModes, SupportedRootDeviceTypes, SupportedVirtualizationTypes []string

	MemoryInfo         struct{ SizeInMiB int64 }
	PlacementGroupInfo struct{ SupportedStrategies []string }
	ProcessorInfo      struct{ SupportedArchitectures, SupportedFeatures []string }
	VCpuInfo           struct {
		DefaultVCpus                    int64
		ValidCores, ValidThreadsPerCore []int64
	}
	EbsInfo struct {
		AttachmentLimitType, EbsOptimizedSupport string
		MaximumEbsAttachments, MaximumEbsCards   int64
	}
	NetworkInfo struct {
		EnaSupport                                                              string
		EfaSupported, EnaSrdSupported, Ipv6Supported, SecondaryNetworkSupported bool
		MaximumNetworkInterfaces, MaximumNetworkCards                           int64
		Ipv4AddressesPerInterface, Ipv6AddressesPerInterface                    int64
		BandwidthWeightings                                                     []string
		EfaInfo                                                                 struct{ MaximumEfaInterfaces int64 }
		NetworkCards                                                            []struct {
			NetworkCardIndex, MaximumNetworkInterfaces, MaximumEnaQueueCount, MaximumEnaQueueCountPerInterface int64
		}
	}
}

var launchRecords memo[launchRecord]

// faults maps the name of what a launch asks for to whether the type lacks it.
type faults = map[string]bool

// Refusals returns why EC2 would refuse a launch, sorted, or nothing if it would start. It reads
// AWS's own records and none of the provider's rules, so that a slip in those shows in a test.
func (r *Region) Refusals(l Launch) []string {
	name := r.record(l.InstanceType).recordedAs
	t := launchRecords.get(name, func() (record launchRecord) {
		lo.Must0(json.Unmarshal(recordTexts()[name], &record))
		return record
	})
	s, nitro := l.Template.Launch, t.Hypervisor == "nitro" || t.BareMetal
	image, hasImage := lo.Find(r.Images, func(i Image) bool { return i.ID == l.Template.ImageID })
	group, grouped := lo.Find(r.PlacementGroups, func(g PlacementGroup) bool {
		return s.PlacementGroup != "" && (g.Name == s.PlacementGroup || g.ID == s.PlacementGroup)
	})
	found := lo.Assign(t.cpuFaults(s), t.networkFaults(s, nitro), t.storageFaults(l.Template, image), faults{
		"placement group":    grouped && !slices.Contains(t.PlacementGroupInfo.SupportedStrategies, group.Strategy),
		"IPv6-only subnet":   !nitro && lo.SomeBy(l.SubnetIDs, func(id string) bool { return r.Subnet(id).IPv6Only }),
		"IPv6 cluster":       !nitro && slices.Contains(r.IPv6Clusters, l.Cluster),
		"metadata over IPv6": !nitro && s.MetadataOverIPv6,
	})
	if hasImage {
		maps.Copy(found, t.imageFaults(l, image))
	}
	return slices.Sorted(maps.Keys(lo.PickByValues(found, []bool{true})))
}

func (t launchRecord) cpuFaults(s capacity.LaunchSettings) faults {
	return faults{
		"core count":            s.CoreCount > 0 && !slices.Contains(t.VCpuInfo.ValidCores, s.CoreCount),
		"threads per core":      s.ThreadsPerCore > 0 && !slices.Contains(t.VCpuInfo.ValidThreadsPerCore, s.ThreadsPerCore),
		"nested virtualization": s.NestedVirtualization && !slices.Contains(t.ProcessorInfo.SupportedFeatures, "nested-virtualization"),
		"AMD SEV-SNP":           s.AMDSEVSNP && !slices.Contains(t.ProcessorInfo.SupportedFeatures, "amd-sev-snp"),
		"enclaves":              s.Enclaves && t.NitroEnclavesSupport != "supported",
		// It is not known whether EC2 still refuses this, so the fake does.
		"credit specification": s.CPUCredits && !t.BurstablePerformanceSupported,
	}
}

func (t launchRecord) networkFaults(s capacity.LaunchSettings, nitro bool) faults {
	network := t.NetworkInfo
	some := func(test func(capacity.NetworkInterface) bool) bool { return slices.ContainsFunc(s.Interfaces, test) }
	type nic = capacity.NetworkInterface
	efas := int64(lo.CountBy(s.Interfaces, func(n nic) bool { return strings.HasPrefix(n.Type, "efa") }))
	found := faults{
		"interfaces":           int64(len(s.Interfaces)) > network.MaximumNetworkInterfaces,
		"secondary interfaces": s.SecondaryInterfaces > 0 && !network.SecondaryNetworkSupported,
		"network card":         some(func(n nic) bool { return n.Card >= network.MaximumNetworkCards }),
		"EFA":                  efas > 0 && (!network.EfaSupported || efas > network.EfaInfo.MaximumEfaInterfaces),
		"ENA Express":          some(func(n nic) bool { return n.ENAExpress && !network.EnaSrdSupported }),
		"IPv4 addresses":       some(func(n nic) bool { return max(n.IPv4Addresses, 1)+n.IPv4Prefixes > network.Ipv4AddressesPerInterface }),
		"IPv6":                 some(func(n nic) bool { return n.IPv6Addresses+n.IPv6Prefixes > 0 && !network.Ipv6Supported }),
		"IPv6 addresses":       some(func(n nic) bool { return n.IPv6Addresses+n.IPv6Prefixes > network.Ipv6AddressesPerInterface }),
		"prefixes":             some(func(n nic) bool { return n.IPv4Prefixes+n.IPv6Prefixes > 0 && !nitro }),
		"tracking timeouts":    some(func(n nic) bool { return n.TrackingTimeouts && !nitro }),
		"bandwidth weighting":  s.BandwidthWeighting != "" && !slices.Contains(network.BandwidthWeightings, s.BandwidthWeighting),
	}
	for _, card := range network.NetworkCards {
		attached := lo.Filter(s.Interfaces, func(n nic, _ int) bool { return n.Card == card.NetworkCardIndex })
		queues := lo.Map(attached, func(n nic, _ int) int64 { return n.ENAQueues })
		found[fmt.Sprint("interfaces on card ", card.NetworkCardIndex)] = int64(len(attached)) > card.MaximumNetworkInterfaces
		found[fmt.Sprint("ENA queues on card ", card.NetworkCardIndex)] = lo.Sum(queues) > card.MaximumEnaQueueCount || lo.Max(queues) > card.MaximumEnaQueueCountPerInterface
	}
	return found
}

func (t launchRecord) storageFaults(template capacity.TemplateVersion, image Image) faults {
	s, sizes := template.Launch, lo.Assign(image.volumes(), template.Volumes)
	slots := int64(len(lo.Without(lo.Union(lo.Keys(sizes), s.EBSDevices), s.OmittedDevices...)))
	if t.EbsInfo.AttachmentLimitType == "shared" && len(s.Interfaces) > 1 {
		slots += int64(len(s.Interfaces) - 1)
	}
	mostGiB := lo.Ternary[int64](strings.HasPrefix(spell(image.Platform).product, "Windows"), 16, 150)
	return faults{
		"volumes":           slots > t.EbsInfo.MaximumEbsAttachments,
		"EBS card":          s.LastEBSCard > 0 && s.LastEBSCard >= t.EbsInfo.MaximumEbsCards,
		"EBS optimization":  s.EBSOptimized && t.EbsInfo.EbsOptimizedSupport == "unsupported",
		"hibernation":       s.Hibernation && (!t.HibernationSupported || t.MemoryInfo.SizeInMiB > mostGiB<<10),
		"room to hibernate": s.Hibernation && t.MemoryInfo.SizeInMiB >= sizes[rootDevice]<<10,
	}
}

func (t launchRecord) imageFaults(l Launch, image Image) faults {
	mode := image.BootMode
	if mode == "" {
		mode = lo.Ternary(image.Architecture == "arm64", "uefi", "legacy-bios")
	}
	matches := func(pattern string) bool { return lo.Must(path.Match(pattern, l.InstanceType)) }
	return faults{
		"architecture": !slices.Contains(t.ProcessorInfo.SupportedArchitectures, string(image.Architecture)),
		// Every Mac lists legacy-bios only, whatever its images say.
		"boot mode":      mode != "uefi-preferred" && !strings.HasPrefix(l.InstanceType, "mac") && !slices.Contains(t.SupportedBootModes, mode),
		"ENA":            !image.ENA && t.NetworkInfo.EnaSupport == "required",
		"TPM":            image.TPM && t.NitroTpmSupport != "supported",
		"virtualization": image.Paravirtual && !slices.Contains(t.SupportedVirtualizationTypes, "paravirtual"),
		"root device":    image.RootDeviceType != "" && !slices.Contains(t.SupportedRootDeviceTypes, image.RootDeviceType),
		"publisher's rules": slices.ContainsFunc(image.UnsupportedTypes, matches) ||
			(len(image.SupportedTypes) > 0 && !slices.ContainsFunc(image.SupportedTypes, matches)),
		"seller's list":         image.Marketplace && !slices.Contains(l.SellerTypes, l.InstanceType),
		"SQL Server Enterprise": strings.Contains(string(image.Platform), "SQL Server Enterprise") && t.VCpuInfo.DefaultVCpus < 4,
	}
}
