package node_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func taint(key, value, effect string) capacity.Taint {
	return capacity.Taint{Key: key, Value: value, Effect: effect}
}

func TestAutoscalerTags(t *testing.T) {
	got, err := node.AutoscalerTags(
		stringMap{"example.com/Team": " Batch ", "empty": ""},
		[]capacity.Taint{taint("dedicated", "batch", "NO_SCHEDULE"), taint("dedicated", "batch", "NoSchedule"), taint(" spot", "", "prefer no schedule")},
		stringMap{"ephemeral-storage": " 20Gi", "nvidia.com/gpu": "1"},
	)
	if err != nil {
		t.Fatal(err)
	}
	want := stringMap{
		"k8s.io/cluster-autoscaler/node-template/label/example.com/Team":      "Batch",
		"k8s.io/cluster-autoscaler/node-template/label/empty":                 "",
		"k8s.io/cluster-autoscaler/node-template/taint/dedicated":             "batch:NoSchedule",
		"k8s.io/cluster-autoscaler/node-template/taint/spot":                  ":PreferNoSchedule",
		"k8s.io/cluster-autoscaler/node-template/resources/ephemeral-storage": "20Gi",
		"k8s.io/cluster-autoscaler/node-template/resources/nvidia.com/gpu":    "1",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got, err := node.AutoscalerTags(nil, nil, nil); err != nil || got == nil || len(got) != 0 {
		t.Errorf("nothing gave %v, %v; want an empty map", got, err)
	}
}

func TestAutoscalerTagsRefuse(t *testing.T) {
	for _, c := range []struct {
		labels, resources stringMap
		taints            []capacity.Taint
		words             string
	}{
		{labels: stringMap{" ": "x"}, words: "a label has an empty key"},
		{labels: stringMap{"a": "1", "a  ": "2"}, words: `label "a" is given as both "1" and "2"`},
		{labels: stringMap{strings.Repeat("k", 83): "x"}, words: "too long"},
		{labels: stringMap{"a": strings.Repeat("v", 257)}, words: "too long"},
		{resources: stringMap{"": "1"}, words: "a resource has an empty key"},
		{resources: stringMap{"memory": "8GB"}, words: `resource "memory": "8GB" is not a Kubernetes quantity`},
		{taints: []capacity.Taint{taint("", "x", "NoSchedule")}, words: "a taint has an empty key"},
		{taints: []capacity.Taint{taint("a", "x", "Never")}, words: "NoSchedule, NoExecute, PreferNoSchedule"},
		{taints: []capacity.Taint{taint("a", "x", "NoSchedule"), taint("a", "y", "NoSchedule")}, words: "only one"},
		{taints: []capacity.Taint{taint("a", "x", "NoSchedule"), taint("a", "x", "NoExecute")}, words: "only one"},
	} {
		_, err := node.AutoscalerTags(c.labels, c.taints, c.resources)
		wantError(t, "tags", err, c.words)
	}
}

func TestEveryNodeFitsInTags(t *testing.T) {
	for _, it := range allTypes(t) {
		n := model(t, node.Settings{AMIFamily: node.Custom}, it.Name)
		tags, err := node.AutoscalerTags(n.Labels, nil, n.Allocatable.Strings())
		if want := len(n.Labels) + len(n.Allocatable); err != nil || len(tags) != want {
			t.Fatalf("%s: got %d tags, %v; want %d", it.Name, len(tags), err, want)
		}
	}
}
