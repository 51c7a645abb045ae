package awsfake

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var placementGroupTable = table[PlacementGroup]{
	set:  "placementGroupSet",
	rows: func(c *call) ([]PlacementGroup, *refusal) { return c.view.PlacementGroups, nil },
	key:  func(g PlacementGroup) string { return g.Name },
	render: func(c *call, g PlacementGroup) string {
		return text("groupId", g.ID) + text("groupName", g.Name) + text("groupArn", c.arn("placement-group/"+g.Name)) +
			text("strategy", g.Strategy) + text("state", "available")
	},
}

func renderPlacementGroup(s capacity.LaunchSettings) string {
	return text(lo.Ternary(strings.HasPrefix(s.PlacementGroup, "pg-"), "groupId", "groupName"), s.PlacementGroup)
}

// renderCommonSettings gives what a template and an instance spell alike. What is off is sent too, as EC2 may.
func renderCommonSettings(s capacity.LaunchSettings) string {
	state := func(name string, on bool) string { return text(name, lo.Ternary(on, "enabled", "disabled")) }
	return element("cpuOptions", positive("coreCount", s.CoreCount), positive("threadsPerCore", s.ThreadsPerCore),
		state("nestedVirtualization", s.NestedVirtualization), state("amdSevSnp", s.AMDSEVSNP)) +
		boolean("ebsOptimized", s.EBSOptimized) +
		element("hibernationOptions", boolean("configured", s.Hibernation)) +
		element("enclaveOptions", boolean("enabled", s.Enclaves)) +
		element("metadataOptions", state("httpProtocolIpv6", s.MetadataOverIPv6)) +
		element("networkPerformanceOptions", text("bandwidthWeighting", cmp.Or(s.BandwidthWeighting, "default"))) +
		numbered("secondaryInterfaceSet", s.SecondaryInterfaces, func(int) string { return text("interfaceType", "secondary") })
}

// numbered is an EC2 list of n made-up items.
func numbered(name string, n int64, render func(int) string) string {
	return optional(name, each("item", lo.Range(int(n)), render))
}

func (v *view) interfaceSet(interfaces []capacity.NetworkInterface, render func(capacity.NetworkInterface) string) string {
	interfaces = shuffled(v, interfaces, func(n capacity.NetworkInterface) string { return fmt.Sprint(n.Card, n.Device) })
	return optional("networkInterfaceSet", each("item", interfaces, render))
}

func renderAttachment(n capacity.NetworkInterface) string {
	return integer("deviceIndex", n.Device) + positive("networkCardIndex", n.Card) + positive("enaQueueCount", n.ENAQueues) +
		when(n.ENAExpress, element("enaSrdSpecification", boolean("enaSrdEnabled", true)))
}

func renderTemplateSettings(v *view, t capacity.TemplateVersion) string {
	s := t.Launch
	if len(s.Interfaces) == 0 && t.SubnetID != "" {
		s.Interfaces = []capacity.NetworkInterface{{}}
	}
	devices := shuffled(v, lo.Union(lo.Keys(t.Volumes), s.EBSDevices, s.OmittedDevices), func(device string) string { return device })
	return renderCommonSettings(s) + when(s.CPUCredits, element("creditSpecification", text("cpuCredits", "unlimited"))) +
		v.interfaceSet(s.Interfaces, func(n capacity.NetworkInterface) string {
			return renderAttachment(n) + text("interfaceType", n.Type) + when(n.Card+n.Device == 0, text("subnetId", t.SubnetID)) +
				positive("secondaryPrivateIpAddressCount", n.IPv4Addresses-1) + positive("ipv6AddressCount", n.IPv6Addresses) +
				positive("ipv4PrefixCount", n.IPv4Prefixes) + positive("ipv6PrefixCount", n.IPv6Prefixes) +
				when(n.TrackingTimeouts, element("connectionTrackingSpecification", integer("udpTimeout", 45)))
		}) +
		optional("blockDeviceMappingSet", each("item", devices, func(device string) string {
			volume := element("ebs", positive("volumeSize", t.Volumes[device]), text("volumeType", "gp3"), positive("ebsCardIndex", s.LastEBSCard))
			return text("deviceName", device) + lo.Ternary(slices.Contains(s.OmittedDevices, device), element("noDevice"), volume)
		}))
}

func renderInstanceSettings(v *view, i Instance) string {
	s, record := i.Launch, v.record(i.InstanceType)
	s.CoreCount, s.ThreadsPerCore = cmp.Or(s.CoreCount, record.number("VCpuInfo.DefaultCores")), cmp.Or(s.ThreadsPerCore, record.number("VCpuInfo.DefaultThreadsPerCore"))
	return renderCommonSettings(s) +
		v.interfaceSet(lo.CoalesceSliceOrEmpty(s.Interfaces, []capacity.NetworkInterface{{}}), func(n capacity.NetworkInterface) string {
			list := func(set, name, format string, count int64) string {
				return numbered(set, count, func(i int) string { return text(name, fmt.Sprintf(format, i)) })
			}
			return element("attachment", renderAttachment(n)) + text("interfaceType", cmp.Or(n.Type, "interface")) +
				list("privateIpAddressesSet", "privateIpAddress", "10.0.0.%d", max(n.IPv4Addresses, 1)) +
				list("ipv6AddressesSet", "ipv6Address", "2001:db8::%d", n.IPv6Addresses) +
				list("ipv4PrefixSet", "ipv4Prefix", "10.1.%d.0/28", n.IPv4Prefixes) +
				list("ipv6PrefixSet", "ipv6Prefix", "2001:db8:%d::/80", n.IPv6Prefixes) +
				when(n.TrackingTimeouts, element("connectionTrackingConfiguration", integer("udpTimeout", 45)))
		}) +
		element("blockDeviceMapping", each("item", lo.CoalesceSliceOrEmpty(s.EBSDevices, []string{rootDevice}), func(device string) string {
			return text("deviceName", device) + element("ebs", text("status", "attached"), positive("ebsCardIndex", s.LastEBSCard))
		}))
}

// imageOf returns the image that an instance was launched from.
func (r *Region) imageOf(i Instance) Image {
	architecture := lo.LastOrEmpty(r.record(i.InstanceType).words("ProcessorInfo.SupportedArchitectures"))
	plain := Image{Architecture: capacity.Architecture(architecture), ENA: true}
	return lo.FindOrElse(r.Images, plain, func(image Image) bool { return image.ID == i.ImageID })
}

// record returns AWS's own record of a type, which is empty for a name that it never had.
func (r *Region) record(name string) typeRecord {
	return typeRecord{name, cmp.Or(r.copiedFrom[name], name)}
}

func (r typeRecord) words(path string) []string {
	if recordTexts()[r.recordedAs] == nil {
		return nil
	}
	return at(path)(r)
}

func (r typeRecord) number(path string) int64 {
	n, _ := strconv.ParseInt(lo.FirstOrEmpty(r.words(path)), 10, 64)
	return n
}
