package choose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// Change is how a choice differs from what is deployed.
type Change struct {
	Kind  capacity.ObjectKind
	Cause Cause
	// CPUPerformance holds the user's own figures, by which the types are compared.
	CPUPerformance capacity.CPUPerformance
	// After is empty if Impossible is set.
	Before, After Configuration
	// Left holds the types that go, each with its reason if there is one.
	Left []Obstacle
	Came []string
	// Displaced is why the first type, which stays, cannot stay in its zone, subnet or reservation.
	Displaced *Obstacle
	// Reordered and Reweighted are about the types that stay.
	Reordered, Reweighted bool
	// Lengthened is set if the list grows to reach min_instance_types.
	Lengthened bool
	Moves      []Move
	// Impossible is why no repair can be made.
	Impossible error
}

// Configuration is what a choice sets on an object, except its zones and subnets.
type Configuration struct {
	Names []string
	// Types omits any name that is not in the catalog.
	Types   []*capacity.InstanceType
	Weights map[string]int64
	// CapacityTypes and AMIType are empty where they are left open.
	CapacityTypes []capacity.Type
	AMIType       string
	// ReservationID is that of the selected offering. It is set only in After.
	ReservationID string
}

// Setting is something that an instance or a launch template can fix.
type Setting string

// The settings.
const (
	CapacityTypeSetting Setting = "capacity type"
	ReservationSetting  Setting = "reservation"
	ZoneSetting         Setting = "zone"
	SubnetSetting       Setting = "subnet"
)

// Move is a setting that changes. To is empty if it goes away.
type Move struct {
	Setting  Setting
	From, To string
}

func (h *holder) deployedConfiguration() Configuration {
	d := &h.deployed
	capacityTypes := d.Purchase.CapacityTypes()
	if sole := d.Purchase.SoleCapacityType(); sole != "" {
		capacityTypes = []capacity.Type{sole}
	}
	return Configuration{Names: d.InstanceTypes, Types: d.TypesIn(h.Catalog), Weights: d.Weights, CapacityTypes: capacityTypes, AMIType: d.AMIType}
}

func (h *holder) configurationOf(c choice) Configuration {
	types := c.types
	if h.kind().HoldsOneOffering() {
		types = lo.Slice(types, 0, lo.Ternary(c.selected == nil, 0, 1))
	}
	after := h.deployedConfiguration()
	after.Names, after.Types, after.Weights = namesOf(types), instanceTypes(types), map[string]int64{}
	for _, t := range types {
		if h.kind() == capacity.AutoScalingGroupKind && t.Size.Weight > 0 {
			after.Weights[t.Name] = t.Size.Weight
		}
	}
	if c.selected != nil {
		after.ReservationID = c.selected.ReservationID()
		if !h.buysAs(c.selected) {
			after.CapacityTypes = []capacity.Type{c.selected.CapacityType}
		}
	}
	// Without a kubernetes block, no result has an AMI type.
	if after.AMIType != "" && h.Nodes != nil {
		after.AMIType = h.amiType(c)
	}
	return after
}

// changeTo returns nil if nothing that feeds the object would change.
func (h *holder) changeTo(d decision) *Change {
	before, after := h.deployedConfiguration(), h.configurationOf(d.choice)
	left, came := lo.Difference(before.Names, after.Names)
	staying := lo.Without(before.Names, left...)
	change := &Change{
		Kind: h.kind(), CPUPerformance: h.CPUPerformance, Cause: d.cause, Before: before, After: after, Came: came,
		Left:       lo.Map(left, func(name string, _ int) Obstacle { return Obstacle{name, h.whyLeft(d.choice, name)} }),
		Reordered:  !slices.Equal(staying, lo.Without(after.Names, came...)),
		Reweighted: lo.SomeBy(staying, func(name string) bool { return before.Weights[name] != after.Weights[name] }),
		Lengthened: len(after.Names) > len(before.Names) && len(after.Names) == h.MinTypes,
	}
	if d.selected != nil {
		change.Moves = h.moves(d.selected, before)
	}
	if len(left)+len(came)+len(change.Moves) == 0 && !change.Reordered && !change.Reweighted && before.AMIType == after.AMIType {
		return nil
	}
	if first := before.Names[0]; slices.Contains(staying, first) && (d.selected == nil || d.selected.Launchable()) {
		if why := h.whyNotHere(d.choice, first); why != "" {
			change.Displaced = &Obstacle{first, why}
		}
	}
	return change
}

// impossibleRepair is the change where no choice is left at all.
func (h *holder) impossibleRepair() *Change {
	left := lo.FilterMap(h.deployed.InstanceTypes, func(name string, _ int) (Obstacle, bool) {
		return Obstacle{name, h.ranking.funnel.Explain(name, h.Catalog)}, h.ranking.permitted[name] == nil
	})
	return &Change{Before: h.deployedConfiguration(), Left: left, Impossible: h.repairErr}
}

func (h *holder) whyLeft(c choice, name string) string {
	if lo.HasKey(c.funnel, name) || c.permitted[name] == nil {
		return c.funnel.Explain(name, h.Catalog)
	}
	return cmp.Or(h.whyNotHere(c, name), lo.Ternary(len(h.deployed.InstanceTypes) > h.Limit, fmt.Sprint("limit is ", h.Limit), ""))
}

// whyNotHere says what is wrong with the offering that the object has of a permitted type, or returns "".
func (h *holder) whyNotHere(c choice, name string) string {
	if name != h.deployed.InstanceTypes[0] {
		return ""
	}
	if h.staysHome && !slices.ContainsFunc(c.permitted[name].offerings, c.atHome) {
		return "it cannot be had in " + cmp.Or(h.deployed.SubnetID, h.deployed.Zone)
	}
	if h.lostReservation(c.ranking, name) {
		id := h.deployed.Purchase.ReservationID
		if !h.Wants(capacity.Reserved) {
			return "it is in reservation " + id + ", and capacity_types lacks reserved"
		}
		return "reservation " + id + " " + cmp.Or(c.whyUnused(id), "is ruled out by the arguments")
	}
	if own := h.closestOffering(c.permitted[name]); !own.Launchable() {
		return whyNotLaunchable(own)
	}
	return ""
}

// moves lists the settings that the object fixes and the selected offering changes.
func (h *holder) moves(o *rank.Offering, before Configuration) (moves []Move) {
	compare := func(setting Setting, from, to string, same bool) {
		if from != "" && !same {
			moves = append(moves, Move{setting, from, to})
		}
	}
	d, own := &h.deployed, lo.FromPtr(h.deployed.Purchase)
	compare(CapacityTypeSetting, strings.Join(capacity.Strings(before.CapacityTypes), " and "), string(o.CapacityType), h.buysAs(o))
	compare(ReservationSetting, own.ReservationID, o.ReservationID(), h.isTargeted(o))
	compare(ReservationSetting, own.ReservationGroupARN, o.ReservationID(), o.Reservation == nil || h.isTargeted(o))
	compare(ZoneSetting, d.Zone, o.Zone.String(), o.Zone.Is(d.Zone))
	// An offering has no subnet when the query uses none, and then the object's subnet does not change.
	compare(SubnetSetting, d.SubnetID, o.SubnetID, o.SubnetID == "" || d.SubnetID == o.SubnetID)
	return moves
}
