package choose

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// Status says what became of the deployed choice.
type Status string

// The statuses.
const (
	New      Status = "new"
	Kept     Status = "kept"
	Repaired Status = "repaired"
	Switched Status = "switched"
)

// Cause is why a deployed choice changes.
type Cause int

// The causes. Every one but NotPermitted is a switch.
const (
	NotPermitted Cause = iota
	Reselect
	IdleReservation
	Saving
	Shortage
)

// Object is what is kept.
type Object struct {
	Keep *query.Keep
	// Deployed is nil if nothing was found.
	Deployed *capacity.Deployed
	Region   string
}

// Outcome is what became of the deployed choice, and why.
type Outcome struct {
	Object
	Status Status
	// SavingsPercent is by how much a fresh choice undercuts the held one, rounded down to two places.
	SavingsPercent decimal.NullDecimal
	// DeployedCost is what the object costs per hour as it is, and AnswerCost what it would with the answer's types.
	DeployedCost, AnswerCost decimal.NullDecimal
	// Commitment is the Reserved Instance or Savings Plan that the cheaper choice would leave
	// unused. SwitchWithheld is set if the switch would have happened without it.
	Commitment     *capacity.Commitment
	SwitchWithheld bool
	// SavesOnlyByDefaults is set if a switch is withheld because its saving rests on defaults of the kubernetes block.
	SavesOnlyByDefaults bool
	// Change is the one that the answer makes, and Withheld one that it only reports.
	Change, Withheld *Change
	// Obstacles says why types in the answer cannot launch now: a shortage, a price cap, a full reservation and so on.
	Obstacles []Obstacle
	// Overflows is set if the object's reservation group is too small, so that EC2 launches the rest on-demand.
	Overflows bool
}

// RepairError is a repair that on_repair = "error" refuses.
type RepairError struct {
	Object
	*Change
}

func (e *RepairError) Error() string { return "the deployed choice needs a repair" }

// holder has the choices that the rules decide between.
type holder struct {
	*Input
	// deployed is empty if there is no object.
	deployed capacity.Deployed
	ranking  *ranking
	// fresh is what would be chosen if no type had to stay.
	fresh    choice
	freshErr error
	// repaired is what is deployed, less what the arguments no longer permit, with the gaps filled.
	repaired  choice
	repairErr error
	// held is the same, except that switch_on_shortage also replaces what is unavailable.
	held choice
	// Under switch_on_shortage, one of these is set if the market has something against the deployed choice.
	movedByShortage, nothingToMoveTo bool
	// staysHome is set if the object fixes its zone or subnet, and the arguments permit it there.
	staysHome bool
	// saved is how much cheaper fresh is than held, in percent. commitment, if set, is what the switch would leave unused, and blocks it.
	saved      decimal.NullDecimal
	commitment *capacity.Commitment
}

// decision is a choice, and the cause of any difference from what is deployed.
type decision struct {
	choice
	cause    Cause
	withheld *Change
	err      error
}

func hold(in *Input) (*Result, error) {
	h, d := settledDecision(in)
	if d.err != nil {
		return nil, d.err
	}
	outcome := h.outcome(d)
	outcome.Object = h.object()
	leftOut := d.overLimit()
	if in.Deployed != nil && !h.kind().HoldsOneOffering() {
		leftOut = filter.Rejection{Argument: "keep", Reason: "not among the held types"}
	}
	stuck := h.nothingToMoveTo && d.cause != Saving
	result := d.write(leftOut, !h.Keep.SwitchOnShortage || stuck || d.withheld != nil)
	if outcome.Status != Kept {
		result.Warnings = append(result.Warnings, d.narrowZoneWarnings()...)
	}
	result.Held, result.EKSAMIType = outcome, h.amiType(d.choice)
	if d.withheld != nil {
		result.EKSAMIType = cmp.Or(h.deployed.AMIType, result.EKSAMIType)
	}
	return result, nil
}

// settledDecision leaves stepping stones out until the next plan would be empty. A repair that has
// only stepping stones to choose from must still go ahead, and takes the best of them.
func settledDecision(in *Input) (*holder, decision) {
	first := newHolder(in)
	best := first.decide()
	for h, d := first, best; d.err == nil; d = h.decide() {
		stones := h.steppingStones(d.choice)
		if len(stones) == 0 {
			return h, d
		}
		h = newHolder(h.without(stones))
	}
	return first, best
}

func (h *holder) object() Object { return Object{h.Keep, h.Deployed, h.Catalog.Region} }

func newHolder(in *Input) *holder {
	h := &holder{Input: in, deployed: lo.FromPtr(in.Deployed), ranking: newRanking(in)}
	h.deployed.InstanceTypes, h.staysHome = lo.Uniq(h.deployed.InstanceTypes), h.mustStayHome()
	if h.fresh, h.freshErr = h.chooseAfresh(); len(h.deployed.InstanceTypes) == 0 {
		return h
	}
	if h.reselects() {
		h.saved = h.saving(h.fresh, h.fresh)
		return h
	}
	repairIn := h.rankingToRepairIn()
	h.repaired, h.repairErr = h.repair(repairIn, false)
	// Stop here if the repair failed, or if a read about the object was denied. Such an object is kept as it is, so no saving is computed.
	if h.held = h.repaired; h.repairErr != nil || len(h.deployed.Unchecked) > 0 {
		return h
	}
	if h.Keep.SwitchOnShortage && len(h.obstacles(h.held)) > 0 {
		// With nothing to switch to, holding on is better than failing the plan.
		moved, err := h.repair(repairIn, true)
		if h.nothingToMoveTo = err != nil || moved.selected == nil; !h.nothingToMoveTo {
			h.held, h.movedByShortage = moved, true
		}
	}
	if h.saved = h.saving(h.held, h.fresh); h.saved.Decimal.IsPositive() {
		h.commitment = h.strandedCommitment(h.held, h.withClosestOffering(h.fresh))
	}
	return h
}

func (h *holder) reselects() bool { return h.Keep.Reselect && len(h.deployed.Unchecked) == 0 }

// chooseAfresh returns the best choice if no deployed type had to stay. On an error the choice is empty.
func (h *holder) chooseAfresh() (choice, error) {
	choose := lo.Ternary(h.kind().HoldsOneOffering() && len(h.deployed.InstanceTypes) > 0, h.chooseOffering, h.ranking.choose)
	fresh, err := choose()
	if err != nil {
		return choice{}, err
	}
	if lead := h.largeEnoughLead(fresh.ranking, fresh.types); lead != nil && !h.kind().HoldsOneOffering() {
		return fresh.leadWith(lead.bestLaunchable()), nil
	}
	return fresh, nil
}

// withClosestOffering sets a group's selected offering to the one of the first type that best matches its present capacity type, reservation and zone.
func (h *holder) withClosestOffering(c choice) choice {
	if own := h.closestOffering(c.types[0]); !h.kind().HoldsOneOffering() && own.Launchable() {
		c.selected = own
	}
	return c
}

// decide tries the rules in order, and the first that applies wins.
func (h *holder) decide() decision {
	switch {
	case len(h.deployed.InstanceTypes) == 0:
		return decision{choice: h.fresh, err: h.freshErr}
	case h.reselects():
		return decision{choice: h.fresh, cause: Reselect, err: h.freshErr}
	}
	// Check on_repair first. A switch also drops the types that are no longer permitted, so it would make the repair that the user refused.
	if repair := h.unwantedRepair(); repair != nil && h.Keep.OnRepair == query.RefuseRepair {
		return decision{err: &RepairError{h.object(), repair}}
	} else if repair != nil {
		return decision{choice: h.asDeployed(), withheld: repair}
	}
	if h.repairErr != nil {
		return decision{err: h.repairErr}
	}
	if reserved, found := h.idleReservation(); found && len(h.deployed.Unchecked) == 0 {
		return h.decision(reserved, IdleReservation)
	}
	if h.reachesThreshold(h.saved) && h.commitment == nil && !h.savesOnlyByDefaults() {
		return h.decision(h.withClosestOffering(h.fresh), Saving)
	}
	return h.decision(h.held, lo.Ternary(h.movedByShortage, Shortage, NotPermitted))
}

func (h *holder) decision(c choice, cause Cause) decision {
	if h.needsSeveralOfferings(c) {
		c.selected = nil
	}
	return decision{choice: c, cause: cause}
}

// unwantedRepair returns the repair that is due, if on_repair does not let it happen, or if the object could not be checked.
func (h *holder) unwantedRepair() *Change {
	switch {
	case cmp.Or(h.Keep.OnRepair, query.ApplyRepair) == query.ApplyRepair && len(h.deployed.Unchecked) == 0:
		return nil
	case h.repairErr != nil:
		return h.impossibleRepair()
	}
	return h.changeTo(h.decision(h.repaired, NotPermitted))
}

// idleReservation moves a launch template from on-demand into a reservation that holds the target, of the same
// type if there is one. Only a template moves, since changing one replaces nothing that runs.
func (h *holder) idleReservation() (choice, bool) {
	onDemand := h.held.selected != nil && h.held.selected.CapacityType == capacity.OnDemand
	if h.kind() != capacity.LaunchTemplateKind || !onDemand || h.freshErr != nil || h.fresh.selected == nil || h.fresh.selected.Reservation == nil {
		return choice{}, false
	}
	if own := h.bestOffering(h.held.types[:1]); own != nil && own.Reservation != nil {
		return h.held.leadWith(own), true
	}
	return h.fresh, true
}

func (h *holder) outcome(d decision) Outcome {
	if len(h.deployed.InstanceTypes) == 0 {
		return Outcome{Status: New}
	}
	outcome := Outcome{Status: Kept, Withheld: d.withheld, DeployedCost: h.costPerHour(h.deployedConfiguration()), AnswerCost: h.costPerHour(h.configurationOf(d.choice))}
	if d.withheld != nil {
		return outcome
	}
	outcome.SavingsPercent = decimal.NullDecimal{Decimal: h.saved.Decimal.Truncate(2), Valid: h.saved.Valid}
	if h.commitment != nil {
		outcome.SavingsPercent.Decimal, outcome.Commitment, outcome.SwitchWithheld = decimal.Zero, h.commitment, h.reachesThreshold(h.saved)
	}
	outcome.SavesOnlyByDefaults = h.commitment == nil && h.savesOnlyByDefaults()
	outcome.Obstacles, outcome.Overflows = h.obstacles(d.choice), d.overflowsToOnDemand() && !d.holdsTarget(d.selected)
	if outcome.Change = h.changeTo(d); outcome.Change != nil {
		outcome.Status = lo.Ternary(d.cause == NotPermitted, Repaired, Switched)
	}
	return outcome
}

// needsSeveralOfferings reports a group whose target is too large for any one
// reservation, which min_instance_types = 0 permits. Its first plan selected no
// offering, so later plans must select none either.
func (h *holder) needsSeveralOfferings(c choice) bool {
	return h.MinTypes == 0 && !h.kind().HoldsOneOffering() && h.kind() != capacity.NodeGroupKind && !h.deployed.Purchase.TargetsReservation() &&
		!slices.ContainsFunc(c.types, func(t *candidate) bool { return slices.ContainsFunc(t.offerings, (*rank.Offering).HoldsTarget) })
}

// amiType returns the AMI type that a choice gives a node group, or "" if that is null.
func (h *holder) amiType(c choice) string {
	if h.Nodes == nil || len(c.types) == 0 {
		return ""
	}
	return node.AMITypeAfter(h.Nodes.AMIFamily, instanceTypes(c.types), h.deployed.AMIType, h.deployed.TypesIn(h.Catalog))
}
