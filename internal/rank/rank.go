// Package rank turns a shortlist and a market into offerings, prices and sizes
// them, orders the types and allocates a target. It is pure, and nothing changes
// a value once a stage has returned it.
package rank

import (
	"fmt"
	"slices"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// Rank chooses the cheapest available types of a shortlist.
func Rank(shortlist *filter.Shortlist, request *Request, market *Market) (*Result, error) {
	choice, err := NewTable(shortlist, request, market, Options{}).Choose()
	if err != nil {
		return nil, err
	}
	return choice.Result(Report{}), nil
}

// TooManyForNodeGroup is the kind of warning for a list that EKS would refuse.
const TooManyForNodeGroup capacity.WarningKind = "too_many_for_node_group"

// List returns the types that meet some criteria and are offered, by name, whatever they cost.
func List(criteria filter.Criteria, site filter.Site) (*TypeList, error) {
	shortlist, err := criteria.Shortlist(site)
	if err != nil {
		return nil, err
	}
	rules := newRules(shortlist, &Request{Criteria: criteria}, &Market{}, Options{}, capacity.Types.Words)
	rules.unpriced = true
	table := rules.table()
	types := table.Additions(nil, table.Limit())
	if err := table.CheckSize(types); err != nil {
		return nil, err
	}
	list := table.typeList(types, filter.Rejection{Argument: "limit", Reason: fmt.Sprintf("not among the first %d by name", criteria.Limit)})
	list.Warnings = slices.Concat(shortlist.Warnings, table.zones.warnings(false), table.narrowZoneWarnings())
	if criteria.ManagedNodeGroup() && len(types) > filter.MaxNodeGroupTypes {
		list.Warnings = append(list.Warnings, TooManyForNodeGroup.Warn(fmt.Sprintf("%d types, from %s on, are too many for a managed node group", len(types), types[0].Name),
			"%d types match, and EKS takes at most %d. Set limit, or narrow the filters.", len(types), filter.MaxNodeGroupTypes))
	}
	return &list, nil
}
