package shortage

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Activity is a scaling activity of an Auto Scaling group.
type Activity struct {
	Group, Status, Description, Message string
	// Details is a JSON object, which may name a zone and a subnet.
	Details string
	Started time.Time
}

// Ended reports whether the activity is no longer in progress.
func (a Activity) Ended() bool { return a.failed() || a.Status == "Successful" }

func (a Activity) failed() bool { return a.Status == "Failed" || a.Status == "Cancelled" }

// Evidence reads the activity. A successful one does not name the type that it
// launched, so it cannot clear a shortage.
func (a Activity) Evidence() Evidence {
	if !a.failed() || strings.HasPrefix(a.Description, "Terminating") {
		return Evidence{}
	}
	failure := Failure{Message: a.Message, Source: GroupSource(a.Group), Time: a.Started}
	var details struct {
		Zone     string `json:"Availability Zone"`
		SubnetID string `json:"Subnet ID"`
	}
	// Unreadable details are no error, since the message may name the pool.
	if json.Unmarshal([]byte(a.Details), &details) == nil {
		failure.Zone, failure.SubnetID = details.Zone, details.SubnetID
	}
	return Evidence{Failures: []Failure{failure}}
}

// SpotRequest is a Spot Instance request, with its latest status.
type SpotRequest struct {
	Pool
	Isolated      bool
	Code, Message string
	// HasInstance is set once the request has launched one.
	HasInstance      bool
	Created, Updated time.Time
}

// ordinarySpotStatus matches the statuses of a request that is on its way, or that ended without failing.
var ordinarySpotStatus = regexp.MustCompile(`^(?:pending-.*|not-scheduled-yet|schedule-expired|canceled-before-fulfillment|` +
	`request-canceled-and-instance-running|marked-for-.*|(?:spot-)?instance-\w+-by-(?:user|schedule|service|experiment))$`)

// Evidence reads the request.
func (r SpotRequest) Evidence() Evidence {
	r.CapacityType = capacity.Spot
	if r.Code == "fulfilled" {
		return Evidence{Launches: []Launch{{r.Pool, r.Updated}}}
	}
	var evidence Evidence
	if !ordinarySpotStatus.MatchString(r.Code) {
		evidence.Failures = []Failure{{Pool: r.Pool, Isolated: r.Isolated, Code: r.Code, Message: r.Message, Source: SpotRequestSource, Time: r.Updated}}
	}
	if r.HasInstance {
		// The status no longer shows when it launched, but it was not before the request was made.
		evidence.Launches = []Launch{{r.Pool, r.Created}}
	}
	return evidence
}

// FleetEvent is an entry in the history of a fleet of type maintain or request.
type FleetEvent struct {
	FleetID, Type, SubType, Description string
	// Market is empty for a fleet that mixes markets.
	Market capacity.Type
	Time   time.Time
}

// launchSpecification matches the type, image, platform and perhaps zone or subnet that a
// description starts with, or that it quotes after "Repeated errors have occurred".
var launchSpecification = regexp.MustCompile(`(?:^|launch specification ")([^\s,"]+), ami-\w+, [^,:"]+` +
	`(?:, (?:(subnet-\w+)|([a-z][a-z0-9]*(?:-[a-z0-9]+)*-[a-z]*[0-9]+[a-z]?)))?(?:[,:"]| while )`)

// Evidence reads the event. The cause is in the description: one subtype serves for many causes.
func (e FleetEvent) Evidence() Evidence {
	if !e.isLaunchFailure() {
		return Evidence{}
	}
	failure := Failure{Pool: Pool{CapacityType: e.Market}, Message: e.Description, Source: FleetSource(e.FleetID), Time: e.Time}
	switch {
	case e.SubType == "spotInstanceCountLimitExceeded":
		failure.Code = codeSpotQuota
	case e.Description == "":
		failure.Code = e.SubType
	}
	// With several specifications in one description, a cause could be paired with the wrong pool.
	if match := launchSpecification.FindStringSubmatch(e.Description); match != nil && strings.Count(e.Description, ", ami-") == 1 {
		failure.InstanceType, failure.SubnetID, failure.Zone = match[1], match[2], match[3]
	}
	return Evidence{Failures: []Failure{failure}}
}

func (e FleetEvent) isLaunchFailure() bool {
	switch e.SubType {
	case "launchSpecUnusable", "launchSpecTemporarilyBlacklisted", "allLaunchSpecsTemporarilyBlacklisted",
		"spotFleetRequestConfigurationInvalid", "spotInstanceCountLimitExceeded", "fleetProgressHalted":
		return true
	case "iamFleetRoleInvalid", "registerWithLoadBalancersFailed":
		return false
	}
	// An unknown subtype counts, unless it is a change of state. AWS spells the types in two ways.
	return slices.Contains([]string{"error", "service-error", "information"}, e.Type)
}
