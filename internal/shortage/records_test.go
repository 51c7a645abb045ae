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
			expect(t, Activity{"web", test.status, test.message, test.details, noon}.Evidence(), test.want)
		})
	}
}

func TestSpotRequests(t *testing.T) {
	pool := Pool{InstanceType: "m5.large", Zone: "us-west-2a"}
	for code, want := range map[string]outcome{
		codeSpotNoStock:                   blocks(spotScope),
		codeSpotOverbooked:                blocks(spotScope),
		"instance-terminated-no-capacity": vague("instance-terminated-no-capacity"),
		"instance-stopped-no-capacity":    vague("instance-stopped-no-capacity"),
		"price-too-low":                   {},
		"bad-parameters":                  {},
		"limit-exceeded":                  {},
		"az-group-constraint":             {},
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

func TestFleetEvents(t *testing.T) {
	const specification = "m5.large, ami-0a, Linux/UNIX (Amazon VPC), us-west-2a, "
	tests := map[string]struct {
		subType, description string
		want                 outcome
	}{
		"no stock":  {"launchSpecUnusable", specification + "there is no Spot capacity available", blocks(spotScope)},
		"price":     {"launchSpecUnusable", specification + "the bid is below the Spot price", outcome{}},
		"unoffered": {"launchSpecUnusable", specification + "the instance type is not supported in the requested Availability Zone", blocks(anyScope)},
		"no zone":   {"spotFleetRequestConfigurationInvalid", "m5.large, ami-0a, Linux/UNIX: no Spot capacity available", vague(codeNoStock)},
		"in text":   {"launchSpecTemporarilyBlacklisted", noStock, blocks(spotScope)},
		"several":   {"allLaunchSpecsTemporarilyBlacklisted", specification + "bad key; c5.large, ami-0a, Linux/UNIX, us-west-2b, capacity-not-available", vague(codeNoStock)},
		"quota":     {"spotInstanceCountLimitExceeded", "Too many.", vague(codeSpotQuota)},
		"progress":  {"modify_succeeded", "Target capacity is now 4.", outcome{}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			expect(t, FleetEvent{"fleet-1", test.subType, test.description, capacity.Spot, noon}.Evidence(), test.want)
		})
	}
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
