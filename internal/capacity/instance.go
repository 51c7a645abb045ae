package capacity

import "time"

// The tags that name an instance, and those by which EC2 marks what launched it.
const (
	NameTag             = "Name"
	AutoScalingGroupTag = "aws:autoscaling:groupName"
	LaunchTemplateTag   = "aws:ec2launchtemplate:id"
	FleetTag            = "aws:ec2:fleet-id"
)

// Instance is an EC2 instance, in any state.
type Instance struct {
	ID           string
	OwnerID      string
	Tags         map[string]string
	InstanceType string
	// Zone is a name, as this account spells it.
	Zone     string
	SubnetID string
	// Lifecycle is empty for on-demand, else spot, capacity-block and so on.
	Lifecycle string
	State     string
	// StateReason is EC2's code for its last change of state, such as Client.UserInitiatedShutdown.
	StateReason string
	// ReservationID is the reservation that it runs in, whether or not it asked for it.
	ReservationID string
	// TargetReservationID is the reservation that it asked for.
	TargetReservationID string
	// TargetReservationGroupARN is the reservation group that it asked for.
	TargetReservationGroupARN string
	LaunchTime                time.Time
	// Managed is set when an AWS service operates the instance.
	Managed bool
	Launch  LaunchSettings
	// Image is what the instance itself reports of its image, which outlives the image. It lacks the volumes and the publisher's rules.
	Image Image
}

// Running reports whether the instance takes up capacity.
func (i Instance) Running() bool { return i.State == "pending" || i.State == "running" }

// Gone reports whether the instance is terminated, or about to be.
func (i Instance) Gone() bool { return i.State == "shutting-down" || i.State == "terminated" }

// FailedToLaunch reports an instance that EC2 accepted, and then ended because it could not start it.
func (i Instance) FailedToLaunch() bool {
	return i.StateReason == "Server.InsufficientInstanceCapacity" || i.StateReason == "Server.InternalError"
}

// Market returns Spot or OnDemand.
func (i Instance) Market() Type {
	if i.Lifecycle == "spot" {
		return Spot
	}
	return OnDemand
}
