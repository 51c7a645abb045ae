package keep

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// Deployed is the choice that an object holds now. Empty fields are ones that it leaves open.
type Deployed struct {
	// Name is the object's whole name.
	Name          string
	InstanceTypes []string
	Weights       map[string]int64
	// Markets holds OnDemand, Spot or both. A node group has EKSCapacityType instead.
	Markets                  []capacity.Type
	EKSCapacityType, AMIType string
	// DataVolumeGiB is a node group's disk, or 0 if that is not known.
	DataVolumeGiB int64
	// Size is nil unless the object is a group.
	Size *capacity.GroupSize

	// The fields from here to CapacityType belong to the first type. Zone is a name or an ID.
	Zone, SubnetID                     string
	ReservationID, ReservationGroupARN string
	// MarketType is as a launch template spells it.
	MarketType string
	// CapacityType is the one that a template or an instance fixes. A group's own policy is in Markets.
	CapacityType capacity.Type

	// Instances are the object's own, read only when reservations or quotas need them.
	Instances []capacity.Instance
}

// FromTemplate adds what a launch template fixes, and its type if there is no list.
func (d *Deployed) FromTemplate(version capacity.TemplateVersion) {
	if len(d.InstanceTypes) == 0 && version.InstanceType != "" {
		d.InstanceTypes = []string{version.InstanceType}
	}
	d.volumeFrom(version)
	d.Zone, d.SubnetID, d.MarketType = version.Zone, version.SubnetID, version.MarketType
	d.ReservationID, d.ReservationGroupARN = version.ReservationID, version.ReservationGroupARN
	switch {
	case version.MarketType == string(capacity.Spot):
		d.CapacityType = capacity.Spot
	case slices.Contains(d.Markets, capacity.Spot):
		// The group's own policy launches spot, so the template's silence says nothing.
	case d.EKSCapacityType == "", d.EKSCapacityType == "ON_DEMAND":
		d.CapacityType = capacity.OnDemand
	}
	if len(d.Markets) == 0 && d.EKSCapacityType == "" {
		d.Markets = []capacity.Type{d.CapacityType}
	}
}

// AdoptTemplate adds the disk and the reservation from the launch template of a group that has its own list.
func (d *Deployed) AdoptTemplate(version capacity.TemplateVersion) {
	d.volumeFrom(version)
	d.target(version.ReservationID, version.ReservationGroupARN)
	if d.ReservationID != "" || d.ReservationGroupARN != "" {
		d.MarketType = version.MarketType
	}
}

// AdoptTargets puts the reservations that an Auto Scaling group itself targets in the place of its template's. Of several, none is adopted.
func (d *Deployed) AdoptTargets(idsOrARNs []string) {
	switch {
	case len(idsOrARNs) == 0:
	case len(idsOrARNs) > 1:
		d.target("", "")
	case strings.HasPrefix(idsOrARNs[0], "arn:"):
		d.target("", idsOrARNs[0])
	default:
		d.target(idsOrARNs[0], "")
	}
}

func (d *Deployed) target(reservationID, groupARN string) {
	// Spot instances use no reservation.
	if slices.Equal(d.Markets, []capacity.Type{capacity.Spot}) || d.EKSCapacityType == "SPOT" {
		return
	}
	// One reservation is for one type, so with several it cannot be told whose it is.
	d.ReservationID, d.ReservationGroupARN = lo.Ternary(len(d.InstanceTypes) == 1, reservationID, ""), groupARN
}

// volumeFrom takes a node group's disk from its launch template, if the group does not state one.
func (d *Deployed) volumeFrom(version capacity.TemplateVersion) {
	if d.AMIType != "" {
		d.DataVolumeGiB = cmp.Or(d.DataVolumeGiB, node.DataVolumeGiB(version, node.FamilyOfAMIType(d.AMIType)))
	}
}

// FromInstance returns the choice that an instance stands for.
func FromInstance(i capacity.Instance) *Deployed {
	d := &Deployed{Name: i.Tags[capacity.NameTag], Instances: []capacity.Instance{i}}
	d.FromTemplate(capacity.TemplateVersion{
		InstanceType: i.InstanceType, Zone: i.Zone, SubnetID: i.SubnetID, MarketType: i.Lifecycle,
		ReservationID: i.TargetReservationID, ReservationGroupARN: i.TargetReservationGroupARN,
	})
	return d
}

// CapacityTypes returns those that the object launches as, the one that it prefers first. It is empty for a bare list.
func (d *Deployed) CapacityTypes() []capacity.Type {
	switch reservationType := d.reservationType(); {
	case reservationType != capacity.DefaultReservation:
		return []capacity.Type{capacity.Reserved}
	case d.ReservationID != "" || d.ReservationGroupARN != "":
		return lo.Union([]capacity.Type{capacity.Reserved, capacity.OnDemand}, d.Markets)
	case d.EKSCapacityType != "":
		return []capacity.Type{capacity.Types.ParseOrKeep(capacity.Type(d.EKSCapacityType))}
	}
	return d.Markets
}

// SoleCapacityType is the first of CapacityTypes, or "" for a group that mixes on-demand and spot.
func (d *Deployed) SoleCapacityType() capacity.Type {
	return lo.Ternary(len(d.Markets) > 1, "", lo.FirstOrEmpty(d.CapacityTypes()))
}

// reservationType is the default one unless the object's market says otherwise.
func (d *Deployed) reservationType() capacity.ReservationType {
	reservationType, err := capacity.ReservationTypes.Parse(cmp.Or(d.MarketType, d.EKSCapacityType))
	return lo.Ternary(err == nil, reservationType, capacity.DefaultReservation)
}

func (d *Deployed) fixesZoneOf(o *rank.Offering) bool { return o.Zone.Is(d.Zone) }

func (d *Deployed) fixesSubnetOf(o *rank.Offering) bool {
	return d.SubnetID != "" && slices.Contains(o.SubnetIDs, d.SubnetID)
}

// fixesReservationOf reports an offering in the reservation that the object targets, or in a member of the group that it does.
func (d *Deployed) fixesReservationOf(o *rank.Offering) bool {
	return o.Reservation != nil && (o.Reservation.ID == d.ReservationID || slices.Contains(o.Reservation.GroupARNs, d.ReservationGroupARN))
}

func (d *Deployed) allowsMarketOf(o *rank.Offering) bool {
	return len(d.Markets) == 0 || slices.Contains(d.Markets, o.Market())
}

// relevantTo settles the capacity type that the first type's offering must have, and
// drops a reservation group that the request does not speak of, since no result feeds one.
func (d Deployed) relevantTo(request *rank.Request) Deployed {
	d.InstanceTypes = lo.Uniq(d.InstanceTypes)
	switch reserved := request.Wants(capacity.Reserved); {
	case d.ReservationID != "", d.MarketType != "" && d.reservationType() != capacity.DefaultReservation:
		d.CapacityType = capacity.Reserved
	case d.ReservationGroupARN != "" && reserved:
		// EC2 launches into a member with room, and else on-demand. The object is the same either way.
		d.CapacityType = ""
	case d.CapacityType == capacity.OnDemand && !request.Wants(capacity.OnDemand):
		// An open reservation takes in on-demand instances that never asked for it.
		d.CapacityType, d.ReservationGroupARN = "", ""
	default:
		d.ReservationGroupARN = ""
	}
	return d
}

// typesIn returns the deployed types that a catalog has.
func (d *Deployed) typesIn(catalog *capacity.Catalog) []*capacity.InstanceType {
	return lo.Compact(lo.Map(d.InstanceTypes, func(name string, _ int) *capacity.InstanceType { return catalog.Type(name) }))
}
