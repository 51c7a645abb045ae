package node_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func TestLabels(t *testing.T) {
	want := stringMap{
		"kubernetes.io/arch":               "amd64",
		"kubernetes.io/os":                 "linux",
		"node.kubernetes.io/instance-type": "g5.12xlarge",
		"karpenter.k8s.aws/nitro-sandbox":  "true",
	}
	for name, value := range (stringMap{
		"family": "g5", "size": "12xlarge", "category": "g", "generation": "5", "capability-flex": "false",
		"cpu": "48", "cpu-manufacturer": "amd", "cpu-sustained-clock-speed-mhz": "3300", "memory": "196608",
		"hypervisor": "nitro", "encryption-in-transit-supported": "true", "local-nvme": "3800",
		"ebs-bandwidth": "16000", "network-bandwidth": "40000",
		"gpu-name": "a10g", "gpu-manufacturer": "nvidia", "gpu-count": "4", "gpu-memory": "22888",
	}) {
		want["karpenter.k8s.aws/instance-"+name] = value
	}
	if diff := cmp.Diff(want, node.Labels(typeNamed(t, "g5.12xlarge"), "linux")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLabelsOfOddTypes(t *testing.T) {
	const absent = "(absent)"
	for _, c := range [][3]string{
		{"g6f.2xlarge", node.LabelGPUCount, "0"},
		{"g6f.2xlarge", node.LabelGPUMemory, "5722"},
		{"inf2.24xlarge", node.LabelAcceleratorCount, "6"},
		{"inf2.24xlarge", node.LabelGPUCount, absent},
		{"f2.12xlarge", node.LabelAcceleratorCount, absent},
		{"m5.metal", node.LabelHypervisor, ""},
		{"m7i-flex.large", node.LabelFlex, "true"},
		{"t1.micro", node.LabelCPUClock, absent},
		{"c3.large", node.LabelLocalNVMe, absent},
		{"c3.xlarge", node.LabelEBSBandwidth, absent},
		{"mac2.metal", node.LabelArch, absent},
		{"mac2.metal", node.LabelOS, absent},
		{"mac-m4.metal", node.LabelGeneration, absent},
	} {
		if got := lo.ValueOr(node.Labels(typeNamed(t, c[0]), "linux"), c[1], absent); got != c[2] {
			t.Errorf("%s: %s is %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

// A label that a requirement refuses, or respells, could never be selected.
func TestEveryLabelCanBeRequired(t *testing.T) {
	for _, it := range allTypes(t) {
		labels := node.Labels(it, "linux")
		for key, value := range labels {
			r, err := node.NewRequirement(key, node.In, []string{" " + strings.ToUpper(value)}, 0)
			if err != nil || !r.Matches(labels) || node.IsOfferingLabel(key) {
				t.Fatalf("%s: %s = %q: got %v, %v", it.Name, key, value, r, err)
			}
		}
	}
}

func TestOfferingLabels(t *testing.T) {
	spot := &capacity.Offering{Zone: capacity.Zone{ID: "use1-az1", Name: "us-east-1a"}, CapacityType: capacity.Spot}
	want := stringMap{
		"topology.kubernetes.io/zone": "us-east-1a", "topology.k8s.aws/zone-id": "use1-az1",
		"topology.kubernetes.io/region": "us-east-1", "karpenter.sh/capacity-type": "spot",
		"karpenter.k8s.aws/instance-tenancy": "dedicated",
	}
	if diff := cmp.Diff(want, node.OfferingLabels(spot, "us-east-1", capacity.DedicatedTenancy)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for kind, want := range map[capacity.ReservationType][3]string{
		capacity.DefaultReservation:       {"cr-1", "default", "false"},
		capacity.CapacityBlock:            {"cr-1", "capacity-block", "false"},
		capacity.InterruptibleReservation: {"cr-1", "default", "true"},
	} {
		o := &capacity.Offering{Zone: capacity.Zone{ID: "use1-az1"}, CapacityType: capacity.Reserved, Reservation: &capacity.Reservation{ID: "cr-1", Type: kind}}
		labels := node.OfferingLabels(o, "us-east-1", capacity.DefaultTenancy)
		if got := [3]string{labels[node.LabelReservationID], labels[node.LabelReservationType], labels[node.LabelReservationInterruptible]}; got != want {
			t.Errorf("%s: got %q, want %q", kind, got, want)
		}
		for key := range labels {
			if !node.IsOfferingLabel(key) || key == node.LabelZone {
				t.Errorf("%s: unexpected label %s", kind, key)
			}
		}
	}
}

func TestIsAcceleratorLabel(t *testing.T) {
	for key, want := range map[string]bool{node.LabelGPUMemory: true, node.LabelAcceleratorName: true, node.LabelCPU: false, node.LabelZone: false} {
		if got := node.IsAcceleratorLabel(key); got != want {
			t.Errorf("%s: got %t", key, got)
		}
	}
}

func TestParseLabelKey(t *testing.T) {
	for text, want := range (stringMap{
		"  Kubernetes.io/Arch  ":         node.LabelArch,
		"karpenter.sh/capacity_type":     node.LabelCapacityType,
		"beta.kubernetes.io/os":          node.LabelOS,
		"karpenter.k8s.aws/instance-cpu": node.LabelCPU,
	}) {
		if got, err := node.ParseLabelKey(text); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %s", text, got, err, want)
		}
	}
	for text, words := range (stringMap{
		"karpenter.k8s.aws/instance-famliy":   "did you mean " + node.LabelFamily + "?",
		"instance-cpu":                        "did you mean " + node.LabelCPU + "?",
		"eks.amazonaws.com/instance-categroy": "did you mean " + node.LabelCategory + "?",
		"kubernetes.io/acrh":                  "did you mean " + node.LabelArch + "?",
		"kubernetes.io/architecture":          "did you mean " + node.LabelArch + "?",
		"karpenter.k8s.aws/family":            "did you mean " + node.LabelFamily + "?",
		"karpenter.k8s.aws/instance-gen":      "did you mean ",
		"eks.amazonaws.com/instance-pods":     "min_pods",
		"eks.amazonaws.com/capacityType":      "did you mean " + node.LabelCapacityType + "?",
		"zone":                                "did you mean " + node.LabelZone + "?",
		"":                                    "is not a well-known label",
		"node.kubernetes.io/windows-build":    "cannot compute",
		"karpenter.k8s.aws/instance-pods":     "min_pods",
	}) {
		_, err := node.ParseLabelKey(text)
		wantError(t, text, err, words)
	}
}

func TestAutoModeKeysAreKarpenters(t *testing.T) {
	for key := range model(t, node.Settings{}, "g5.xlarge").Labels {
		autoMode := strings.Replace(key, "karpenter.k8s.aws/instance-", "eks.amazonaws.com/instance-", 1)
		if got, err := node.ParseLabelKey(autoMode); err != nil || got != key {
			t.Errorf("%s: got %q, %v; want %s", autoMode, got, err, key)
		}
	}
}

func TestOwnLabelsAreToBeLeftOut(t *testing.T) {
	for _, key := range []string{
		"team", "role", "tier", "env", "gpu", "workload-type", "example.com/pool", "node-role.kubernetes.io/worker", "eks.amazonaws.com/nodegroup",
	} {
		_, err := node.ParseLabelKey(key)
		wantError(t, key, err, "is not about instance types, so leave it out")
	}
}
