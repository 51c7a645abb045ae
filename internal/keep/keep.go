// Package keep holds a deployed choice while the market moves. Given a ranking
// and what is deployed, it keeps, repairs or switches, and reports why. It is pure.
//
// Its law: once an answer is applied, the next answer is the same, whatever the
// market does, unless the user has turned a switch on.
package keep

import (
	"fmt"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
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

// OnRepair is what to do when the deployed choice would have to be repaired.
type OnRepair string

// The ways to meet a repair. The zero value applies it.
const (
	ApplyRepair  OnRepair = "apply"
	WarnOfRepair OnRepair = "warn"
	RefuseRepair OnRepair = "error"
)

// OnRepairs reads a way to meet a repair.
var OnRepairs = capacity.Vocabulary[OnRepair]{Words: []OnRepair{ApplyRepair, WarnOfRepair, RefuseRepair}}

// Request asks to hold what one object has deployed.
type Request struct {
	*Target
	Name    ObjectName
	Cluster string
	// InstanceTypes is for the List target.
	InstanceTypes []string
	// Tags are those that the object must have.
	Tags map[string]string

	// Adopt lets what is deployed stand in for unset arguments. See Adopted.
	Adopt    bool
	OnRepair OnRepair
	// CompareCheapest is how many types savings are judged on; 0 means all.
	CompareCheapest        int
	SwitchAtSavingsPercent decimal.NullDecimal
	SwitchOnShortage       bool
	Reselect               bool
}

// Object names what is kept, for messages.
func (r *Request) Object() string {
	switch {
	case !r.LookedUp:
		return "list in keep.instance_types"
	case r.InCluster:
		return fmt.Sprintf(`%s "%s" in cluster "%s"`, r.Noun, r.Name, r.Cluster)
	}
	return fmt.Sprintf(`%s "%s"`, r.Noun, r.Name)
}

// Result is a ranking's result, and what became of the deployed choice.
type Result struct {
	*rank.Result
	Status         Status
	SavingsPercent decimal.NullDecimal
	// Deployed is nil if nothing was found.
	Deployed *Deployed
}

// Hold ranks a shortlist, and decides between that and what is deployed. The request is one that Adopted returned.
func (r *Request) Hold(found Found, shortlist *filter.Shortlist, request *rank.Request, market *rank.Market) (Result, error) {
	deployed := lo.FromPtr(found.Deployed)
	s := assess(r, found, rank.NewTable(shortlist, request, market, r.rankOptions(&deployed, request)))
	d := s.decide()
	if d.err != nil {
		return Result{}, d.err
	}
	status, warnings := s.report(d)
	report := rank.Report{Steady: !r.SwitchOnShortage || d.stuck, OneOffering: r.OneOffering, Unchanged: status == Kept, EKSAMIType: s.amiType(d.choice)}
	report.OneType = r.OneOffering && s.overflowsToOnDemand(d.choice)
	if d.withheld != nil {
		report.Steady, report.EKSAMIType = true, deployed.AMIType
	}
	if !r.OneOffering && found.Deployed != nil {
		report.LeftOut = filter.Rejection{Argument: "keep", Reason: "not among the held types"}
	}
	result := d.choice.Result(report)
	result.Warnings = slices.Concat(warnings, result.Warnings)
	return Result{result, status, d.savings.percent, found.Deployed}, nil
}

func (r *Request) rankOptions(d *Deployed, request *rank.Request) rank.Options {
	options := rank.Options{
		Steady: true, OneCapacityType: r.InCluster, FindsOwnInstances: r.LookedUp,
		OwnInstances: lo.Filter(d.Instances, func(i capacity.Instance, _ int) bool { return i.Running() }),
		// The next plan will know the selected type by its place at the head of the list.
		Lead: rank.FirstTypeLeads,
	}
	if r.Adopt && request.ZoneMatch == "" {
		// A running group may well span a zone that lacks one of its types. New types must still be in every zone.
		options.WhereOffered = d.InstanceTypes
	}
	if r.OneOffering {
		options.Lead = rank.BestOfferingLeads
		options.Anchored = func(o *rank.Offering) bool {
			return slices.Contains(d.InstanceTypes, o.InstanceType.Name) && (d.fixesZoneOf(o) || d.fixesSubnetOf(o) || d.fixesReservationOf(o))
		}
	}
	return options
}
