package keep

import (
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// decision is a choice, and its cause.
type decision struct {
	choice rank.Choice
	// status and cause apply only if the choice differs from what is deployed.
	status  Status
	cause   string
	savings savings
	// stuck is set when a shortage should move the choice, and nothing could replace it.
	stuck bool
	// withheld is the repair that on_repair = "warn" holds back.
	withheld *difference
	err      error
}

// rules are tried in order, and the first that applies decides.
var rules = []func(*situation) (decision, bool){
	nothingIsDeployed,
	reselectIsSet,
	repairIsNotWanted,
	repairIsImpossible,
	reservationHoldsTheTarget,
	freshChoiceSavesEnough,
	shortageMovesIt,
}

const repairCause = "the arguments or AWS do not permit it as it is"

func (s *situation) decide() decision {
	for _, rule := range rules {
		if d, applies := rule(s); applies {
			return d
		}
	}
	return s.decision(s.held, Repaired, repairCause)
}

func (s *situation) decision(choice rank.Choice, status Status, cause string) decision {
	if s.needsSeveralOfferings(choice) {
		choice.Selected = nil
	}
	return decision{choice: choice, status: status, cause: cause, savings: s.savings, stuck: s.stuck}
}

func nothingIsDeployed(s *situation) (decision, bool) {
	return decision{choice: s.fresh, status: New, err: s.freshErr}, len(s.deployed.InstanceTypes) == 0
}

func reselectIsSet(s *situation) (decision, bool) {
	if !s.Reselect {
		return decision{}, false
	}
	return decision{choice: s.fresh, status: Switched, cause: "reselect is set", savings: s.savingsOver(s.fresh), err: s.freshErr}, true
}

// repairIsNotWanted comes before the switches, or one of them could carry a repair through with it.
func repairIsNotWanted(s *situation) (decision, bool) {
	if s.OnRepair != WarnOfRepair && s.OnRepair != RefuseRepair {
		return decision{}, false
	}
	var repair difference
	if s.repairErr != nil {
		repair = s.whyBeyondRepair()
	} else if repair = s.differenceTo(s.decision(s.repaired, Repaired, "").choice); len(repair.changes) == 0 {
		return decision{}, false
	}
	if s.OnRepair == RefuseRepair {
		return decision{err: &RepairError{Object: s.title(), Gist: repair.gist(), Detail: repair.String()}}, true
	}
	return decision{choice: s.asDeployed(), withheld: &repair}, true
}

func repairIsImpossible(s *situation) (decision, bool) {
	return decision{err: s.repairErr}, s.repairErr != nil
}

// reservationHoldsTheTarget moves a launch template from on-demand into a reservation, of the same type if there is one.
func reservationHoldsTheTarget(s *situation) (decision, bool) {
	onDemand := s.held.Selected != nil && s.held.Selected.CapacityType == capacity.OnDemand
	if !s.YieldsToReservations || !onDemand || s.freshErr != nil || s.fresh.Selected == nil || s.fresh.Selected.Reservation == nil {
		return decision{}, false
	}
	reserved := s.fresh
	if own := rank.BestLaunchable(s.held.Types[:1]); own != nil && own.Reservation != nil {
		reserved = s.held.LeadWith(own)
	}
	return s.decision(reserved, Switched, "reservation "+reserved.Selected.ReservationID()+" can hold the target"), true
}

func freshChoiceSavesEnough(s *situation) (decision, bool) {
	if !s.savings.enough {
		return decision{}, false
	}
	d := s.decision(s.fresh, Switched, "a fresh choice saves "+s.savings.percent.Decimal.String()+"%")
	d.stuck = false
	return d, true
}

func shortageMovesIt(s *situation) (decision, bool) {
	return s.decision(s.held, Switched, "switch_on_shortage is set"), s.movedByShortage
}
