package node_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func describeMisfit(m *node.Misfit) string {
	if m == nil {
		return "fits"
	}
	return fmt.Sprintf("%d: %s of %s, has %s", m.Pod, &m.Asked, m.Resource, &m.Available)
}

func TestMisfits(t *testing.T) {
	small := pod("1", "1Gi", 1)
	for _, c := range []struct {
		workload    node.Workload
		want, words string
	}{
		{node.Workload{Pods: pods(small, pod("10001m", "1Gi", 1))}, "1: 10001m of cpu, has 10", "10001m of cpu that pod[1] requests"},
		{node.Workload{Pods: pods(pod("1", "1Ti", 0), pod("1", "41Gi", 1), pod("1", "42Gi", 1))}, "2: 42Gi of memory, has 40Gi", "pod[2]"},
		{node.Workload{Pods: pods(withStorage("101Gi", small))}, "0: 101Gi of ephemeral-storage, has 100Gi", "ephemeral-storage"},
		{node.Workload{Pods: pods(withGPUs("8", small))}, "0: 8 of nvidia.com/gpu, has 4", "nvidia.com/gpu"},
		{node.Workload{Pods: pods(node.Pod{Extended: reserve("amd.com/gpu", "1"), Count: 1})}, "0: 1 of amd.com/gpu, has 0", "amd.com/gpu"},
		{
			node.Workload{Pods: pods(pod("8", "1Gi", 1)), DaemonSets: pods(pod("500m", "0", 3)), HeadroomPercent: decimal.NewFromInt(10)},
			"0: 8 of cpu, has 7500m", "pod[0]",
		},
		{node.Workload{Pods: pods(small), DaemonSets: pods(node.Pod{Count: 20})}, "0: 1 of pods, has 0", "no pod slot left"},
		{node.Workload{DaemonSets: pods(node.Pod{Count: 21})}, "-1: 21 of pods, has 20", "fewer pods than the 21"},
		{node.Workload{DaemonSets: pods(pod("0", "21Gi", 1), pod("0", "10Gi", 2))}, "-1: 41Gi of memory, has 40Gi", "daemonset blocks"},
		{node.Workload{DaemonSets: pods(pod("1Pi", "0", node.MaxCount))}, "-1: 9223372036854775807m of cpu, has 10", "daemonset blocks"},
	} {
		p := packer(t, c.workload)
		_, packErr := p.Pack(roundNode())
		for _, err := range []error{packErr, p.Fits(roundNode())} {
			if m, _ := errors.AsType[*node.Misfit](err); describeMisfit(m) != c.want {
				t.Errorf("got %s, want %s", describeMisfit(m), c.want)
			}
			wantError(t, c.want, err, c.words)
		}
	}
	if err := packer(t, node.Workload{Pods: pods(withGPUs("4", pod("10", "40Gi", 1)))}).Fits(roundNode()); err != nil {
		t.Errorf("a pod the size of the node: %v", err)
	}
}

func TestWhyNoneFits(t *testing.T) {
	var nodes []node.Node
	for _, name := range []string{"m5.large", "c5.xlarge", "r5.large"} {
		nodes = append(nodes, model(t, node.Settings{}, name))
	}
	for _, c := range []struct {
		pod      node.Pod
		want     string
		combined bool
	}{
		{pod("3", "1Gi", 1), "fits", false},
		{pod("4", "1Gi", 1), "0: 4 of cpu, has 3920m", false},
		// The r5.large has the most memory, although it fails on CPU first.
		{pod("3", "20Gi", 1), "0: 20Gi of memory, has 14481Mi", false},
		{pod("3", "10Gi", 1), "0: 10Gi of memory, has 6584Mi", true},
	} {
		m, combined := packer(t, node.Workload{Pods: pods(c.pod)}).WhyNoneFits(nodes)
		if describeMisfit(m) != c.want || combined != c.combined {
			t.Errorf("got %s, combined %t; want %s, %t", describeMisfit(m), combined, c.want, c.combined)
		}
	}
	if m, _ := packer(t, node.Workload{Pods: pods(pod("1", "1Gi", 1))}).WhyNoneFits(nil); m != nil {
		t.Errorf("without nodes no pod is at fault, but got %s", describeMisfit(m))
	}
}
