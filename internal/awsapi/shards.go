package awsapi

import (
	"slices"
	"strings"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
)

// Pages of one listing come one after another, so the long listings are split
// by the start of the type's name and fetched side by side. Each table lists
// the prefixes of its shards, sized so that a shard is about one page in the
// largest region. A name belongs to its longest prefix, and one more shard takes
// every other name, so the tables only tune speed: a family that does not exist
// yet is still listed.
var (
	// typeShards is for pages of 100 types.
	typeShards = shardFilters(
		"c5 c4 c3 a d", "c6", "c7", "c8", "c8i", "m5 m4 m3", "m6", "m7 ma", "m8", "m8i",
		"r5 r4 r3", "r6", "r7 t", "r8", "r8i", "i", "i7 i8", "g p", "x u z",
	)
	// poolShards is for pages of 1,000 pairs of type and zone.
	poolShards = shardFilters("c5 c6", "c7 c8", "m5 m6", "m7 m8", "r5 r6", "r7 r8", "i x")
)

// nameCharacters holds whatever can stand in the name of a type.
const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-."

func shardFilters(shards ...string) []ec2types.Filter {
	taken := strings.Fields(strings.Join(shards, " "))
	filters := lo.Map(shards, func(shard string, _ int) ec2types.Filter {
		return prefixFilter(lo.FlatMap(strings.Fields(shard), func(stem string, _ int) []string { return ownPrefixes(stem, taken) }))
	})
	return append(filters, prefixFilter(ownPrefixes("", taken)))
}

// ownPrefixes returns prefixes that cover every name under stem, except those under a longer, taken prefix.
func ownPrefixes(stem string, taken []string) []string {
	if !slices.ContainsFunc(taken, func(t string) bool { return t != stem && strings.HasPrefix(t, stem) }) {
		return []string{stem}
	}
	var own []string
	for _, character := range nameCharacters {
		if prefix := stem + string(character); !slices.Contains(taken, prefix) {
			own = append(own, ownPrefixes(prefix, taken)...)
		}
	}
	return own
}

func prefixFilter(prefixes []string) ec2types.Filter {
	patterns := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		patterns[i] = prefix + "*"
	}
	return filter("instance-type", patterns...)
}

// sharded makes one chain for each shard.
func sharded[Row any](shards []ec2types.Filter, newChain func([]ec2types.Filter) chain[Row]) []chain[Row] {
	chains := make([]chain[Row], len(shards))
	for i, shard := range shards {
		chains[i] = newChain([]ec2types.Filter{shard})
	}
	return chains
}
