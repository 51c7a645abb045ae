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
	wants := []outcome{
		blocks(capacity.Scope{InstanceType: "c8g.8xlarge", Zone: "us-east-1d"}),
		blocks(capacity.Scope{InstanceType: "t4g.xlarge", Zone: "eu-north-1a"}),
		blocks(capacity.Scope{InstanceType: "g4dn.8xlarge", Zone: "us-east-1a"}),
		vague(codeNoStock),
		vague(codeNoStock),
		vague(codeUnfulfillable),
		blocks(capacity.Scope{InstanceType: "p3.8xlarge", Zone: "us-east-2c"}),
		vague(codeSpotQuota),
		{},
	}
	messages := readRecorded(t).Messages
	if len(messages) != len(wants) {
		t.Fatalf("the file has %d messages, and %d are expected", len(messages), len(wants))
	}
	for i, recorded := range messages {
		t.Run(recorded.API, func(t *testing.T) {
			expect(t, failed(Failure{Message: recorded.Message}), wants[i])
			if got := publishable(recorded.Message, maxMessageLength); got != recorded.Message {
				t.Errorf("the message became %q", got)
			}
		})
	}
}

func TestReferenceActivity(t *testing.T) {
	recorded := readRecorded(t).Activity.Value
	evidence := Activity{"web", recorded.StatusCode, recorded.StatusMessage, recorded.Details, noon}.Evidence()
	expect(t, evidence, vague(codeUnfulfillable))
	if pool := evidence.Failures[0].Pool; pool.Zone != "us-west-2a" || pool.SubnetID == "" {
		t.Errorf("the details gave %+v", pool)
	}
}

func TestReferenceCreateFleet(t *testing.T) {
	evidence := TrailEvent{CreateFleetEvent, noon, `{"responseElements":` + string(readRecorded(t).Fleet.Value) + `}`}.Evidence()
	expect(t, evidence, outcome{})
	if len(evidence.Failures) != 1 || evidence.Failures[0].InstanceType != "g6e.2xlarge" || evidence.Failures[0].Zone != "us-east-2a" {
		t.Errorf("the event gave %+v", evidence)
	}
}
