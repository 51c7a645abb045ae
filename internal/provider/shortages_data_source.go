package provider

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

const (
	defaultLookback = time.Hour
	// longestLookback is all that Auto Scaling keeps.
	longestLookback = 42 * 24 * time.Hour
)

func shortagesDataSource() *definition[inventory.ShortageSources, shortage.Report] {
	evidence := []field[shortage.Unattributed]{
		fieldOf("code", text, "AWS's error code. Null if the record has none.", func(e shortage.Unattributed) string { return e.Code }),
		fieldOf("message", text, "AWS's message, shortened. Null if the record has none.", func(e shortage.Unattributed) string { return e.Message }),
		fieldOf("source", text, "Where it was read: `autoscaling_group:NAME`, `fleet:ID`, `spot_requests` or `cloudtrail`.", func(e shortage.Unattributed) string { return e.Source }),
		fieldOf("last_seen", timestamp, "When it last happened, in RFC 3339. Null if the record does not say.", func(e shortage.Unattributed) time.Time { return e.LastSeen }),
	}
	type found = shortage.Shortage
	scope := []field[found]{
		fieldOf("instance_type", text, "The type that failed. Null matches every type.", func(s found) string { return string(s.InstanceType) }),
		fieldOf("availability_zone", text, "The zone. Null matches every zone.", func(s found) string { return s.Zone }),
		fieldOf("capacity_type", text, "The capacity type. Null matches all.", func(s found) string { return string(s.CapacityType) }),
		fieldOf("subnet_id", text, "The subnet. Null matches every subnet.", func(s found) string { return s.SubnetID }),
		fieldOf("capacity_reservation_id", text, "The reservation. Null matches any or none.", func(s found) string { return s.ReservationID }),
		fieldOf("quota_class", text, "The vCPU quota that was reached, such as `standard`; `avoid_shortages` then avoids every type that counts against it. Null for other shortages.",
			func(s found) string { return string(s.QuotaClass) }),
	}
	row := objectOf(slices.Concat(scope, within(evidence, func(s found) shortage.Unattributed {
		return shortage.Unattributed{Code: s.Code, Message: s.Message, Source: s.Source, LastSeen: s.LastSeen}
	}))...)
	return &definition[inventory.ShortageSources, shortage.Report]{
		name:        "shortages",
		description: "Reads recent launch failures, and says which capacity each one shows to be short.",
		arguments:   shortageArguments(),
		results: []field[shortage.Report]{
			fieldOf("shortages", listOf(row), "What is short. A repeat renews a shortage, and a later successful launch clears it.",
				func(r shortage.Report) []found { return r.Shortages }),
			fieldOf("unattributed", listOf(objectOf(evidence...)), "Failures too vague to name any capacity, and records that could not be read. They block nothing.",
				func(r shortage.Report) []shortage.Unattributed { return r.Unattributed }),
		},
		decode: decodeShortageSources,
		ask: func(region *inventory.Region, ctx context.Context, sources inventory.ShortageSources) (shortage.Report, error) {
			return region.Shortages(ctx, sources, "")
		},
	}
}

func shortageArguments() attributes {
	return attributes{
		"autoscaling_group_names": listArgument("Read the scaling activities of these groups. A name may end in `*`, as in `keep`. " +
			"A group that does not exist yet has no shortages. Default: none."),
		"fleet_ids":     listArgument("Read the errors of these EC2 Fleets. Default: none."),
		"spot_requests": flagArgument("Read the statuses of the account's spot requests. Default: false."),
		"cloudtrail":    flagArgument("Read `RunInstances` and `CreateFleet` events, of the last 24 hours at most. This is slow, and lags by minutes. Default: false."),
		"lookback":      textArgument("How long a failure counts, such as `30m`; at most `42d`. Default: `1h`."),
	}
}

func decodeShortageSources(a arguments) inventory.ShortageSources {
	sources := inventory.ShortageSources{
		AutoScalingGroupNames: parsedList(a, "autoscaling_group_names", parseObjectName),
		FleetIDs:              parsedList(a, "fleet_ids", parseFleetID),
		SpotRequests:          a.flag("spot_requests"),
		CloudTrail:            a.flag("cloudtrail"),
		Lookback:              cmp.Or(parsed(a, "lookback", durationUpTo(longestLookback)), defaultLookback),
	}
	// Only a warning, since a module may pass nulls. It must not pass for "no shortages", though.
	if !a.set("autoscaling_group_names") && !a.set("fleet_ids") && a.known("spot_requests", "cloudtrail") && !sources.SpotRequests && !sources.CloudTrail {
		a.diags.AddAttributeWarning(a.path, "No source of shortages",
			"Nothing is read, so nothing will be found. Set autoscaling_group_names, fleet_ids, spot_requests or cloudtrail.")
	}
	return sources
}
