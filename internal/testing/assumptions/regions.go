package assumptions

import (
	"context"
	"encoding/json"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var aboutRegions = []assumption{
	{name: "A type has the same hardware in another region", check: hardwareIsShared},
	{name: "A zone's placement score has the ID of one of the account's zones", check: scoresNameKnownZones},
	{name: "The offerings name every type that is sold as Blocks, and each has accelerators", check: blockTypesAreOffered},
	{name: "Types with the usage class can be searched for Blocks, one every two seconds", check: blockTypesCanBeSearched},
	{name: "A type without Blocks is told from a failed search", check: ineligibleTypeIsTold},
}

// hardware is a type's record without what a region can turn on and off.
func hardware(t *capacity.InstanceType) string {
	shared := *t
	shared.UsageClasses, shared.Features = nil, nil
	return string(lo.Must(json.Marshal(shared)))
}

func hardwareIsShared(ctx context.Context, in account) (observation, error) {
	regions, err := in.Regions(ctx, in.region)
	if err != nil {
		return observation{}, err
	}
	other, found := lo.Find(regions, func(r capacity.Region) bool { return r.Enabled && r.Name != in.region })
	if !found {
		return observation{}, errNothingToCheck
	}
	here, err := in.typesOf(ctx, in.region)
	if err != nil {
		return observation{}, err
	}
	there, err := in.typesOf(ctx, other.Name)
	if err != nil {
		return observation{}, err
	}
	catalog := capacity.Catalog{Types: there}
	common := lo.Filter(here, func(t *capacity.InstanceType, _ int) bool { return catalog.Type(t.Name) != nil })
	differing := lo.Filter(common, func(t *capacity.InstanceType, _ int) bool { return hardware(t) != hardware(catalog.Type(t.Name)) })
	return observed(len(common) > 0 && len(differing) == 0, "%d of %d differ in %s: %v", len(differing), len(common), other.Name, lo.Slice(capacity.Names(differing), 0, 3))
}

// scoresNameKnownZones always sends the same request, so it uses one of the day's configurations at most.
func scoresNameKnownZones(ctx context.Context, in account) (observation, error) {
	zones, err := in.Zones(ctx, in.region)
	if err != nil {
		return observation{}, err
	}
	request := capacity.ScoreRequest{InstanceTypes: []string{"c6i.large", "m6i.large", "r6i.large"}, Target: 1, Unit: capacity.ScoreInstances, SingleZone: true}
	scores, err := in.PlacementScores(ctx, in.region, request, []string{in.region})
	if awsapi.RefusalOf(err) == awsapi.DailyScoreCap {
		return observation{}, errNothingToCheck
	}
	if err != nil {
		return observation{}, err
	}
	known := lo.CountBy(scores, func(s capacity.PlacementScore) bool {
		return lo.SomeBy(zones, func(z capacity.Zone) bool { return z.ID == s.Zone.ID })
	})
	return observed(known > 0 && known == len(scores), "%d of %d", known, len(scores))
}

func blockTypes(ctx context.Context, in account) ([]*capacity.InstanceType, error) {
	plain, err := in.InstanceTypes(ctx, in.region)
	types := lo.Filter(plain, func(t *capacity.InstanceType, _ int) bool { return t.SoldAsBlock() })
	if err == nil && len(types) == 0 {
		err = errNothingToCheck
	}
	return types, err
}

func blockTypesAreOffered(ctx context.Context, in account) (observation, error) {
	types, err := blockTypes(ctx, in)
	if err != nil {
		return observation{}, err
	}
	offered, err := offeredNames(ctx, in)
	if err != nil {
		return observation{}, err
	}
	missed := lo.Reject(types, func(t *capacity.InstanceType, _ int) bool { return t.Accelerated() && lo.Contains(offered, t.Name) })
	return observed(len(missed) == 0, "%d types; missed: %v", len(types), capacity.Names(missed))
}

var oneForADay = capacity.BlockTerms{InstanceCount: 1, Duration: 24 * time.Hour}

func blockTypesCanBeSearched(ctx context.Context, in account) (observation, error) {
	types, err := blockTypes(ctx, in)
	if err != nil {
		return observation{}, err
	}
	types, before, found := lo.Slice(types, 0, 4), in.Requests(), 0
	for _, t := range types {
		blocks, err := in.BlockOfferings(ctx, in.region, t.Name, oneForADay)
		if err != nil && awsapi.RefusalOf(err) != awsapi.TypeWithoutBlocks {
			return observation{}, err
		}
		found += len(blocks)
	}
	requests := in.Requests() - before
	return observed(requests == int64(len(types)), "%d Blocks of %d types in %d requests", found, len(types), requests)
}

func ineligibleTypeIsTold(ctx context.Context, in account) (observation, error) {
	name, err := commonType(ctx, in)
	if err != nil {
		return observation{}, err
	}
	switch _, err = in.BlockOfferings(ctx, in.region, name, oneForADay); awsapi.RefusalOf(err) {
	case awsapi.TypeWithoutBlocks:
		return observed(true, "%s is not sold as Blocks", name)
	case awsapi.RegionWithoutBlocks:
		return observed(true, "the region does not know the search")
	}
	return observation{false, "the search was answered"}, err
}
