package awsfake

import (
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// In all of these, a zone is a name or an ID, and a time that AWS always sends
// defaults to when the server started.

// Subnet is a VPC subnet.
type Subnet struct {
	ID, VPCID, ZoneID string
	// State is available by default.
	State string
	// AvailableIPs has no default: 0 is a full subnet.
	AvailableIPs int64
	IPv6Only     bool
	OutpostARN   string
	Tags         map[string]string
}

// Image is an AMI. By default it is available, HVM, EBS-backed and for Linux.
type Image struct {
	ID, Name     string
	Architecture capacity.Architecture
	// Platform can also be one that has no constant, such as "Ubuntu Pro".
	Platform capacity.Platform
	// BootMode is left out when empty, as it is for older images.
	BootMode         string
	ENA              bool
	Paravirtual      bool
	RootDeviceType   string
	TPM, Marketplace bool
	// Volumes maps device names to sizes in GiB. By default it holds 8 GiB at the root, /dev/xvda.
	Volumes map[string]int64
	// SupportedTypes and UnsupportedTypes are the publisher's own rules.
	SupportedTypes, UnsupportedTypes []string
	// State can be disabled, which hides the image unless asked for, or
	// deregistered, which hides it without an error.
	State string
	// Deprecated hides the image unless asked for.
	Deprecated bool
	Tags       map[string]string
}

// Instance is an EC2 instance.
type Instance struct {
	ID, InstanceType, Zone, SubnetID string
	// Lifecycle is empty for on-demand.
	Lifecycle string
	// State is running by default, and StateReason is the code that says why it changed.
	State, StateReason string
	// ReservationID is where it runs, and TargetReservationID what it asked for.
	ReservationID, TargetReservationID string
	TargetReservationGroupARN          string
	LaunchTime                         time.Time
	Tags                               map[string]string
	// Managed marks one that an AWS service operates.
	Managed bool
	// Launch has by default its type's cores and threads, default tenancy, one interface and one volume.
	Launch capacity.LaunchSettings
	// ImageID can be empty, for a plain Linux image that suits its type and is not listed.
	// The instance reports the facts of the region's image, even one that is deregistered.
	ImageID string
}

// LaunchTemplate is a launch template.
type LaunchTemplate struct {
	ID, Name string
	Created  time.Time
	// Versions are numbered from 1. Their TemplateID is ignored.
	Versions []capacity.TemplateVersion
	// DefaultVersion is 1 by default.
	DefaultVersion int64
	Tags           map[string]string
}

// AutoScalingGroup is an Auto Scaling group. It has a mixed instances policy if
// it has types or is attribute-based, and a launch configuration if it has no template.
type AutoScalingGroup struct {
	Name    string
	Created time.Time
	// Status is empty, or "Delete in progress".
	Status         string
	InstanceTypes  []string
	Weights        map[string]int64
	AttributeBased bool
	// SpotPercent is the share of spot above OnDemandBase, in a mixed instances policy.
	SpotPercent, OnDemandBase int64
	Size                      capacity.GroupSize
	Template                  capacity.TemplateRef
	SubnetIDs                 []string
	Tags                      map[string]string
	// OwnTemplates holds the templates of overrides, by type.
	OwnTemplates map[string]capacity.TemplateRef
	// ReservationIDs are those that the group itself targets.
	ReservationIDs []string
	// OwnImages holds the images of overrides, by type.
	OwnImages map[string]string
	// Segments holds the target capacity types of its one distribution segment.
	Segments []string
	// WarmPoolState is Stopped, Running or Hibernated, if it has a warm pool.
	WarmPoolState                                     string
	PlacementGroup, DesiredCapacityType, MaxSpotPrice string
}

// PlacementGroup is a placement group.
type PlacementGroup struct{ ID, Name, Strategy string }

// ReservedInstance is a purchase of Reserved Instances. It is active by default.
type ReservedInstance struct {
	InstanceType, State string
	End                 time.Time
}

// SavingsPlan is an EC2 Instance Savings Plan of the region that holds it, or
// without a family a Compute Savings Plan. It is active by default.
type SavingsPlan struct {
	Family, State string
	End           time.Time
}

// Activity is a scaling activity. Its group need not be among the region's.
type Activity struct {
	Group string
	// Status is Successful, Failed, Cancelled, InProgress and so on.
	Status                      string
	Description, Cause, Message string
	// Details is JSON text, which can hold "Availability Zone" and "Subnet ID".
	Details    string
	Start, End time.Time
}

// Fleet is an EC2 Fleet.
type Fleet struct {
	ID string
	// Type is instant by default. An instant fleet is listed only when named.
	Type string
	// State is active by default.
	State   string
	Created time.Time
	// OnDemandTarget and SpotTarget are the capacity wanted in each market.
	OnDemandTarget, SpotTarget int64
	// Configs holds what the fleet is set up to launch.
	Configs []FleetConfig
	// Errors and Instances are shown only for an instant fleet.
	Errors, Instances []FleetLaunch
	History           []FleetEvent
	Tags              map[string]string
}

// FleetConfig is one launch template of a fleet, with its overrides.
type FleetConfig struct {
	Template  capacity.TemplateRef
	Overrides []FleetOverride
}

// FleetOverride is what a fleet sets over its template.
type FleetOverride struct {
	InstanceType, Zone, SubnetID, PlacementGroup string
	// AttributeBased gives the override requirements in place of a type.
	AttributeBased bool
}

// FleetLaunch is what came of one override of an instant fleet.
type FleetLaunch struct {
	InstanceType, Zone, SubnetID, PlacementGroup string
	Template                                     capacity.TemplateRef
	// Lifecycle is spot or on-demand.
	Lifecycle string
	// Code and Message belong to errors, and InstanceIDs to instances.
	Code, Message string
	InstanceIDs   []string
}

// FleetEvent is a record in a fleet's history.
type FleetEvent struct {
	Time                                   time.Time
	Type, SubType, Description, InstanceID string
}

// SpotRequest is a spot instance request.
type SpotRequest struct {
	ID, InstanceType, Zone, SubnetID string
	// State is open by default.
	State string
	// Code and Message are its status, such as capacity-not-available.
	Code, Message    string
	Created, Updated time.Time
	// InstanceID is set once it has launched.
	InstanceID string
	Tags       map[string]string
}

// Event is a CloudTrail event of EC2.
type Event struct {
	// Name is the action, such as RunInstances.
	Name string
	Time time.Time
	// Record is the event itself, as JSON text.
	Record string
}
