package node

import (
	"cmp"
	"fmt"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

const (
	addressesPerPrefix = 16
	// The CNI and kube-proxy run on the host's network, and need no address.
	hostNetworkPods = 2
	windowsPods     = 110
)

// PrefixesIgnored is the kind of warning for prefix delegation that kubelet does not know of.
const PrefixesIgnored capacity.WarningKind = "prefixes_ignored"

// Warnings returns what is likely to be a mistake in the settings.
func (s Settings) Warnings() []capacity.Warning {
	if !s.KubeletIgnoresPrefixes() {
		return nil
	}
	return []capacity.Warning{PrefixesIgnored.Warn(fmt.Sprintf("prefix_delegation does not raise the pod limit of self-managed %s nodes", cmp.Or(s.AMIFamily, AL2023)),
		"Such a node keeps its plain limit (29 pods on m5.large) unless its kubelet is given maxPods. Give it one, and set kubelet_max_pods to the same. "+
			"For an EKS managed node group on EKS's own image, set managed_node_group = true.")}
}

// KubeletIgnoresPrefixes reports whether prefix delegation is on while nothing
// raises kubelet's pod limit to match. Only EKS does that unasked, and only for
// its own images in a managed node group.
func (s Settings) KubeletIgnoresPrefixes() bool {
	return s.PrefixDelegation && s.KubeletMaxPods == 0 && s.AMIFamily != Windows && !s.eksSetsMaxPods()
}

func (s Settings) eksSetsMaxPods() bool { return s.ManagedNodeGroup && s.AMIFamily != Custom }

// maxPods is how many pods the node can run.
func (s Settings) maxPods(t *capacity.InstanceType) int64 {
	limit := s.kubeletPods(t)
	if s.CapPods {
		limit = min(limit, eksCap(t))
	}
	switch {
	case s.Estimate != Measured:
		return limit
	case s.AMIFamily == Windows:
		// Windows gives pods the addresses of its first interface only.
		return min(limit, s.addressesPerInterface(t))
	}
	// Kubelet admits pods beyond these, but they never get an address.
	return min(limit, s.networkPods(t))
}

// kubeletPods is the limit that kubelet is configured with.
func (s Settings) kubeletPods(t *capacity.InstanceType) int64 {
	if s.eksSetsMaxPods() {
		return min(s.uncappedPods(t), eksCap(t))
	}
	return s.uncappedPods(t)
}

// eksCap is the most pods that EKS lets a node of a managed node group run.
func eksCap(t *capacity.InstanceType) int64 {
	if t.VCPUs > 30 {
		return 250
	}
	return 110
}

// uncappedPods is the limit before a managed node group lowers it.
func (s Settings) uncappedPods(t *capacity.InstanceType) int64 {
	var pods int64
	switch {
	case s.KubeletMaxPods > 0:
		pods = s.KubeletMaxPods
	case s.AMIFamily == Windows:
		pods = windowsPods
	case s.Estimate == Measured && !s.eksSetsMaxPods():
		pods = imageDefaultPods(t)
	default:
		pods = s.networkPods(t)
	}
	if s.PodsPerCore > 0 && s.AMIFamily != Bottlerocket {
		return min(pods, s.PodsPerCore*s.cpus(t))
	}
	return pods
}

// imageDefaultPods is the limit that a Linux image works out for itself, knowing
// nothing of the CNI's settings.
func imageDefaultPods(t *capacity.InstanceType) int64 { return Settings{}.networkPods(t) }

// networkPods is how many pods the VPC CNI can serve. It uses the default card only.
func (s Settings) networkPods(t *capacity.InstanceType) int64 {
	interfaces := t.Network.DefaultCardInterfaces - s.interfacesWithoutPods()
	if interfaces <= 0 {
		return 0
	}
	return interfaces*s.addressesPerInterface(t) + hostNetworkPods
}

// addressesPerInterface leaves out the address that the interface itself takes.
func (s Settings) addressesPerInterface(t *capacity.InstanceType) int64 {
	slots := t.Network.IPv4PerInterface - 1
	// Bare metal has Nitro's network cards, though it reports no hypervisor.
	if s.PrefixDelegation && (t.Hypervisor == "nitro" || t.BareMetal) {
		return slots * addressesPerPrefix
	}
	return slots
}

// reservingPods is the number of pods that the image reserves memory for.
func (s Settings) reservingPods(t *capacity.InstanceType) int64 {
	switch s.AMIFamily {
	case Bottlerocket:
		// It reserves for its max-pods setting, which EKS writes with the cap applied.
		return s.kubeletPods(t)
	case Windows:
		// Whether the managed cap lowers the reservation too is not documented.
		// Taking it that it does not errs towards less allocatable memory.
		return max(s.kubeletPods(t), min(s.uncappedPods(t), imageDefaultPods(t)))
	default:
		return imageDefaultPods(t)
	}
}
