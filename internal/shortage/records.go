package shortage

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Activity is a scaling activity of an Auto Scaling group.
type Activity struct {
	Group, Status, Message string
	// Details is a JSON object, which may name a zone and a subnet.
	Details string
	Started time.Time
}

// Evidence reads the activity. One that succeeded names no type, so it clears nothing.
func (a Activity) Evidence() Evidence {
	if a.Status != "Failed" && a.Status != "Cancelled" {
		return Evidence{}
	}
	failure := Failure{Message: a.Message, Source: GroupSource(a.Group), Time: a.Started}
	var details struct {
		Zone     string `json:"Availability Zone"`
		SubnetID string `json:"Subnet ID"`
	}
	// The message may name the pool by itself.
	if json.Unmarshal([]byte(a.Details), &details) == nil {
		failure.Zone, failure.SubnetID = details.Zone, details.SubnetID
	}
	return Evidence{Failures: []Failure{failure}}
}

// SpotRequest is a Spot Instance request, with its latest status.
type SpotRequest struct {
	Pool
	Confined      bool
	Code, Message string
	// HasInstance is set once the request has launched one.
	HasInstance      bool
	Created, Updated time.Time
}

// Evidence reads the request.
func (r SpotRequest) Evidence() Evidence {
	r.CapacityType = capacity.Spot
	if r.Code == "fulfilled" {
		return Evidence{Launches: []Launch{{r.Pool, r.Updated}}}
	}
	evidence := Evidence{Failures: []Failure{{r.Pool, r.Confined, r.Code, r.Message, SpotRequestSource, r.Updated}}}
	if r.HasInstance {
		// The time of the launch is lost, but it was no earlier than this.
		evidence.Launches = []Launch{{r.Pool, r.Created}}
	}
	return evidence
}

// FleetEvent is an entry in the history of a fleet of type maintain or request.
type FleetEvent struct {
	FleetID, SubType, Description string
	// Market is empty for a fleet that mixes markets.
	Market capacity.Type
	Time   time.Time
}

// launchSpecification matches how a description starts: type, image, platform and perhaps zone.
var launchSpecification = regexp.MustCompile(`^([^\s,]+), ami-\w+, [^,:]+(?:, ([a-z]+(?:-[a-z0-9]+){2,}))?[,:]`)

// Evidence reads the event. Its subtype does not give the cause, and its description does.
func (e FleetEvent) Evidence() Evidence {
	failure := Failure{Pool: Pool{CapacityType: e.Market}, Message: e.Description, Source: FleetSource(e.FleetID), Time: e.Time}
	switch e.SubType {
	case "spotInstanceCountLimitExceeded":
		failure.Code = codeSpotQuota
	case "launchSpecUnusable", "launchSpecTemporarilyBlacklisted", "allLaunchSpecsTemporarilyBlacklisted", "spotFleetRequestConfigurationInvalid":
	default:
		return Evidence{}
	}
	// With several specifications in one description, a cause could be paired with the wrong pool.
	if match := launchSpecification.FindStringSubmatch(e.Description); match != nil && strings.Count(e.Description, ", ami-") == 1 {
		failure.InstanceType, failure.Zone = match[1], match[2]
	}
	return Evidence{Failures: []Failure{failure}}
}
