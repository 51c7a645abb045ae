package node_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func TestNodeGroupLabels(t *testing.T) {
	const eks = "eks.amazonaws.com/"
	for _, c := range []struct {
		about    string
		group    capacity.NodeGroup
		template *capacity.TemplateVersion
		want     stringMap
	}{
		{"no template", capacity.NodeGroup{CapacityType: "SPOT", ReleaseVersion: "1.33.0-20260101"}, nil, stringMap{eks + "capacityType": "SPOT"}},
		{"custom image", capacity.NodeGroup{ReleaseVersion: "ami-1"}, nil, stringMap{eks + "nodegroup-image": "ami-1"}},
		{
			"numbered version",
			capacity.NodeGroup{Template: capacity.TemplateRef{ID: "lt-1", Version: "3"}},
			&capacity.TemplateVersion{TemplateID: "lt-1", ImageID: "ami-2"},
			stringMap{eks + "sourceLaunchTemplateId": "lt-1", eks + "sourceLaunchTemplateVersion": "3", eks + "nodegroup-image": "ami-2"},
		},
		{
			"version and image by alias",
			capacity.NodeGroup{Template: capacity.TemplateRef{Name: "web", Version: "$Latest"}},
			&capacity.TemplateVersion{TemplateID: "lt-1", ImageID: "resolve:ssm:/image"},
			stringMap{eks + "sourceLaunchTemplateId": "lt-1"},
		},
	} {
		c.group.Name, c.group.Labels = "web", stringMap{"team": ""}
		c.want[eks+"nodegroup"], c.want["team"] = "web", ""
		if diff := cmp.Diff(c.want, node.NodeGroupLabels(c.group, c.template)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.about, diff)
		}
		if len(c.group.Labels) != 1 {
			t.Errorf("%s: the group's shared labels became %v", c.about, c.group.Labels)
		}
	}
}

func TestNodeGroupTaints(t *testing.T) {
	g := capacity.NodeGroup{Taints: []capacity.Taint{taint("b", "", "NO_SCHEDULE"), taint("a", "1", "SOMETHING_NEW"), taint("a", "1", "NO_EXECUTE")}}
	want := []capacity.Taint{taint("a", "1", "NoExecute"), taint("a", "1", "SOMETHING_NEW"), taint("b", "", "NoSchedule")}
	if diff := cmp.Diff(want, node.NodeGroupTaints(g)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if g.Taints[0] != taint("b", "", "NO_SCHEDULE") {
		t.Errorf("the group's shared taints became %v", g.Taints)
	}
}
