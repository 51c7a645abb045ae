package awsapi

import (
	"slices"
	"strings"
	"testing"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

var shardTables = map[string][]ec2types.Filter{"types": typeShards, "pools": poolShards}

// shardMatches counts the patterns that match a name, in all shards.
func shardMatches(shards []ec2types.Filter, name string) int {
	return lo.SumBy(shards, func(shard ec2types.Filter) int {
		return lo.CountBy(shard.Values, func(pattern string) bool { return strings.HasPrefix(name, strings.TrimSuffix(pattern, "*")) })
	})
}

// No prefix is longer than the starts tried here, so they stand for every name.
func TestShards_coverEveryNameOnce(t *testing.T) {
	const longest = 3
	characters := strings.Split(nameCharacters, "")
	starts := lo.CrossJoinBy3(characters, characters, characters, func(a, b, c string) string { return a + b + c })
	for table, shards := range shardTables {
		for _, shard := range shards {
			for _, pattern := range shard.Values {
				if prefix, ok := strings.CutSuffix(pattern, "*"); !ok || len(prefix) > longest || strings.ContainsAny(prefix, `*?\`) {
					t.Fatalf("%s: %q is not a short prefix and a star", table, pattern)
				}
			}
		}
		for _, start := range starts {
			if matches := shardMatches(shards, start); matches != 1 {
				t.Fatalf("%s: %d patterns match %s", table, matches, start)
			}
		}
	}
}

func TestShards_coverTheNamesThatTheSDKKnows(t *testing.T) {
	for table, shards := range shardTables {
		for _, name := range ec2types.InstanceType("").Values() {
			if matches := shardMatches(shards, string(name)); matches != 1 {
				t.Errorf("%s: %d patterns match %s", table, matches, name)
			}
		}
	}
}

func TestShards_ofTheLargestRegionArePagesLong(t *testing.T) {
	builtIn, err := snapshot.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	region, err := builtIn.Region("us-east-1")
	if err != nil {
		t.Fatal(err)
	}
	pools := lo.FlatMap(region.Catalog.Types, func(t *capacity.InstanceType, _ int) []string {
		return slices.Repeat([]string{t.Name}, len(region.Catalog.Offered[t.Name]))
	})
	expectOnePage := func(shards []ec2types.Filter, rows []string, pageSize int) {
		for i, shard := range shards {
			if size := lo.SumBy(rows, func(name string) int { return shardMatches(shards[i:i+1], name) }); size > pageSize {
				t.Errorf("the shard of %s has %d rows, and a page %d; split it", shard.Values[0], size, pageSize)
			}
		}
	}
	expectOnePage(typeShards, lo.Uniq(pools), 100)
	expectOnePage(poolShards, pools, 1000)
}

func TestShards_stayInsideTheFilterLimit(t *testing.T) {
	const mostValues = 200
	for table, shards := range shardTables {
		for i, shard := range shards {
			if len(shard.Values) == 0 || len(shard.Values) > mostValues {
				t.Errorf("%s: shard %d has %d values, want 1 to %d", table, i, len(shard.Values), mostValues)
			}
		}
	}
}

func TestShards_anyTableCoversEveryName(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		prefixes := rapid.SliceOfDistinct(rapid.StringMatching(`[cm]([5-7][ag]?)?`), rapid.ID).Draw(t, "prefixes")
		name := rapid.StringMatching(`[cmq][5-9][agz]?(-flex)?\.large`).Draw(t, "name")
		if matches := shardMatches(shardFilters(prefixes...), name); matches != 1 {
			t.Errorf("%d patterns match", matches)
		}
	})
}
