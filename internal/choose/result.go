package choose

import (
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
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
	rank.Size
	// Node is nil without a kubernetes block.
	Node *node.Node
	// PricedBy holds the offerings that it ranks by: its best, or under zone_match = "all"
	// its best in each zone. It is empty for a held type that is not available.
	PricedBy []*rank.Offering
}

// Price is the mean effective price of one instance, over PricedBy.
func (t ChosenType) Price() decimal.NullDecimal { return rank.MeanPrice(t.PricedBy, effectivePrice) }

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
	Offerings       []*rank.Offering
	Selected        *rank.Offering
	FleetOverrides  []FleetOverride
	UsableZones     []capacity.Zone
	UsableSubnetIDs []string
	Allocation      []Share
	CostPerHour     decimal.NullDecimal
	// SpreadCostPerHour is for the target spread evenly over the types and their zones.
	SpreadCostPerHour decimal.NullDecimal
	// InterruptionPercent is the upper end of each type's band, or 0 without data. It is nil unless the Spot Advisor was read.
	InterruptionPercent map[string]int64
	// NodeCount is 0 without pods.
	NodeCount int64
	Unit      query.Unit
	// Held is zero without keep.
	Held Outcome
}

// result builds the Result for a query without a keep block.
func (c choice) result() *Result {
	result := c.write(c.overLimit(), false)
	result.Warnings = append(result.Warnings, c.narrowZoneWarnings()...)
	return result
}

func (c choice) overLimit() filter.Rejection {
	return filter.Rejection{Argument: "limit", Reason: fmt.Sprintf("not among the best %d", c.Limit)}
}

// write works out the results of a choice. leftOut is why the other ranked types are not listed. With ignoreMarket, the
// zones and subnets are all those that the arguments permit, so that a passing outage changes no resource.
func (c choice) write(leftOut filter.Rejection, ignoreMarket bool) *Result {
	result := &Result{TypeList: c.typeList(c.types, leftOut), Offerings: availableOfferings(c.types), Selected: c.selected, NodeCount: nodeCount(c.types), Unit: c.Unit}
	result.FleetOverrides, result.UsableZones, result.UsableSubnetIDs = c.places(result.Types, ignoreMarket)
	result.InterruptionPercent = c.bands(c.types)
	target, oneOffering := c.Target, c.kind().HoldsOneOffering()
	if result.NodeCount > 0 {
		target = decimal.NewNullDecimal(decimal.NewFromInt(result.NodeCount))
	}
	switch {
	case (!target.Valid || oneOffering) && c.selected != nil && c.selected.HoldsTarget():
		result.Allocation = []Share{{c.selected.Offering, c.selected.Size.Count}}
	case oneOffering && c.overflowsToOnDemand():
		own := lo.Reject(c.types[0].available, func(o *rank.Offering, _ int) bool { return o.CapacityType == capacity.Spot })
		result.Allocation = allocate(own, lo.Ternary(target.Valid, target.Decimal, c.selected.Size.Units))
	case target.Valid:
		result.Allocation = allocate(result.Offerings, target.Decimal)
	}
	result.CostPerHour = rank.SumPrices(result.Allocation, Share.cost)
	result.SpreadCostPerHour = lo.Ternary(oneOffering, result.CostPerHour, spread(c.types, result.NodeCount))
	result.Warnings = slices.Concat(c.Warnings, c.zones.warnings(ignoreMarket), c.priceWarnings(), c.subnetWarnings(), c.reservationWarnings(), c.quotaWarnings(result.Allocation))
	return result
}

func (r *ranking) typeList(types []*candidate, leftOut filter.Rejection) TypeList {
	funnel := maps.Clone(r.funnel)
	mix := mixOf(types)
	groupSize := mix.NodeCount()
	for i, c := range r.ranked {
		rejection := filter.Rejection{Step: rank.StepNotChosen, Argument: leftOut.Argument, Reason: leftOut.Reason}
		if mix.With(lo.FromPtr(c.Size.Packing)).NodeCount() > groupSize {
			rejection.Argument, rejection.Reason = "pod", fmt.Sprintf("needs more than the %d nodes of the chosen types", groupSize)
		}
		if rejection.Argument == "limit" && r.passedOver(c, types) {
			rejection.Argument, rejection.Reason = "spot_premium_percent", "interrupted more often than a dearer type"
		}
		if slices.Contains(r.Explain, c.Name) {
			rejection.Detail = fmt.Sprintf("matches, at position %d of %d, but is left out by %s", i+1, len(r.ranked), rejection.Cause())
		}
		funnel[c.Name] = rejection
	}
	var list TypeList
	var nodes []node.Node
	for _, c := range types {
		delete(funnel, c.Name)
		chosen := ChosenType{InstanceType: c.InstanceType, Size: c.Size, Node: c.Node, PricedBy: r.zonesOf(c.Name).representatives(c.available)}
		chosen.CPUPerformance = r.CPUPerformance.Of(c.InstanceType)
		chosen.ZoneIDs = lo.FilterMap(r.zones.all, func(z *rank.Zone, _ int) (string, bool) { return z.ID, r.Catalog.Offers(c.Name, z.ID) })
		if c.Node != nil {
			nodes = append(nodes, *c.Node)
		}
		list.Types = append(list.Types, chosen)
	}
	if len(nodes) > 0 {
		list.Node = new(r.Nodes.Group(nodes))
		list.EKSAMIType = node.EKSAMIType(r.Nodes.AMIFamily, instanceTypes(types))
	}
	list.Rejected, list.Explanations = funnel.Rows(), r.explanations(funnel, types, "chosen")
	return list
}

func (r *ranking) explanations(funnel filter.Funnel, types []*candidate, verb string) map[string]string {
	listed := namesOf(types)
	return lo.SliceToMap(r.Explain, func(name string) (string, string) {
		if i := slices.Index(listed, name); i >= 0 {
			return name, fmt.Sprintf("%s, at position %d of %d", verb, i+1, len(listed))
		}
		return name, funnel.Explain(name, r.Catalog)
	})
}

// places returns each type's zones, and the zones and subnets that suit every type that launches.
func (c choice) places(chosen []ChosenType, ignoreMarket bool) (overrides []FleetOverride, usableZones []capacity.Zone, usableSubnetIDs []string) {
	subnetsOf := func(t *candidate, z *rank.Zone) []string {
		return subnetsIn(z, lo.Ternary(ignoreMarket, t.offerings, t.available), ignoreMarket)
	}
	for i, t := range c.types {
		for _, z := range c.zones.all {
			if ids := subnetsOf(t, z); len(ids) > 0 {
				overrides = append(overrides, FleetOverride{chosen[i], z.Zone, slices.Min(ids), int64(i + 1)})
			}
		}
	}
	// An instance or a template takes one type. The rest of its list follows the market, and must not move its subnets.
	launched := lo.Ternary(c.kind().HoldsOneOffering(), lo.Slice(c.types, 0, 1), c.types)
	for _, z := range c.zones.all {
		// A type that may be missing from a zone must not take that zone from the others.
		ofEach := lo.FilterMap(launched, func(t *candidate, _ int) ([]string, bool) { return subnetsOf(t, z), !c.mayLack(t.Name, z) })
		if len(ofEach) == 0 && c.Deployed != nil && slices.Contains(c.Deployed.ZonesIn(c.Catalog), z.Zone) && !z.RuledOut {
			// The group has the zone now, so listing it changes nothing.
			ofEach = [][]string{z.SubnetIDs}
		}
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

// NoSpotPrices is the kind of warning for a market without any.
const NoSpotPrices capacity.WarningKind = "no_spot_prices"

// priceWarnings says when no spot price is known at all, which would otherwise look as if spot were dear.
func (r *ranking) priceWarnings() []capacity.Warning {
	if !r.Wants(capacity.Spot) || r.Unpriced || len(r.Shortlist.Types) == 0 || (len(r.Market.Spot) > 0 && r.Tenancy == capacity.DefaultTenancy) {
		return nil
	}
	return []capacity.Warning{NoSpotPrices.Warn(fmt.Sprintf("No spot prices for %s at %s tenancy in %s", r.Platform, r.Tenancy, r.Catalog.Region),
		"No %s spot price at %s tenancy is known for the matching types in %s, so the answer has no spot offerings.", r.Platform, r.Tenancy, r.Catalog.Region)}
}

// subnetsIn returns the subnets that some offerings have in a zone: those that work now or, with ignoreMarket, all that are permitted.
func subnetsIn(z *rank.Zone, offerings []*rank.Offering, ignoreMarket bool) []string {
	return lo.Uniq(lo.FlatMap(offerings, func(o *rank.Offering, _ int) []string {
		return lo.Ternary(o.Zone.ID != z.ID, nil, lo.Ternary(ignoreMarket, o.SubnetIDs, o.WorkingSubnetIDs))
	}))
}
