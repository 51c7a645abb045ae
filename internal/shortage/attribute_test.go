package shortage

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var (
	noon  = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	since = noon.Add(-time.Hour)

	spotPool      = Pool{InstanceType: "m5.large", Zone: "us-west-2a", CapacityType: capacity.Spot, SubnetID: "subnet-a"}
	onDemandPool  = Pool{InstanceType: "m5.large", Zone: "us-west-2a", CapacityType: capacity.OnDemand, SubnetID: "subnet-a"}
	spotScope     = capacity.Scope{InstanceType: "m5.large", Zone: "us-west-2a", CapacityType: capacity.Spot}
	onDemandScope = capacity.Scope{InstanceType: "m5.large", Zone: "us-west-2a", CapacityType: capacity.OnDemand}
	anyScope      = capacity.Scope{InstanceType: "m5.large", Zone: "us-west-2a"}
)

const (
	noStock    = "We do not have sufficient m5.large capacity in the Availability Zone you requested (us-west-2a). Try choosing us-west-2b, us-west-2c."
	notOffered = "The instance type (m5.large) is not supported in your requested Availability Zone (us-west-2a)."

	noSpot       = "There is no Spot capacity available that matches your request."
	noStockAtAll = "We currently do not have sufficient m5.large capacity in zones with support for 'gp3' volumes."
	overQuota    = "You asked for more than your current vCPU limit of 32 allows."
	filler       = "Failed to fulfill capacity. Please review errors in the response."
	belowMinimum = "Unable to fulfill request due to MinTargetCapacity constraints."
)

// outcome is a report without its texts and times.
type outcome struct {
	Scopes []capacity.Scope
	// Vague holds the codes of the unattributed rows.
	Vague []string
}

func blocks(scopes ...capacity.Scope) outcome { return outcome{Scopes: scopes} }

func vague(codes ...string) outcome { return outcome{Vague: codes} }

func expect(t *testing.T, evidence Evidence, want outcome) {
	t.Helper()
	var got outcome
	report := evidence.Report(since)
	for _, found := range report.Shortages {
		got.Scopes = append(got.Scopes, found.Scope)
	}
	for _, row := range report.Unattributed {
		got.Vague = append(got.Vague, row.Code)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("report (-want +got):\n%s", diff)
	}
}

func failed(failure Failure) Evidence {
	failure.Time = noon
	return Evidence{Failures: []Failure{failure}}
}

func TestScopeOfEachCode(t *testing.T) {
	gpu := Pool{InstanceType: "g5.xlarge", Zone: "us-west-2a", CapacityType: capacity.OnDemand}
	unknownMarket := Pool{InstanceType: "m5.large", Zone: "us-west-2a"}
	tests := []struct {
		code string
		pool Pool
		want outcome
	}{
		{codeNoStock, onDemandPool, blocks(onDemandScope)},
		{"Server." + codeNoStock, spotPool, blocks(spotScope)},
		{codeNoStock, unknownMarket, blocks(anyScope)},
		{codeNoStock, Pool{InstanceType: " M5.Large ", Zone: "US-West-2a "}, blocks(anyScope)},
		{codeNoStock, Pool{InstanceType: "m5.large", SubnetID: "subnet-a"}, blocks(capacity.Scope{InstanceType: "m5.large", SubnetID: "subnet-a"})},
		{codeNoStock, Pool{InstanceType: "m5.large", ZoneID: "usw2-az1"}, blocks(capacity.Scope{InstanceType: "m5.large", Zone: "usw2-az1"})},
		{codeNoStock, Pool{InstanceType: "m5.large", Zone: "us-west-2a", ZoneID: "usw2-az1"}, blocks(anyScope)},
		{codeNoStock, Pool{InstanceType: "m5.large", CapacityType: capacity.Spot}, vague(codeNoStock)},
		{codeNoStock, Pool{Zone: "us-west-2a", CapacityType: capacity.Spot}, vague(codeNoStock)},
		{codeNoStock, Pool{InstanceType: "m5.*", Zone: "us-west-2a"}, vague(codeNoStock)},
		{codeNoStock, Pool{InstanceType: "m5.large", Zone: "us-west-2a, us-west-2b"}, vague(codeNoStock)},
		{codeNoStock, Pool{InstanceType: "m5.large", Zone: "us-west-2a", CapacityType: capacity.Reserved}, vague(codeNoStock)},
		{codeUnfulfillable, unknownMarket, blocks(spotScope)},
		{codeUnfulfillable, onDemandPool, blocks(onDemandScope)},
		{codeUnsupported, spotPool, blocks(spotScope)},
		{codeUnsupported, onDemandPool, blocks(onDemandScope)},
		{codeUnsupported, unknownMarket, blocks(anyScope)},
		{codeVCPUQuota, gpu, blocks(capacity.Scope{InstanceType: "g5.xlarge", QuotaClass: "g-and-vt", CapacityType: capacity.OnDemand})},
		{codeVCPUQuota, unknownMarket, vague(codeVCPUQuota)},
		{codeVCPUQuota, Pool{CapacityType: capacity.OnDemand}, vague(codeVCPUQuota)},
		{codeVCPUQuota, Pool{InstanceType: "mac2.metal", CapacityType: capacity.OnDemand}, vague(codeVCPUQuota)},
		{"Client." + codeSpotQuota, unknownMarket, blocks(capacity.Scope{InstanceType: "m5.large", QuotaClass: "standard", CapacityType: capacity.Spot})},
		{codeNoSpotRole, spotPool, blocks(capacity.Scope{CapacityType: capacity.Spot})},
		{codeNoSpotRole, onDemandPool, vague(codeNoSpotRole)},
		{codeSubnetFull, spotPool, blocks(capacity.Scope{SubnetID: "subnet-a"})},
		{codeSubnetFull, unknownMarket, vague(codeSubnetFull)},
		{codeReservationFull, Pool{InstanceType: "m5.large", ReservationID: "cr-1"}, blocks(capacity.Scope{ReservationID: "cr-1"})},
		{codeReservationFull, onDemandPool, vague(codeReservationFull)},
		{"MaxFleetCountExceeded", spotPool, vague("MaxFleetCountExceeded")},
		{"InsufficientHostCapacity", onDemandPool, vague("InsufficientHostCapacity")},
		{"", spotPool, vague(CodeUnreadable)},
		{"RequestLimitExceeded", spotPool, outcome{}},
		{"UnauthorizedOperation", spotPool, outcome{}},
		{"Client.DryRunOperation", spotPool, outcome{}},
		{"InvalidAMIID.NotFound", spotPool, outcome{}},
		{"InvalidCapacityReservationId.NotFound", spotPool, vague("InvalidCapacityReservationId.NotFound")},
		{"InvalidParameterValue", spotPool, vague("InvalidParameterValue")},
		{"SpotMaxPriceTooLow", spotPool, vague("SpotMaxPriceTooLow")},
		{"Client.VolumeLimitExceeded", spotPool, vague("VolumeLimitExceeded")},
		{"PendingVerification", spotPool, vague("PendingVerification")},
		{"NotYetInvented", spotPool, vague("NotYetInvented")},
		{codeBadFleet, spotPool, vague(codeBadFleet)},
	}
	for _, test := range tests {
		t.Run(test.code, func(t *testing.T) { expect(t, failed(Failure{Pool: test.pool, Code: test.code}), test.want) })
	}
}

var messageTests = map[string]struct {
	failure Failure
	want    outcome
}{
	"bare text":         {Failure{Message: noStock}, blocks(anyScope)},
	"other case":        {Failure{Message: strings.ToUpper(strings.ReplaceAll(noStock, " ", "\n "))}, blocks(anyScope)},
	"prefixed":          {Failure{Message: "Could not launch On-Demand Instances. InsufficientInstanceCapacity - " + noStock}, blocks(onDemandScope)},
	"text beats record": {Failure{Message: noStock, Pool: Pool{InstanceType: "c5.large", Zone: "us-west-2b"}}, blocks(anyScope)},
	"code beats text":   {Failure{Message: noStock, Code: "DryRunOperation"}, outcome{}},
	"local zone": {
		Failure{Message: strings.Replace(noStock, "us-west-2a", "us-west-2-lax-1a", 1)},
		blocks(capacity.Scope{InstanceType: "m5.large", Zone: "us-west-2-lax-1a"}),
	},
	"suggested zone": {
		Failure{Message: "We do not have sufficient m5.large capacity. Try choosing us-west-2c, us-west-2a.", Pool: spotPool},
		vague(codeNoStock),
	},
	"pattern for a type": {Failure{Message: strings.Replace(noStock, "m5.large", "m5.*", 1)}, vague(codeNoStock)},
	"type alone":         {Failure{Message: "We do not have sufficient m5.large capacity."}, vague(codeNoStock)},
	"market alone":       {Failure{Message: "There is no Spot capacity available."}, vague(codeNoStock)},
	"market from text": {
		Failure{Message: "There is no Spot capacity available.", Pool: Pool{InstanceType: "m5.large", Zone: "us-west-2a"}},
		blocks(spotScope),
	},
	"spread group":     {Failure{Code: codeNoStock, Message: "The spread placement group is full.", Pool: spotPool}, vague(codeNoStock)},
	"isolated":         {Failure{Message: noStock, Isolated: true}, vague(codeNoStock)},
	"not offered":      {Failure{Message: notOffered}, blocks(anyScope)},
	"fleet unoffered":  {Failure{Message: "Could not launch Spot Instances. InvalidFleetConfiguration - " + notOffered}, blocks(spotScope)},
	"refused setting":  {Failure{Code: codeUnsupported, Message: "Hibernation is not supported.", Pool: spotPool}, vague(codeUnsupported)},
	"quota, no type":   {Failure{Message: "Could not launch On-Demand Instances. VcpuLimitExceeded - Over your current vCPU limit of 32."}, vague(codeVCPUQuota)},
	"full subnet":      {Failure{Message: "There are not enough free addresses in subnet 'subnet-0b'.", Pool: spotPool}, blocks(capacity.Scope{SubnetID: "subnet-0b"})},
	"full reservation": {Failure{Code: codeReservationFull, Message: "cr-0123456789abcdef0 is full."}, blocks(capacity.Scope{ReservationID: "cr-0123456789abcdef0"})},
	"two reservations": {Failure{Code: codeReservationFull, Message: "cr-00000001 or cr-00000002 is full."}, vague(codeReservationFull)},
	"unknown wording":  {Failure{Message: "Capacity is tight.", Pool: spotPool}, vague("")},
	"price cap":        {Failure{Message: "Your Spot request price of 0.01 is lower than needed.", Pool: spotPool}, vague("")},
	"account plan":     {Failure{Message: "This type is not eligible for Free Tier.", Pool: spotPool}, vague("")},

	"not recognised":        {Failure{Message: "Something new went wrong.", Pool: spotPool}, vague("")},
	"denied, no code":       {Failure{Message: "You are not authorized to perform this operation.", Pool: spotPool}, outcome{}},
	"throttled, no code":    {Failure{Message: "Request limit exceeded.", Pool: spotPool}, outcome{}},
	"filler":                {Failure{Code: codeUnfulfillable, Message: filler, Pool: spotPool}, vague(codeUnfulfillable)},
	"filler in a group":     {Failure{Message: "Could not launch Spot Instances. UnfulfillableCapacity - " + filler, Pool: spotPool}, vague(codeUnfulfillable)},
	"fleet's minimum":       {Failure{Code: codeUnfulfillable, Message: belowMinimum, Pool: spotPool}, vague(codeUnfulfillable)},
	"minimum, other code":   {Failure{Code: codeNoStock, Message: belowMinimum, Pool: onDemandPool}, vague(codeNoStock)},
	"unfulfillable pool":    {Failure{Message: "Unable to fulfill capacity due to your request configuration.", Pool: spotPool}, blocks(spotScope)},
	"isolated, unoffered":   {Failure{Message: notOffered, Isolated: true}, vague(codeUnsupported)},
	"every zone":            {Failure{Message: noStockAtAll}, blocks(capacity.Scope{InstanceType: "m5.large"})},
	"all but the suggested": {Failure{Message: noStockAtAll + " Try choosing us-west-2b."}, vague(codeNoStock)},
	"volume type":           {Failure{Message: strings.Replace(noStock, "m5.large", "gp3", 1), Pool: spotPool}, vague("")},
	"host":                  {Failure{Message: "Insufficient capacity on the host.", Pool: onDemandPool}, vague("")},
	"reservation, as stock": {Failure{Code: codeNoStock, Message: "The reservation does not have sufficient free capacity.", Pool: onDemandPool}, vague(codeNoStock)},

	"old: no stock":       {Failure{Message: "Insufficient capacity. Launching EC2 instance failed.", Pool: onDemandPool}, blocks(onDemandScope)},
	"old: no type":        {Failure{Message: strings.Replace(noStock, "m5.large ", "", 1), Pool: Pool{InstanceType: "m5.large"}}, blocks(anyScope)},
	"old: no spot":        {Failure{Message: "There is no capacity available that matches your request.", Pool: spotPool}, blocks(spotScope)},
	"old: instance limit": {Failure{Message: "You have requested more instances (21) than your current instance limit of 20 allows.", Pool: onDemandPool}, vague("")},
	"old: retired zone":   {Failure{Message: "The requested Availability Zone is no longer supported.", Pool: onDemandPool}, vague("")},
	"old: configuration":  {Failure{Message: "The requested configuration is currently not supported.", Pool: onDemandPool}, vague("")},
	"termination reason":  {Failure{Message: "Termination Reason: Client.VolumeLimitExceeded: Too many.", Pool: onDemandPool}, vague("VolumeLimitExceeded")},
	"quoted exception":    {Failure{Message: "None left. (Service: AmazonEC2; Error Code: InsufficientInstanceCapacity; Request ID: 1)", Pool: spotPool}, blocks(spotScope)},
}

func TestMessages(t *testing.T) {
	for name, test := range messageTests {
		t.Run(name, func(t *testing.T) { expect(t, failed(test.failure), test.want) })
	}
}

func TestMessagesAreFitForState(t *testing.T) {
	tests := map[string]string{
		"Full. Encoded authorization failure message: ab-cd\nef": "Full. [redacted]",
		"Key ASIA" + strings.Repeat("A", 16) + " failed":         "Key [redacted] failed",
		"Token " + strings.Repeat("aB3/", 10) + " failed":        "Token [redacted] failed",
		"Bell\a and \xff byte\r\n":                               "Bell and byte",
		noStock:                                                  noStock,
		strings.Repeat("éé, ", 1000):                             strings.Repeat("éé, ", 124) + "é...",
	}
	for message, want := range tests {
		report := failed(Failure{Code: codeNoStock, Pool: spotPool, Message: message}).Report(since)
		if got := report.Shortages[0].Message; got != want {
			t.Errorf("%.40q became %q, want %q", message, got, want)
		}
	}
}

// checkSafe tests what must hold of any report, whatever its input.
func checkSafe(t *testing.T, report Report) {
	t.Helper()
	rows := report.Unattributed
	for _, found := range report.Shortages {
		rows = append(rows, found.evidence())
		if found.Scope == (capacity.Scope{}) || strings.Contains(string(found.InstanceType), "*") {
			t.Errorf("scope %+v matches more than the evidence names", found.Scope)
		}
	}
	for _, row := range rows {
		if !utf8.ValidString(row.Code+row.Message) || utf8.RuneCountInString(row.Message) > maxMessageLength || utf8.RuneCountInString(row.Code) > maxCodeLength {
			t.Errorf("row %+v is not fit for state", row)
		}
	}
}

func FuzzMessage(f *testing.F) {
	for _, test := range messageTests {
		f.Add(test.failure.Code, test.failure.Message, `{"Availability Zone":"us-west-2a"}`)
	}
	for _, test := range fleetEventTests {
		f.Add("", test.description, "")
	}
	for _, test := range definitionTests {
		f.Add(test.failure.Code, test.failure.Message, "")
	}
	f.Fuzz(func(t *testing.T, code, message, details string) {
		evidence := Merge(
			failed(Failure{Code: code, Message: message}),
			Activity{Status: "Failed", Message: message, Details: details, Started: noon}.Evidence(),
			FleetEvent{SubType: "launchSpecUnusable", Description: message, Time: noon}.Evidence(),
		)
		checkSafe(t, evidence.WithDenial("ec2:DescribeLaunchTemplateVersions").Report(since))
		checkSafe(t, evidence.WithDefinition(spotGroup("m5.large")).Report(since))
		checkSafe(t, evidence.WithDefinition(spotGroup("m5.large", "c5.large")).Report(since))

		if report := failed(Failure{Code: "NotYetInvented", Message: message, Pool: spotPool}).Report(since); len(report.Unattributed) != 1 {
			t.Errorf("an unknown code gave %+v, want it listed", report)
		}
		if report := failed(Failure{Code: code, Message: message + " " + filler, Pool: spotPool}).Report(since); len(report.Shortages) > 0 {
			t.Errorf("filler blocks %+v", report.Shortages)
		}
	})
}
