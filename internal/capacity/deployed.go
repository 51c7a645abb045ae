package capacity

import (
	"time"

	"github.com/shopspring/decimal"
)

// TemplateRef names one version of a launch template, by ID or else by name.
type TemplateRef struct {
	ID, Name string
	// Version is a number, $Latest or $Default.
	Version string
}

// LaunchTemplate is a launch template, apart from its versions.
type LaunchTemplate struct {
	ID, Name string
	Created  time.Time
	Tags     map[string]string
}

// TemplateVersion is what one version of a launch template fixes. Empty fields are left open.
type TemplateVersion struct {
	TemplateID   string
	InstanceType string
	// AttributeBased is set when the version has requirements instead of a type.
	AttributeBased bool
	// Zone is a name or an ID.
	Zone          string
	SubnetID      string
	MarketType    string
	MaxSpotPrice  decimal.NullDecimal
	ReservationID string
	// ReservationGroupARN is the reservation group that it targets.
	ReservationGroupARN string
	ImageID             string
	// Volumes maps device names to sizes in GiB.
	Volumes map[string]int64
	Launch  LaunchSettings
}

// AutoScalingGroup is an Auto Scaling group.
type AutoScalingGroup struct {
	Name     string
	Created  time.Time
	Deleting bool
	// InstanceTypes is the group's own list, in its order.
	InstanceTypes []string
	// Weights maps each type to its weighted capacity, and is empty if the group has none.
	Weights map[string]int64
	// AttributeBased is set when an override has requirements instead of a type.
	AttributeBased bool
	// Markets holds OnDemand, Spot or both, by the mixed instances policy, or by its distribution
	// segments Reserved and perhaps OnDemand. Without such a policy it is empty, and the template says which.
	Markets []Type
	// ReservationTypes holds those that its distribution segments name, sorted.
	ReservationTypes []ReservationType
	// OnDemandBase is in the group's own units, and OnDemandPercent is the share above it, 100 by default.
	OnDemandBase, OnDemandPercent int64
	MaxSpotPrice                  decimal.NullDecimal
	// DesiredCapacityType is vcpu or memory-mib where the group's size counts those, else empty.
	DesiredCapacityType string
	// PlacementGroup is a name, and takes the place of its template's.
	PlacementGroup string
	// Hibernates is set when its warm pool holds hibernated instances.
	Hibernates bool
	SubnetIDs  []string
	// Zones holds names, as this account spells them.
	Zones []string
	Size  GroupSize
	Tags  map[string]string
	// Template is zero for a group that uses a launch configuration.
	Template TemplateRef
	// OwnTemplates holds the template of each type that does not use the group's.
	OwnTemplates map[string]TemplateRef
	// OwnImages holds the ID of the image of each type that does not use its template's.
	OwnImages map[string]string
	// ReservationTargets holds the reservations and reservation groups that the group
	// itself targets, by ID or ARN. They take the place of its template's.
	ReservationTargets []string
}

// GroupSize is the size that a group is set to, in its own units.
type GroupSize struct{ Desired, Min, Max int64 }

// NodeGroup is an EKS managed node group, in EKS's spellings.
type NodeGroup struct {
	Cluster, Name     string
	Created           time.Time
	Status            string
	InstanceTypes     []string
	CapacityType      string
	AMIType           string
	ReleaseVersion    string
	DiskSizeGiB       int64
	SubnetIDs         []string
	AutoScalingGroups []string
	Size              GroupSize
	Tags              map[string]string
	// Template is zero when the group names none.
	Template     TemplateRef
	Labels       map[string]string
	Taints       []Taint
	HealthIssues []HealthIssue
}

// Taint is a Kubernetes node taint. Its value may be empty.
type Taint struct {
	Key, Value, Effect string
}

// HealthIssue is a problem that EKS reports on a node group.
type HealthIssue struct {
	Code, Message string
	ResourceIDs   []string
}
