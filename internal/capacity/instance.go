package capacity

import "time"

// Instance is an EC2 instance, in any state.
type Instance struct {
	ID string
	// Name is the Name tag.
	Name         string
	InstanceType string
	// Zone is a name, as this account spells it.
	Zone     string
	SubnetID string
	// Lifecycle is empty for on-demand, else spot, capacity-block and so on.
	Lifecycle string
	State     string
	// ReservationID is the reservation that it runs in, whether or not it asked for it.
	ReservationID string
	// TargetReservationID is the reservation that it asked for.
	TargetReservationID string
	LaunchTime          time.Time
}

// Running reports whether the instance takes up capacity.
func (i Instance) Running() bool { return i.State == "pending" || i.State == "running" }

// Gone reports whether the instance is terminated, or about to be.
func (i Instance) Gone() bool { return i.State == "shutting-down" || i.State == "terminated" }

// Market returns Spot or OnDemand.
func (i Instance) Market() Type {
	if i.Lifecycle == "spot" {
		return Spot
	}
	return OnDemand
}
