package shortage

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Shortage is capacity that failed to launch, and has not launched since.
type Shortage struct {
	capacity.Scope
	Code, Message, Source string
	LastSeen              time.Time
}

// Blocks returns the scopes to avoid. A type that ran out in an unknown market is
// avoided as on-demand and as spot, but not in a reservation, which has capacity of its own.
func (s Shortage) Blocks() []capacity.Scope {
	if s.InstanceType == "" || s.CapacityType != "" {
		return []capacity.Scope{s.Scope}
	}
	onDemand, spot := s.Scope, s.Scope
	onDemand.CapacityType, spot.CapacityType = capacity.OnDemand, capacity.Spot
	return []capacity.Scope{onDemand, spot}
}

// clearedBy reports whether a launch in a pool is one that the shortage would have stopped.
func (s Shortage) clearedBy(pool Pool) bool {
	switch {
	case s.InstanceType != "" && pool.CapacityType == capacity.Reserved,
		s.Zone != "" && s.Zone != pool.Zone && s.Zone != pool.ZoneID,
		s.CapacityType != "" && s.CapacityType != pool.CapacityType,
		s.SubnetID != "" && s.SubnetID != pool.SubnetID,
		s.ReservationID != "" && s.ReservationID != pool.ReservationID:
		return false
	case s.QuotaClass != "":
		return s.QuotaClass == quotaClassOf(pool.InstanceType)
	}
	return s.InstanceType == "" || string(s.InstanceType) == pool.InstanceType
}

// Unattributed is evidence that blocks nothing.
type Unattributed struct {
	Code, Message, Source string
	// LastSeen is zero when the evidence has no time.
	LastSeen time.Time
}

// Report is what recent launches show.
type Report struct {
	// Shortages has one row for each scope, sorted by scope.
	Shortages []Shortage
	// Unattributed has one row for each code, message and source: first what
	// was left unread, then the newest failures.
	Unattributed []Unattributed
	// UnmatchedGroupPatterns holds the names with a * that match no Auto Scaling group, sorted.
	UnmatchedGroupPatterns []string
}

// maxUnattributed bounds the failures that a report lists without a scope.
const maxUnattributed = 20

// Report turns the evidence into shortages. It ignores whatever is older than since.
func (e Evidence) Report(since time.Time) Report {
	lapsed := func(at time.Time) bool { return !at.IsZero() && at.Before(since) }
	var (
		shortages    []Shortage
		unattributed []Unattributed
	)
	for _, failure := range e.Failures {
		if lapsed(failure.Time) {
			continue
		}
		found := attribute(failure)
		if found.unrelated {
			continue
		}
		code := publishable(found.code, maxCodeLength)
		// A shortage without a time could never be cleared, nor lapse.
		if len(found.scopes) == 0 || failure.Time.IsZero() {
			advice := adviceOnDenial(failure, found)
			message := strings.TrimSpace(publishable(failure.Message, maxMessageLength-len(advice)) + advice)
			unattributed = append(unattributed, Unattributed{code, message, failure.Source, failure.Time.UTC()})
			continue
		}
		for _, scope := range found.scopes {
			shortages = append(shortages, Shortage{scope, code, publishable(failure.Message, maxMessageLength), failure.Source, failure.Time.UTC()})
		}
	}
	gaps := lo.Reject(e.Gaps, func(gap Unattributed, _ int) bool { return lapsed(gap.LastSeen) })
	return Report{
		Shortages:    standing(shortages, e.Launches),
		Unattributed: slices.Concat(newestOfEach(gaps), bounded(newestOfEach(unattributed))),
	}
}

// adviceOnDenial returns a sentence to append to a failure that a denied call might have completed, or "".
func adviceOnDenial(failure Failure, found attribution) string {
	definitionMayHelp := len(failure.Definition) == 0 && found.lacks != lacking{}
	if failure.DeniedAction == "" || (!definitionMayHelp && len(found.neededTemplates()) == 0) {
		return ""
	}
	return " (AWS denied " + failure.DeniedAction + ". Allow it, so that the provider can look up what this launch asked for.)"
}

// standing returns the newest failure of each scope, unless a launch came after it.
// A launch at the same instant does not count: that request was filled only in part.
func standing(failures []Shortage, launches []Launch) []Shortage {
	slices.SortFunc(failures, func(a, b Shortage) int {
		return cmp.Or(compareScopes(a.Scope, b.Scope), newestFirst(a.evidence(), b.evidence()))
	})
	latest := map[Pool]time.Time{}
	for _, launch := range launches {
		latest[launch.Pool] = lo.Latest(latest[launch.Pool], launch.Time)
	}
	pools := slices.Collect(maps.Keys(latest))
	newest := slices.CompactFunc(failures, func(a, b Shortage) bool { return a.Scope == b.Scope })
	return slices.DeleteFunc(newest, func(s Shortage) bool {
		return slices.ContainsFunc(pools, func(pool Pool) bool { return latest[pool].After(s.LastSeen) && s.clearedBy(pool) })
	})
}

func (s Shortage) evidence() Unattributed {
	return Unattributed{s.Code, s.Message, s.Source, s.LastSeen}
}

func newestOfEach(rows []Unattributed) []Unattributed {
	slices.SortFunc(rows, newestFirst)
	return lo.UniqBy(rows, func(row Unattributed) [3]string { return [3]string{row.Code, row.Message, row.Source} })
}

// capacityWords marks the rows to keep first when there are too many to list.
var capacityWords = regexp.MustCompile(`(?i)capacity|quota|limit|exceeded|price|support|eligible|addresses`)

// bounded cuts the rows to maxUnattributed, of which the last counts those that were cut.
func bounded(rows []Unattributed) []Unattributed {
	if len(rows) <= maxUnattributed {
		return rows
	}
	rows = slices.Concat(lo.FilterReject(rows, func(row Unattributed, _ int) bool { return capacityWords.MatchString(row.Code + " " + row.Message) }))
	listed, cut := slices.SortedFunc(slices.Values(rows[:maxUnattributed-1]), newestFirst), rows[maxUnattributed-1:]
	newest := slices.MinFunc(cut, newestFirst)
	return append(listed, Unattributed{
		Code: CodeTruncated, Message: fmt.Sprintf("%d more failures that name no pool are not listed.", len(cut)),
		Source: newest.Source, LastSeen: newest.LastSeen,
	})
}

func newestFirst(a, b Unattributed) int {
	return cmp.Or(b.LastSeen.Compare(a.LastSeen), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
}

func compareScopes(a, b capacity.Scope) int {
	return cmp.Or(
		cmp.Compare(a.InstanceType, b.InstanceType), cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.CapacityType, b.CapacityType),
		cmp.Compare(a.SubnetID, b.SubnetID), cmp.Compare(a.ReservationID, b.ReservationID), cmp.Compare(a.QuotaClass, b.QuotaClass),
	)
}
