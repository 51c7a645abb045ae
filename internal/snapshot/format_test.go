package snapshot_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

// version1Path uses every field of format 1, with made-up figures. Every later
// release must read it whole, so it is never edited.
const version1Path = "testdata/version1.json"

var number = decimal.RequireFromString

type prices = map[string]decimal.Decimal

func version1Text() string { return string(lo.Must(os.ReadFile(version1Path))) }

func september(day int) time.Time { return time.Date(2026, time.September, day, 10, 0, 0, 0, time.UTC) }

func named(name string, t capacity.InstanceType) *capacity.InstanceType {
	t.Name = name
	t.NameParts, _ = capacity.ParseName(name)
	return &t
}

var version1Sources = []snapshot.Source{{Name: "made up", Facts: "every figure in this file", License: "Apache-2.0"}}

func version1Regions() []snapshot.Region {
	full := named("g9.metal", capacity.InstanceType{
		Architectures: []capacity.Architecture{"i386", capacity.X8664}, VCPUs: 96, MemoryMiB: 393216,
		CPUManufacturer: "intel", CPUClockGHz: number("2.5"), Hypervisor: "nitro", BareMetal: true, Burstable: true, Paravirtual: true,
		Features: []capacity.Feature{capacity.EFA, capacity.ENA}, UsageClasses: []string{"on-demand", "spot"}, RootDeviceTypes: []string{"ebs", "instance-store"},
		Accelerators: []capacity.Accelerator{{Type: capacity.GPUAccelerator, Manufacturer: "nvidia", Name: "x1", Count: number("0.125"), MemoryMiB: 2861, NeuronCores: 2}},
		LocalStorage: capacity.LocalDisks{TotalGB: 1800, Type: "ssd", NVMe: true},
		Network:      capacity.Network{BandwidthGbps: number("12.5"), Interfaces: 15, DefaultCardInterfaces: 8, IPv4PerInterface: 50, EFAInterfaces: 1, ENARequired: true},
		EBS:          capacity.EBS{BandwidthMbps: 9500, MaximumBandwidthMbps: 19000, ThroughputMBPerSecond: number("1187.5"), IOPS: 40000, OptimizedByDefault: true},
	})
	regional := named("m9.large", capacity.InstanceType{
		Architectures: []capacity.Architecture{capacity.X8664}, VCPUs: 2, MemoryMiB: 7680,
		Features: []capacity.Feature{capacity.ENA}, UsageClasses: []string{"on-demand", "spot"}, RootDeviceTypes: []string{"ebs"},
	})
	return []snapshot.Region{{
		Catalog: &capacity.Catalog{Region: "cn-north-1"},
		OnDemand: []snapshot.OnDemandTable{{
			Platform: capacity.Linux, Tenancy: capacity.DefaultTenancy, Currency: "CNY",
			RecordedAt: time.Date(2026, time.January, 2, 0, 0, 0, 0, time.UTC), Prices: prices{"m9.large": number("0.7")},
		}},
	}, {
		RecordedAt: september(1),
		Catalog: &capacity.Catalog{
			Region: "us-west-2", Types: []*capacity.InstanceType{full, regional},
			Zones:   []capacity.Zone{{ID: "usw2-az1", Name: "us-west-2b", Type: capacity.OrdinaryZone}, {ID: "usw2-lax1-az1", Name: "us-west-2-lax-1a", Type: "local-zone"}},
			Offered: map[string][]string{"g9.metal": {}, "m9.large": {"usw2-az1", "usw2-lax1-az1"}},
		},
		OnDemand: []snapshot.OnDemandTable{
			{Platform: capacity.Linux, Tenancy: capacity.DefaultTenancy, Currency: "USD", RecordedAt: september(2), Prices: prices{"g9.metal": number("12.3456789012"), "m9.large": number("0.11")}},
			{Platform: capacity.Windows, Tenancy: capacity.DedicatedTenancy, Currency: "USD", RecordedAt: september(3), Prices: prices{"m9.large": number("0.22")}},
		},
		Spot: []snapshot.SpotTable{{
			Platform: capacity.Linux, RecordedAt: september(4), Prices: map[string]prices{"m9.large": {"usw2-az1": number("0.033"), "usw2-lax1-az1": number("0.044")}},
		}},
	}}
}

func decodeAll(file *snapshot.File) ([]snapshot.Region, error) {
	return lo.MapErr(file.Regions(), func(name string, _ int) (snapshot.Region, error) {
		region, err := file.Region(name)
		return lo.FromPtr(region), err
	})
}

func checkFile(t *testing.T, path string, want []snapshot.Region) {
	t.Helper()
	file, err := snapshot.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	got, err := decodeAll(file)
	if diff := cmp.Diff(want, got) + cmp.Diff(version1Sources, file.Sources()); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func saved(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestVersion1OpensWhole(t *testing.T) {
	checkFile(t, version1Path, version1Regions())
	shared, err := lo.Must(snapshot.Open(version1Path)).InstanceTypes()
	if err != nil || len(shared) != 2 || shared[1].MemoryMiB != 8192 {
		t.Errorf("the shared records are %+v, %v; want the second with 8192 MiB", shared, err)
	}
}

func TestSpotTable_keepsEveryPool(t *testing.T) {
	want := capacity.SpotPrices{
		{InstanceType: "a.large", ZoneID: "z1"}: number("1"), {InstanceType: "a.large", ZoneID: "z2"}: number("2"), {InstanceType: "b.large", ZoneID: "z1"}: number("3"),
	}
	if diff := cmp.Diff(want, snapshot.NewSpotTable(capacity.Linux, september(1), want).ByPool()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// The file uses the fields that were added to format 1 for what a launch needs, with made-up figures.
func TestVersion1_factsAboutLaunches(t *testing.T) {
	later := lo.Must(lo.Must(snapshot.Open("testdata/version1_launch.json")).InstanceTypes())[0]
	want := named("m9.large", capacity.InstanceType{
		Architectures: []capacity.Architecture{capacity.X8664}, VCPUs: 4, MemoryMiB: 8192, Features: []capacity.Feature{capacity.NestedVirtualization},
		CPUOptions: capacity.CPUOptions{DefaultCores: 2, DefaultThreadsPerCore: 2, ValidCores: []int64{1, 2}, ValidThreadsPerCore: []int64{2}},
		Network: capacity.Network{IPv6PerInterface: 10, SecondaryInterfaces: 3, BandwidthWeightings: []string{"default", "ebs-1"}, Cards: []capacity.NetworkCard{
			{Interfaces: 4, InterfaceTypes: []string{"efa", "interface"}, DefaultENAQueues: 2, ENAQueues: 16, ENAQueuesPerInterface: 8},
		}},
		EBS: capacity.EBS{NVMeRequired: true, Attachments: 27, SharedAttachments: true, Cards: 2},
	})
	if diff := cmp.Diff(want, later); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	earlier := lo.Must(lo.Must(snapshot.Open(version1Path)).InstanceTypes())[1]
	if !later.Lacks(capacity.ENAExpress) || earlier.Lacks(capacity.ENAExpress) || !earlier.Lacks(capacity.EFA) {
		t.Error("an older snapshot should leave the later features unknown, and no others")
	}
}
