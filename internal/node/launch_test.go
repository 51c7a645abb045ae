package node_test

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func TestNodeHasTheCPUsThatItIsLaunchedWith(t *testing.T) {
	known := capacity.CPUOptions{DefaultCores: 8, DefaultThreadsPerCore: 2}
	for about, c := range map[string]struct {
		launch   capacity.LaunchSettings
		defaults capacity.CPUOptions
		want     string
	}{
		"no options":                {defaults: known, want: "15890m"},
		"cores and threads":         {capacity.LaunchSettings{CoreCount: 8, ThreadsPerCore: 1}, known, "7910m"},
		"threads":                   {capacity.LaunchSettings{ThreadsPerCore: 1}, known, "7910m"},
		"cores":                     {capacity.LaunchSettings{CoreCount: 2}, known, "3920m"},
		"more than the type has":    {capacity.LaunchSettings{CoreCount: 48}, known, "15890m"},
		"cores, defaults unknown":   {launch: capacity.LaunchSettings{CoreCount: 2}, want: "1930m"},
		"threads, defaults unknown": {launch: capacity.LaunchSettings{ThreadsPerCore: 1}, want: "7910m"},
	} {
		it := typeNamed(t, "c5.4xlarge")
		it.CPUOptions = c.defaults
		n, err := node.Settings{Launch: &c.launch}.Model(it)
		if got := n.Allocatable.Strings()["cpu"]; err != nil || got != c.want {
			t.Errorf("%s: got %s, %v, want %s", about, got, err, c.want)
		}
	}
}

func TestLiveNodeGroupHasOnlyTheEFAsOfItsTemplate(t *testing.T) {
	const tag = "k8s.io/cluster-autoscaler/node-template/resources/"
	with := func(interfaces ...capacity.NetworkInterface) *capacity.TemplateVersion {
		return &capacity.TemplateVersion{Launch: capacity.LaunchSettings{Interfaces: interfaces}}
	}
	for about, c := range map[string]struct {
		template   *capacity.TemplateVersion
		efas, pods string
	}{
		"no template":     {nil, "", "100"},
		"plain interface": {with(capacity.NetworkInterface{}), "", "100"},
		"two of 32":       {with(capacity.NetworkInterface{Type: "efa"}, capacity.NetworkInterface{Card: 1, Type: "efa-only"}), "2", "100"},
		"default card":    {with(capacity.NetworkInterface{}, capacity.NetworkInterface{Device: 1, Type: "efa-only"}), "1", "51"},
	} {
		tags := node.DescribeGroup(capacity.NodeGroup{InstanceTypes: []string{"p5.48xlarge"}}, c.template, smallRegion(t), node.Settings{}).AutoscalerTags
		expectEqual(t, about, []string{tags[tag+node.ResourceEFA], tags[tag+node.ResourcePods]}, []string{c.efas, c.pods})
	}
}
