package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// NotEnabled is the reason for a region that the account has not opted in to.
const NotEnabled = "not enabled for this account"

// UnreadableRegion is a region that gave no answer.
type UnreadableRegion struct {
	Region string
	// Err is nil for a region that is not enabled, to which no request is sent.
	Err error
}

// UnreadableRegionsError lists every region that could not be read, by name.
type UnreadableRegionsError struct {
	Regions []UnreadableRegion
	// Skippable is set if skip_unreadable_regions would have given an answer.
	Skippable bool
}

func (e *UnreadableRegionsError) Error() string {
	return "cannot read " + e.Regions[0].Region
}

// UnknownWordError is an argument that names something which no region that was read has.
type UnknownWordError struct {
	*capacity.ArgumentError
	// Unread holds the regions that may have it.
	Unread []UnreadableRegion
}

// inRegion is the answer of one region.
type inRegion[Answer any] struct {
	region string
	answer Answer
}

// survey is what became of each region of a set. Its lists are sorted by region.
type survey[Answer any] struct {
	answers    []inRegion[Answer]
	unreadable []UnreadableRegion
	// lacking maps a region to the argument that names something which only other regions have.
	lacking map[string]string
}

// surveyRegions asks all regions at once. Each has its own rate limits, and a silent one must not hold up the rest.
func surveyRegions[Answer any](ctx context.Context, set *regionSet, skipUnreadable bool, ask func(context.Context, string) (Answer, error)) (*survey[Answer], error) {
	s := &survey[Answer]{lacking: map[string]string{}, unreadable: notEnabledRegions(set.refused)}
	if len(s.unreadable) > 0 && !skipUnreadable {
		return nil, &UnreadableRegionsError{s.unreadable, len(set.enabled) > 0}
	}
	answers, failures := make([]Answer, len(set.enabled)), make([]error, len(set.enabled))
	if skipUnreadable {
		ctx = inventory.Skippable(ctx)
	}
	var group sync.WaitGroup
	for i, region := range set.enabled {
		group.Go(func() { answers[i], failures[i] = ask(ctx, region) })
	}
	group.Wait()

	var unknownWord *capacity.ArgumentError
	for i, region := range set.enabled {
		err := failures[i]
		wrong, isArgument := errors.AsType[*capacity.ArgumentError](err)
		_, isFetch := errors.AsType[*inventory.FetchError](err)
		switch {
		case err == nil:
			s.answers = append(s.answers, inRegion[Answer]{region, answers[i]})
		case isArgument && resolve.NamesCatalogEntry(wrong.Argument):
			s.lacking[region], unknownWord = wrong.Argument, cmp.Or(unknownWord, wrong)
		case isFetch && !errors.Is(err, context.Canceled) && !errors.Is(err, inventory.ErrOffline):
			s.unreadable = append(s.unreadable, UnreadableRegion{region, err})
		default:
			return nil, err
		}
	}
	slices.SortFunc(s.unreadable, func(a, b UnreadableRegion) int { return cmp.Compare(a.Region, b.Region) })
	switch {
	case len(s.answers) == 0 && unknownWord != nil:
		return nil, &UnknownWordError{unknownWord, s.unreadable}
	case len(s.answers) == 0 || (len(s.unreadable) > 0 && !skipUnreadable):
		return nil, &UnreadableRegionsError{s.unreadable, len(s.answers) > 0}
	}
	return s, nil
}

func notEnabledRegions(names []string) []UnreadableRegion {
	return lo.Map(names, func(name string, _ int) UnreadableRegion { return UnreadableRegion{Region: name} })
}

// mergeWarnings keeps a warning about spelling only if every region gives it, and then once. Otherwise the name exists somewhere.
func mergeWarnings(byRegion [][]capacity.Warning) []capacity.Warning {
	title := func(w capacity.Warning) string { return w.Title }
	all := lo.Flatten(byRegion)
	given := lo.CountValuesBy(all, title)
	return lo.Filter(lo.UniqBy(all, title), func(w capacity.Warning, _ int) bool {
		return w.Kind != resolve.UnknownType || given[w.Title] == len(byRegion)
	})
}

// oneCurrency refuses prices that cannot be compared. A snapshot can state any currency for a region.
func oneCurrency[T any](priced []T, of func(T) (region, currency string)) (currency string, err error) {
	var first string
	for _, item := range priced {
		switch region, its := of(item); {
		case currency == "":
			first, currency = region, its
		case its != "" && its != currency:
			return "", capacity.InvalidArgument("regions", "%s is priced in %s and %s in %s, so they cannot be compared. Leave one of them out.", first, currency, region, its)
		}
	}
	return currency, nil
}
