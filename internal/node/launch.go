package node

import (
	"cmp"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// cpus is how many CPUs the node sees, which its launch template can make fewer than the type's vCPUs.
func (s Settings) cpus(t *capacity.InstanceType) int64 {
	launch := lo.FromPtr(s.Launch)
	if launch.CoreCount == 0 && launch.ThreadsPerCore == 0 {
		return t.VCPUs
	}
	// An older snapshot lacks the type's defaults, so take the lowest that they can be.
	cores := cmp.Or(launch.CoreCount, t.CPUOptions.DefaultCores, t.VCPUs/2, 1)
	threads := cmp.Or(launch.ThreadsPerCore, t.CPUOptions.DefaultThreadsPerCore, 1)
	return min(cores*threads, t.VCPUs)
}

// efaInterfaces is how many the node is launched with. If that is unknown, it is the most that the type takes.
func (s Settings) efaInterfaces(t *capacity.InstanceType) int64 {
	if s.Launch == nil {
		return t.Network.EFAInterfaces
	}
	return min(s.Launch.EFAInterfaces(), t.Network.EFAInterfaces)
}

// interfacesWithoutPods counts those of the default card that the CNI cannot use. One for EFA only has no addresses.
func (s Settings) interfacesWithoutPods() int64 {
	efaOnly := lo.CountBy(lo.FromPtr(s.Launch).Interfaces, func(n capacity.NetworkInterface) bool { return n.Card == 0 && n.Type == "efa-only" })
	return s.ReservedENIs + int64(efaOnly)
}
