package snapshot_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

func TestWriteFile_readsBack(t *testing.T) {
	regions := version1Regions()
	oregon := regions[1].Catalog
	// Only one of two regions that differ on a type can use the shared record.
	smaller := *oregon.Types[1]
	smaller.MemoryMiB = 4096
	regions = slices.Insert(regions, 1, snapshot.Region{Catalog: &capacity.Catalog{
		Region: "us-east-2", Types: []*capacity.InstanceType{oregon.Types[0], &smaller}, Zones: oregon.Zones, Offered: oregon.Offered,
	}})
	for _, name := range []string{"new.json", "new.json.gz"} {
		path := filepath.Join(t.TempDir(), name)
		if err := snapshot.WriteFile(path, version1Sources, regions); err != nil {
			t.Fatal(err)
		}
		checkFile(t, path, regions)
	}
	if got := strings.Count(string(lo.Must(snapshot.Marshal(nil, regions))), `"vcpus"`); got != 3 {
		t.Errorf("the file has %d records of types, want two shared and one regional", got)
	}
}

func TestMarshal_aNewPriceChangesOneLine(t *testing.T) {
	lines := func(regions []snapshot.Region) []string {
		return strings.Split(string(lo.Must(snapshot.Marshal(version1Sources, regions))), "\n")
	}
	before, dearer := lines(version1Regions()), version1Regions()
	dearer[1].OnDemand[0].Prices["m9.large"] = number("0.1200")
	var changed []string
	for i, line := range lines(dearer) {
		if line != before[i] {
			changed = append(changed, strings.TrimSpace(line))
		}
	}
	if want := []string{`"m9.large": "0.12"`}; !slices.Equal(changed, want) {
		t.Errorf("the changed lines are %q, want %q", changed, want)
	}
}

func TestWriteFile_permissions(t *testing.T) {
	private := saved(t, "old.json", "old")
	for path, want := range map[string]fs.FileMode{private: 0o600, private + ".new": 0o644} {
		if err := snapshot.WriteFile(path, nil, version1Regions()); err != nil {
			t.Fatal(err)
		}
		if got := lo.Must(os.Stat(path)).Mode(); got != want {
			t.Errorf("%s has mode %v, want %v", path, got, want)
		}
	}
	if left := lo.Must(os.ReadDir(filepath.Dir(private))); len(left) != 2 {
		t.Errorf("the folder holds %v", left)
	}
}
