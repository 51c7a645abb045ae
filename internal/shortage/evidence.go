// Package shortage reads launch failures, and says which capacity they show to
// be short. A wrong shortage moves running nodes, so a doubtful failure is only listed.
package shortage

import (
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Pool is where a launch was tried. An empty field is one that the record does not give.
type Pool struct {
	InstanceType string
	// Zone is a name.
	Zone          string
	ZoneID        string
	CapacityType  capacity.Type
	SubnetID      string
	ReservationID string
}

// Failure is a launch that failed, for any reason.
type Failure struct {
	Pool
	// Isolated is set when the launch asked for a placement group or dedicated
	// hardware, which can be full while the pool is not.
	Isolated bool
	// Code is empty where the record has only a message.
	Code, Message, Source string
	Time                  time.Time
	// Definition belongs to the group or fleet that made the launch.
	Definition Definition
	// DeniedAction is the IAM action that would have read the definition or its template.
	DeniedAction string
}

// Launch is a launch that succeeded.
type Launch struct {
	Pool
	Time time.Time
}

// Evidence is what some records say, in any order.
type Evidence struct {
	Failures []Failure
	Launches []Launch
	// Gaps has a row for each stretch of records that was not read.
	Gaps []Unattributed
}

// Merge joins evidence, without changing its parts.
func Merge(parts ...Evidence) Evidence {
	var all Evidence
	for _, part := range parts {
		all.Failures = append(all.Failures, part.Failures...)
		all.Launches = append(all.Launches, part.Launches...)
		all.Gaps = append(all.Gaps, part.Gaps...)
	}
	return all
}

// The codes that come from this package, not from AWS.
const (
	// CodeUnreadable is a record that could not be understood.
	CodeUnreadable = "UnreadableRecord"
	// CodeTruncated stands for records that were not read or not listed, because there were too many.
	CodeTruncated = "Truncated"
)

// The sources that have no name of their own.
const (
	SpotRequestSource = "spot_requests"
	CloudTrailSource  = "cloudtrail"
)

// GroupSource is the source of an Auto Scaling group's records.
func GroupSource(name string) string { return "autoscaling_group:" + name }

// FleetSource is the source of an EC2 Fleet's records.
func FleetSource(id string) string { return "fleet:" + id }

// Market reads a lifecycle as EC2 spells it. Every kind but spot and on-demand
// launches into a reservation.
func Market(lifecycle string) capacity.Type {
	if lifecycle == "" {
		return ""
	}
	if market, err := capacity.Types.Parse(lifecycle); err == nil {
		return market
	}
	return capacity.Reserved
}

// FleetMarket returns the only market that a fleet buys in, or "" if it mixes them.
func FleetMarket(defaultType string, someOnDemand, someSpot bool) capacity.Type {
	market := Market(defaultType)
	if (someOnDemand && market != capacity.OnDemand) || (someSpot && market != capacity.Spot) {
		return ""
	}
	return market
}

// FromInstances reads the launches that succeeded, whatever has become of their instances since.
func FromInstances(instances []capacity.Instance) Evidence {
	var evidence Evidence
	for _, instance := range instances {
		if instance.FailedToLaunch() {
			continue
		}
		pool := Pool{
			InstanceType: instance.InstanceType, Zone: instance.Zone, CapacityType: Market(instance.Lifecycle),
			SubnetID: instance.SubnetID, ReservationID: instance.ReservationID,
		}
		switch {
		case pool.ReservationID != "":
			pool.CapacityType = capacity.Reserved
		case pool.CapacityType == "":
			pool.CapacityType = capacity.OnDemand
		}
		evidence.Launches = append(evidence.Launches, Launch{pool, instance.LaunchTime})
	}
	return evidence
}
