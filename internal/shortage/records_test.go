package shortage

import (
	"testing"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func TestActivities(t *testing.T) {
	const (
		typeOnly = "We do not have sufficient m5.large capacity in zones with support for 'gp3'."
		details  = `{"Subnet ID":"subnet-a","Availability Zone":"us-west-2a"}`
	)
	tests := map[string]struct {
		status, message, details string
		want                     outcome
	}{
		"failed":          {"Failed", noStock, "", blocks(anyScope)},
		"cancelled":       {"Cancelled", noStock, "{}", blocks(anyScope)},
		"in progress":     {"InProgress", noStock, details, outcome{}},
		"successful":      {"Successful", "", details, outcome{}},
		"zone in details": {"Failed", typeOnly, details, blocks(anyScope)},
		"subnet only":     {"Failed", typeOnly, `{"Subnet ID":"subnet-a"}`, blocks(capacity.Scope{InstanceType: "m5.large", SubnetID: "subnet-a"})},
		"broken details":  {"Failed", noStock, `{"Subnet ID":`, blocks(anyScope)},
		"no type":         {"Failed", "There is no Spot capacity available.", details, vague(codeNoStock)},
		"no message":      {"Failed", "", details, vague(CodeUnreadable)},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			expect(t, Activity{Status: test.status, Message: test.message, Details: test.details, Started: noon}.Evidence(), test.want)
		})
	}
	expect(t, Activity{Status: "Failed", Description: "Terminating EC2 instance: i-1", Message: "It is protected.", Started: noon}.Evidence(), outcome{})
}

func TestSpotRequests(t *testing.T) {
	pool := Pool{InstanceType: "m5.large", Zone: "us-west-2a"}
	for code, want := range map[string]outcome{
		codeSpotNoStock:                   blocks(spotScope),
		codeSpotOverbooked:                blocks(spotScope),
		"instance-terminated-no-capacity": vague("instance-terminated-no-capacity"),
		"instance-stopped-no-capacity":    vague("instance-stopped-no-capacity"),
		"price-too-low":                   vague("price-too-low"),
		"bad-parameters":                  vague("bad-parameters"),
		"limit-exceeded":                  vague("limit-exceeded"),
		"az-group-constraint":             vague("az-group-constraint"),
		"instance-terminated-by-user":     {},
		"marked-for-termination":          {},
		"canceled-before-fulfillment":     {},
		"pending-evaluation":              {},
		"fulfilled":                       {},
	} {
		t.Run(code, func(t *testing.T) { expect(t, SpotRequest{Pool: pool, Code: code, Updated: noon}.Evidence(), want) })
	}
}

func TestSpotRequestsThatLaunched(t *testing.T) {
	before, after := noon.Add(-time.Minute), noon.Add(time.Minute)
	tests := map[string]struct {
		request SpotRequest
		want    outcome
	}{
		"fulfilled after waiting": {SpotRequest{Code: "fulfilled", HasInstance: true, Created: before, Updated: after}, outcome{}},
		"launched and ended":      {SpotRequest{Code: "instance-terminated-by-user", HasInstance: true, Created: after, Updated: after}, outcome{}},
		"only ended later":        {SpotRequest{Code: "instance-terminated-by-user", HasInstance: true, Created: before, Updated: after}, blocks(spotScope)},
		"never launched":          {SpotRequest{Code: "canceled-before-fulfillment", Created: after, Updated: after}, blocks(spotScope)},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			test.request.Pool = spotPool
			expect(t, Merge(failed(Failure{Pool: spotPool, Code: codeSpotNoStock}), test.request.Evidence()), test.want)
		})
	}
}

const specification = "m5.large, ami-0a, Linux/UNIX (Amazon VPC), us-west-2a, "

func repeatedErrors(place, cause string) string {
	return `Repeated errors have occurred processing the launch specification "m5.large, ami-0a, Linux/UNIX` + place +
		` while launching spot instance". It will not be retried for at least 13 minutes. Error message: ` + cause
}

const blacklisted = "launchSpecTemporarilyBlacklisted"

var fleetEventTests = map[string]struct {
	subType, description string
	want                 outcome
}{
	"no stock":  {"launchSpecUnusable", specification + "there is no Spot capacity available", blocks(spotScope)},
	"price":     {"launchSpecUnusable", specification + "the bid is below the Spot price", vague("")},
	"unoffered": {"launchSpecUnusable", specification + "the instance type is not supported in the requested Availability Zone", blocks(spotScope)},
	"no zone":   {"spotFleetRequestConfigurationInvalid", "m5.large, ami-0a, Linux/UNIX: no Spot capacity available", vague(codeNoStock)},
	"in text":   {blacklisted, noStock, blocks(spotScope)},
	"several":   {"allLaunchSpecsTemporarilyBlacklisted", specification + "bad key; c5.large, ami-0a, Linux/UNIX, us-west-2b, capacity-not-available", vague(codeNoStock)},
	"quota":     {"spotInstanceCountLimitExceeded", "Too many.", vague(codeSpotQuota)},
	"halted":    {"fleetProgressHalted", "", vague("fleetProgressHalted")},
	"progress":  {"modify_succeeded", "Target capacity is now 4.", outcome{}},

	"wrapped":           {blacklisted, repeatedErrors(", us-west-2a", noSpot), blocks(spotScope)},
	"wrapped code":      {blacklisted, repeatedErrors(", us-west-2a", codeNoStock), blocks(spotScope)},
	"wrapped old":       {blacklisted, repeatedErrors(", us-west-2a", "Insufficient capacity."), blocks(spotScope)},
	"wrapped, no zone":  {blacklisted, repeatedErrors("", noSpot), vague(codeNoStock)},
	"wrapped, unknown":  {blacklisted, repeatedErrors(", us-west-2a", "The key pair is wrong."), vague("")},
	"wrapped, denied":   {blacklisted, repeatedErrors(", us-west-2a", "No. (Error Code: UnauthorizedOperation; Request ID: 1)"), outcome{}},
	"wrapped, a subnet": {blacklisted, repeatedErrors(", subnet-0a", noSpot), blocks(capacity.Scope{InstanceType: "m5.large", SubnetID: "subnet-0a", CapacityType: capacity.Spot})},
	"wrapped quota": {
		blacklisted, repeatedErrors(", us-west-2a", "Spot Max Instance Count Exceeded"),
		blocks(capacity.Scope{InstanceType: "m5.large", QuotaClass: "standard", CapacityType: capacity.Spot}),
	},
}

func TestFleetEvents(t *testing.T) {
	for name, test := range fleetEventTests {
		t.Run(name, func(t *testing.T) {
			expect(t, FleetEvent{SubType: test.subType, Description: test.description, Market: capacity.Spot, Time: noon}.Evidence(), test.want)
		})
	}
}

func TestFleetEventsOfUnknownSubtypes(t *testing.T) {
	for eventType, want := range map[string]outcome{
		"error": vague(""), "service-error": vague(""), "information": vague(""), "instanceChange": {}, "fleet-change": {},
	} {
		t.Run(eventType, func(t *testing.T) {
			expect(t, FleetEvent{Type: eventType, SubType: "notYetInvented", Description: "Something new.", Time: noon}.Evidence(), want)
		})
	}
}

func TestMixedFleetTakesTheMarketFromTheWrapper(t *testing.T) {
	expect(t, FleetEvent{SubType: blacklisted, Description: repeatedErrors(", us-west-2a", notOffered), Time: noon}.Evidence(), blocks(spotScope))
}

func TestFleetMarket(t *testing.T) {
	tests := []struct {
		defaultType    string
		onDemand, spot bool
		want           capacity.Type
	}{
		{"spot", false, true, capacity.Spot},
		{"on-demand", false, false, capacity.OnDemand},
		{"capacity-block", false, false, capacity.Reserved},
		{"spot", true, false, ""},
		{"on-demand", false, true, ""},
		{"", false, false, ""},
	}
	for _, test := range tests {
		if got := FleetMarket(test.defaultType, test.onDemand, test.spot); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
