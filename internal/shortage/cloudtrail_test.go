package shortage

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func refusedRun(code, request string) string {
	return fmt.Sprintf(`{"errorCode":%q,"errorMessage":"Refused.","requestParameters":{%s},"responseElements":null}`, code, request)
}

func fleetRecord(target, errors, instances string) string {
	return fmt.Sprintf(`{"requestParameters":{"CreateFleetRequest":{"TargetCapacitySpecification":{%s}}},
		"responseElements":{"CreateFleetResponse":{"errorSet":%s,"fleetInstanceSet":%s}}}`, target, errors, instances)
}

func refusedFleet(configs string) string {
	return refusedRun("Client."+codeSpotQuota, `"CreateFleetRequest":{"LaunchTemplateConfigs":`+configs+`}`)
}

const (
	serverNoStock = "Server." + codeNoStock
	poolFields    = `"instanceType":"m5.large","availabilityZone":"us-west-2a"`
	poolOverrides = `"launchTemplateAndOverrides":{"overrides":{` + poolFields + `}}`
	errorItem     = `{"errorCode":"InsufficientInstanceCapacity",` + poolOverrides + `}`
	subnetItem    = `{"errorCode":"InsufficientInstanceCapacity","lifecycle":"on-demand",
		"launchTemplateAndOverrides":{"overrides":{"instanceType":"c5.large","subnetId":"subnet-b"}}}`
	spotTarget = `"DefaultTargetCapacityType":"spot","OnDemandTargetCapacity":0`
)

var trailTests = map[string]struct {
	name, record string
	want         outcome
}{
	"on-demand":    {RunInstancesEvent, refusedRun(serverNoStock, poolFields), blocks(onDemandScope)},
	"spot":         {RunInstancesEvent, refusedRun(serverNoStock, poolFields+`,"instanceMarketOptions":{"marketType":"spot"}`), blocks(spotScope)},
	"template":     {RunInstancesEvent, refusedRun(serverNoStock, poolFields+`,"launchTemplate":{"launchTemplateId":"lt-1"}`), blocks(anyScope)},
	"message only": {RunInstancesEvent, fmt.Sprintf(`{"errorCode":%q,"errorMessage":%q,"requestParameters":null}`, serverNoStock, noStock), blocks(anyScope)},
	"dry run":      {RunInstancesEvent, refusedRun("Client.DryRunOperation", poolFields), outcome{}},
	"dedicated":    {RunInstancesEvent, refusedRun(serverNoStock, poolFields+`,"tenancy":"dedicated"`), vague(codeNoStock)},
	"cluster":      {RunInstancesEvent, refusedRun(serverNoStock, poolFields+`,"placement":{"groupName":"hpc"}`), vague(codeNoStock)},
	"interface": {
		RunInstancesEvent, refusedRun("Client."+codeSubnetFull, `"networkInterfaceSet":{"items":[{"subnetId":"subnet-a"}]}`),
		blocks(capacity.Scope{SubnetID: "subnet-a"}),
	},
	"two interfaces": {
		RunInstancesEvent, refusedRun("Client."+codeSubnetFull, `"networkInterfaceSet":{"items":[{"subnetId":"subnet-a"},{"subnetId":"subnet-b"}]}`),
		vague(codeSubnetFull),
	},
	"reservation": {
		RunInstancesEvent, refusedRun("Client."+codeReservationFull, `"capacityReservationSpecification":{"capacityReservationTarget":{"capacityReservationId":"cr-1"}}`),
		blocks(capacity.Scope{ReservationID: "cr-1"}),
	},
	"no errors":   {CreateFleetEvent, fleetRecord(spotTarget, `""`, `""`), outcome{}},
	"one error":   {CreateFleetEvent, fleetRecord(spotTarget, `{"item": `+errorItem+`}`, `""`), blocks(spotScope)},
	"mixed fleet": {CreateFleetEvent, fleetRecord(`"DefaultTargetCapacityType":"spot","OnDemandTargetCapacity":"2"`, `{"item":`+errorItem+`}`, `""`), blocks(anyScope)},
	"several errors": {
		CreateFleetEvent, fleetRecord(spotTarget, `{"item": [`+errorItem+`,`+subnetItem+`]}`, `""`),
		blocks(capacity.Scope{InstanceType: "c5.large", SubnetID: "subnet-b", CapacityType: capacity.OnDemand}, spotScope),
	},
	"filled in part": {CreateFleetEvent, fleetRecord(spotTarget, `{"item":`+errorItem+`}`, `{"item":{`+poolOverrides+`}}`), blocks(spotScope)},
	"fleet refused":  {CreateFleetEvent, `{"errorCode":"Client.MaxFleetCountExceeded"}`, vague("MaxFleetCountExceeded")},
	"filler": {
		CreateFleetEvent, fleetRecord(spotTarget, fmt.Sprintf(`{"item":[{"errorCode":"RequestLimitExceeded"},{"errorCode":%q,"errorMessage":%q,%s}]}`, codeUnfulfillable, filler, poolOverrides), `""`),
		vague(codeUnfulfillable),
	},
	"quota of one class": {
		CreateFleetEvent, refusedFleet(`{"Overrides":[{"InstanceType":"m5.large"},{"InstanceType":"c5.large"}]}`),
		blocks(capacity.Scope{QuotaClass: "standard", CapacityType: capacity.Spot}),
	},
	"quota of two classes": {CreateFleetEvent, refusedFleet(`[{"Overrides":{"InstanceType":"m5.large"}},{"Overrides":{"InstanceType":"g5.xlarge"}}]`), vague(codeSpotQuota)},
	"a type in a template": {CreateFleetEvent, refusedFleet(`[{"Overrides":{"InstanceType":"m5.large"}},{}]`), vague(codeSpotQuota)},
	"unreadable overrides": {CreateFleetEvent, refusedFleet(`"HIDDEN"`), vague(codeSpotQuota)},
	"cut short":            {RunInstancesEvent, `{"errorCode":`, vague(CodeUnreadable)},
	"empty":                {RunInstancesEvent, ``, vague(CodeUnreadable)},
	"omitted":              {CreateFleetEvent, `{"responseElements":{"omitted":true}}`, vague(CodeUnreadable)},
	"wrong shape":          {CreateFleetEvent, fleetRecord(spotTarget, `{"item":7}`, `""`), vague(CodeUnreadable)},
}

func TestTrailEvents(t *testing.T) {
	for name, test := range trailTests {
		t.Run(name, func(t *testing.T) { expect(t, TrailEvent{test.name, noon, test.record}.Evidence(), test.want) })
	}
}

func TestTrailLaunchesClear(t *testing.T) {
	const run = `{"responseElements":{"instancesSet":{"items":[{"instanceType":"m5.large","placement":{"availabilityZone":"us-west-2a"}%s}]}}}`
	tests := map[string]struct {
		name, record string
		want         outcome
	}{
		"spot instance":      {RunInstancesEvent, fmt.Sprintf(run, `,"instanceLifecycle":"spot"`), blocks(onDemandScope)},
		"on-demand instance": {RunInstancesEvent, fmt.Sprintf(run, ""), blocks(spotScope)},
		"reserved instance":  {RunInstancesEvent, fmt.Sprintf(run, `,"capacityReservationId":"cr-1"`), blocks(onDemandScope, spotScope)},
		"fleet":              {CreateFleetEvent, fleetRecord(spotTarget, `""`, `{"item":{`+poolOverrides+`}}`), blocks(onDemandScope)},
	}
	both := Merge(failed(Failure{Pool: spotPool, Code: codeNoStock}), failed(Failure{Pool: onDemandPool, Code: codeNoStock}))
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			expect(t, Merge(both, TrailEvent{test.name, noon.Add(time.Second), test.record}.Evidence()), test.want)
		})
	}
}

func TestUnreadableEventIsNotQuoted(t *testing.T) {
	report := TrailEvent{RunInstancesEvent, noon, `{"userIdentity":{"userName":"private"`}.Evidence().Report(since)
	if text := fmt.Sprint(report); strings.Contains(text, "private") || !strings.Contains(text, RunInstancesEvent) {
		t.Errorf("report = %s, want only the event's name", text)
	}
}

func FuzzTrailEvent(f *testing.F) {
	for _, test := range trailTests {
		f.Add(test.record)
	}
	f.Fuzz(func(t *testing.T, record string) {
		for _, name := range []string{RunInstancesEvent, CreateFleetEvent} {
			checkSafe(t, TrailEvent{name, noon, record}.Evidence().Report(since))
		}
	})
}
