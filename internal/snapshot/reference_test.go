//go:build reference

package snapshot_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

// The list is a later edition of the catalog's own source, so this checks the
// generator and the format, and not AWS's prices.
func TestReferenceBuiltInPrices(t *testing.T) {
	listed := map[string]prices{}
	for _, row := range lo.Must(csv.NewReader(reference.Open(t, "on-demand-prices.csv.gz")).ReadAll())[1:] {
		if listed[row[0]] == nil {
			listed[row[0]] = prices{}
		}
		listed[row[0]][row[1]] = number(row[2])
	}
	if len(listed) != 4 {
		t.Fatalf("the list has %d regions, want 4", len(listed))
	}
	addedSince := map[string]int{"us-east-1": 6, "us-gov-east-1": 38, "us-gov-west-1": 38}
	for region, want := range listed {
		ours := lo.Must(lo.Must(snapshot.BuiltIn()).Region(region)).OnDemand[0].Prices
		for name, price := range ours {
			if !price.Equal(want[name]) {
				t.Errorf("%s in %s costs %s, and %s in the list", name, region, price, want[name])
			}
		}
		newer := lo.Filter(lo.Keys(want), func(name string, _ int) bool { return !lo.HasKey(ours, name) && !strings.Contains(name, "metal") })
		if len(newer) != addedSince[region] {
			t.Errorf("%s lacks %d types of the list, want %d: %v", region, len(newer), addedSince[region], newer)
		}
		t.Logf("%s: compared %d prices; the list has %d newer types", region, len(ours), len(newer))
	}
}
