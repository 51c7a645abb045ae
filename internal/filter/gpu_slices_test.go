package filter_test

import (
	"testing"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

func TestSlicesOfAGPUComeInOnlyWhenAskedFor(t *testing.T) {
	const whole, sliced = "g6.xlarge !g6f.xlarge !gr6f.4xlarge", "g6f.xlarge"
	requiring := func(key string, operator node.Operator, value string) query.Types {
		return query.Types{Requirements: query.Requirements{lo.Must(node.NewRequirement(key, operator, []string{value}, 0))}}
	}
	pods := node.Workload{Pods: []node.Pod{{Count: 1, Extended: node.Resources{node.ResourceNVIDIAGPU: resource.MustParse("1")}}}}
	cases := map[string]lo.Tuple2[query.Types, string]{
		"a pod":                   lo.T2(query.Types{Kubernetes: &query.Kubernetes{Workload: pods, Packer: lo.Must(node.NewPacker(pods))}}, whole),
		"a requirement on a name": lo.T2(requiring(node.LabelGPUName, node.In, "l4"), whole),
		"a required family":       lo.T2(requiring(node.LabelFamily, node.In, "g6f"), sliced),
		"a required count of 0":   lo.T2(requiring(node.LabelGPUCount, node.In, "0"), sliced),
		"like a slice":            lo.T2(query.Types{Like: "g6f.xlarge"}, sliced),
	}
	for filters, want := range map[string]string{
		"min_gpus=1": whole, "accelerated=required": whole, "accelerated=included": whole, "accelerator_names=l4": whole, "categories=g": whole,
		"min_gpu_memory_gib=2": whole, "accelerated=required max_gpus=1": whole, "accelerated=required allowed_instance_types=g*": whole,
		"allowed_instance_types=g6f.*": sliced, "min_gpus=0.125": sliced, "min_accelerators=0.1": sliced, "categories=g max_gpus=0.5": sliced,
	} {
		cases[filters] = lo.T2(query.Types{Filters: filtersOf(filters)}, want)
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { expectListed(t, c.A, virginiaSite(t), c.B) })
	}
	t.Run("a deployed slice", func(t *testing.T) {
		site := virginiaSite(t)
		site.Deployed = &capacity.Deployed{InstanceTypes: []string{"g6f.large"}}
		criteria := lo.Must(resolve.Offerings(&query.Offerings{Keep: &query.Keep{Kind: capacity.TypeListKind, Adopt: true}}, site))
		if names := capacity.Names(lo.Must(filter.Types(criteria)).Types); !lo.Every(names, []string{"g6f.large", "g6f.xlarge"}) {
			t.Errorf("got %v", names)
		}
	})
}
