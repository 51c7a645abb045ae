package selection

import (
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// KeepStatus says what keep did.
type KeepStatus string

// The statuses.
const (
	New      KeepStatus = "new"
	Kept     KeepStatus = "kept"
	Repaired KeepStatus = "repaired"
	Switched KeepStatus = "switched"
)

// outcome is a choice, and how keep came to it.
type outcome struct {
	choice
	status  KeepStatus
	savings decimal.NullDecimal
	// held is set when the market may not move the zones and subnets either.
	held     bool
	warnings []Warning
}

// keeper holds a deployed choice. Its law: once an answer is applied, the next
// answer is the same, whatever the market does, unless a switch is on.
type keeper struct {
	*Keep
	deployed Deployed
	// fresh is what would be chosen with nothing deployed.
	fresh    choice
	freshErr error
}

func (b *board) decide() (outcome, error) {
	fresh, err := b.choose()
	keep := b.request.Keep
	if keep == nil {
		return outcome{choice: fresh}, err
	}
	k := &keeper{Keep: keep, deployed: b.relevant(lo.FromPtr(b.market.Deployed)), fresh: fresh, freshErr: err}
	switch {
	case len(k.deployed.InstanceTypes) == 0:
		return outcome{choice: fresh, status: New, held: !k.SwitchOnShortage, warnings: []Warning{k.newWarning(b)}}, err
	case k.Reselect && err != nil:
		return outcome{}, err
	case k.Reselect:
		return k.conclude(fresh, Switched, "reselect is set"), nil
	}
	return k.hold(b)
}

// relevant drops what an object says about capacity that the request leaves to others.
func (b *board) relevant(d Deployed) Deployed {
	d.InstanceTypes = lo.Uniq(d.InstanceTypes)
	switch {
	case d.ReservationID != "" && b.request.Wants(capacity.Reserved):
		d.CapacityType = capacity.Reserved
	case d.CapacityType == capacity.OnDemand && !b.request.Wants(capacity.OnDemand):
		// On-demand is only the absence of a setting, which a group or an open reservation may make up for.
		d.CapacityType, d.ReservationID = "", ""
	default:
		d.ReservationID = ""
	}
	return d
}

func (k *keeper) hold(b *board) (outcome, error) {
	// A node group stays on its capacity type for as long as the arguments permit it.
	if b = b.forNodeGroup(k.deployed.EKSCapacityType); len(b.permitted) == 0 && k.freshErr == nil {
		b = k.fresh.board
	}
	held, err := k.repair(b, false)
	if err != nil {
		return outcome{}, err
	}
	status, cause, stuck := Repaired, "", false
	if k.SwitchOnShortage && len(k.troubles(held)) > 0 {
		// With nothing to switch to, holding on is better than failing the plan.
		moved, err := k.repair(b, true)
		if stuck = err != nil || moved.selected == nil; !stuck {
			held, status, cause = moved, Switched, "switch_on_shortage is set"
		}
	}
	savings, worthIt := k.savings(held)
	if reserved, ok := k.displace(held); ok {
		held, status, cause = reserved, Switched, "reservation "+reserved.selected.ReservationID()+" can hold the target"
	} else if worthIt {
		held, status, cause, stuck = k.fresh, Switched, "a fresh choice saves "+savings.Decimal.String()+"%", false
	}
	if k.spreads(held) {
		held.selected = nil
	}
	result := k.conclude(held, status, cause)
	result.savings, result.held = savings, result.held || stuck
	return result, nil
}

// spreads reports a group whose target no one offering holds, which min_instance_types = 0
// permits. It has no selected offering, just as it had none on the first plan.
func (k *keeper) spreads(c choice) bool {
	return c.request.MinTypes == 0 && !k.single() && k.deployed.EKSCapacityType == "" && k.deployed.ReservationID == "" &&
		!slices.ContainsFunc(c.types, func(t *candidate) bool { return slices.ContainsFunc(t.options, (*option).holdsTarget) })
}

// repair returns the deployed choice, less what the arguments no longer permit,
// with the gaps filled. When strict, what is unavailable goes too.
func (k *keeper) repair(b *board, strict bool) (choice, error) {
	survives := func(name string) bool {
		_, rejected := b.funnel[name]
		return b.permitted[name] != nil && (!strict || !rejected) && !k.lostReservation(b, name)
	}
	if k.single() {
		return k.repairSingle(b, survives(k.deployed.InstanceTypes[0]) && !strict)
	}
	survivors := lo.FilterMap(k.deployed.InstanceTypes, func(name string, _ int) (*candidate, bool) { return b.permitted[name], survives(name) })
	survivors = lo.Slice(survivors, 0, b.limit())
	size := min(max(len(k.deployed.InstanceTypes), b.request.MinTypes), b.limit())
	added := b.additions(survivors, size)
	// A full list makes room for min_values at its tail.
	for len(survivors) > 0 && len(b.unmet(slices.Concat(survivors, added))) > 0 {
		survivors = survivors[:len(survivors)-1]
		added = b.additions(survivors, size)
	}

	var types []*candidate
	for _, name := range k.deployed.InstanceTypes {
		if slices.Contains(survivors, b.permitted[name]) {
			types = append(types, b.permitted[name])
		} else if len(added) > 0 {
			types, added = append(types, added[0]), added[1:]
		}
	}
	types = append(types, added...)
	if b.checkSize(types) != nil || len(types) == 0 {
		return k.fresh, k.freshErr
	}
	held := choice{board: b, types: types, selected: k.pinned(b, types[0])}
	if len(survivors) > 0 && (!strict || held.selected.launchable()) {
		return held, nil
	}
	// The places may have gone to reservations that are all too small.
	if refilled, err := b.selectFrom(types); err == nil && refilled.selected != nil {
		return refilled, nil
	}
	return k.fresh, k.freshErr
}

func (k *keeper) repairSingle(b *board, survives bool) (choice, error) {
	if !survives {
		return k.fresh, k.freshErr
	}
	if len(b.permitted) < b.request.MinTypes {
		return choice{}, b.checkSize(b.ranked)
	}
	return b.leadWith(k.pinned(b, b.permitted[k.deployed.InstanceTypes[0]])), nil
}

// isSettled reports the type of a launch template or an instance that is fixed
// in a zone which permits it. What other zones lack must not change its type.
func (b *board) isSettled(c *candidate) bool {
	keep, d := b.request.Keep, lo.FromPtr(b.market.Deployed)
	return keep != nil && keep.single() && slices.Contains(d.InstanceTypes, c.Name) && slices.ContainsFunc(c.options, func(o *option) bool {
		return d.fixesZoneOf(o) || d.fixesSubnetOf(o) || d.fixesReservationOf(o)
	})
}

func (k *keeper) lostReservation(b *board, name string) bool {
	d := k.deployed
	return d.ReservationID != "" && name == d.InstanceTypes[0] && !slices.ContainsFunc(b.permitted[name].options, d.fixesReservationOf)
}

// pinned returns the option of a type that agrees with as much as possible of what the object fixes.
func (k *keeper) pinned(b *board, c *candidate) *option {
	d, options := k.deployed, c.options
	narrow := func(agrees func(*option) bool) {
		if agreeing := lo.Filter(options, func(o *option, _ int) bool { return agrees(o) }); len(agreeing) > 0 {
			options = agreeing
		}
	}
	narrow(d.fixesReservationOf)
	narrow(func(o *option) bool { return o.CapacityType == d.CapacityType })
	narrow(d.fixesZoneOf)
	narrow(d.fixesSubnetOf)
	narrow((*option).holdsTarget)
	// A group that lists its types fixes no reservation, but its instances show which it was given.
	narrow(b.housesOwn)
	narrow((*option).available)

	held := *options[0]
	if d.fixesSubnetOf(&held) {
		held.SubnetID = d.SubnetID
		if held.available() && !slices.Contains(held.liveSubnets, d.SubnetID) {
			held.blocked = obstacle{stepSubnet, "", d.SubnetID + " is not usable"}
		}
	}
	return &held
}

// housesOwn reports whether some of the object's instances run in an option's reservation.
func (b *board) housesOwn(o *option) bool {
	return o.Reservation != nil && b.ownInReservation[o.ReservationID()] > 0
}

// displace moves a launch template from on-demand to a reservation that holds
// the target, of the same type if there is one.
func (k *keeper) displace(held choice) (choice, bool) {
	if k.Kind != KeepLaunchTemplate || k.freshErr != nil || held.selected == nil || held.selected.CapacityType != capacity.OnDemand ||
		k.fresh.selected == nil || k.fresh.selected.Reservation == nil {
		return choice{}, false
	}
	if own := bestLaunchable(held.types[:1]); own != nil && own.Reservation != nil {
		return held.leadWith(own), true
	}
	return k.fresh, true
}
