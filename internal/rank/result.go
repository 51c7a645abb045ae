package rank

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// TypeList is what both selecting data sources answer.
type TypeList struct {
	Types        []ChosenType
	Rejected     []filter.FunnelRow
	Explanations map[string]string
	// Node is the whole group as one node; nil without a kubernetes block or without types.
	Node       *node.Node
	EKSAMIType string
	Warnings   []capacity.Warning
}

// ChosenType is a type in the answer.
type ChosenType struct {
	*capacity.InstanceType
	// ZoneIDs is the given zones that offer it.
	ZoneIDs        []string
	CPUPerformance decimal.NullDecimal
	Size
	// Node is nil without a kubernetes block.
	Node *node.Node
	// PricedBy holds the offerings that it ranks by: its best, or under zone_match = "all"
	// its best in each zone. It is empty for a held type that is not available.
	PricedBy []*Offering
}

// Price is the mean effective price of one instance, over PricedBy.
func (t ChosenType) Price() decimal.NullDecimal { return MeanPrice(t.PricedBy, effectivePrice) }

// FleetOverride is one type in one zone.
type FleetOverride struct {
	ChosenType
	Zone     capacity.Zone
	SubnetID string
	// Priority starts at 1, since hashicorp/aws does not send a 0, and EC2 puts an unset priority last.
	Priority int64
}

// Result is a choice, written out.
type Result struct {
	TypeList
	Offerings       []*Offering
	Selected        *Offering
	FleetOverrides  []FleetOverride
	UsableZones     []capacity.Zone
	UsableSubnetIDs []string
	Allocation      []Share
	CostPerHour     decimal.NullDecimal
	// SpreadCostPerHour is for the target spread evenly over the types and their zones.
	SpreadCostPerHour decimal.NullDecimal
	// NodeCount is 0 without pods.
	NodeCount int64
	Sizing    Sizing
}

// Report says how to write a choice out. The zero value suits a fresh choice that nothing holds.
type Report struct {
	// Steady takes whatever feeds a resource from what the arguments permit, and
	// not from what is available, so that the market cannot move it.
	Steady bool
	// OneOffering is for an object that launches the whole target in the selected offering.
	OneOffering bool
	// OneType is for such an object if it launches its type on-demand once its reservations are full.
	OneType bool
	// Unchanged leaves out advice that matters only when types are picked.
	Unchanged bool
	// LeftOut is why the other ranked types are not listed, if not for the limit.
	LeftOut filter.Rejection
	// EKSAMIType, if set, replaces the one that the types call for.
	EKSAMIType string
}

// Result writes a choice out.
func (c Choice) Result(report Report) *Result {
	leftOut := cmp.Or(report.LeftOut, filter.Rejection{Argument: "limit", Reason: fmt.Sprintf("not among the best %d", c.Limit())})
	result := &Result{TypeList: c.typeList(c.Types, leftOut), Offerings: availableOfferings(c.Types), Selected: c.Selected}
	result.FleetOverrides, result.UsableZones, result.UsableSubnetIDs = c.places(result.Types, report.Steady)
	result.EKSAMIType, result.NodeCount, result.Sizing = cmp.Or(report.EKSAMIType, result.EKSAMIType), NodeCount(c.Types), c.request.Sizing
	target := c.request.Target
	if result.NodeCount > 0 {
		target = decimal.NewNullDecimal(decimal.NewFromInt(result.NodeCount))
	}
	switch {
	case (!target.Valid || report.OneOffering) && c.Selected != nil && c.Selected.HoldsTarget():
		result.Allocation = []Share{{c.Selected.Offering, c.Selected.Size.Count}}
	case report.OneType:
		own := lo.Reject(c.Types[0].Available, func(o *Offering, _ int) bool { return o.CapacityType == capacity.Spot })
		result.Allocation = c.prices.allocate(own, lo.Ternary(target.Valid, target.Decimal, c.Selected.Size.Units))
	case target.Valid:
		result.Allocation = c.prices.allocate(result.Offerings, target.Decimal)
	}
	result.CostPerHour = SumPrices(result.Allocation, Share.cost)
	result.SpreadCostPerHour = lo.Ternary(report.OneOffering, result.CostPerHour, c.prices.spread(c.Types, result.NodeCount))
	result.Warnings = slices.Concat(c.shortlist.Warnings, c.zones.warnings(report.Steady), c.priceWarnings(), c.reservationWarnings(), c.quotaWarnings(result.Allocation))
	if !report.Unchanged {
		result.Warnings = append(result.Warnings, c.narrowZoneWarnings()...)
	}
	return result
}

func (t *Table) typeList(types []*Candidate, leftOut filter.Rejection) TypeList {
	funnel := maps.Clone(t.Funnel)
	nodeCount := NodeCount(types)
	for i, c := range t.Ranked {
		rejection := filter.Rejection{Step: stepNotChosen, Argument: leftOut.Argument, Reason: leftOut.Reason}
		if c.Size.nodes() > nodeCount {
			rejection.Argument, rejection.Reason = "pod", fmt.Sprintf("needs more than the %d nodes of the chosen types", nodeCount)
		}
		if slices.Contains(t.request.Explain, c.Name) {
			rejection.Detail = fmt.Sprintf("matches, at position %d of %d, but is left out by %s", i+1, len(t.Ranked), rejection.Cause())
		}
		funnel[c.Name] = rejection
	}
	var list TypeList
	var nodes []node.Node
	for _, c := range types {
		delete(funnel, c.Name)
		chosen := ChosenType{InstanceType: c.InstanceType, Size: c.Size, Node: c.Node, PricedBy: t.zonesOf(c.Name).representatives(c.Available)}
		chosen.CPUPerformance = t.shortlist.CPUPerformance.Of(c.InstanceType)
		chosen.ZoneIDs = lo.FilterMap(t.zones.all, func(z *zone, _ int) (string, bool) { return z.ID, t.Catalog().Offers(c.Name, z.ID) })
		if c.Node != nil {
			nodes = append(nodes, *c.Node)
		}
		list.Types = append(list.Types, chosen)
	}
	if len(nodes) > 0 {
		list.Node = new(node.Group(nodes))
		list.EKSAMIType = node.EKSAMIType(t.request.Kubernetes.AMIFamily, InstanceTypes(types))
	}
	list.Rejected, list.Explanations = funnel.Rows(), t.explanations(funnel, types, "chosen")
	return list
}

func (t *Table) explanations(funnel filter.Funnel, types []*Candidate, verb string) map[string]string {
	listed := Names(types)
	return lo.SliceToMap(t.request.Explain, func(name string) (string, string) {
		if i := slices.Index(listed, name); i >= 0 {
			return name, fmt.Sprintf("%s, at position %d of %d", verb, i+1, len(listed))
		}
		return name, funnel.Explain(name, t.Catalog())
	})
}

// places returns each type's zones, and the zones and subnets that suit every type.
func (c Choice) places(chosen []ChosenType, steady bool) (overrides []FleetOverride, usableZones []capacity.Zone, usableSubnetIDs []string) {
	subnetsOf := func(t *Candidate, z *zone) []string {
		return subnetsIn(z, lo.Ternary(steady, t.Offerings, t.Available), steady)
	}
	for i, t := range c.Types {
		for _, z := range c.zones.all {
			if ids := subnetsOf(t, z); len(ids) > 0 {
				overrides = append(overrides, FleetOverride{chosen[i], z.Zone, slices.Min(ids), int64(i + 1)})
			}
		}
	}
	for _, z := range c.zones.all {
		// A type that is excused from a zone must not take that zone from the others.
		ofEach := lo.FilterMap(c.Types, func(t *Candidate, _ int) ([]string, bool) { return subnetsOf(t, z), !c.excused(t.Name, z) })
		if len(ofEach) > 0 && lo.EveryBy(ofEach, func(ids []string) bool { return len(ids) > 0 }) {
			usableZones = append(usableZones, z.Zone)
			usableSubnetIDs = append(usableSubnetIDs, lo.Compact(lo.Intersect(ofEach...))...)
		}
	}
	slices.Sort(usableSubnetIDs)
	return overrides, usableZones, usableSubnetIDs
}

// Names returns the names of the chosen types, in their order.
func (l *TypeList) Names() []string {
	return lo.Map(l.Types, func(t ChosenType, _ int) string { return t.Name })
}
