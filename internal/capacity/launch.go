package capacity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// LaunchSettings holds the settings of a launch template or an instance that
// some instance types cannot serve. A zero value asks for nothing.
type LaunchSettings struct {
	// CoreCount and ThreadsPerCore are always set on an instance, even where they are its type's defaults.
	CoreCount, ThreadsPerCore int64
	// Interfaces is sorted by card, then by device. A template without any gets one plain interface.
	Interfaces []NetworkInterface
	// SecondaryInterfaces counts those on secondary networks, which have a limit of their own.
	SecondaryInterfaces int64
	// EBSDevices names the devices that get an EBS volume, and OmittedDevices those
	// that get none even if the image has one there. Both are sorted.
	EBSDevices, OmittedDevices []string
	// LastEBSCard is the highest index of an EBS card that a volume uses.
	LastEBSCard int64
	// Tenancy is empty where a template leaves it open.
	Tenancy Tenancy
	// PlacementGroup is an ID or a name.
	PlacementGroup string
	// BandwidthWeighting is empty for the default, else vpc-1 or ebs-1.
	BandwidthWeighting string

	EBSOptimized, Hibernation, Enclaves, NestedVirtualization, AMDSEVSNP bool
	// CPUCredits is set by a credit specification, standard or unlimited.
	CPUCredits bool
	// MetadataOverIPv6 is set when the metadata service has its IPv6 endpoint.
	MetadataOverIPv6 bool
}

// NetworkInterface is one of a launch template or an instance.
type NetworkInterface struct {
	Card, Device int64
	// Type is empty for a plain interface, else efa, efa-only and so on.
	Type string
	// IPv4Addresses counts the primary address too, and can be 0 where that is the only one.
	IPv4Addresses, IPv6Addresses int64
	// A prefix takes the place of one address.
	IPv4Prefixes, IPv6Prefixes int64
	// ENAQueues is 0 for the type's default.
	ENAQueues  int64
	ENAExpress bool
	// TrackingTimeouts is set when it has its own timeouts for idle connections.
	TrackingTimeouts bool
}

// EFA reports whether the interface is an Elastic Fabric Adapter.
func (n NetworkInterface) EFA() bool { return n.Type == "efa" || n.Type == "efa-only" }

// EFAInterfaces counts the Elastic Fabric Adapters.
func (s LaunchSettings) EFAInterfaces() int64 {
	return int64(lo.CountBy(s.Interfaces, NetworkInterface.EFA))
}

// Launcher is a launch template or an instance, with the facts about what it refers to.
type Launcher struct {
	// InstanceTypes holds the deployed types that launch with it. A group's own template has none if every override has its own.
	InstanceTypes []string
	Settings      LaunchSettings
	// VolumeGiB holds the sizes that a template sets, by device.
	VolumeGiB map[string]int64
	// ImageID is as the object names it, so it can be empty or refer to an SSM parameter.
	ImageID string
	// Image is nil if it is gone, or is not named by its ID.
	Image *Image
	// ImageFollowsType is set where an image is chosen to suit the type, as EKS does for a node group. It then needs nothing.
	ImageFollowsType bool
	// Instance is set for an instance, to what it reports of its own image.
	Instance *Image
	// PlacementStrategy is that of its placement group, if it has one.
	PlacementStrategy string
}

// Platform returns what the launcher's instances are billed as, or "" if nothing tells.
func (l Launcher) Platform() Platform {
	// AWS publishes the IDs of its Windows images under this path.
	byPath := lo.Ternary(strings.Contains(l.ImageID, "/aws/service/ami-windows-latest/"), Windows, "")
	// An instance's license can be converted after the launch, so its own word comes first.
	return cmp.Or(lo.FromPtr(l.Instance).Platform, lo.FromPtr(l.Image).Platform, byPath)
}

// PlacementGroup is a placement group of the account's, or one that is shared with it.
type PlacementGroup struct {
	ID, Name, ARN string
	// Strategy is cluster, partition, spread and so on.
	Strategy string
}

// Is reports whether text is the group's ID, name or ARN.
func (g PlacementGroup) Is(text string) bool {
	return text != "" && slices.Contains([]string{g.ID, g.Name, g.ARN}, text)
}

// Cluster is an EKS cluster.
type Cluster struct {
	Name string
	// IPv6 is set when its pods get IPv6 addresses.
	IPv6 bool
}
