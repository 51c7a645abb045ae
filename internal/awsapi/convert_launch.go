package awsapi

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func templateSettings(data ec2types.ResponseLaunchTemplateData) capacity.LaunchSettings {
	cpu, placement := lo.FromPtr(data.CpuOptions), lo.FromPtr(data.Placement)
	spot := lo.FromPtr(lo.FromPtr(data.InstanceMarketOptions).SpotOptions)
	settings := capacity.LaunchSettings{
		CoreCount:            count(cpu.CoreCount),
		ThreadsPerCore:       count(cpu.ThreadsPerCore),
		SecondaryInterfaces:  int64(len(data.SecondaryInterfaces)),
		Tenancy:              capacity.Tenancy(placement.Tenancy),
		PlacementGroup:       cmp.Or(aws.ToString(placement.GroupId), aws.ToString(placement.GroupName)),
		BandwidthWeighting:   unless("default", lo.FromPtr(data.NetworkPerformanceOptions).BandwidthWeighting),
		EBSOptimized:         aws.ToBool(data.EbsOptimized),
		Hibernation:          aws.ToBool(lo.FromPtr(data.HibernationOptions).Configured) || spot.InstanceInterruptionBehavior == "hibernate",
		Enclaves:             aws.ToBool(lo.FromPtr(data.EnclaveOptions).Enabled),
		NestedVirtualization: cpu.NestedVirtualization == "enabled",
		AMDSEVSNP:            cpu.AmdSevSnp == "enabled",
		CPUCredits:           aws.ToString(lo.FromPtr(data.CreditSpecification).CpuCredits) != "",
		MetadataOverIPv6:     lo.FromPtr(data.MetadataOptions).HttpProtocolIpv6 == "enabled",
	}
	// EC2 takes a host, or a group of hosts, to mean host tenancy.
	if cmp.Or(aws.ToString(placement.HostId), aws.ToString(placement.HostResourceGroupArn)) != "" {
		settings.Tenancy = capacity.HostTenancy
	}
	for _, n := range data.NetworkInterfaces {
		settings.Interfaces = append(settings.Interfaces, capacity.NetworkInterface{
			Card:             count(n.NetworkCardIndex),
			Device:           count(n.DeviceIndex),
			Type:             unless("interface", aws.ToString(n.InterfaceType)),
			IPv4Addresses:    templateIPv4Addresses(n),
			IPv6Addresses:    max(count(n.Ipv6AddressCount), int64(len(n.Ipv6Addresses))),
			IPv4Prefixes:     max(count(n.Ipv4PrefixCount), int64(len(n.Ipv4Prefixes))),
			IPv6Prefixes:     max(count(n.Ipv6PrefixCount), int64(len(n.Ipv6Prefixes))),
			ENAQueues:        count(n.EnaQueueCount),
			ENAExpress:       aws.ToBool(lo.FromPtr(n.EnaSrdSpecification).EnaSrdEnabled),
			TrackingTimeouts: lo.FromPtr(n.ConnectionTrackingSpecification) != ec2types.ConnectionTrackingSpecification{},
		})
	}
	for _, mapping := range data.BlockDeviceMappings {
		if mapping.Ebs == nil || mapping.NoDevice != nil {
			settings.OmittedDevices = append(settings.OmittedDevices, aws.ToString(mapping.DeviceName))
			continue
		}
		settings.EBSDevices = append(settings.EBSDevices, aws.ToString(mapping.DeviceName))
		settings.LastEBSCard = max(settings.LastEBSCard, count(mapping.Ebs.EbsCardIndex))
	}
	return inOrder(settings)
}

// templateIPv4Addresses counts the primary address whether the template lists it or not.
func templateIPv4Addresses(n ec2types.LaunchTemplateInstanceNetworkInterfaceSpecification) int64 {
	listed := lo.CountBy(n.PrivateIpAddresses, func(a ec2types.PrivateIpAddressSpecification) bool { return !aws.ToBool(a.Primary) })
	secondary := max(count(n.SecondaryPrivateIpAddressCount), int64(listed))
	return lo.Ternary(secondary == 0, 0, 1+secondary)
}

// instanceSettings includes what was attached after the launch, since it stays through a change of type.
func instanceSettings(i ec2types.Instance) capacity.LaunchSettings {
	cpu, placement := lo.FromPtr(i.CpuOptions), lo.FromPtr(i.Placement)
	settings := capacity.LaunchSettings{
		CoreCount:            count(cpu.CoreCount),
		ThreadsPerCore:       count(cpu.ThreadsPerCore),
		SecondaryInterfaces:  int64(len(i.SecondaryInterfaces)),
		Tenancy:              capacity.Tenancy(placement.Tenancy),
		PlacementGroup:       cmp.Or(aws.ToString(placement.GroupId), aws.ToString(placement.GroupName)),
		BandwidthWeighting:   unless("default", lo.FromPtr(i.NetworkPerformanceOptions).BandwidthWeighting),
		EBSOptimized:         aws.ToBool(i.EbsOptimized),
		Hibernation:          aws.ToBool(lo.FromPtr(i.HibernationOptions).Configured),
		Enclaves:             aws.ToBool(lo.FromPtr(i.EnclaveOptions).Enabled),
		NestedVirtualization: cpu.NestedVirtualization == "enabled",
		AMDSEVSNP:            cpu.AmdSevSnp == "enabled",
		MetadataOverIPv6:     lo.FromPtr(i.MetadataOptions).HttpProtocolIpv6 == "enabled",
	}
	for _, n := range i.NetworkInterfaces {
		attachment := lo.FromPtr(n.Attachment)
		settings.Interfaces = append(settings.Interfaces, capacity.NetworkInterface{
			Card:             count(attachment.NetworkCardIndex),
			Device:           count(attachment.DeviceIndex),
			Type:             unless("interface", aws.ToString(n.InterfaceType)),
			IPv4Addresses:    int64(len(n.PrivateIpAddresses)),
			IPv6Addresses:    int64(len(n.Ipv6Addresses)),
			IPv4Prefixes:     int64(len(n.Ipv4Prefixes)),
			IPv6Prefixes:     int64(len(n.Ipv6Prefixes)),
			ENAQueues:        count(attachment.EnaQueueCount),
			ENAExpress:       aws.ToBool(lo.FromPtr(attachment.EnaSrdSpecification).EnaSrdEnabled),
			TrackingTimeouts: lo.FromPtr(n.ConnectionTrackingConfiguration) != ec2types.ConnectionTrackingSpecificationResponse{},
		})
	}
	for _, mapping := range i.BlockDeviceMappings {
		settings.EBSDevices = append(settings.EBSDevices, aws.ToString(mapping.DeviceName))
		settings.LastEBSCard = max(settings.LastEBSCard, count(lo.FromPtr(mapping.Ebs).EbsCardIndex))
	}
	return inOrder(settings)
}

// maxSpotPrice is null where there is none, which AWS can also spell as an empty text.
func maxSpotPrice(text *string) decimal.NullDecimal {
	price, err := capacity.ParseDecimal(aws.ToString(text))
	return decimal.NullDecimal{Decimal: price, Valid: err == nil && price.IsPositive()}
}

// unless returns a word, or "" if it is the one that stands for the default.
func unless[W ~string](usual string, word W) string {
	return lo.Ternary(string(word) == usual, "", string(word))
}

func inOrder(s capacity.LaunchSettings) capacity.LaunchSettings {
	slices.Sort(s.EBSDevices)
	slices.Sort(s.OmittedDevices)
	slices.SortFunc(s.Interfaces, func(a, b capacity.NetworkInterface) int {
		return cmp.Or(cmp.Compare(a.Card, b.Card), cmp.Compare(a.Device, b.Device))
	})
	return s
}
