//go:build reference

package node_test

import (
	"bufio"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

const leastCompared = 1150

// referenceModel uses AL2023's defaults. Karpenter's table also lists a1, which
// AL2023 cannot run; AL2 can, and has the same formulas.
func referenceModel(t *testing.T, it *capacity.InstanceType) node.Node {
	t.Helper()
	switch {
	case it.Family == "a1":
		return model(t, node.Settings{AMIFamily: node.AL2}, it.Name)
	case it.Category == "mac":
		return model(t, node.Settings{AMIFamily: node.Custom}, it.Name)
	}
	return model(t, node.Settings{}, it.Name)
}

// otherFigure lists, by label, the types for which the built-in catalog and
// Karpenter's table were given different figures by their sources.
var otherFigure = map[string][]string{
	node.LabelEBSBandwidth: {
		"c8gn.48xlarge", "c8gn.metal-48xl", "m8gn.48xlarge", "m8gn.metal-48xl", "r8gn.48xlarge", "r8gn.metal-48xl",
	},
	node.LabelNetworkBandwidth: {
		"c3.8xlarge", "i7i.12xlarge", "i8g.metal-48xl", "i8ge.48xlarge", "i8ge.metal-48xl", "p6-b200.48xlarge", "r3.8xlarge",
	},
}

// deliberateDifferences removes from both sides what is meant to differ.
func deliberateDifferences(t *testing.T, it *capacity.InstanceType, want, got map[string]string) {
	t.Helper()
	// Karpenter's table has this label for no type.
	delete(got, node.LabelNitroSandbox)
	if it.CPUClockGHz.IsZero() && want[node.LabelCPUClock] == "0" {
		delete(want, node.LabelCPUClock)
	}
	// Karpenter's static list of bandwidths skips most types that have no ENA.
	if _, listed := want[node.LabelNetworkBandwidth]; !listed && !it.Has(capacity.ENA) {
		delete(got, node.LabelNetworkBandwidth)
	}
	for key, names := range otherFigure {
		if !slices.Contains(names, it.Name) {
			continue
		}
		if got[key] == "" || got[key] == want[key] {
			t.Errorf("%s: %s is %q, and should leave the list of exceptions", it.Name, key, got[key])
		}
		delete(got, key)
		delete(want, key)
	}
}

func karpenterTable(t *testing.T) (table map[string]struct{ Labels, Resources map[string]string }) {
	t.Helper()
	if err := json.NewDecoder(reference.Open(t, "karpenter-labels-and-allocatable.json.gz")).Decode(&table); err != nil {
		t.Fatal(err)
	}
	return table
}

func TestReferenceLabelsAndAllocatable(t *testing.T) {
	table := karpenterTable(t)
	compared := 0
	for _, it := range allTypes(t) {
		want, ok := table[it.Name]
		if !ok {
			continue
		}
		compared++
		got := referenceModel(t, it)
		// No API gives the number of branch interfaces.
		delete(want.Resources, "vpc.amazonaws.com/pod-eni")
		if diff := cmp.Diff(want.Resources, got.Allocatable.Strings()); diff != "" {
			t.Errorf("%s: allocatable (-Karpenter +ours):\n%s", it.Name, diff)
		}
		deliberateDifferences(t, it, want.Labels, got.Labels)
		if diff := cmp.Diff(want.Labels, got.Labels); diff != "" {
			t.Errorf("%s: labels (-Karpenter +ours):\n%s", it.Name, diff)
		}
	}
	checkCompared(t, compared)
}

func TestReferenceMaxPods(t *testing.T) {
	table := map[string]string{}
	lines := bufio.NewScanner(reference.Open(t, "eni-max-pods.txt"))
	for lines.Scan() {
		if name, pods, ok := strings.Cut(lines.Text(), " "); ok && !strings.HasPrefix(name, "#") {
			table[name] = pods
		}
	}
	if err := lines.Err(); err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, it := range allTypes(t) {
		want, ok := table[it.Name]
		if !ok {
			continue
		}
		compared++
		if got := referenceModel(t, it).MaxPods; strconv.FormatInt(got, 10) != want {
			t.Errorf("%s has %d pods; the VPC CNI's table says %s", it.Name, got, want)
		}
	}
	checkCompared(t, compared)
}

func checkCompared(t *testing.T, compared int) {
	t.Helper()
	t.Logf("compared %d of %d types", compared, len(allTypes(t)))
	if compared < leastCompared {
		t.Errorf("want at least %d types compared", leastCompared)
	}
}
