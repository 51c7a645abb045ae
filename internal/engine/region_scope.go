package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// UnknownRegion is the kind of warning for an exclusion that excludes nothing.
const UnknownRegion capacity.WarningKind = "unknown_region"

// ErrNoRegion is a question across regions that gives no region in which to ask for the others.
var ErrNoRegion = errors.New("neither the provider nor regions names a region")

// regionScope is a scope, on its way to a regionSet.
type regionScope struct{ query.RegionScope }

// regionSet is the regions that a scope covers. Its lists are sorted.
type regionSet struct {
	// home is the region that listed the others.
	home    *inventory.Region
	enabled []string
	// A region that is not enabled is refused if the user asked for it, and otherwise only passed over.
	refused, passedOver []string
	warnings            []capacity.Warning
}

// resolve checks the scope against the regions that exist, before any of them is read.
func (s regionScope) resolve(ctx context.Context, facts *inventory.Inventory, providerRegion string) (*regionSet, error) {
	first := lo.FirstOrEmpty(s.Names())
	// Credentials belong to the provider's partition. A snapshot can hold several.
	home := lo.Ternary(facts.Offline(), cmp.Or(first, providerRegion), cmp.Or(providerRegion, first))
	if home == "" && !facts.Offline() {
		return nil, ErrNoRegion
	}
	// Offline, no region has to be asked, so a pattern is enough to give the partition.
	home = cmp.Or(home, lo.FirstOrEmpty(s.Regions))
	partition := capacity.PartitionOf(home).ID
	inPartition := func(name string) bool { return capacity.PartitionOf(name).ID == partition }
	// A pattern such as us-* can mean any partition, unlike cn-*.
	placed := lo.Filter(s.Regions, func(entry string, _ int) bool { return capacity.PartitionOf(entry).ID != capacity.CommercialPartition })
	if foreign, found := lo.Find(append(placed, s.Names()...), func(entry string) bool { return !inPartition(entry) }); found {
		return nil, capacity.InvalidArgument("regions", "%s is in the partition %s, and %s is in %s. Each partition has its own accounts and price list, "+
			"often in another currency, so they cannot be compared. Use a provider configuration for each.", foreign, capacity.PartitionOf(foreign).ID, home, partition)
	}
	lister, listed, err := listRegions(ctx, facts, home, lo.Ternary(providerRegion == "", s.Names(), nil))
	if err != nil {
		return nil, err
	}
	set := &regionSet{home: lister}
	known := lo.Filter(listed, func(r capacity.Region, _ int) bool { return inPartition(r.Name) })
	asked, err := s.asked(known, lo.Ternary(facts.Offline(), "the snapshot holds", "AWS lists")+" in the partition "+partition)
	if err != nil {
		return nil, err
	}
	for _, region := range known {
		switch {
		case len(s.Regions) > 0 && !capacity.AnyMatches(s.Regions, region.Name), capacity.AnyMatches(s.ExcludedRegions, region.Name):
		case region.Enabled:
			set.enabled = append(set.enabled, region.Name)
		case slices.Contains(asked, region.Name):
			set.refused = append(set.refused, region.Name)
		default:
			set.passedOver = append(set.passedOver, region.Name)
		}
	}
	if len(set.enabled)+len(set.refused) == 0 {
		return nil, capacity.InvalidArgument("excluded_regions", "It leaves no region to read.")
	}
	set.warnings = s.idleExclusions(listed, inPartition)
	return set, nil
}

// listRegions asks one region for the list of all. If it fails, as one that is not
// enabled does, the others are tried, so that the order of the user's list does not matter.
func listRegions(ctx context.Context, facts *inventory.Inventory, first string, others []string) (_ *inventory.Region, _ []capacity.Region, firstErr error) {
	for _, name := range lo.Union([]string{first}, others) {
		region := facts.Region(name)
		listed, err := region.Regions(ctx)
		if err == nil {
			return region, listed, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, nil, firstErr
}

// asked returns the regions that the user must have meant although they are not
// enabled: all those of an entry that matches no enabled one. An entry that matches nothing is an error.
func (s regionScope) asked(known []capacity.Region, listedBy string) (asked []string, err error) {
	if len(known) == 0 {
		return nil, capacity.InvalidArgument("regions", "There is no region that %s. Name the regions to read.", listedBy)
	}
	for _, entry := range s.Regions {
		matches := matchingRegions(entry, known)
		if len(matches) == 0 {
			return nil, capacity.InvalidArgument("regions", "%q matches no region that %s. They are: %s.", entry, listedBy, strings.Join(regionNames(known), ", "))
		}
		if !lo.SomeBy(matches, func(r capacity.Region) bool { return r.Enabled }) {
			asked = append(asked, regionNames(matches)...)
		}
	}
	return asked, nil
}

// idleExclusions only warn, and not at all of another partition's regions, since one list can serve several accounts.
func (s regionScope) idleExclusions(listed []capacity.Region, inPartition func(string) bool) []capacity.Warning {
	return lo.FilterMap(s.ExcludedRegions, func(entry string, _ int) (capacity.Warning, bool) {
		return UnknownRegion.Warn("No region matches "+entry, "excluded_regions has %s, which excludes nothing. The nearest name is %s.",
			entry, capacity.Nearest(entry, regionNames(listed))), inPartition(entry) && len(matchingRegions(entry, listed)) == 0
	})
}

func matchingRegions(entry string, regions []capacity.Region) []capacity.Region {
	return lo.Filter(regions, func(r capacity.Region, _ int) bool { return capacity.Pattern(entry).Matches(r.Name) })
}

func regionNames(regions []capacity.Region) []string {
	return lo.Map(regions, func(r capacity.Region, _ int) string { return r.Name })
}
