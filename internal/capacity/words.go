package capacity

import (
	"slices"
	"strings"
)

// Architecture is a CPU architecture, as EC2 spells it.
type Architecture string

// The architectures that can be asked for.
const (
	X8664    Architecture = "x86_64"
	ARM64    Architecture = "arm64"
	X8664Mac Architecture = "x86_64_mac"
	ARM64Mac Architecture = "arm64_mac"
)

// Architectures reads an architecture.
var Architectures = Vocabulary[Architecture]{
	Words:   []Architecture{X8664, ARM64, X8664Mac, ARM64Mac},
	Aliases: map[string]Architecture{"amd64": X8664, "aarch64": ARM64},
}

// Type is a capacity type: the way an instance is bought.
type Type string

// The capacity types.
const (
	OnDemand Type = "on-demand"
	Spot     Type = "spot"
	Reserved Type = "reserved"
)

// Types reads a capacity type.
var Types = Vocabulary[Type]{
	Words:   []Type{OnDemand, Spot, Reserved},
	Aliases: map[string]Type{"ondemand": OnDemand},
}

// Platform is what an instance is billed as. The platforms that have no
// constant keep EC2's spelling, and have no prices.
type Platform string

// The platforms that can be priced.
const (
	Linux   Platform = "linux"
	Windows Platform = "windows"
	RHEL    Platform = "rhel"
	SUSE    Platform = "suse"
)

// Platforms reads a platform that can be priced.
var Platforms = Vocabulary[Platform]{
	Words: []Platform{Linux, Windows, RHEL, SUSE},
	Aliases: map[string]Platform{
		"Linux/UNIX":                            Linux,
		"Linux/UNIX (Amazon VPC)":               Linux,
		"Windows (Amazon VPC)":                  Windows,
		"Red Hat Enterprise Linux":              RHEL,
		"Red Hat Enterprise Linux (Amazon VPC)": RHEL,
		"SUSE Linux":                            SUSE,
		"SUSE Linux (Amazon VPC)":               SUSE,
	},
}

// Priced reports whether the platform is one of those that have prices.
func (p Platform) Priced() bool { return slices.Contains(Platforms.Words, p) }

// Windows includes the platforms that add to it, such as Windows with SQL Server Web.
func (p Platform) Windows() bool {
	return strings.HasPrefix(strings.ToLower(string(p)), string(Windows))
}

// Tenancy says whether hardware is shared with other accounts.
type Tenancy string

// The tenancies.
const (
	DefaultTenancy   Tenancy = "default"
	DedicatedTenancy Tenancy = "dedicated"
	// HostTenancy cannot be asked for, since a Dedicated Host is billed as a whole.
	HostTenancy Tenancy = "host"
)

// Tenancies reads a tenancy.
var Tenancies = Vocabulary[Tenancy]{
	Words:   []Tenancy{DefaultTenancy, DedicatedTenancy},
	Aliases: map[string]Tenancy{"shared": DefaultTenancy},
}

// Feature is something that an instance type supports.
type Feature string

// The features.
const (
	CurrentGeneration      Feature = "current_generation"
	ENA                    Feature = "ena"
	EFA                    Feature = "efa"
	IPv6                   Feature = "ipv6"
	NVMe                   Feature = "nvme"
	LocalStorage           Feature = "local_storage"
	LocalStorageEncryption Feature = "local_storage_encryption"
	EncryptionInTransit    Feature = "encryption_in_transit"
	EBSOptimized           Feature = "ebs_optimized"
	Hibernation            Feature = "hibernation"
	NitroEnclaves          Feature = "nitro_enclaves"
	NitroTPM               Feature = "nitro_tpm"
	AutoRecovery           Feature = "auto_recovery"
	DedicatedHosts         Feature = "dedicated_hosts"
	FreeTier               Feature = "free_tier"
	FPGA                   Feature = "fpga"
	ClusterPlacement       Feature = "cluster_placement"
	PartitionPlacement     Feature = "partition_placement"
	SpreadPlacement        Feature = "spread_placement"
	UEFI                   Feature = "uefi"
	LegacyBIOS             Feature = "legacy_bios"
	NestedVirtualization   Feature = "nested_virtualization"
	AMDSEVSNP              Feature = "amd_sev_snp"
	ENAExpress             Feature = "ena_express"
)

// Features reads a feature.
var Features = Vocabulary[Feature]{Words: []Feature{
	CurrentGeneration, ENA, EFA, IPv6, NVMe, LocalStorage, LocalStorageEncryption,
	EncryptionInTransit, EBSOptimized, Hibernation, NitroEnclaves, NitroTPM, AutoRecovery,
	DedicatedHosts, FreeTier, FPGA, ClusterPlacement, PartitionPlacement, SpreadPlacement,
	UEFI, LegacyBIOS, NestedVirtualization, AMDSEVSNP, ENAExpress,
}}

// LaterFeatures are those that the first snapshots did not record.
var LaterFeatures = []Feature{NestedVirtualization, AMDSEVSNP, ENAExpress}

// AcceleratorType is a kind of accelerator.
type AcceleratorType string

// The kinds of accelerator. Trainium counts as inference, like Inferentia.
const (
	GPUAccelerator       AcceleratorType = "gpu"
	InferenceAccelerator AcceleratorType = "inference"
	FPGAAccelerator      AcceleratorType = "fpga"
	MediaAccelerator     AcceleratorType = "media"
)

// AcceleratorTypes reads a kind of accelerator.
var AcceleratorTypes = Vocabulary[AcceleratorType]{
	Words: []AcceleratorType{GPUAccelerator, InferenceAccelerator, FPGAAccelerator, MediaAccelerator},
}
