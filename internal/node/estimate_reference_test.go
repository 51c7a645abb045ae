//go:build reference

package node_test

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"testing"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

const mostMedianPercentOnAL = 1.5

// referenceRows returns each row of a CSV file by its column names.
func referenceRows(t *testing.T, name string) []stringMap {
	t.Helper()
	records, err := csv.NewReader(reference.Open(t, name)).ReadAll()
	if err != nil || len(records) < 2 {
		t.Fatalf("%s has %d lines, %v", name, len(records), err)
	}
	return lo.Map(records[1:], func(record []string, _ int) stringMap {
		row := stringMap{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		return row
	})
}

// percentUnder fails the test if the estimate is above the real amount.
func percentUnder(t *testing.T, what string, estimate resource.Quantity, realText string) float64 {
	t.Helper()
	actual := resource.MustParse(realText)
	if estimate.Cmp(actual) > 0 {
		t.Errorf("%s: the estimate of %s is above the real %s", what, &estimate, realText)
	}
	return 100 * float64(actual.Value()-estimate.Value()) / float64(actual.Value())
}

func checkMedian(t *testing.T, what string, under []float64) {
	t.Helper()
	slices.Sort(under)
	n := len(under)
	median := (under[(n-1)/2] + under[n/2]) / 2
	t.Logf("%d %s: under by %.2f%% at least, %.2f%% at the median, %.2f%% at the 95th percentile and %.2f%% at most",
		n, what, under[0], median, under[n*95/100], under[n-1])
	if median > mostMedianPercentOnAL {
		t.Errorf("the median must be at most %.1f%%", mostMedianPercentOnAL)
	}
}

// typeFromLabels stands in for a type that is newer than the built-in catalog,
// with the facts that decide its memory.
func typeFromLabels(labels stringMap) *capacity.InstanceType {
	parts, _ := capacity.ParseName(labels[node.LabelInstanceType])
	it := &capacity.InstanceType{
		Name: labels[node.LabelInstanceType], NameParts: parts,
		Architectures: []capacity.Architecture{lo.Ternary(labels[node.LabelArch] == "arm64", capacity.ARM64, capacity.X8664)},
		VCPUs:         number(labels[node.LabelCPU]), MemoryMiB: number(labels[node.LabelMemory]), CPUManufacturer: labels[node.LabelCPUManufacturer],
		Hypervisor: labels[node.LabelHypervisor], BareMetal: labels[node.LabelHypervisor] == "", Burstable: labels[node.LabelCategory] == "t",
		Network: capacity.Network{DefaultCardInterfaces: 2, IPv4PerInterface: 2},
	}
	if maker := labels[node.LabelGPUManufacturer]; maker != "" {
		it.Accelerators = []capacity.Accelerator{{Type: capacity.GPUAccelerator, Manufacturer: maker}}
	}
	return it
}

func number(text string) int64 { return lo.Must(strconv.ParseInt(cmp.Or(text, "0"), 10, 64)) }

func TestReferenceMeasuredTypes(t *testing.T) {
	catalog, table := capacity.Catalog{Types: allTypes(t)}, karpenterTable(t)
	rows := referenceRows(t, "measured-instance-types.csv")
	var under []float64
	for _, row := range rows {
		it := catalog.Type(row["instance_type"])
		if it == nil {
			it = typeFromLabels(table[row["instance_type"]].Labels)
		}
		compared := false
		for _, family := range node.AMIFamilies.Words {
			// Without a reservation even the smallest types are nodes, and can be compared.
			n, err := measured(node.Settings{AMIFamily: family, KubeReserved: reserve("memory", "0")}).Model(it)
			if err != nil {
				continue
			}
			compared = true
			percent := percentUnder(t, it.Name+" on "+string(family), n.Capacity["memory"], row["memory_total_mib"]+"Mi")
			if family == node.AL2023 {
				under = append(under, percent)
			}
		}
		if !compared {
			t.Errorf("%s is a node under no AMI family", row["instance_type"])
		}
	}
	t.Logf("compared %d types", len(rows))
	checkMedian(t, "types on AL2023", under)
}

func TestReferenceRealNodes(t *testing.T) {
	var under []float64
	for _, row := range referenceRows(t, "real-nodes.csv") {
		s := measured(node.Settings{
			AMIFamily:      lo.Must(node.AMIFamilies.Parse(row["ami_family"])),
			KubeletMaxPods: number(row["kubelet_max_pods"]),
			RootVolumeGiB:  number(row["root_volume_gib"]),
		})
		what := row["instance_type"] + " on " + row["ami_family"]
		free := model(t, s, row["instance_type"]).Allocatable
		percent := percentUnder(t, what, free["memory"], row["allocatable_memory"])
		t.Logf("%s: memory is %.2f%% under", what, percent)
		if s.AMIFamily == node.AL2023 {
			under = append(under, percent)
		}
		if storage := row["allocatable_ephemeral_storage"]; storage != "" {
			t.Logf("%s: storage is %.2f%% under", what, percentUnder(t, what, free["ephemeral-storage"], storage))
		}
	}
	if len(under) == 0 {
		t.Fatal("no real node runs AL2023")
	}
	checkMedian(t, "real AL2023 nodes", under)
}
