package node_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func TestParseExtended(t *testing.T) {
	if name, q, err := node.ParseExtended(" NVIDIA.com/GPU ", "2000m"); err != nil || name != node.ResourceNVIDIAGPU || q.Value() != 2 {
		t.Errorf("got %s of %q, %v", &q, name, err)
	}
	for _, c := range []struct{ key, value, words string }{
		{"gpu", "1", "nvidia.com/gpu, amd.com/gpu"},
		{"hugepages-2Mi", "512", "add a unit"},
		{"cpu", "1", "is not one of"},
		{"nvidia.com/gpu", "0.5", "not a whole number"},
		{"nvidia.com/gpu", "-1", "negative"},
		{"nvidia.com/gpu", "one", "not a Kubernetes quantity"},
	} {
		_, _, err := node.ParseExtended(c.key, c.value)
		wantError(t, c.key+" = "+c.value, err, c.words)
	}
}

func TestAsksForAccelerator(t *testing.T) {
	for _, c := range []struct {
		resource, amount string
		count            int64
		want             bool
	}{
		{node.ResourceNVIDIAGPU, "1", 1, true},
		{node.ResourceNeuronCore, "2", 1, true},
		{node.ResourceNVIDIAGPU, "0", 1, false},
		{node.ResourceNVIDIAGPU, "1", 0, false},
		{node.ResourceEFA, "1", 1, false},
	} {
		w := node.Workload{Pods: pods(pod("1", "1Gi", 1), node.Pod{Extended: reserve(c.resource, c.amount), Count: c.count})}
		if got := w.AsksForAccelerator(); got != c.want {
			t.Errorf("%d pods with %s of %s: got %t", c.count, c.amount, c.resource, got)
		}
	}
}

func TestAfterDaemonSets(t *testing.T) {
	w := node.Workload{DaemonSets: pods(pod("300m", "512Mi", 4), withStorage("1Gi", node.Pod{Count: 1})), HeadroomPercent: percent("50").Decimal}
	n := model(t, node.Settings{}, "m5.large")
	left, err := packer(t, w).AfterDaemonSets(n)
	if err != nil {
		t.Fatal(err)
	}
	want := stringMap{"cpu": "730m", "memory": "4855Mi", "ephemeral-storage": "16Gi", "pods": "24"}
	if diff := cmp.Diff(want, left.Allocatable.Strings()); diff != "" || left.MaxPods != 24 {
		t.Errorf("%d pods are left, want 24, with (-want +got):\n%s", left.MaxPods, diff)
	}
	if diff := cmp.Diff(model(t, node.Settings{}, "m5.large"), n); diff != "" {
		t.Errorf("the node itself changed:\n%s", diff)
	}
	_, err = packer(t, w).AfterDaemonSets(model(t, node.Settings{}, "c6g.medium"))
	wantError(t, "c6g.medium", err, "1200m of cpu that the daemonset blocks request")
}
