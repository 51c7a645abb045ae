package filter_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

var recordedVirginia = sync.OnceValues(func() (*snapshot.Region, error) {
	file, err := snapshot.BuiltIn()
	if err != nil {
		return nil, err
	}
	return file.Region("us-east-1")
})

func virginiaSite(t *testing.T) resolve.Facts {
	t.Helper()
	region, err := recordedVirginia()
	if err != nil {
		t.Fatal(err)
	}
	return resolve.Facts{Catalog: region.Catalog}
}

// filtersOf reads "min_vcpus=4 categories=c,m".
func filtersOf(text string) map[string]query.Setting {
	return lo.SliceToMap(strings.Fields(text), func(setting string) (string, query.Setting) {
		name, value, _ := strings.Cut(setting, "=")
		if strings.HasPrefix(name, "min_") || strings.HasPrefix(name, "max_") {
			return name, query.Setting{Number: decimal.RequireFromString(value)}
		}
		return name, query.Setting{Words: strings.Split(value, ",")}
	})
}

func listTypes(q query.Types, facts resolve.Facts) (*choose.TypeList, error) {
	criteria, err := resolve.Types(&q, facts)
	if err != nil {
		return nil, err
	}
	shortlist, err := filter.Types(criteria)
	if err != nil {
		return nil, err
	}
	return choose.Types(choose.NewInput(criteria, shortlist, nil, nil, nil))
}

// expectListed checks names that must be listed, and names after a "!" that must not.
func expectListed(t *testing.T, criteria query.Types, site resolve.Facts, expected string) {
	t.Helper()
	list, err := listTypes(criteria, site)
	if err != nil {
		t.Fatal(err)
	}
	for _, word := range strings.Fields(expected) {
		name, unwanted := strings.CutPrefix(word, "!")
		if site.Catalog.Type(name) == nil {
			t.Fatalf("%s is not in the catalog, so the test would prove nothing", name)
		}
		if slices.Contains(list.Names(), name) == unwanted {
			t.Errorf("want %s", word)
		}
	}
}

var filterCases = map[string]string{
	"": "m5.large c5.large m7i-flex.large r4.large !m6g.large !t3.micro !m5.metal !g5.xlarge !inf1.xlarge !f1.2xlarge !vt1.3xlarge !c4.large !mac1.metal",

	"min_vcpus=4 max_vcpus=4":                                                    "m5.xlarge !m5.large !m5.2xlarge",
	"min_memory_gib=15.25 max_memory_gib=16":                                     "r4.large m5.xlarge !m5.large !r5.xlarge",
	"min_memory_gib_per_vcpu=4 max_memory_gib_per_vcpu=4":                        "m5.large !c5.large !r5.large",
	"min_generation=6 max_generation=6":                                          "m6i.large !m5.large !m7i.large",
	"min_cpu_clock_ghz=3.1 max_cpu_clock_ghz=3.1":                                "m5.large !m5a.large !m6i.large",
	"min_cpu_performance=1 max_cpu_performance=1.2 burstable=included":           "m5.large m6i.large !m5a.large !m7i.large !t3.micro",
	"min_gpus=0.125 max_gpus=0.25":                                               "g6f.large g6f.2xlarge !g6f.4xlarge !m5.large",
	"min_gpus=1":                                                                 "g5.xlarge !g6f.4xlarge !inf2.xlarge",
	"max_gpus=0":                                                                 "m5.large !inf1.xlarge !g5.xlarge",
	"min_gpus=0":                                                                 "m5.large !g5.xlarge",
	"min_gpu_memory_gib=80 max_gpu_memory_gib=90":                                "g5.12xlarge !g5.xlarge !g5.48xlarge",
	"min_accelerators=1 max_accelerators=1":                                      "inf2.xlarge g5.xlarge f1.2xlarge vt1.3xlarge !inf2.24xlarge !m5.large",
	"min_accelerator_memory_gib=32 max_accelerator_memory_gib=32":                "inf2.xlarge trn1.2xlarge !inf1.xlarge",
	"min_local_storage_gb=75 max_local_storage_gb=75":                            "m5d.large !m5d.xlarge !m5.large",
	"max_local_storage_gb=0":                                                     "m5.large !m5d.large",
	"min_network_bandwidth_gbps=0.75 max_network_bandwidth_gbps=0.75":            "m5.large !m5.xlarge",
	"min_gpus=8 max_network_bandwidth_gbps=400":                                  "g6e.48xlarge p4d.24xlarge !p5.48xlarge",
	"min_network_interfaces=4 max_network_interfaces=4":                          "m5.xlarge !m5.large !m5.4xlarge",
	"min_ebs_bandwidth_mbps=650 max_ebs_bandwidth_mbps=650":                      "m5.large !m5.xlarge",
	"min_ebs_throughput_mb_per_second=81.25 max_ebs_throughput_mb_per_second=82": "m5.large !m5.xlarge",
	"min_ebs_iops=3600 max_ebs_iops=3600":                                        "m5.large !m5.xlarge",
	"min_network_cards=2":                                                        "r6in.32xlarge !r6in.24xlarge",
	"min_ebs_attachments=32":                                                     "m7i.large !m5.large",
	"required_features=nested_virtualization":                                    "m8i.large !m7i.large",
	"required_features=amd_sev_snp":                                              "m6a.large !m7a.large",
	"excluded_features=ena_express":                                              "m6i.large !m6i.32xlarge",
	// t2 has no EBS figures, and an unknown fails even a maximum.
	"burstable=required max_ebs_iops=100000": "t3.micro !t2.micro",

	"architectures=arm64":                 "m6g.large !m5.large !t4g.small",
	"architectures=arm64,x86_64":          "m6g.large m5.large",
	"architectures=arm64_mac":             "mac2.metal !mac1.metal !m6g.metal",
	"cpu_manufacturers=amd":               "m5a.large !m5.large",
	"categories=c,r":                      "c5.large r5.large !m5.large !c4.large !c5.metal",
	"categories=t,g":                      "t3.micro g5.xlarge !t4g.small !t1.micro",
	"hypervisors=xen":                     "r4.large !m5.large",
	"local_storage_types=hdd":             "d3.xlarge !m5d.large !m5.large",
	"accelerator_types=inference":         "inf2.xlarge trn1.2xlarge !g5.xlarge",
	"accelerator_manufacturers=amd":       "g4ad.xlarge !g4dn.xlarge !m5a.large",
	"accelerator_names=a10g,t4":           "g5.xlarge g4dn.xlarge !g6.xlarge",
	"required_features=efa,local_storage": "m5dn.24xlarge !m5n.24xlarge !m5d.large",
	"required_features=fpga":              "f1.2xlarge !g5.xlarge",
	"excluded_features=local_storage,efa": "m5.large !m5d.large !m5n.24xlarge",

	"bare_metal=included":  "m5.metal m5.large",
	"bare_metal=required":  "m5.metal !m5.large",
	"burstable=required":   "t3.micro !m5.large",
	"accelerated=included": "g5.xlarge m5.large",
	"legacy=required":      "c4.large m3.large !m5.large !r4.large",
	"flex=excluded":        "m7i.large !m7i-flex.large",
	"flex=required":        "m7i-flex.large !m7i.large",

	"allowed_instance_types=t4g.*":                                     "t4g.small !t3.small",
	"allowed_instance_types=m5.*":                                      "m5.large !m5.metal !m5d.large",
	"allowed_instance_types=m5.metal":                                  "m5.metal !m5.large",
	"allowed_instance_types=c7i.metal*":                                "c7i.metal-24xl",
	"allowed_instance_types=mac2.*":                                    "mac2.metal",
	"allowed_instance_types=g5.*,c4.large":                             "g5.xlarge c4.large !c4.xlarge",
	"allowed_instance_types=t*,*.metal,m6*":                            "m6i.large !t3.micro !m5.metal !m6g.large",
	"allowed_instance_types=t3.*,*.micro":                              "t3.micro !t3a.micro",
	"allowed_instance_types=t3.* burstable=excluded":                   "!t3.micro",
	"allowed_instance_types=t4g.*,t3.* architectures=x86_64":           "t3.micro !t4g.micro",
	"allowed_instance_types=m5.* excluded_instance_types=*.*4xlarge":   "m5.large !m5.4xlarge !m5.24xlarge",
	"min_vcpus=4 max_vcpus=4 min_memory_gib=8 max_memory_gib=8":        "c5.xlarge !inf1.xlarge !g5g.xlarge",
	"architectures=x86_64 min_vcpus=64 max_vcpus=64 min_memory_gib=64": "r5.16xlarge !x8g.16xlarge !c6gd.16xlarge",
}

func TestFilters(t *testing.T) {
	for filters, expected := range filterCases {
		t.Run(filters, func(t *testing.T) {
			expectListed(t, query.Types{Filters: filtersOf(filters)}, virginiaSite(t), expected)
		})
	}
}

func TestEveryFilterHasACase(t *testing.T) {
	covered := lo.Assign(lo.Map(lo.Keys(filterCases), func(text string, _ int) map[string]query.Setting { return filtersOf(text) })...)
	for _, f := range query.Filters {
		if !lo.HasKey(covered, f.Name) {
			t.Errorf("filterCases has no row for %s", f.Name)
		}
	}
}

func TestLike(t *testing.T) {
	for _, c := range []struct{ like, filters, expected string }{
		{"m5.xlarge", "", "m5.xlarge m6a.xlarge m5d.xlarge !m5a.xlarge !m7i-flex.xlarge !c5.xlarge !m5.2xlarge !m6g.xlarge !t3.xlarge !g4dn.xlarge"},
		{"m7i.xlarge", "", "m7a.xlarge !m5a.xlarge !m6i.xlarge !m7i-flex.xlarge"},
		{"c6g.xlarge", "", "c7g.xlarge !a1.xlarge"},
		{"r5.large", "", "r6a.large !r4.large !r5a.large !m5.large"},
		{"i3.large", "", "i4i.large !r5a.large !r6id.large"},
		{"i3.large", "min_local_storage_gb=0", "r6a.large i4i.large"},
		{"d3.xlarge", "", "d3.xlarge !r6id.xlarge"},
		{"t3.large", "", "t3.large t3a.large !t2.large !m5.large"},
		{"t3.large", "categories=m min_ebs_bandwidth_mbps=0 min_network_bandwidth_gbps=0", "m6i.large m7i-flex.large"},
		{"t4g.large", "", "t4g.large !t3.large"},
		{"m7i-flex.large", "", "m8i-flex.large m7i.large"},
		{"g5.2xlarge", "", "g5.2xlarge !g4dn.2xlarge !g4ad.2xlarge !g6f.2xlarge !m5.2xlarge"},
		{"m5.metal", "", "m5d.metal m5.24xlarge"},
		{"c4.large", "", "c4.large c5.large !c3.large"},
		{"m5.xlarge", "architectures=arm64", "m6g.xlarge !m5.xlarge"},
		{"m5.xlarge", "min_vcpus=8", "m5.2xlarge m6a.2xlarge !c5.2xlarge !r5.2xlarge !m5.xlarge"},
		{"m5.xlarge", "min_memory_gib=32", "r5.xlarge !m5.xlarge !m5.2xlarge"},
		{"m5.xlarge", "min_cpu_performance=0 min_ebs_bandwidth_mbps=0", "m5a.xlarge"},
		{"m5.xlarge", "flex=included min_network_bandwidth_gbps=0 min_ebs_bandwidth_mbps=0", "m7i-flex.xlarge"},
		{"m5.xlarge", "allowed_instance_types=m5a.xlarge,t3.*", "m5a.xlarge !t3.xlarge"},
		{"m5.xlarge", "min_gpus=1 min_ebs_bandwidth_mbps=0", "g5.xlarge !m5.xlarge !g5.2xlarge"},
		{"g5.xlarge", "accelerator_manufacturers=amd", "!g4ad.xlarge !g5.xlarge"},
		{"g4dn.xlarge", "accelerator_manufacturers=amd min_gpu_memory_gib=8 min_network_bandwidth_gbps=0 min_ebs_bandwidth_mbps=0", "g4ad.xlarge !g4dn.xlarge"},
		{"m5.large", "allowed_instance_types=m6g.*,m7*", "m6g.large m7i.large !m6g.xlarge !m7g.large"},
		{"g4dn.xlarge", "max_gpus=0 min_network_bandwidth_gbps=0", "m5d.xlarge !m5.xlarge !g4dn.xlarge"},
		{"g4dn.xlarge", "accelerated=excluded min_network_bandwidth_gbps=0", "m5d.xlarge !g4dn.xlarge"},
	} {
		t.Run(c.like+" "+c.filters, func(t *testing.T) {
			expectListed(t, query.Types{Like: c.like, Filters: filtersOf(c.filters)}, virginiaSite(t), c.expected)
		})
	}
}

func TestImage(t *testing.T) {
	modern := capacity.Image{Architecture: capacity.X8664, BootMode: "uefi-preferred", ENA: true, RootDeviceType: "ebs"}
	for name, c := range map[string]struct {
		change   func(*capacity.Image)
		expected string
	}{
		"modern":         {func(*capacity.Image) {}, "m5.large r4.large c3.large !m6g.large"},
		"arm":            {func(i *capacity.Image) { i.Architecture = capacity.ARM64 }, "m6g.large !m5.large"},
		"mac":            {func(i *capacity.Image) { i.Architecture = capacity.ARM64Mac }, "mac2.metal !m6g.large"},
		"uefi only":      {func(i *capacity.Image) { i.BootMode = "uefi" }, "m5.large !r4.large"},
		"no ENA":         {func(i *capacity.Image) { i.ENA = false }, "r4.large !m5.large"},
		"paravirtual":    {func(i *capacity.Image) { i.Paravirtual = true }, "c3.large !c4.large !m5.large"},
		"instance store": {func(i *capacity.Image) { i.RootDeviceType = "instance-store" }, "c3.large !m5d.large"},
		"publisher's rules": {func(i *capacity.Image) {
			i.SupportedTypes, i.UnsupportedTypes = []capacity.Pattern{"m5.*"}, []capacity.Pattern{"m5.large"}
		}, "m5.xlarge !m5.large !c5.large"},
	} {
		t.Run(name, func(t *testing.T) {
			site := virginiaSite(t)
			site.Image = new(modern)
			c.change(site.Image)
			expectListed(t, query.Types{Filters: filtersOf("legacy=included")}, site, c.expected)
		})
	}
}

func TestOpenWordsAreCheckedAgainstEveryRegion(t *testing.T) {
	site := virginiaSite(t)
	everywhere := site.Catalog.Types
	site.Catalog = &capacity.Catalog{Region: "small", Zones: site.Catalog.Zones, Offered: site.Catalog.Offered, Types: []*capacity.InstanceType{site.Catalog.Type("g5.xlarge")}}
	criteria := query.Types{Filters: filtersOf("accelerator_names=a10g,h100")}
	if !resolve.HasUnknownWords(&query.Offerings{Types: criteria}, site.Catalog) {
		t.Error("h100 is unknown in the small region")
	}
	site.Elsewhere = everywhere
	expectListed(t, criteria, site, "g5.xlarge")

	_, err := listTypes(query.Types{Filters: filtersOf("accelerator_names=h1000")}, site)
	if wrong, ok := errors.AsType[*capacity.ArgumentError](err); !ok || wrong.Argument != "accelerator_names" || !strings.Contains(wrong.Message, "h100, ") {
		t.Errorf("want an error that lists the names, got %v", err)
	}
}

func TestFunnelIsInFilterOrder(t *testing.T) {
	list, err := listTypes(query.Types{Filters: filtersOf("allowed_instance_types=m5.*,m5d.large,r5.large max_vcpus=2 max_local_storage_gb=0"), Limit: 1}, virginiaSite(t))
	if err != nil {
		t.Fatal(err)
	}
	want := []filter.FunnelRow{
		{Cause: "bare_metal: is bare metal, which is excluded (the default)", Count: 1, Examples: []string{"m5.metal"}},
		{Cause: "max_vcpus: vcpus is not at most 2", Count: 7, Examples: []string{"m5.12xlarge", "m5.16xlarge", "m5.24xlarge"}},
		{Cause: "max_local_storage_gb: local_storage_gb is not at most 0", Count: 1, Examples: []string{"m5d.large"}},
		{Cause: "limit: not among the first 1 by name", Count: 1, Examples: []string{"r5.large"}},
	}
	if diff := cmp.Diff(want, list.Rejected[1:]); diff != "" || list.Rejected[0].Cause != "allowed_instance_types: not listed" {
		t.Errorf("the funnel starts with %v, and then differs:\n%s", list.Rejected[0], diff)
	}
}

// Whatever the filters, each type is listed or rejected exactly once, and one more maximum never adds a type.
func TestFiltersProperties(t *testing.T) {
	site := virginiaSite(t)
	site.Catalog = new(*site.Catalog)
	site.Catalog.Types = lo.Filter(site.Catalog.Types, func(_ *capacity.InstanceType, i int) bool { return i%8 == 0 })
	rows := slices.Sorted(slices.Values(lo.Keys(filterCases)))
	proptest.Check(t, func(t *rapid.T) {
		list := func(filters string) []string {
			list, err := listTypes(query.Types{Filters: filtersOf(filters)}, resolve.Facts{Catalog: site.Catalog, Elsewhere: lo.Must(recordedVirginia()).Catalog.Types})
			if err != nil {
				t.Fatal(err)
			}
			if total := len(list.Types) + lo.SumBy(list.Rejected, func(r filter.FunnelRow) int { return r.Count }); total != len(site.Catalog.Types) {
				t.Fatalf("%d types are accounted for, of %d", total, len(site.Catalog.Types))
			}
			if !slices.IsSorted(list.Names()) {
				t.Fatalf("not sorted: %v", list.Names())
			}
			return list.Names()
		}
		filters := strings.Join(rapid.SliceOfN(rapid.SampledFrom(rows), 0, 2).Draw(t, "filters"), " ")
		bound := "max_" + rapid.SampledFrom(query.Measures).Draw(t, "measure").Name + "=" + rapid.SampledFrom([]string{"0", "1", "8", "64"}).Draw(t, "bound")
		// Where the filters already hold that maximum, theirs comes later and stays.
		if added := lo.Without(list(bound+" "+filters), list(filters)...); len(added) > 0 {
			t.Fatalf("%s added %v", bound, added)
		}
	})
}

func TestEveryAcceleratorInEC2sEnumIsAccepted(t *testing.T) {
	site := virginiaSite(t)
	site.Elsewhere = lo.Must(lo.Must(snapshot.BuiltIn()).InstanceTypes())
	names, _ := lo.Find(query.Filters, func(f query.Filter) bool { return f.Name == "accelerator_names" })
	for _, name := range ec2types.AcceleratorName("").Values() {
		word := lo.ValueOr(names.Words.Aliases, string(name), string(name))
		expectListed(t, query.Types{Filters: filtersOf("accelerator_names=t4," + word)}, site, "g4dn.xlarge !m5.large")
	}
}
