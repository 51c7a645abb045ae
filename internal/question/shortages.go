package question

import (
	"slices"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// Shortages is ec2capacity_shortages.
func Shortages() *Question[query.ShortageSources, engine.ShortagesAnswer] {
	evidence := []field[shortage.Unattributed]{
		fieldOf("code", text, "AWS's error code, if any.", func(e shortage.Unattributed) string { return e.Code }),
		fieldOf("message", text, "AWS's message, if any, shortened.", func(e shortage.Unattributed) string { return e.Message }),
		fieldOf("source", text, "Where it was read: `autoscaling_group:NAME`, `fleet:ID`, `spot_requests` or `cloudtrail`.", func(e shortage.Unattributed) string { return e.Source }),
		fieldOf("last_seen", timestamp, "When it last happened, if known.", func(e shortage.Unattributed) time.Time { return e.LastSeen }),
	}
	type found = shortage.Shortage
	scope := []field[found]{
		fieldOf("instance_type", text, "The type.", func(s found) string { return string(s.InstanceType) }),
		fieldOf("availability_zone", text, "The zone.", func(s found) string { return s.Zone }),
		fieldOf("capacity_type", text, "The capacity type.", func(s found) string { return string(s.CapacityType) }),
		fieldOf("subnet_id", text, "The subnet.", func(s found) string { return s.SubnetID }),
		fieldOf("capacity_reservation_id", text, "The reservation.", func(s found) string { return s.ReservationID }),
		fieldOf("quota_class", text, "The vCPU quota that was reached, such as `standard`; every type that counts against it is short. Null for other shortages.",
			func(s found) string { return string(s.QuotaClass) }),
	}
	row := objectOf(slices.Concat(scope, within(evidence, func(s found) shortage.Unattributed {
		return shortage.Unattributed{Code: s.Code, Message: s.Message, Source: s.Source, LastSeen: s.LastSeen}
	}))...)
	return &Question[query.ShortageSources, engine.ShortagesAnswer]{
		Name:        "shortages",
		Description: "Reads recent launch failures, and says which capacity each one shows to be short.",
		Arguments:   query.ShortagesArguments(),
		results: []field[engine.ShortagesAnswer]{
			fieldOf("shortages", listOf(row), "What is short; a null field matches everything. A repeat renews a shortage, and a later successful launch clears it.",
				func(r engine.ShortagesAnswer) []found { return r.Shortages }),
			fieldOf("unattributed", listOf(objectOf(evidence...)), "Failures too vague to name any capacity, and records that could not be read. They block nothing.",
				func(r engine.ShortagesAnswer) []shortage.Unattributed { return r.Unattributed }),
		},
		ask:      engine.Shortages,
		Warnings: func(a engine.ShortagesAnswer) []capacity.Warning { return a.Warnings },
	}
}
