package awsapi

import (
	"slices"
	"strings"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Pages of one listing come one after another, so the long listings are split
// by the start of the type's name and fetched side by side. Each table lists
// the prefixes of its shards, sized so that a shard is about one page in the
// largest region. One more shard takes every other name, so the tables only
// tune speed: a family that does not exist yet is still listed.
var (
	// typeShards is for pages of 100 types.
	typeShards = shardFilters(
		"c5 c4 c3 a d", "c6", "c7", "c8", "m5 m4 m3", "m6", "m7 ma", "m8", "r5 r4 r3", "r6", "r7 t", "r8", "i", "g p", "x u z",
	)
	// poolShards is for pages of 1,000 pairs of type and zone.
	poolShards = shardFilters("c5 c6", "c7 c8", "m5 m6", "m7 m8", "r5 r6", "r7 r8", "i x")
)

// nameCharacters holds whatever can stand in the name of a type.
const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-."

func shardFilters(shards ...string) []ec2types.Filter {
	var filters []ec2types.Filter
	var taken []string
	for _, shard := range shards {
		prefixes := strings.Fields(shard)
		taken = append(taken, prefixes...)
		filters = append(filters, prefixFilter(prefixes))
	}
	return append(filters, prefixFilter(otherPrefixes("", taken)))
}

// otherPrefixes returns prefixes that cover every name under stem that the taken ones do not.
func otherPrefixes(stem string, taken []string) []string {
	var others []string
	for _, character := range nameCharacters {
		prefix := stem + string(character)
		switch {
		case slices.Contains(taken, prefix):
		case slices.ContainsFunc(taken, func(t string) bool { return strings.HasPrefix(t, prefix) }):
			others = append(others, otherPrefixes(prefix, taken)...)
		default:
			others = append(others, prefix)
		}
	}
	return others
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
