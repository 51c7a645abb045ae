package node

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// allocatable takes kubelet's reservations and eviction thresholds from the
// total. What is left can be negative.
func (s Settings) allocatable(t *capacity.InstanceType, total amounts) amounts {
	tenthOfStorage := (total.storageBytes + 9) / 10
	free := total
	free.milliCPU -= s.reserved(ResourceCPU, resource.Milli, reservedMilliCPU(s.cpus(t)))
	free.memoryBytes -= s.reserved(ResourceMemory, 0, (255+11*s.reservingPods(t))*mib)
	free.memoryBytes -= s.evictionMargin(memorySignal, total.memoryBytes, 100*mib)
	free.storageBytes -= s.reserved(ResourceEphemeralStorage, 0, gib)
	free.storageBytes -= s.evictionMargin(storageSignal, total.storageBytes, tenthOfStorage)
	return free
}

// reserved adds kube-reserved to system-reserved, which has no default.
func (s Settings) reserved(name string, scale resource.Scale, kubeDefault int64) int64 {
	kube := kubeDefault
	if q, ok := s.KubeReserved[name]; ok {
		kube = q.ScaledValue(scale)
	}
	system := s.SystemReserved[name]
	return kube + system.ScaledValue(scale)
}

func (s Settings) evictionMargin(signal string, total, byDefault int64) int64 {
	if threshold, ok := s.EvictionHard[signal]; ok {
		return threshold.of(total)
	}
	return byDefault
}

// reservedMilliCPU is 6% of the first vCPU, 1% of the second, 0.5% of the next
// two and 0.25% of the rest, rounded down.
func reservedMilliCPU(vcpus int64) int64 {
	after := func(n int64) int64 { return max(vcpus-n, 0) }
	return 60 + 10*min(after(1), 1) + 5*min(after(2), 2) + 5*after(4)/2
}
