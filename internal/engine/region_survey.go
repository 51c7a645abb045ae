package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
)

// RegionSkipped is the kind of warning for a region that could not be read.
const RegionSkipped capacity.WarningKind = "region_skipped"

// NotEnabled is the reason for a region that the account has not opted in to.
const NotEnabled = "not enabled for this account"

// UnreadableRegion is a region that gave no answer.
type UnreadableRegion struct {
	Region, Reason string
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
	return fmt.Sprintf("cannot read %s: %s", e.Regions[0].Region, e.Regions[0].Reason)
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
	lacking  map[string]string
	warnings []capacity.Warning
}

// surveyRegions asks all regions at once. Each has its own rate limits, and a silent one must not hold up the rest.
func surveyRegions[Answer any](ctx context.Context, set *regionSet, skipUnreadable bool, ask func(context.Context, string) (Answer, error)) (*survey[Answer], error) {
	s := &survey[Answer]{lacking: map[string]string{}, unreadable: notEnabledRegions(set.refused)}
	if len(s.unreadable) > 0 && !skipUnreadable {
		return nil, &UnreadableRegionsError{s.unreadable, len(set.enabled) > 0}
	}
	answers, failures := make([]Answer, len(set.enabled)), make([]error, len(set.enabled))
	var group sync.WaitGroup
	for i, region := range set.enabled {
		group.Go(func() { answers[i], failures[i] = ask(ctx, region) })
	}
	group.Wait()

	var unknownWord *capacity.ArgumentError
	for i, region := range set.enabled {
		err := failures[i]
		wrong, isArgument := errors.AsType[*capacity.ArgumentError](err)
		failed, isFetch := errors.AsType[*inventory.FetchError](err)
		switch {
		case err == nil:
			s.answers = append(s.answers, inRegion[Answer]{region, answers[i]})
		case isArgument && filter.NamesCatalogEntry(wrong.Argument):
			s.lacking[region], unknownWord = wrong.Argument, cmp.Or(unknownWord, wrong)
		case isFetch && !errors.Is(err, context.Canceled) && !errors.Is(err, inventory.ErrOffline):
			s.unreadable = append(s.unreadable, UnreadableRegion{region, whyUnreadable(failed), err})
		default:
			return nil, err
		}
	}
	slices.SortFunc(s.unreadable, func(a, b UnreadableRegion) int { return cmp.Compare(a.Region, b.Region) })
	switch {
	case len(s.answers) == 0 && unknownWord != nil:
		unread := lo.Map(s.unreadable, func(u UnreadableRegion, _ int) string {
			return fmt.Sprintf("\n\n%s may have it, and could not be read: %s.", u.Region, u.Reason)
		})
		return nil, capacity.InvalidArgument(unknownWord.Argument, "%s%s", unknownWord.Message, strings.Join(unread, ""))
	case len(s.answers) == 0 || (len(s.unreadable) > 0 && !skipUnreadable):
		return nil, &UnreadableRegionsError{s.unreadable, len(s.answers) > 0}
	}
	s.warnings = slices.Concat(set.warnings, lo.Map(s.unreadable, func(u UnreadableRegion, _ int) capacity.Warning {
		return RegionSkipped.Warn(u.Region+" was skipped: "+u.Reason,
			"The answer leaves out %s, which may have been the best. If that is as it should be, add it to excluded_regions.", u.Region)
	}))
	return s, nil
}

func notEnabledRegions(names []string) []UnreadableRegion {
	return lo.Map(names, func(name string, _ int) UnreadableRegion { return UnreadableRegion{Region: name, Reason: NotEnabled} })
}

// whyUnreadable goes into state, so it leaves out AWS's own message, which can hold a request's ID or a session's name.
func whyUnreadable(failed *inventory.FetchError) string {
	if missing, ok := errors.AsType[*inventory.NotRecordedError](failed); ok {
		return fmt.Sprintf("%s lacks its %s", missing.Snapshot, failed.What)
	}
	call, called := errors.AsType[*awsapi.Error](failed)
	if !called {
		return lo.Ternary(errors.Is(failed, context.DeadlineExceeded), fmt.Sprintf("its %s did not come within read_timeout", failed.What), failed.Err.Error())
	}
	action := call.Action + lo.Ternary(call.Region == failed.Region, "", " in "+call.Region)
	switch {
	case call.Failure == awsapi.Denied:
		return "AWS denied " + action
	case call.Failure == awsapi.BadCredentials:
		return "AWS refused the credentials for " + action
	case call.Failure == awsapi.Throttled:
		return "AWS kept throttling " + action
	case call.TimedOut, call.Failure == awsapi.Unreachable:
		return "no answer to " + action
	}
	return action + " failed"
}

// mergeWarnings keeps a warning about spelling only if every region gives it, and then once. Otherwise the name exists somewhere.
func mergeWarnings(byRegion [][]capacity.Warning) []capacity.Warning {
	title := func(w capacity.Warning) string { return w.Title }
	all := lo.Flatten(byRegion)
	given := lo.CountValuesBy(all, title)
	return lo.Filter(lo.UniqBy(all, title), func(w capacity.Warning, _ int) bool {
		return w.Kind != filter.UnknownType || given[w.Title] == len(byRegion)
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
