package assumptions

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var aboutListings = []assumption{
	{name: "A reply gives AWS's time", check: repliesGiveTheTime},
	{name: "100 named types take one page", speedOnly: true, check: namedTypesTakeOnePage},
	{name: "The region's offerings name every type that a zone offers", check: offeringsNameEveryType},
	{name: "A listing of offerings fills its pages", speedOnly: true, check: pagesAreFull},
	{name: "An empty page still holds its list", check: emptyPagesHoldTheirLists},
	{name: "One listing has every template's latest version", speedOnly: true, check: currentVersionsAreListed},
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
	parts, err := lo.MapErr(lo.Chunk(names, awsapi.TypesPerRequest), func(names []string, _ int) ([]*capacity.InstanceType, error) {
		return in.InstanceTypes(ctx, region, names...)
	})
	return lo.Flatten(parts), err
}

func namedTypesTakeOnePage(ctx context.Context, in account) (observation, error) {
	names, err := offeredNames(ctx, in)
	if err != nil {
		return observation{}, err
	}
	before := in.Requests()
	types, err := in.InstanceTypes(ctx, in.region, lo.Slice(names, 0, awsapi.TypesPerRequest)...)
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
	plain, err := in.InstanceTypes(ctx, in.region)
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

// emptyPagesHoldTheirLists needs no look at the replies, since the client refuses one without its list.
func emptyPagesHoldTheirLists(ctx context.Context, in account) (observation, error) {
	var empty []string
	for what, count := range map[string]func() (int, error){
		"Auto Scaling groups": func() (int, error) { return length(in.AutoScalingGroups(ctx, in.region)) },
		"instances":           func() (int, error) { return length(in.Instances(ctx, in.region)) },
		"launch templates":    func() (int, error) { return length(in.LaunchTemplates(ctx, in.region)) },
		"reservations":        func() (int, error) { return length(in.Reservations(ctx, in.region)) },
		"subnets":             func() (int, error) { return length(in.Subnets(ctx, in.region)) },
		"prices": func() (int, error) {
			prices, err := in.OnDemandPrices(ctx, in.region, capacity.Linux, capacity.DefaultTenancy, "zz9.nano")
			return len(prices.ByType), err
		},
	} {
		rows, err := count()
		if err != nil && whyUnchecked(err) == "" {
			return observation{}, err
		}
		if err == nil && rows == 0 {
			empty = append(empty, what)
		}
	}
	if len(empty) == 0 {
		return observation{}, errNothingToCheck
	}
	return observed(true, "no %s", strings.Join(slices.Sorted(slices.Values(empty)), ", "))
}

func length[Row any](rows []Row, err error) (int, error) { return len(rows), err }

func currentVersionsAreListed(ctx context.Context, in account) (observation, error) {
	templates, err := in.LaunchTemplates(ctx, in.region)
	if err != nil || len(templates) == 0 {
		return observation{}, cmp.Or(err, errNothingToCheck)
	}
	current, err := in.CurrentTemplateVersions(ctx, in.region)
	if err != nil {
		return observation{}, err
	}
	listed := lo.CountBy(templates, func(t capacity.LaunchTemplate) bool {
		return current[capacity.TemplateRef{ID: t.ID, Version: "$Latest"}] != nil
	})
	return observed(listed == len(templates), "%d of %d", listed, len(templates))
}
