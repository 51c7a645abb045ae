package node_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

type stringMap = map[string]string

func reserve(name, amount string) node.Resources {
	return node.Resources{name: resource.MustParse(amount)}
}

func evict(tb testing.TB, key, value string) map[string]node.Threshold {
	tb.Helper()
	signal, threshold, err := node.ParseEviction(key, value)
	if err != nil {
		tb.Fatal(err)
	}
	return map[string]node.Threshold{signal: threshold}
}

func percent(text string) decimal.NullDecimal {
	return decimal.NewNullDecimal(decimal.RequireFromString(text))
}

func observed(name, memory, image string) node.Observation {
	return node.Observation{InstanceType: name, Memory: resource.MustParse(memory), ImageID: image}
}

// wantError checks that an error holds the words that lead a user to the cause.
func wantError(t *testing.T, what string, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("%s: got error %v, want one with %q", what, err, words)
	}
}

func TestModelDefaults(t *testing.T) {
	for _, c := range []struct{ name, pods, vcpus, memory, freeCPU, freeMemory string }{
		{"t3.micro", "4", "2", "947Mi", "1930m", "548Mi"},
		{"c6g.medium", "8", "1", "1835Mi", "940m", "1392Mi"},
		{"m5.large", "29", "2", "7577Mi", "1930m", "6903Mi"},
		{"m6g.large", "29", "2", "7518Mi", "1930m", "6844Mi"},
		{"g5.xlarge", "58", "4", "15155Mi", "3920m", "14162Mi"},
		{"p5.48xlarge", "100", "192", "1939865Mi", "191450m", "1938410Mi"},
	} {
		n := model(t, node.Settings{}, c.name)
		total, free := n.Capacity.Strings(), n.Allocatable.Strings()
		got := []string{total["pods"], total["cpu"], total["memory"], total["ephemeral-storage"], free["pods"], free["cpu"], free["memory"], free["ephemeral-storage"]}
		want := []string{c.pods, c.vcpus, c.memory, "20Gi", c.pods, c.freeCPU, c.freeMemory, "17Gi"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestMaxPods(t *testing.T) {
	for _, c := range []struct {
		about, name string
		settings    node.Settings
		want        int64
	}{
		{"default", "m5.large", node.Settings{}, 29},
		{"custom networking", "m5.large", node.Settings{ReservedENIs: 1}, 20},
		{"prefixes", "m5.large", node.Settings{PrefixDelegation: true}, 434},
		{"prefixes and custom networking", "m5.large", node.Settings{PrefixDelegation: true, ReservedENIs: 1}, 290},
		{"prefixes, managed", "m5.large", node.Settings{PrefixDelegation: true, ManagedNodeGroup: true}, 110},
		{"prefixes need Nitro", "t2.medium", node.Settings{PrefixDelegation: true}, 17},
		{"bare metal takes prefixes", "m5.metal", node.Settings{PrefixDelegation: true}, 15*49*16 + 2},
		{"no cap unless managed", "m5.24xlarge", node.Settings{}, 737},
		{"managed, 16 vCPUs", "m5.4xlarge", node.Settings{ManagedNodeGroup: true}, 110},
		{"managed, 48 vCPUs", "m5.12xlarge", node.Settings{ManagedNodeGroup: true, PrefixDelegation: true}, 250},
		{"the cap never raises", "m5.large", node.Settings{ManagedNodeGroup: true}, 29},
		{"a custom image has no cap", "m5.24xlarge", node.Settings{ManagedNodeGroup: true, AMIFamily: node.Custom}, 737},
		{"kubelet overrides the CNI", "m5.large", node.Settings{KubeletMaxPods: 200, ReservedENIs: 3}, 200},
		{"the cap overrides kubelet", "m5.large", node.Settings{KubeletMaxPods: 200, ManagedNodeGroup: true}, 110},
		{"per core", "m5.large", node.Settings{KubeletMaxPods: 200, PodsPerCore: 5}, 10},
		{"per core never raises", "m5.large", node.Settings{PodsPerCore: 50}, 29},
		{"Bottlerocket ignores per core", "m5.large", node.Settings{AMIFamily: node.Bottlerocket, PodsPerCore: 5}, 29},
		{"Windows", "m5.large", node.Settings{AMIFamily: node.Windows}, 110},
	} {
		if got := model(t, c.settings, c.name).MaxPods; got != c.want {
			t.Errorf("%s: %s has %d pods, want %d", c.about, c.name, got, c.want)
		}
	}
}

func TestManagedCapChangesAbove30VCPUs(t *testing.T) {
	for vcpus, want := range map[int64]int64{30: 110, 31: 250} {
		it := typeNamed(t, "m5.24xlarge")
		it.VCPUs = vcpus
		if n, err := (node.Settings{ManagedNodeGroup: true}).Model(it); err != nil || n.MaxPods != want {
			t.Errorf("%d vCPUs: got %d pods, %v; want %d", vcpus, n.MaxPods, err, want)
		}
	}
}

// An m5d.large has 7577Mi of memory, 29 pods by its interfaces, and 75 GB of instance store.
func TestAllocatable(t *testing.T) {
	const storage = "ephemeral-storage"
	for _, c := range []struct {
		about          string
		settings       node.Settings
		resource, want string
	}{
		{"kube-reserved replaces its default", node.Settings{KubeReserved: reserve("cpu", "250m")}, "cpu", "1750m"},
		{"other keys keep theirs", node.Settings{KubeReserved: reserve("cpu", "250m")}, "memory", "6903Mi"},
		{"zero is a value", node.Settings{KubeReserved: reserve("memory", "0")}, "memory", "7477Mi"},
		{"system-reserved adds", node.Settings{SystemReserved: reserve("memory", "1Gi")}, "memory", "5879Mi"},
		{"system-reserved CPU", node.Settings{SystemReserved: reserve("cpu", "0.5")}, "cpu", "1430m"},
		{"reserved storage", node.Settings{KubeReserved: reserve(storage, "3Gi")}, storage, "15Gi"},
		{"pid is no resource", node.Settings{KubeReserved: reserve("pid", "1000")}, "pid", ""},
		{"eviction amount", node.Settings{EvictionHard: evict(t, "memory.available", "500Mi")}, "memory", "6503Mi"},
		{"eviction share", node.Settings{EvictionHard: evict(t, "nodefs.available", "25%")}, storage, "14Gi"},
		// 7577Mi is 7,945,060,352 bytes, of which 5% is 397,253,017.6.
		{"a share rounds up", node.Settings{EvictionHard: evict(t, "memory.available", "5%")}, "memory", "6945924710"},
		{"100% turns eviction off", node.Settings{EvictionHard: evict(t, "memory.available", "100%")}, "memory", "7003Mi"},
		{"other signals do not count", node.Settings{EvictionHard: evict(t, "imagefs.available", "50%")}, storage, "17Gi"},
		{"no VM overhead", node.Settings{VMMemoryOverheadPercent: percent("0")}, "memory", "7518Mi"},
		{"VM overhead", node.Settings{VMMemoryOverheadPercent: percent("12.5")}, "memory", "6494Mi"},
		{"root volume", node.Settings{RootVolumeGiB: 100}, storage, "89Gi"},
		{"RAID0", node.Settings{RootVolumeGiB: 100, InstanceStoreRAID0: true}, storage, "66426258176"},
		{"Windows disk", node.Settings{AMIFamily: node.Windows}, storage, "44Gi"},
		{"Windows reserves for 110 pods", node.Settings{AMIFamily: node.Windows}, "memory", "6012Mi"},
		{"Windows addresses", node.Settings{AMIFamily: node.Windows}, node.ResourcePrivateIPv4, "9"},
		{"Windows prefixes", node.Settings{AMIFamily: node.Windows, PrefixDelegation: true}, node.ResourcePrivateIPv4, "144"},
		{"AL2023 ignores max pods", node.Settings{KubeletMaxPods: 10}, "memory", "6903Mi"},
		{"AL2023 ignores the CNI", node.Settings{PrefixDelegation: true, ReservedENIs: 1}, "memory", "6903Mi"},
		{"Bottlerocket follows max pods", node.Settings{AMIFamily: node.Bottlerocket, KubeletMaxPods: 10}, "memory", "7112Mi"},
		{"Bottlerocket with prefixes, managed", node.Settings{AMIFamily: node.Bottlerocket, PrefixDelegation: true, ManagedNodeGroup: true}, "memory", "6012Mi"},
	} {
		if got := model(t, c.settings, "m5d.large").Allocatable.Strings()[c.resource]; got != c.want {
			t.Errorf("%s: %s is %q, want %q", c.about, c.resource, got, c.want)
		}
	}
}

func TestRAID0NeedsInstanceStore(t *testing.T) {
	if got := model(t, node.Settings{InstanceStoreRAID0: true}, "m5.large").Capacity.Strings()["ephemeral-storage"]; got != "20Gi" {
		t.Errorf("got %s, want the root volume's 20Gi", got)
	}
}

// An m5.4xlarge has 234 pods by its interfaces, and 110 in a managed node group.
func TestManagedCapFreesMemoryOnBottlerocketOnly(t *testing.T) {
	for _, estimate := range node.Estimates.Words {
		for family, wantMiB := range map[node.AMIFamily]int64{node.AL2023: 0, node.AL2: 0, node.Bottlerocket: 11 * (234 - 110)} {
			plain := model(t, node.Settings{Estimate: estimate, AMIFamily: family}, "m5.4xlarge").Allocatable["memory"]
			managed := model(t, node.Settings{Estimate: estimate, AMIFamily: family, ManagedNodeGroup: true}, "m5.4xlarge").Allocatable["memory"]
			if freed := managed.Value() - plain.Value(); freed != wantMiB<<20 {
				t.Errorf("%s, %s: the cap frees %d bytes, want %d MiB", estimate, family, freed, wantMiB)
			}
		}
	}
}

func TestDeviceResources(t *testing.T) {
	for name, want := range map[string]stringMap{
		"m5.large":      {},
		"g5.xlarge":     {"nvidia.com/gpu": "1"},
		"p5.48xlarge":   {"nvidia.com/gpu": "8", "vpc.amazonaws.com/efa": "32"},
		"g4ad.16xlarge": {"amd.com/gpu": "4"},
		"dl1.24xlarge":  {"habana.ai/gaudi": "8", "vpc.amazonaws.com/efa": "4"},
		"inf2.24xlarge": {"aws.amazon.com/neuron": "6", "aws.amazon.com/neuroncore": "12"},
		"dl2q.24xlarge": {"vpc.amazonaws.com/efa": "1"},
		"g6f.2xlarge":   {},
		"f2.12xlarge":   {},
	} {
		got := model(t, node.Settings{}, name).Allocatable.Strings()
		for _, common := range []string{"pods", "cpu", "memory", "ephemeral-storage"} {
			delete(got, common)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// A flat overhead is too small for a small type and too large for a large one.
func TestObservationCorrectsItsOwnType(t *testing.T) {
	s := node.Settings{Observed: []node.Observation{observed("c6g.medium", "1800Mi", ""), observed("i4i.32xlarge", "1000Gi", "")}}
	for name, want := range (stringMap{"c6g.medium": "1357Mi", "i4i.32xlarge": "1015538Mi", "m5.large": "6903Mi"}) {
		if got := model(t, s, name).Allocatable.Strings()["memory"]; got != want {
			t.Errorf("%s has %s allocatable, want %s", name, got, want)
		}
	}
}

func TestWhichObservationCounts(t *testing.T) {
	seen := []node.Observation{
		observed("m5.large", "7800Mi", ""), observed("m5.large", "7600Mi", "ami-1"), observed("m5.large", "7700Mi", "ami-2"),
	}
	for _, c := range []struct {
		image string
		seen  []node.Observation
		want  string
	}{
		{"", seen, "7600Mi"},
		{"ami-2", seen, "7700Mi"},
		{"ami-3", seen, "7800Mi"},
		{"ami-3", seen[1:], "7577Mi"},
	} {
		if got := model(t, node.Settings{Observed: c.seen, ImageID: c.image}, "m5.large").Capacity.Strings()["memory"]; got != c.want {
			t.Errorf("image %q, %d observations: got %s, want %s", c.image, len(c.seen), got, c.want)
		}
	}
}

func TestEvictionShareIsOfObservedMemory(t *testing.T) {
	s := node.Settings{Observed: []node.Observation{observed("m5.large", "8000Mi", "")}, EvictionHard: evict(t, "memory.available", "10%")}
	if got := model(t, s, "m5.large").Allocatable.Strings()["memory"]; got != "6626Mi" {
		t.Errorf("got %s, want 6626Mi", got)
	}
}

func TestModelRejects(t *testing.T) {
	for _, c := range []struct {
		settings node.Settings
		words    string
	}{
		{node.Settings{ReservedENIs: 3}, "after reserved_enis"},
		{node.Settings{KubeReserved: reserve("cpu", "2")}, "no allocatable CPU"},
		{node.Settings{SystemReserved: reserve("memory", "6903Mi")}, "no allocatable memory"},
		{node.Settings{SystemReserved: reserve("cpu", "1Pi"), KubeReserved: reserve("cpu", "1Pi")}, "no allocatable CPU"},
		{node.Settings{EvictionHard: evict(t, "memory.available", "99%")}, "no allocatable memory"},
		{node.Settings{RootVolumeGiB: 1}, "root_volume_gib"},
		{node.Settings{Observed: []node.Observation{observed("m5.large", "7934440Mi", "")}}, "observed_node"},
		{node.Settings{RootVolumeGiB: 1 << 40}, "out of range"},
		{node.Settings{ReservedENIs: -1}, "out of range"},
		{node.Settings{VMMemoryOverheadPercent: percent("-1")}, "out of range"},
	} {
		_, err := c.settings.Model(typeNamed(t, "m5.large"))
		wantError(t, "m5.large", err, c.words)
	}
}

func TestModelNeedsFacts(t *testing.T) {
	for fact, forget := range map[string]func(*capacity.InstanceType){
		"vCPUs":      func(it *capacity.InstanceType) { it.VCPUs = 0 },
		"memory":     func(it *capacity.InstanceType) { it.MemoryMiB = 0 },
		"interfaces": func(it *capacity.InstanceType) { it.Network.DefaultCardInterfaces = 0 },
		"addresses":  func(it *capacity.InstanceType) { it.Network.IPv4PerInterface = 0 },
		"overflow":   func(it *capacity.InstanceType) { it.MemoryMiB = 1 << 50 },
	} {
		it := typeNamed(t, "m5.large")
		forget(it)
		_, err := node.Settings{}.Model(it)
		wantError(t, fact, err, "has no known")
	}
}

func TestGroup(t *testing.T) {
	group := func(names ...string) node.Node {
		var nodes []node.Node
		for _, name := range names {
			nodes = append(nodes, model(t, node.Settings{}, name))
		}
		return node.Group(nodes)
	}
	if got := group("m5.large", "t3.medium").MaxPods; got != 17 {
		t.Errorf("m5.large with t3.medium has %d pods, want 17", got)
	}
	sizes := group("c5.xlarge", "c5.large")
	if diff := cmp.Diff(group("c5.large").Capacity.Strings(), sizes.Capacity.Strings()); diff != "" {
		t.Errorf("the first type must not size the group (-want +got):\n%s", diff)
	}
	expectEqual(t, "labels of two types", sizes.Labels, stringMap{node.LabelArch: "amd64", node.LabelOS: "linux"})
	expectEqual(t, "labels of one type", group("c5.large").Labels, stringMap{node.LabelArch: "amd64", node.LabelOS: "linux", node.LabelInstanceType: "c5.large"})
	want := stringMap{"cpu": "1930m", "memory": "14162Mi", "pods": "29", "ephemeral-storage": "17Gi"}
	if diff := cmp.Diff(want, group("g5.xlarge", "r5.large").Allocatable.Strings()); diff != "" {
		t.Errorf("each resource is the least by itself, and one GPU is no GPU (-want +got):\n%s", diff)
	}
	if none := group(); none.MaxPods != 0 || len(none.Capacity) != 0 {
		t.Errorf("an empty group is %v", none)
	}
}
