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
		failure.Pool, failure.Isolated = request.pool(), request.isolated()
		return Evidence{Failures: []Failure{failure}}
	case record.ErrorCode != "":
		failure.CapacityType, failure.Definition = request.fleetMarket(), request.fleetDefinition()
		return Evidence{Failures: []Failure{failure}}
	case response.CreateFleetResponse != nil:
		return response.CreateFleetResponse.evidence(request.fleetMarket(), e.Time).WithDefinition(request.fleetDefinition())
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

// trailRecord has the fields of both events. CloudTrail mixes upper and lower case, which encoding/json ignores.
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

func (p trailPlacement) isolated() bool {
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
		LaunchTemplateConfigs       json.RawMessage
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

func (r trailRequest) isolated() bool {
	return r.Placement.isolated() || trailPlacement{GroupName: r.PlacementGroupName, Tenancy: r.Tenancy}.isolated()
}

func (r trailRequest) fleetMarket() capacity.Type {
	target := r.CreateFleetRequest.TargetCapacitySpecification
	some := func(count json.Number) bool { return count != "" && count != "0" }
	return FleetMarket(target.DefaultTargetCapacityType, some(target.OnDemandTargetCapacity), some(target.SpotTargetCapacity))
}

// fleetDefinition reads the overrides of a CreateFleet request. AWS does not
// document how CloudTrail spells them, so a shape that does not fit is unknown, not an error.
func (r trailRequest) fleetDefinition() Definition {
	var configs oneOrMany[struct{ Overrides oneOrMany[trailOverride] }]
	if json.Unmarshal(r.CreateFleetRequest.LaunchTemplateConfigs, &configs) != nil {
		return nil
	}
	var definition Definition
	for _, config := range configs {
		// A template without overrides launches too.
		for _, override := range lo.CoalesceSliceOrEmpty(config.Overrides, oneOrMany[trailOverride]{{}}) {
			specification := Override(override.pool(r.fleetMarket()))
			specification.Isolated = override.Placement.isolated()
			definition = append(definition, specification)
		}
	}
	return definition
}

type trailFleet struct{ ErrorSet, FleetInstanceSet trailSet }

func (f trailFleet) evidence(market capacity.Type, at time.Time) Evidence {
	var evidence Evidence
	for _, item := range f.ErrorSet {
		evidence.Failures = append(evidence.Failures, Failure{
			Pool: item.pool(market), Isolated: item.LaunchTemplateAndOverrides.Overrides.Placement.isolated(),
			Code: item.ErrorCode, Message: item.ErrorMessage, Source: CloudTrailSource, Time: at,
		})
	}
	for _, item := range f.FleetInstanceSet {
		evidence.Launches = append(evidence.Launches, Launch{item.pool(market), at})
	}
	return evidence
}

type trailItem struct {
	ErrorCode, ErrorMessage, Lifecycle, InstanceType string

	LaunchTemplateAndOverrides struct{ Overrides trailOverride }
}

func (i trailItem) pool(market capacity.Type) Pool {
	pool := i.LaunchTemplateAndOverrides.Overrides.pool(cmp.Or(Market(i.Lifecycle), market))
	pool.InstanceType = cmp.Or(i.InstanceType, pool.InstanceType)
	return pool
}

type trailOverride struct {
	InstanceType, AvailabilityZone, AvailabilityZoneID, SubnetID string
	Placement                                                    trailPlacement
}

func (o trailOverride) pool(market capacity.Type) Pool {
	return Pool{InstanceType: o.InstanceType, Zone: o.AvailabilityZone, ZoneID: o.AvailabilityZoneID, CapacityType: market, SubnetID: o.SubnetID}
}

// trailSet is a list in a reply, as CloudTrail turns XML into JSON: "" for no
// items, and otherwise an object that holds them under "item".
type trailSet []trailItem

func (s *trailSet) UnmarshalJSON(data []byte) error {
	if string(data) == `""` {
		return nil
	}
	var set struct{ Item oneOrMany[trailItem] }
	err := json.Unmarshal(data, &set)
	*s = trailSet(set.Item)
	return err
}

// oneOrMany is a list that CloudTrail writes as an object if it has one member, and as an array if it has more.
type oneOrMany[T any] []T

func (l *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*[]T)(l))
	}
	*l = make(oneOrMany[T], 1)
	return json.Unmarshal(data, &(*l)[0])
}
