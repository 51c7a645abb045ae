package resolve

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// need is one row of the table of what a launch needs.
type need struct {
	applies bool
	// has is what the object has, in words that can follow "the launch template has".
	has string
	// metBy tells whether a type can serve it.
	metBy func(*capacity.InstanceType) bool
}

func supports(feature capacity.Feature) func(*capacity.InstanceType) bool {
	return func(t *capacity.InstanceType) bool { return t.Has(feature) }
}

var onNitro = (*capacity.InstanceType).Nitro

func counted(n int64, noun string) string {
	return fmt.Sprintf("%d %s%s", n, noun, lo.Ternary(n == 1, "", "s"))
}

// launch is a launcher, with the deployed types that show what it works with.
type launch struct {
	capacity.Launcher
	deployed []*capacity.InstanceType
	windows  bool
}

// settingNeeds is the table of needs, apart from those of the image.
func (l launch) settingNeeds() []need {
	s := l.chosenSettings()
	return slices.Concat(l.processorNeeds(s), networkNeeds(s), l.storageNeeds(s), []need{l.placementNeed()})
}

// chosenSettings clears what an instance reports only because it is its type's default. Such a setting follows the type.
func (l launch) chosenSettings() capacity.LaunchSettings {
	s := l.Settings
	if l.Instance == nil || len(l.deployed) == 0 {
		return s
	}
	own := l.deployed[0]
	if s.CoreCount == own.CPUOptions.DefaultCores && s.ThreadsPerCore == own.CPUOptions.DefaultThreadsPerCore {
		s.CoreCount, s.ThreadsPerCore = 0, 0
	}
	s.Interfaces = lo.Map(s.Interfaces, func(n capacity.NetworkInterface, _ int) capacity.NetworkInterface {
		if card := cardOf(own, n); n.ENAQueues == card.DefaultENAQueues || card.ENAQueues == 0 {
			n.ENAQueues = 0
		}
		return n
	})
	return s
}

func (l launch) processorNeeds(s capacity.LaunchSettings) []need {
	burstable := func(t *capacity.InstanceType) bool { return t.Burstable }
	return []need{
		{s.CoreCount > 0, "a core count of " + fmt.Sprint(s.CoreCount), func(t *capacity.InstanceType) bool {
			return slices.Contains(t.CPUOptions.ValidCores, s.CoreCount)
		}},
		{s.ThreadsPerCore > 0, counted(s.ThreadsPerCore, "thread") + " per core", func(t *capacity.InstanceType) bool {
			return slices.Contains(t.CPUOptions.ValidThreadsPerCore, s.ThreadsPerCore)
		}},
		{s.NestedVirtualization, "nested virtualization", supports(capacity.NestedVirtualization)},
		{s.AMDSEVSNP, "AMD SEV-SNP", supports(capacity.AMDSEVSNP)},
		{s.Enclaves, "Nitro Enclaves", supports(capacity.NitroEnclaves)},
		// EC2 documents this for T types only. If another type is deployed with it, EC2 evidently lets it pass.
		{s.CPUCredits && lo.EveryBy(l.deployed, burstable), "a credit specification", burstable},
	}
}

// cardOf returns the card that an interface goes on, which takes nothing if the type lacks it.
func cardOf(t *capacity.InstanceType, n capacity.NetworkInterface) capacity.NetworkCard {
	return lo.NthOrEmpty(t.Network.Cards, n.Card)
}

func networkNeeds(s capacity.LaunchSettings) []need {
	type nic = capacity.NetworkInterface
	most := func(figure func(nic) int64) int64 {
		return lo.Max(lo.Map(s.Interfaces, func(n nic, _ int) int64 { return figure(n) }))
	}
	some := func(test func(nic) bool) bool { return slices.ContainsFunc(s.Interfaces, test) }
	byCard := lo.PartitionBy(s.Interfaces, func(n nic) int64 { return n.Card })
	onEachCard := func(fits func(capacity.NetworkCard, []nic) bool) func(*capacity.InstanceType) bool {
		return func(t *capacity.InstanceType) bool {
			return lo.EveryBy(byCard, func(attached []nic) bool { return fits(cardOf(t, attached[0]), attached) })
		}
	}
	interfaces, efas, cards := int64(len(s.Interfaces)), s.EFAInterfaces(), 1+most(func(n nic) int64 { return n.Card })
	ipv4 := most(func(n nic) int64 { return max(n.IPv4Addresses, 1) + n.IPv4Prefixes })
	ipv6 := most(func(n nic) int64 { return n.IPv6Addresses + n.IPv6Prefixes })
	queues := most(func(n nic) int64 { return n.ENAQueues })
	return []need{
		{cards > 1, "interfaces on " + counted(cards, "network card"), func(t *capacity.InstanceType) bool { return int64(len(t.Network.Cards)) >= cards }},
		{efas > 0, counted(efas, "EFA interface"), func(t *capacity.InstanceType) bool { return t.Has(capacity.EFA) && t.Network.EFAInterfaces >= efas }},
		{interfaces > 1, counted(interfaces, "network interface"), func(t *capacity.InstanceType) bool { return t.Network.Interfaces >= interfaces }},
		{interfaces > 1 || efas > 0, "a layout of interfaces on network cards", onEachCard(func(card capacity.NetworkCard, attached []nic) bool {
			return card.Interfaces >= int64(len(attached)) && lo.EveryBy(attached, func(n nic) bool {
				return !n.EFA() || len(card.InterfaceTypes) == 0 || slices.Contains(card.InterfaceTypes, n.Type)
			})
		})},
		{s.SecondaryInterfaces > 0, counted(s.SecondaryInterfaces, "secondary interface"), func(t *capacity.InstanceType) bool {
			return t.Network.SecondaryInterfaces >= s.SecondaryInterfaces
		}},
		{some(func(n nic) bool { return n.ENAExpress }), "ENA Express", supports(capacity.ENAExpress)},
		{queues > 0, counted(queues, "ENA queue") + " on an interface", onEachCard(func(card capacity.NetworkCard, attached []nic) bool {
			return lo.SumBy(attached, func(n nic) int64 { return n.ENAQueues }) <= card.ENAQueues &&
				lo.EveryBy(attached, func(n nic) bool { return n.ENAQueues <= card.ENAQueuesPerInterface })
		})},
		{some(func(n nic) bool { return n.IPv4Prefixes+n.IPv6Prefixes > 0 }), "address prefixes", onNitro},
		{ipv4 > 1, fmt.Sprintf("%d IPv4 addresses on an interface", ipv4), func(t *capacity.InstanceType) bool { return t.Network.IPv4PerInterface >= ipv4 }},
		{ipv6 > 0, "IPv6 addresses", supports(capacity.IPv6)},
		{ipv6 > 1, fmt.Sprintf("%d IPv6 addresses on an interface", ipv6), func(t *capacity.InstanceType) bool { return t.Network.IPv6PerInterface >= ipv6 }},
		{some(func(n nic) bool { return n.TrackingTimeouts }), "connection tracking timeouts", onNitro},
		{s.MetadataOverIPv6, "the metadata service on IPv6", onNitro},
		{s.BandwidthWeighting != "", "the bandwidth weighting " + s.BandwidthWeighting, func(t *capacity.InstanceType) bool {
			return slices.Contains(t.Network.BandwidthWeightings, s.BandwidthWeighting)
		}},
	}
}

func (l launch) storageNeeds(s capacity.LaunchSettings) []need {
	volumes, furtherInterfaces := l.countVolumes(), max(int64(len(s.Interfaces))-1, 0)
	mostGiB := lo.Ternary[int64](l.windows, 16, 150)
	return []need{
		{volumes > 1, counted(volumes, "EBS volume"), func(t *capacity.InstanceType) bool { return t.EBS.Attachments >= volumes }},
		{furtherInterfaces > 0, counted(volumes, "EBS volume") + " beside " + counted(furtherInterfaces+1, "network interface"), func(t *capacity.InstanceType) bool {
			return !t.EBS.SharedAttachments || t.EBS.Attachments >= volumes+furtherInterfaces
		}},
		{s.LastEBSCard > 0, "volumes on " + counted(s.LastEBSCard+1, "EBS card"), func(t *capacity.InstanceType) bool { return t.EBS.Cards > s.LastEBSCard }},
		{s.EBSOptimized, "EBS optimization", supports(capacity.EBSOptimized)},
		{s.Hibernation, "hibernation", supports(capacity.Hibernation)},
		{s.Hibernation, fmt.Sprintf("hibernation, for %d GiB of memory at most", mostGiB), func(t *capacity.InstanceType) bool { return t.MemoryMiB <= mostGiB<<10 }},
		{s.Hibernation, "hibernation onto a root volume of its present size", l.memoryFitsOnRoot},
	}
}

// usualRootDevices are the names that images give their root.
var usualRootDevices = []string{"/dev/xvda", "/dev/sda1"}

// countVolumes adds the image's volumes to a template's. An instance lists all of its own.
func (l launch) countVolumes() int64 {
	devices := l.Settings.EBSDevices
	switch {
	case l.Instance != nil:
	case l.Image != nil:
		devices = lo.Without(lo.Union(devices, lo.Keys(l.Image.Volumes)), l.Settings.OmittedDevices...)
	case !lo.Some(devices, usualRootDevices):
		return int64(len(devices)) + 1
	}
	return int64(len(devices))
}

// memoryFitsOnRoot goes by the deployed types where the root volume's size is unknown.
func (l launch) memoryFitsOnRoot(t *capacity.InstanceType) bool {
	if l.Image != nil && l.Instance == nil {
		if size := lo.ValueOr(l.VolumeGiB, l.Image.RootDevice, l.Image.Volumes[l.Image.RootDevice]); size > 0 {
			return t.MemoryMiB < size<<10
		}
	}
	return slices.ContainsFunc(l.deployed, func(deployed *capacity.InstanceType) bool { return t.MemoryMiB <= deployed.MemoryMiB })
}

var placementFeatures = map[string]capacity.Feature{
	"cluster": capacity.ClusterPlacement, "partition": capacity.PartitionPlacement, "spread": capacity.SpreadPlacement,
}

// placementNeed keeps to the deployed families under a strategy that EC2 does not list for types, such as precision-time.
func (l launch) placementNeed() need {
	feature, listed := placementFeatures[l.PlacementStrategy]
	return need{l.PlacementStrategy != "", "a " + l.PlacementStrategy + " placement group", lo.Ternary(listed, supports(feature), func(t *capacity.InstanceType) bool {
		return slices.ContainsFunc(l.deployed, func(deployed *capacity.InstanceType) bool { return deployed.Family == t.Family })
	})}
}
