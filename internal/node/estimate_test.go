package node_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func measured(s node.Settings) node.Settings {
	s.Estimate = node.Measured
	return s
}

func TestKarpenterIsTheDefaultEstimate(t *testing.T) {
	for _, name := range []string{"t3.micro", "m6g.large", "g6f.xlarge"} {
		if diff := cmp.Diff(model(t, node.Settings{}, name), model(t, node.Settings{Estimate: node.Karpenter}, name)); diff != "" {
			t.Errorf("%s (-unset +karpenter):\n%s", name, diff)
		}
	}
}

func TestMeasuredCapacity(t *testing.T) {
	const memory, storage = node.ResourceMemory, node.ResourceEphemeralStorage
	seen := []node.Observation{observed("m6i.large", "7800Mi", "")}
	for _, c := range []struct {
		about, name    string
		settings       node.Settings
		resource, want string
	}{
		{"8192 less 3.9% and 180", "m6i.large", node.Settings{}, memory, "7692Mi"},
		{"8192 less 4.5% and 180", "m5.large", node.Settings{}, memory, "7643Mi"},
		{"8192 less 3% and 180", "t3.large", node.Settings{}, memory, "7766Mi"},
		{"8192 less 2.5% and 180", "m4.large", node.Settings{}, memory, "7807Mi"},
		{"393216 less 2.5% and 180", "m5.metal", node.Settings{}, memory, "383205Mi"},
		{"16384 less 5.7% and 180", "g6.xlarge", node.Settings{}, memory, "15270Mi"},
		{"24576 less 5.7% and 948", "vt1.3xlarge", node.Settings{}, memory, "22227Mi"},
		{"1024 less 3% and 112", "t3.micro", node.Settings{}, memory, "881Mi"},
		{"2048 less 3.9%, 180 and 256", "c6g.medium", node.Settings{AMIFamily: node.Bottlerocket}, memory, "1532Mi"},
		{"a percentage beats the formula", "m6i.large", node.Settings{AMIFamily: node.AL2, VMMemoryOverheadPercent: percent("7.5")}, memory, "7577Mi"},
		{"an observation beats both", "m6i.large", node.Settings{AMIFamily: node.AL2, VMMemoryOverheadPercent: percent("1"), Observed: seen}, memory, "7800Mi"},
		{"20480 less 128", "m5.large", node.Settings{}, storage, "20352Mi"},
		{"20480 less 64", "m5.large", node.Settings{AMIFamily: node.AL2}, storage, "20416Mi"},
		{"102400 less 2% and 64", "m5.large", node.Settings{AMIFamily: node.Bottlerocket, RootVolumeGiB: 100}, storage, "100288Mi"},
		{"51200 less 4% and 1024", "m5.large", node.Settings{AMIFamily: node.Windows}, storage, "47Gi"},
		{"71525 less 2% and 256", "m5d.large", node.Settings{InstanceStoreRAID0: true}, storage, "69838Mi"},
		{"a slice is one GPU", "g6f.xlarge", node.Settings{}, node.ResourceNVIDIAGPU, "1"},
		{"whole GPUs stay", "g5.12xlarge", node.Settings{}, node.ResourceNVIDIAGPU, "4"},
	} {
		if got := model(t, measured(c.settings), c.name).Capacity.Strings()[c.resource]; got != c.want {
			t.Errorf("%s: %s has %s of %s, want %s", c.about, c.name, got, c.resource, c.want)
		}
	}
}

func TestMeasuredPodsAllGetAnAddress(t *testing.T) {
	for _, c := range []struct {
		about, name string
		settings    node.Settings
		want        int64
		warns       bool
	}{
		{"default", "m5.large", node.Settings{}, 29, false},
		{"custom networking", "m5.large", node.Settings{ReservedENIs: 1}, 20, false},
		{"a limit above the addresses", "m5.large", node.Settings{KubeletMaxPods: 110}, 29, false},
		{"a limit below them", "m5.large", node.Settings{KubeletMaxPods: 10}, 10, false},
		{"self-managed prefixes", "m5.large", node.Settings{PrefixDelegation: true}, 29, true},
		{"the same on Bottlerocket", "m5.large", node.Settings{PrefixDelegation: true, AMIFamily: node.Bottlerocket}, 29, true},
		{"prefixes on a custom image", "m5.large", node.Settings{PrefixDelegation: true, ManagedNodeGroup: true, AMIFamily: node.Custom}, 29, true},
		{"prefixes with a limit", "m5.large", node.Settings{PrefixDelegation: true, KubeletMaxPods: 110}, 110, false},
		{"managed prefixes", "m5.large", node.Settings{PrefixDelegation: true, ManagedNodeGroup: true}, 110, false},
		{"Xen has no prefixes", "t2.medium", node.Settings{PrefixDelegation: true, KubeletMaxPods: 110}, 17, false},
		{"Windows", "t3.medium", node.Settings{AMIFamily: node.Windows}, 5, false},
		{"Windows with prefixes", "t3.medium", node.Settings{AMIFamily: node.Windows, PrefixDelegation: true}, 80, false},
	} {
		if got := model(t, measured(c.settings), c.name).MaxPods; got != c.want {
			t.Errorf("%s: %s has %d pods, want %d", c.about, c.name, got, c.want)
		}
		if got := c.settings.KubeletIgnoresPrefixes(); got != c.warns {
			t.Errorf("%s: KubeletIgnoresPrefixes is %t", c.about, got)
		}
	}
}

func TestMeasuredBottlerocketReservesForPodsWithoutAnAddress(t *testing.T) {
	n := model(t, measured(node.Settings{AMIFamily: node.Bottlerocket, KubeletMaxPods: 110}), "m5.large")
	total, free := n.Capacity["memory"], n.Allocatable["memory"]
	if got, want := (total.Value()-free.Value())>>20, int64(255+11*110+100); got != want || n.MaxPods != 29 {
		t.Errorf("%d MiB are held back with %d pods, want %d with 29", got, n.MaxPods, want)
	}
}

func TestMeasuredRejectsWhatLeavesNothing(t *testing.T) {
	_, err := measured(node.Settings{AMIFamily: node.Custom, RootVolumeGiB: 1}).Model(typeNamed(t, "m5.large"))
	wantError(t, "a volume smaller than its overhead", err, "root_volume_gib")
	_, err = measured(node.Settings{AMIFamily: node.Bottlerocket}).Model(typeNamed(t, "t3.nano"))
	wantError(t, "t3.nano", err, "no allocatable memory")
}
