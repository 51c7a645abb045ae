// Package choose is the one place where a list is made from a table of offerings: fresh,
// or held, repaired or switched against what is deployed. It is pure, and returns its
// changes as data, which package wording puts into words.
//
// Its law: once an answer is applied, the next answer is the same. After that no move
// of the market changes it, unless the user has turned a switch on.
package choose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// Input is all that a choice is made from.
type Input struct {
	*resolve.Criteria
	Shortlist *filter.Shortlist
	// Table has the types that TypesToPrice names.
	Table  *rank.Table
	Pricer *rank.Pricer
	// Market is nil for a list of types, which reads no prices.
	Market *rank.Market
	// Keep is nil if nothing holds the choice from one plan to the next.
	Keep *query.Keep
	// Deployed is nil if Keep found no object.
	Deployed *capacity.Deployed
}

// NewInput prices the types that the choice may need.
func NewInput(c *resolve.Criteria, shortlist *filter.Shortlist, market *rank.Market, keep *query.Keep, deployed *capacity.Deployed) *Input {
	pricer := rank.NewPricer(c, market)
	return &Input{c, shortlist, pricer.Table(TypesToPrice(c, shortlist, deployed)), pricer, market, keep, deployed}
}

// TypesToPrice returns the shortlist, the deployed types (even rejected ones), and the types that pass every rule except the stand-in rules.
func TypesToPrice(c *resolve.Criteria, shortlist *filter.Shortlist, deployed *capacity.Deployed) []*capacity.InstanceType {
	return lo.Union(shortlist.Types, lo.FromPtr(c.StandIns).Among, cmp.Or(deployed, &capacity.Deployed{}).TypesIn(c.Catalog))
}

func (in *Input) kind() capacity.ObjectKind { return lo.FromPtr(in.Keep).Kind }

// Offerings makes the choice: a fresh one, or under keep whatever becomes of the deployed one.
func Offerings(in *Input) (*Result, error) {
	if in.Keep != nil {
		return hold(in)
	}
	fresh, err := newRanking(in).choose()
	if err != nil {
		return nil, err
	}
	return fresh.result(), nil
}

// TooManyForNodeGroup is the kind of warning for a list that EKS would refuse.
const TooManyForNodeGroup capacity.WarningKind = "too_many_for_node_group"

// Types lists the types that meet the criteria and are offered, by name, whatever they cost.
func Types(in *Input) (*TypeList, error) {
	r := newRanking(in)
	types := r.additions(nil, in.Limit)
	if err := r.checkLength(types); err != nil {
		return nil, err
	}
	list := r.typeList(types, filter.Rejection{Argument: "limit", Reason: fmt.Sprintf("not among the first %d by name", in.Limit)})
	list.Warnings = slices.Concat(in.Warnings, r.zones.warnings(false), r.narrowZoneWarnings())
	if lo.FromPtr(in.Nodes).ForNodeGroup && len(types) > query.MaxNodeGroupTypes {
		list.Warnings = append(list.Warnings, TooManyForNodeGroup.Warn(fmt.Sprintf("%d types, from %s on, are too many for a managed node group", len(types), types[0].Name),
			"%d types match, and EKS takes at most %d. Set limit, or narrow the filters.", len(types), query.MaxNodeGroupTypes))
	}
	return &list, nil
}
