package shortage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// The CloudTrail events that record launches.
const (
	RunInstancesEvent = "RunInstances"
	CreateFleetEvent  = "CreateFleet"
)

// TrailEvent is a CloudTrail event.
type TrailEvent struct {
	Name string
	Time time.Time
	// Record is the event's JSON.
	Record string
}

// Evidence reads the event. It quotes nothing but error codes and messages,
// since the rest names the caller and its keys.
func (e TrailEvent) Evidence() Evidence {
	var record trailRecord
	if err := json.Unmarshal([]byte(e.Record), &record); err != nil {
		return e.unreadable()
	}
	failure := Failure{Code: record.ErrorCode, Message: record.ErrorMessage, Source: CloudTrailSource, Time: e.Time}
	request, response := record.RequestParameters, record.ResponseElements
	switch {
	case record.ErrorCode != "" && e.Name == RunInstancesEvent:
		failure.Pool, failure.Confined = request.pool(), request.confined()
		return Evidence{Failures: []Failure{failure}}
	case record.ErrorCode != "":
		failure.CapacityType = request.fleetMarket()
		return Evidence{Failures: []Failure{failure}}
	case response.CreateFleetResponse != nil:
		return response.CreateFleetResponse.evidence(request.fleetMarket(), e.Time)
	case len(response.InstancesSet.Items) > 0:
		return FromInstances(lo.Map(response.InstancesSet.Items, func(i trailInstance, _ int) capacity.Instance {
			return capacity.Instance{
				InstanceType: i.InstanceType, Zone: i.Placement.AvailabilityZone, SubnetID: i.SubnetID,
				Lifecycle: i.InstanceLifecycle, ReservationID: i.CapacityReservationID, LaunchTime: e.Time,
			}
		}))
	}
	return e.unreadable()
}

func (e TrailEvent) unreadable() Evidence {
	message := "A " + e.Name + " event has no outcome that can be read."
	return Evidence{Failures: []Failure{{Code: CodeUnreadable, Message: message, Source: CloudTrailSource, Time: e.Time}}}
}

// trailRecord has the fields of both events. Their names match in any case.
type trailRecord struct {
	ErrorCode, ErrorMessage string
	RequestParameters       trailRequest
	ResponseElements        struct {
		InstancesSet        struct{ Items []trailInstance }
		CreateFleetResponse *trailFleet
	}
}

type trailInstance struct {
	InstanceType, SubnetID, InstanceLifecycle, CapacityReservationID string
	Placement                                                        trailPlacement
}

type trailPlacement struct{ AvailabilityZone, GroupName, GroupID, Tenancy string }

func (p trailPlacement) confined() bool {
	return p.GroupName != "" || p.GroupID != "" || (p.Tenancy != "" && p.Tenancy != string(capacity.DefaultTenancy))
}

type trailRequest struct {
	InstanceType, SubnetID, AvailabilityZone, PlacementGroupName, Tenancy string

	Placement                        trailPlacement
	LaunchTemplate                   *struct{}
	InstanceMarketOptions            struct{ MarketType string }
	NetworkInterfaceSet              struct{ Items []struct{ SubnetID string } }
	CapacityReservationSpecification struct {
		CapacityReservationTarget struct{ CapacityReservationID string }
	}
	CreateFleetRequest struct {
		TargetCapacitySpecification struct {
			DefaultTargetCapacityType                  string
			OnDemandTargetCapacity, SpotTargetCapacity json.Number
		}
	}
}

func (r trailRequest) pool() Pool {
	pool := Pool{
		InstanceType:  r.InstanceType,
		Zone:          cmp.Or(r.AvailabilityZone, r.Placement.AvailabilityZone),
		CapacityType:  Market(r.InstanceMarketOptions.MarketType),
		SubnetID:      r.SubnetID,
		ReservationID: r.CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationID,
	}
	// Of several interfaces, any could be the one whose subnet is full.
	if interfaces := r.NetworkInterfaceSet.Items; len(interfaces) == 1 {
		pool.SubnetID = cmp.Or(pool.SubnetID, interfaces[0].SubnetID)
	}
	switch {
	case pool.ReservationID != "":
		pool.CapacityType = capacity.Reserved
	// A template can ask for spot without the event showing it.
	case pool.CapacityType == "" && r.LaunchTemplate == nil && r.InstanceType != "":
		pool.CapacityType = capacity.OnDemand
	}
	return pool
}

func (r trailRequest) confined() bool {
	return r.Placement.confined() || trailPlacement{GroupName: r.PlacementGroupName, Tenancy: r.Tenancy}.confined()
}

func (r trailRequest) fleetMarket() capacity.Type {
	target := r.CreateFleetRequest.TargetCapacitySpecification
	some := func(count json.Number) bool { return count != "" && count != "0" }
	return FleetMarket(target.DefaultTargetCapacityType, some(target.OnDemandTargetCapacity), some(target.SpotTargetCapacity))
}

type trailFleet struct{ ErrorSet, FleetInstanceSet trailSet }

func (f trailFleet) evidence(market capacity.Type, at time.Time) Evidence {
	var evidence Evidence
	for _, item := range f.ErrorSet {
		confined := item.LaunchTemplateAndOverrides.Overrides.Placement.confined()
		evidence.Failures = append(evidence.Failures, Failure{item.pool(market), confined, item.ErrorCode, item.ErrorMessage, CloudTrailSource, at})
	}
	for _, item := range f.FleetInstanceSet {
		evidence.Launches = append(evidence.Launches, Launch{item.pool(market), at})
	}
	return evidence
}

type trailItem struct {
	ErrorCode, ErrorMessage, Lifecycle, InstanceType string

	LaunchTemplateAndOverrides struct {
		Overrides struct {
			InstanceType, AvailabilityZone, AvailabilityZoneID, SubnetID string
			Placement                                                    trailPlacement
		}
	}
}

func (i trailItem) pool(market capacity.Type) Pool {
	overrides := i.LaunchTemplateAndOverrides.Overrides
	return Pool{
		InstanceType: cmp.Or(i.InstanceType, overrides.InstanceType), Zone: overrides.AvailabilityZone, ZoneID: overrides.AvailabilityZoneID,
		CapacityType: cmp.Or(Market(i.Lifecycle), market), SubnetID: overrides.SubnetID,
	}
}

// trailSet is an XML list as CloudTrail turns it into JSON: "" for no items, and
// otherwise an object whose item is one object or an array of several.
type trailSet []trailItem

func (s *trailSet) UnmarshalJSON(data []byte) error {
	if string(data) == `""` {
		return nil
	}
	var set struct{ Item json.RawMessage }
	if err := json.Unmarshal(data, &set); err != nil || set.Item == nil {
		return err
	}
	if bytes.HasPrefix(set.Item, []byte("[")) {
		return json.Unmarshal(set.Item, (*[]trailItem)(s))
	}
	*s = make(trailSet, 1)
	return json.Unmarshal(set.Item, &(*s)[0])
}
