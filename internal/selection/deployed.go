package selection

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// KeepKind is the kind of object that keep reads, spelt as the argument that names it.
type KeepKind string

// The kinds of object.
const (
	KeepAutoScalingGroup KeepKind = "autoscaling_group_name"
	KeepNodeGroup        KeepKind = "node_group_name"
	KeepList             KeepKind = "instance_types"
	KeepLaunchTemplate   KeepKind = "launch_template_name"
	KeepInstance         KeepKind = "instance_name"
)

// Keep asks to hold what is deployed.
type Keep struct {
	Kind    KeepKind
	Name    ObjectName
	Cluster string
	// InstanceTypes is for KeepList.
	InstanceTypes []string

	SwitchAtSavingsPercent decimal.NullDecimal
	SwitchOnShortage       bool
	Reselect               bool
}

// single reports whether the object holds one offering, and not a list of types.
func (k *Keep) single() bool { return k.Kind == KeepLaunchTemplate || k.Kind == KeepInstance }

// Object names what is kept, for messages.
func (k *Keep) Object() string {
	switch k.Kind {
	case KeepAutoScalingGroup:
		return `Auto Scaling group "` + string(k.Name) + `"`
	case KeepNodeGroup:
		return `node group "` + string(k.Name) + `" in cluster "` + k.Cluster + `"`
	case KeepLaunchTemplate:
		return `launch template "` + string(k.Name) + `"`
	case KeepInstance:
		return `instance "` + string(k.Name) + `"`
	}
	return "list in keep.instance_types"
}

// ObjectName is a name, or a name_prefix followed by *.
type ObjectName string

// generatedSuffix is what Terraform appends to a name_prefix.
var generatedSuffix = regexp.MustCompile(`^[0-9a-f]{26}$`)

// Prefix returns the name without its *, and whether it had one.
func (n ObjectName) Prefix() (string, bool) { return strings.CutSuffix(string(n), "*") }

// Matches reports whether an object has this name. A * matches only a generated
// suffix, so that web-* never adopts web-api's objects.
func (n ObjectName) Matches(name string) bool {
	prefix, generated := n.Prefix()
	suffix, ok := strings.CutPrefix(name, prefix)
	if generated {
		return ok && generatedSuffix.MatchString(suffix)
	}
	return ok && suffix == ""
}

// Deployed is the choice that an object holds now. Empty fields are ones that it leaves open.
type Deployed struct {
	InstanceTypes   []string
	EKSCapacityType string
	// Zone is a name or an ID. It and the next three belong to the first type.
	Zone          string
	SubnetID      string
	ReservationID string
	CapacityType  capacity.Type
	// Instances are the object's own, read only when reservations or quotas need them.
	Instances []capacity.Instance
}

func (d *Deployed) fixesZoneOf(o *option) bool { return o.Zone.Is(d.Zone) }

func (d *Deployed) fixesSubnetOf(o *option) bool {
	return d.SubnetID != "" && slices.Contains(o.subnets, d.SubnetID)
}

func (d *Deployed) fixesReservationOf(o *option) bool {
	return d.ReservationID != "" && o.ReservationID() == d.ReservationID
}

// FromTemplate adds what a launch template fixes, and its type if there is no list.
func (d *Deployed) FromTemplate(version capacity.TemplateVersion) {
	if len(d.InstanceTypes) == 0 && version.InstanceType != "" {
		d.InstanceTypes = []string{version.InstanceType}
	}
	d.Zone, d.SubnetID, d.ReservationID = version.Zone, version.SubnetID, version.ReservationID
	switch {
	case version.MarketType == string(capacity.Spot):
		d.CapacityType = capacity.Spot
	case d.EKSCapacityType == "", d.EKSCapacityType == "ON_DEMAND":
		d.CapacityType = capacity.OnDemand
	}
}

// FromInstance returns the choice that an instance stands for.
func FromInstance(i capacity.Instance) *Deployed {
	return &Deployed{
		InstanceTypes: []string{i.InstanceType}, Zone: i.Zone, SubnetID: i.SubnetID,
		ReservationID: i.TargetReservationID, CapacityType: i.Market(), Instances: []capacity.Instance{i},
	}
}
