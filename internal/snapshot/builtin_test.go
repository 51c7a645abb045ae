package snapshot_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

// A refresh changes these figures; templates/guides/offline.md.tmpl must change with them.
func TestBuiltIn(t *testing.T) {
	file := lo.Must(snapshot.BuiltIn())
	regions, err := decodeAll(file)
	if err != nil {
		t.Fatal(err)
	}
	withTypes, priced := 0, map[string]string{}
	for _, region := range regions {
		withTypes += min(1, len(region.Catalog.Types))
		checkBuiltInCatalog(t, region.Catalog)
		for _, table := range region.OnDemand {
			priced[region.Catalog.Region] += strings.Join([]string{string(table.Platform), table.Currency, table.RecordedAt.Format(time.DateOnly)}, " ")
			if metal, found := lo.Find(slices.Collect(maps.Keys(table.Prices)), func(name string) bool { return strings.Contains(name, "metal") }); found {
				t.Errorf("%s prices %s", region.Catalog.Region, metal)
			}
		}
		if len(region.Spot) > 0 {
			t.Errorf("%s has spot prices", region.Catalog.Region)
		}
	}
	if types := lo.Must(file.InstanceTypes()); withTypes != 30 || len(types) != 1187 || len(file.Sources()) != 2 {
		t.Errorf("%d regions have types, of %d, from %v", withTypes, len(types), file.Sources())
	}
	want := map[string]string{
		"us-east-1": "linux USD 2026-07-06", "us-gov-east-1": "linux USD 2026-06-15", "us-gov-west-1": "linux USD 2026-06-15", "cn-north-1": "linux CNY 2024-11-06",
	}
	if diff := cmp.Diff(want, priced); diff != "" {
		t.Errorf("price tables (-want +got):\n%s", diff)
	}
	virginia := lo.Must(file.Region("us-east-1"))
	if m5, price := virginia.Catalog.Type("m5.large"), virginia.OnDemand[0].Prices["m5.large"]; m5.VCPUs != 2 || m5.MemoryMiB != 8192 || price.String() != "0.096" {
		t.Errorf("m5.large costs %s and is %+v", price, m5)
	}
}

func checkBuiltInCatalog(t *testing.T, catalog *capacity.Catalog) {
	t.Helper()
	for _, zone := range catalog.Zones {
		if zone.Name != "" || !zone.Ordinary() {
			t.Errorf("%s has the zone %+v", catalog.Region, zone)
		}
	}
	for _, it := range catalog.Types {
		zones := catalog.Offered[it.Name]
		known := lo.EveryBy(zones, func(id string) bool { return lo.T2(catalog.Zone(id)).B })
		if it.VCPUs == 0 || it.MemoryMiB == 0 || it.Architecture() == "" || len(zones) == 0 || !known {
			t.Errorf("%s offers %+v in %v", catalog.Region, it, zones)
		}
	}
}
