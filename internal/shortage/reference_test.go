//go:build reference

package shortage

import (
	"encoding/json"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

type recordedFailures struct {
	Messages []struct{ API, Message string }
	Activity struct {
		Value struct {
			StatusCode, StatusMessage, Details string
		}
	} `json:"scaling_activity_fragment"`
	Fleet struct{ Value json.RawMessage } `json:"cloudtrail_createfleet_fragment"`
}

func readRecorded(t *testing.T) recordedFailures {
	t.Helper()
	var recorded recordedFailures
	if err := json.NewDecoder(reference.Open(t, "launch-failure-messages.json")).Decode(&recorded); err != nil {
		t.Fatal(err)
	}
	return recorded
}

func TestReferenceMessages(t *testing.T) {
	pool := func(instanceType capacity.Pattern, zone string, market capacity.Type) outcome {
		return blocks(capacity.Scope{InstanceType: instanceType, Zone: zone, CapacityType: market})
	}
	// Each message is read alone, and then as that of a spot group of one type in one zone.
	wants := []struct{ alone, inGroup outcome }{
		{pool("c8g.8xlarge", "us-east-1d", ""), pool("c8g.8xlarge", "us-east-1d", capacity.Spot)},
		{pool("t4g.xlarge", "eu-north-1a", ""), pool("t4g.xlarge", "eu-north-1a", capacity.Spot)},
		{pool("g4dn.8xlarge", "us-east-1a", ""), pool("g4dn.8xlarge", "us-east-1a", capacity.Spot)},
		{vague(codeNoStock), blocks(spotScope)},
		{vague(codeNoStock), blocks(spotScope)},
		{vague(codeUnfulfillable), blocks(spotScope)},
		{pool("p3.8xlarge", "us-east-2c", capacity.Spot), pool("p3.8xlarge", "us-east-2c", capacity.Spot)},
		{vague(codeSpotQuota), blocks(capacity.Scope{InstanceType: "m5.large", QuotaClass: "standard", CapacityType: capacity.Spot})},
		{vague("InvalidParameterValue"), vague("InvalidParameterValue")},
	}
	group := Definition{Override(spotPool)}
	messages := readRecorded(t).Messages
	if len(messages) != len(wants) {
		t.Fatalf("the file has %d messages, and %d are expected", len(messages), len(wants))
	}
	for i, recorded := range messages {
		t.Run(recorded.API, func(t *testing.T) {
			expect(t, failed(Failure{Message: recorded.Message}), wants[i].alone)
			expect(t, failed(Failure{Message: recorded.Message, Definition: group}), wants[i].inGroup)
			if got := publishable(recorded.Message, maxMessageLength); got != recorded.Message {
				t.Errorf("the message became %q", got)
			}
		})
	}
}

func TestReferenceActivity(t *testing.T) {
	recorded := readRecorded(t).Activity.Value
	evidence := Activity{Status: recorded.StatusCode, Message: recorded.StatusMessage, Details: recorded.Details, Started: noon}.Evidence()
	expect(t, evidence, vague(codeUnfulfillable))
	expect(t, evidence.WithDefinition(spotGroup("m5.large")), blocks(spotScope))
	if pool := evidence.Failures[0].Pool; pool.Zone != "us-west-2a" || pool.SubnetID == "" {
		t.Errorf("the details gave %+v", pool)
	}
}

func TestReferenceCreateFleet(t *testing.T) {
	evidence := TrailEvent{CreateFleetEvent, noon, `{"responseElements":` + string(readRecorded(t).Fleet.Value) + `}`}.Evidence()
	expect(t, evidence, vague("InvalidParameterCombination"))
	if len(evidence.Failures) != 1 || evidence.Failures[0].InstanceType != "g6e.2xlarge" || evidence.Failures[0].Zone != "us-east-2a" {
		t.Errorf("the event gave %+v", evidence)
	}
}
