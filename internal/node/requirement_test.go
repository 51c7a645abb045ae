package node_test

import (
	"strings"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func TestRequirementMatches(t *testing.T) {
	// Each operator is tried with the value 8 on these labels, in this order.
	cases := []stringMap{{node.LabelCPU: "4"}, {node.LabelCPU: "8"}, {node.LabelCPU: "16"}, {node.LabelCPU: "many"}, {}}
	for op, want := range map[node.Operator][5]bool{
		node.In:           {false, true, false, false, false},
		node.NotIn:        {true, false, true, true, true},
		node.Exists:       {true, true, true, true, false},
		node.DoesNotExist: {false, false, false, false, true},
		node.Gt:           {false, false, true, false, false},
		node.Gte:          {false, true, true, false, false},
		node.Lt:           {true, false, false, false, false},
		node.Lte:          {true, true, false, false, false},
	} {
		values := []string{"8"}
		if op == node.Exists || op == node.DoesNotExist {
			values = nil
		}
		r, err := node.NewRequirement(node.LabelCPU, op, values, 0)
		if err != nil {
			t.Fatal(err)
		}
		for i, labels := range cases {
			if got := r.Matches(labels); got != want[i] {
				t.Errorf("%s on %v: got %t", r, labels, got)
			}
		}
	}
}

func TestRequirementValuesAsTyped(t *testing.T) {
	for _, c := range []struct {
		key    string
		values []string
		want   string
	}{
		{node.LabelArch, []string{"X86_64", " aarch64", "amd64"}, "[amd64, arm64]"},
		{node.LabelCapacityType, []string{"ON_DEMAND", "Spot"}, "[on-demand, spot]"},
		{node.LabelGPUName, []string{"Radeon Pro V520"}, "[radeon-pro-v520]"},
		{node.LabelInstanceType, []string{" M5.Large "}, "[m5.large]"},
		{node.LabelCPU, []string{" 04 "}, "[4]"},
		{node.LabelFlex, []string{"True"}, "[true]"},
		{node.LabelHypervisor, []string{"Nitro", ""}, `[nitro, ""]`},
	} {
		r, err := node.NewRequirement(c.key, node.In, c.values, 1)
		if want := c.key + " In " + c.want; err != nil || r.String() != want || r.MinValues != 1 {
			t.Errorf("got %s, %v; want %s", r, err, want)
		}
	}
	if r, err := node.NewRequirement(node.LabelFamily, node.Exists, nil, 50); err != nil || r.String() != node.LabelFamily+" Exists" {
		t.Errorf("got %s, %v", r, err)
	}
}

func TestRequirementRefuses(t *testing.T) {
	for _, c := range []struct {
		key       string
		op        node.Operator
		values    string
		minValues int
		words     string
	}{
		{"team", node.In, "a", 0, "not a well-known label"},
		{node.LabelCPU, "Equals", "4", 0, "not an operator"},
		{node.LabelFamily, node.In, "", 0, "at least one"},
		{node.LabelFamily, node.NotIn, "", 0, "at least one"},
		{node.LabelFamily, node.Exists, "m5", 0, "takes no values"},
		{node.LabelCPU, node.Gt, "", 0, "exactly one"},
		{node.LabelCPU, node.Lt, "2 4", 0, "exactly one"},
		{node.LabelCPU, node.Gte, "-1", 0, "whole number"},
		{node.LabelCPU, node.Lte, "1.5", 0, "whole number"},
		{node.LabelMemory, node.In, "16Gi", 0, "without a unit"},
		{node.LabelSize, node.Gt, "2", 0, "compares numbers"},
		{node.LabelArch, node.NotIn, "arm", 0, "amd64, arm64"},
		{node.LabelHypervisor, node.In, "kvm", 0, "nitro, xen"},
		{node.LabelCapacityType, node.In, "cheap", 0, "on-demand, spot, reserved"},
		{node.LabelInstanceType, node.NotIn, "t3.*", 0, "excluded_instance_types"},
		{node.LabelCategory, node.NotIn, "c,m", 0, "comma"},
		{node.LabelCategory, node.NotIn, "_", 0, "empty"},
		{node.LabelFamily, node.In, "m5 M5", 2, "lists only 1"},
		{node.LabelFamily, node.Exists, "", 51, "from 1 to 50"},
		{node.LabelFamily, node.Exists, "", -1, "from 1 to 50"},
		{node.LabelFamily, node.DoesNotExist, "", 1, "cannot be met"},
	} {
		_, err := node.NewRequirement(c.key, c.op, strings.Fields(c.values), c.minValues)
		wantError(t, c.key+" "+string(c.op)+" "+c.values, err, c.words)
	}
}

func TestOperatorSpellings(t *testing.T) {
	for text, want := range map[string]node.Operator{"in": node.In, "NOT_IN": node.NotIn, "not in": node.NotIn, "doesnotexist": node.DoesNotExist, " GTE": node.Gte} {
		if got, err := node.Operators.Parse(text); err != nil || got != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
