package query

import "time"

// ShortageSources says where to look for failed launches, and how far back.
type ShortageSources struct {
	// AutoScalingGroupNames holds names, in which * stands for any text.
	AutoScalingGroupNames    []string
	FleetIDs                 []string
	SpotRequests, CloudTrail bool
	Lookback                 time.Duration
}

const (
	defaultLookback = time.Hour
	// longestLookback is all that Auto Scaling keeps.
	longestLookback = 42 * 24 * time.Hour
)

// ShortagesArguments is what ec2capacity_shortages and avoid_shortages take.
func ShortagesArguments() Arguments[ShortageSources] {
	type s = *ShortageSources
	return Arguments[ShortageSources]{
		arguments: []argument[ShortageSources]{
			argumentOf("autoscaling_group_names", nonEmptyList(exactText(parseName)), "Read the scaling activities of these groups. `*` matches any text, but `web-*` means only the groups made from that `name_prefix`, if any are. "+
				"A missing group has no shortages. Default: none.", func(s s) *[]string { return &s.AutoScalingGroupNames }),
			argumentOf("fleet_ids", nonEmptyList(textOf(parseFleetID)), "Read the errors of these EC2 Fleets. Default: none.", func(s s) *[]string { return &s.FleetIDs }),
			argumentOf("spot_requests", trueOrFalse, "Read the statuses of the account's spot requests. Default: false.", func(s s) *bool { return &s.SpotRequests }),
			argumentOf("cloudtrail", trueOrFalse, "Read `RunInstances` and `CreateFleet` events, of the last 24 hours at most. This is slow, and lags by minutes. Default: false.",
				func(s s) *bool { return &s.CloudTrail }),
			argumentOf("lookback", textOf(durationUpTo(longestLookback)).or(defaultLookback), "How long a failure counts, such as `30m`; at most `42d`. Default: `1h`.",
				func(s s) *time.Duration { return &s.Lookback }),
		},
		// It is only a warning, since a module may pass nulls. It must not pass for "no shortages", though.
		check: func(b block, s s) {
			if !b.set("autoscaling_group_names") && !b.set("fleet_ids") && b.known("spot_requests", "cloudtrail") && !s.SpotRequests && !s.CloudTrail {
				*b.problems = append(*b.problems, Problem{Path: b.path, Warning: true, Title: "No source of shortages",
					Detail: "Nothing is read, so nothing will be found. Set autoscaling_group_names, fleet_ids, spot_requests or cloudtrail."})
			}
		},
	}
}
