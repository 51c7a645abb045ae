package node

import "github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"

const (
	addressesPerPrefix = 16
	// The CNI and kube-proxy run on the host's network, and need no address.
	hostNetworkPods = 2
	windowsPods     = 110
)

func (s Settings) maxPods(t *capacity.InstanceType) int64 {
	pods := s.uncappedPods(t)
	switch {
	case !s.ManagedNodeGroup || s.AMIFamily == Custom:
		return pods
	case t.VCPUs > 30:
		return min(pods, 250)
	}
	return min(pods, 110)
}

// uncappedPods is the limit before a managed node group lowers it.
func (s Settings) uncappedPods(t *capacity.InstanceType) int64 {
	var pods int64
	switch {
	case s.KubeletMaxPods > 0:
		pods = s.KubeletMaxPods
	case s.AMIFamily == Windows:
		pods = windowsPods
	default:
		pods = s.networkPods(t)
	}
	if s.PodsPerCore > 0 && s.AMIFamily != Bottlerocket {
		return min(pods, s.PodsPerCore*t.VCPUs)
	}
	return pods
}

// networkPods is how many pods the VPC CNI can serve. It uses the default card only.
func (s Settings) networkPods(t *capacity.InstanceType) int64 {
	interfaces := t.Network.DefaultCardInterfaces - s.ReservedENIs
	if interfaces <= 0 {
		return 0
	}
	return interfaces*s.addressesPerInterface(t) + hostNetworkPods
}

// addressesPerInterface leaves out the address that the interface itself takes.
func (s Settings) addressesPerInterface(t *capacity.InstanceType) int64 {
	slots := t.Network.IPv4PerInterface - 1
	if s.PrefixDelegation && t.Hypervisor == "nitro" {
		return slots * addressesPerPrefix
	}
	return slots
}

// reservingPods is the number of pods that the image reserves memory for.
func (s Settings) reservingPods(t *capacity.InstanceType) int64 {
	imageDefault := Settings{}.networkPods(t)
	if s.AMIFamily != Bottlerocket && s.AMIFamily != Windows {
		return imageDefault
	}
	// Whether the managed cap lowers the reservation too is not documented.
	// Taking it that it does not errs towards less allocatable memory.
	return max(s.maxPods(t), min(s.uncappedPods(t), imageDefault))
}
