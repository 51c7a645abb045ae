package capacity

import "time"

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
	ReservationID string
	ImageID       string
	// Volumes maps device names to sizes in GiB.
	Volumes map[string]int64
}

// AutoScalingGroup is an Auto Scaling group.
type AutoScalingGroup struct {
	Name     string
	Created  time.Time
	Deleting bool
	// InstanceTypes is the group's own list, in its order.
	InstanceTypes []string
	// AttributeBased is set when an override has requirements instead of a type.
	AttributeBased bool
	// Template is zero for a group that uses a launch configuration.
	Template TemplateRef
}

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
