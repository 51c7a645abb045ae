package assumptions

import (
	"context"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var aboutListings = []assumption{
	{name: "A reply gives AWS's time", check: repliesGiveTheTime},
	{name: "100 named types take one page", speedOnly: true, check: namedTypesTakeOnePage},
	{name: "The region's offerings name every type that a zone offers", check: offeringsNameEveryType},
	{name: "A listing of offerings fills its pages", speedOnly: true, check: pagesAreFull},
}

// LocalTime is the clock to give the client. It is wrong, so that a check can tell whether a reply has corrected it.
var LocalTime = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

func repliesGiveTheTime(ctx context.Context, in account) (observation, error) {
	if _, err := in.Zones(ctx, in.region); err != nil {
		return observation{}, err
	}
	return observed(in.Now().After(LocalTime), "%s", in.Now().Format(time.RFC3339))
}

func offeredNames(ctx context.Context, in account) ([]string, error) {
	pools, err := in.Offerings(ctx, in.region)
	return lo.Uniq(lo.Map(pools, func(pool capacity.Pool, _ int) string { return pool.InstanceType })), err
}

// typesOf lists a region's types as the provider does.
func (in account) typesOf(ctx context.Context, region string) ([]*capacity.InstanceType, error) {
	names, err := in.InstanceTypeNames(ctx, region)
	if err != nil {
		return nil, err
	}
	return in.NamedInstanceTypes(ctx, region, names)
}

func namedTypesTakeOnePage(ctx context.Context, in account) (observation, error) {
	names, err := offeredNames(ctx, in)
	if err != nil {
		return observation{}, err
	}
	before := in.Requests()
	types, err := in.NamedInstanceTypes(ctx, in.region, lo.Slice(names, 0, 100))
	if err != nil {
		return observation{}, err
	}
	return observed(in.Requests()-before == 1, "%d types in %d requests", len(types), in.Requests()-before)
}

// offeringsNameEveryType compares the provider's way of listing types with the plain listing.
func offeringsNameEveryType(ctx context.Context, in account) (observation, error) {
	offered, err := offeredNames(ctx, in)
	if err != nil {
		return observation{}, err
	}
	byName, err := in.typesOf(ctx, in.region)
	if err != nil {
		return observation{}, err
	}
	// A name that does not exist makes the provider fall back on the plain listing.
	plain, err := in.NamedInstanceTypes(ctx, in.region, []string{"zz9.nano"})
	if err != nil {
		return observation{}, err
	}
	missed := lo.Without(lo.Intersect(capacity.Names(plain), offered), capacity.Names(byName)...)
	return observed(len(plain) > 0 && len(missed) == 0, "%d by name, %d listed; missed: %v", len(byName), len(plain), lo.Slice(missed, 0, 3))
}

func pagesAreFull(ctx context.Context, in account) (observation, error) {
	before := in.Requests()
	pools, err := in.Offerings(ctx, in.region)
	if err != nil {
		return observation{}, err
	}
	pages := in.Requests() - before
	return observed(pages <= int64(len(pools)/1000+1), "%d rows in %d requests", len(pools), pages)
}
