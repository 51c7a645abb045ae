package node_test

import (
	"slices"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func TestFamiliesThatRunAType(t *testing.T) {
	linux := []node.AMIFamily{node.AL2023, node.AL2, node.Bottlerocket, node.Custom}
	for name, want := range map[string][]node.AMIFamily{
		"m5.large":     node.AMIFamilies.Words,
		"inf1.xlarge":  node.AMIFamilies.Words,
		"m6g.large":    linux,
		"a1.large":     {node.AL2, node.Bottlerocket, node.Custom},
		"g5g.xlarge":   {node.AL2023, node.Bottlerocket, node.Custom},
		"mac1.metal":   {node.Custom},
		"mac-m4.metal": {node.Custom},
	} {
		for _, family := range node.AMIFamilies.Words {
			_, err := node.Settings{AMIFamily: family}.Model(typeNamed(t, name))
			if !slices.Contains(want, family) {
				wantError(t, name+" on "+string(family), err, "ami_family")
			} else if err != nil {
				t.Errorf("%s on %s: %v", name, family, err)
			}
		}
	}
}

func TestCustomRunsEveryType(t *testing.T) {
	for _, it := range allTypes(t) {
		if _, err := (node.Settings{AMIFamily: node.Custom}).Model(it); err != nil {
			t.Errorf("%s %v", it.Name, err)
		}
	}
}

func TestEKSAMIType(t *testing.T) {
	for _, c := range []struct {
		family node.AMIFamily
		names  []string
		want   string
	}{
		{"", []string{"m5.large", "c6a.large"}, "AL2023_x86_64_STANDARD"},
		{node.AL2023, []string{"m6g.large"}, "AL2023_ARM_64_STANDARD"},
		{node.AL2023, []string{"g5.xlarge", "g6f.large"}, "AL2023_x86_64_NVIDIA"},
		{node.AL2023, []string{"g5g.xlarge"}, "AL2023_ARM_64_NVIDIA"},
		{node.AL2023, []string{"inf2.xlarge", "trn1.2xlarge"}, "AL2023_x86_64_NEURON"},
		{node.AL2, []string{"g5.xlarge", "inf2.xlarge"}, "AL2_x86_64_GPU"},
		{node.Bottlerocket, []string{"m5.large", "inf2.xlarge"}, "BOTTLEROCKET_x86_64"},
		{node.Custom, []string{"m5.large", "g4ad.xlarge"}, "CUSTOM"},
		{node.AL2023, []string{"m5.large", "m6g.large"}, ""},
		{node.AL2023, []string{"m5.large", "g5.xlarge"}, ""},
		{node.AL2023, []string{"g5.xlarge", "inf2.xlarge"}, ""},
		{node.AL2023, []string{"g4ad.xlarge"}, ""},
		{node.AL2023, []string{"dl2q.24xlarge"}, ""},
		{node.AL2023, []string{"m6g.large", "a1.large"}, ""},
		{node.AL2023, nil, ""},
		{node.Windows, []string{"m5.large"}, ""},
		{node.Custom, []string{"m5.large", "m6g.large"}, ""},
		{node.Custom, []string{"mac1.metal"}, ""},
	} {
		types := lo.Map(c.names, func(name string, _ int) *capacity.InstanceType { return typeNamed(t, name) })
		if got := node.EKSAMIType(c.family, types); got != c.want {
			t.Errorf("%s %v: got %q, want %q", c.family, c.names, got, c.want)
		}
	}
}

func TestEKSAMITypesAreKnownToEKS(t *testing.T) {
	known := ekstypes.AMITypes("").Values()
	for _, family := range node.AMIFamilies.Words {
		for _, it := range allTypes(t) {
			got := node.EKSAMIType(family, []*capacity.InstanceType{it})
			if got != "" && (!slices.Contains(known, ekstypes.AMITypes(got)) || node.FamilyOfAMIType(got) != family) {
				t.Fatalf("%s on %s: %s is not an AMI type of that family", it.Name, family, got)
			}
		}
	}
}

func TestFamilyOfAMIType(t *testing.T) {
	for amiType, want := range map[string]node.AMIFamily{
		"AL2_x86_64_GPU":                  node.AL2,
		"AL2023_ARM_64_STANDARD":          node.AL2023,
		"BOTTLEROCKET_x86_64_NVIDIA_FIPS": node.Bottlerocket,
		"WINDOWS_CORE_2022_x86_64":        node.Windows,
		"CUSTOM":                          node.Custom,
		"AL2099_x86_64":                   node.Custom,
		"":                                node.Custom,
	} {
		if got := node.FamilyOfAMIType(amiType); got != want {
			t.Errorf("%q: got %s, want %s", amiType, got, want)
		}
	}
}

func TestDataDeviceAndOS(t *testing.T) {
	for family, want := range map[node.AMIFamily][2]string{
		"":                {"/dev/xvda", "linux"},
		node.AL2:          {"/dev/xvda", "linux"},
		node.Bottlerocket: {"/dev/xvdb", "linux"},
		node.Windows:      {"/dev/sda1", "windows"},
		node.Custom:       {"", "linux"},
	} {
		labels := model(t, node.Settings{AMIFamily: family}, "m5.large").Labels
		if got := [2]string{family.DataDevice(), labels[node.LabelOS]}; got != want {
			t.Errorf("%q: got %q, want %q", family, got, want)
		}
	}
}
