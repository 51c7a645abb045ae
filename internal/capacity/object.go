package capacity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
)

// ObjectKind is a kind of object whose choice of capacity can be held.
type ObjectKind string

// The kinds of object. A TypeListKind is a list in the configuration, with nothing in AWS behind it.
const (
	AutoScalingGroupKind ObjectKind = "autoscaling_group"
	NodeGroupKind        ObjectKind = "node_group"
	LaunchTemplateKind   ObjectKind = "launch_template"
	InstanceKind         ObjectKind = "instance"
	TypeListKind         ObjectKind = "list"
)

// Noun is what messages call such an object.
func (k ObjectKind) Noun() string {
	return lo.Ternary(k == AutoScalingGroupKind, "Auto Scaling group", strings.ReplaceAll(string(k), "_", " "))
}

// HoldsOneOffering reports an object that launches one type in one way, where the others hold a list of types.
func (k ObjectKind) HoldsOneOffering() bool { return k == LaunchTemplateKind || k == InstanceKind }

// Deployed is what an object runs now, whatever its kind. Empty fields are ones that it leaves open.
type Deployed struct {
	// Name is the object's whole name.
	Name          string
	InstanceTypes []string
	Weights       map[string]int64
	// Purchase is nil for a bare list of types.
	Purchase *Purchase
	// Zone and SubnetID are those that an instance or a launch template fixes. Zone is a name or an ID.
	Zone, SubnetID string
	// Zones, by name, and SubnetIDs are a group's. A node group has no Zones.
	Zones, SubnetIDs []string
	// Subnets holds the records of SubnetID or SubnetIDs, as far as they were found.
	Subnets []Subnet
	// Commitments holds the account's for the deployed families, if the object buys on-demand.
	Commitments []Commitment
	// Size is nil unless the object is a group.
	Size *GroupSize
	// AMIType and DataVolumeGiB are a node group's.
	AMIType       string
	DataVolumeGiB int64
	// Instances are the object's own. They are read only when reservations or quotas need them.
	Instances []Instance
	// Launchers holds what its launches need, and is empty under adopt = false. A group's own template comes first.
	Launchers []Launcher
	// IPv6Cluster is set if its EKS cluster has that IP family.
	IPv6Cluster bool
	// DesiredCapacityType is that of an Auto Scaling group.
	DesiredCapacityType string
	// Unchecked holds the IAM actions that AWS denied while the object was read. Such an object does not move.
	Unchecked []string
}

// TypesIn returns the deployed types that a catalog has.
func (d *Deployed) TypesIn(catalog *Catalog) []*InstanceType {
	return lo.Compact(lo.Map(d.InstanceTypes, func(name string, _ int) *InstanceType { return catalog.Type(name) }))
}

// ZonesIn returns the zones in which the object runs, sorted by ID. It is empty if the object does not say.
func (d *Deployed) ZonesIn(catalog *Catalog) []Zone {
	own := lo.CoalesceSliceOrEmpty(lo.Map(d.Subnets, func(s Subnet, _ int) string { return s.ZoneID }), d.Zones, []string{d.Zone})
	return lo.Filter(catalog.Zones, func(z Zone, _ int) bool { return slices.ContainsFunc(own, z.Is) })
}

// RunningByReservation counts the object's running instances by the ID of their reservation. A nil object has none.
func (d *Deployed) RunningByReservation() map[string]int {
	running := lo.Filter(lo.FromPtr(d).Instances, func(i Instance, _ int) bool { return i.Running() })
	return lo.CountValuesBy(running, func(i Instance) string { return i.ReservationID })
}

// LaunchFrom adds what a version of the object's launch template fixes. If the object has no list, that includes its type and its place.
func (d *Deployed) LaunchFrom(version TemplateVersion) {
	asked := PurchaseAs(version.MarketType)
	asked.MaxSpotPrice = version.MaxSpotPrice
	if len(d.InstanceTypes) == 0 {
		d.InstanceTypes, d.Zone, d.SubnetID = lo.Compact([]string{version.InstanceType}), version.Zone, version.SubnetID
		if version.MarketType != "" {
			d.Purchase = &asked
		}
		d.Purchase.InTemplate = true
	}
	if d.Target(version.ReservationID, version.ReservationGroupARN); d.Purchase.TargetsReservation() {
		d.Purchase.ReservationType = cmp.Or(asked.ReservationType, d.Purchase.ReservationType)
	}
}

// Target sets the reservation, or the group of them, that the object's launches name. Spot instances use neither.
func (d *Deployed) Target(reservationID, groupARN string) {
	if slices.Contains(d.Purchase.Markets(), OnDemand) {
		// One reservation is for one type, so with several types it cannot be told whose it is.
		d.Purchase.ReservationID, d.Purchase.ReservationGroupARN = lo.Ternary(len(d.InstanceTypes) == 1, reservationID, ""), groupARN
	}
}

// Deployed returns the record of one instance.
func (i Instance) Deployed() *Deployed {
	d := &Deployed{Name: i.Tags[NameTag], Instances: []Instance{i}, Purchase: new(PurchaseAs(i.Lifecycle))}
	d.LaunchFrom(TemplateVersion{
		InstanceType: i.InstanceType, Zone: i.Zone, SubnetID: i.SubnetID, ReservationID: i.TargetReservationID, ReservationGroupARN: i.TargetReservationGroupARN,
	})
	return d
}

// Purchase returns how a group buys by its own policy, which without one is on-demand.
func (g AutoScalingGroup) Purchase() *Purchase {
	p := &Purchase{OnDemandBase: g.OnDemandBase, OnDemandPercent: g.OnDemandPercent, Segments: g.ReservationTypes, MaxSpotPrice: g.MaxSpotPrice}
	if !slices.Contains(g.Markets, OnDemand) {
		p.ReservationType = lo.FirstOrEmpty(g.ReservationTypes)
	}
	return p
}

// Purchase is how an object buys its capacity.
type Purchase struct {
	// The first OnDemandBase units are on-demand, and so is OnDemandPercent of the rest. The others are spot.
	OnDemandBase, OnDemandPercent int64
	// ReservationID and ReservationGroupARN are what its launches target.
	ReservationID, ReservationGroupARN string
	// ReservationType is set for a Capacity Block or an interruptible reservation, outside which nothing launches.
	ReservationType ReservationType
	// Segments holds the types of reservation that a group's distribution segments name. It then launches into any of those.
	Segments []ReservationType
	// MaxSpotPrice is the most that it pays for spot, by the hour and by the unit of its weights.
	MaxSpotPrice decimal.NullDecimal
	// InTemplate is set where a launch template or an instance fixes the type. Moving into a reservation then changes the object.
	InTemplate bool
}

// PurchaseAs returns the purchase that a launch template's market type, an instance's lifecycle or a node group's capacity type stands for.
func PurchaseAs(market string) Purchase {
	reservationType, _ := ReservationTypes.Parse(market)
	return Purchase{OnDemandPercent: lo.Ternary[int64](Kebab(market) == string(Spot), 0, 100), ReservationType: reservationType}
}

// Markets returns OnDemand, Spot or both.
func (p *Purchase) Markets() []Type {
	switch {
	case p.OnDemandPercent == 100:
		return []Type{OnDemand}
	case p.OnDemandPercent == 0 && p.OnDemandBase == 0:
		return []Type{Spot}
	}
	return []Type{OnDemand, Spot}
}

// MarketShare is the part of a group that one market supplies.
type MarketShare struct {
	Market Type
	Units  int64
}

// Split divides a size between on-demand and spot. As in Auto Scaling, a fraction goes to on-demand. It leaves out a market that gets nothing.
func (p *Purchase) Split(size int64) []MarketShare {
	spot := max(0, size-p.OnDemandBase) * (100 - p.OnDemandPercent) / 100
	return lo.Filter([]MarketShare{{OnDemand, size - spot}, {Spot, spot}}, func(s MarketShare, _ int) bool { return s.Units > 0 })
}

// TargetsReservation reports whether launches name a reservation or a group of them.
func (p *Purchase) TargetsReservation() bool {
	return p != nil && (p.ReservationID != "" || p.ReservationGroupARN != "")
}

// CapacityTypes returns those that the object launches as, the one that it prefers first. A nil purchase has none.
func (p *Purchase) CapacityTypes() []Type {
	switch {
	case p == nil:
		return nil
	case p.ReservationType != "":
		return []Type{Reserved}
	case p.TargetsReservation(), len(p.Segments) > 0:
		return append([]Type{Reserved}, p.Markets()...)
	}
	return p.Markets()
}

// SoleCapacityType is the first of CapacityTypes, or "" for a group that mixes on-demand and spot.
func (p *Purchase) SoleCapacityType() Type {
	if p == nil || len(p.Markets()) > 1 {
		return ""
	}
	return p.CapacityTypes()[0]
}

// EKSCapacityType returns the purchase as a node group spells it.
func (p *Purchase) EKSCapacityType() string {
	return (&Offering{CapacityType: p.Markets()[0], Reservation: &Reservation{Type: p.ReservationType}}).EKSCapacityType()
}

// Targets reports whether a reservation is the one that launches name, or a member of the group that they name.
func (p *Purchase) Targets(r *Reservation) bool {
	return p != nil && r != nil && (r.ID == p.ReservationID || slices.Contains(r.GroupARNs, p.ReservationGroupARN))
}
