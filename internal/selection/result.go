package selection

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// TypeList is what both selecting data sources answer.
type TypeList struct {
	Types        []ChosenType
	Rejected     []Rejection
	Explanations map[string]string
	// Node is the whole group as one node; nil without a kubernetes block or without types.
	Node       *node.Node
	EKSAMIType string
	Warnings   []Warning
}

// ChosenType is a type in the answer.
type ChosenType struct {
	*capacity.InstanceType
	// ZoneIDs is the zones of the place that offer it.
	ZoneIDs []string
	// Weight is 0 when capacity is counted in instances.
	Weight int64
	// Node is nil without a kubernetes block.
	Node *node.Node
}

// Offer is an offering in the answer.
type Offer struct {
	capacity.Offering
	PricePerUnit decimal.NullDecimal
}

// FleetOverride is one type in one zone.
type FleetOverride struct {
	ChosenType
	Zone     capacity.Zone
	SubnetID string
	// Priority starts at 1, since hashicorp/aws does not send a 0, and EC2 puts an unset priority last.
	Priority int64
}

// Result is what ec2capacity_offerings answers.
type Result struct {
	TypeList
	Offerings       []Offer
	Selected        *Offer
	FleetOverrides  []FleetOverride
	UsableZones     []capacity.Zone
	UsableSubnetIDs []string
	Allocation      []Share
	CostPerHour     decimal.NullDecimal
	// KeepStatus is empty without keep.
	KeepStatus     KeepStatus
	SavingsPercent decimal.NullDecimal
}

// List answers ec2capacity_instance_types: the matching types by name, whatever they cost.
func (c Criteria) List(site Site) (*TypeList, error) {
	r := &Request{Criteria: c}
	s, err := newShortlist(r, site)
	if err != nil {
		return nil, err
	}
	b := s.newBoard(r, &Market{})
	b.unpriced, b.capacityTypes = true, capacity.Types.Words
	types := b.lay().additions(nil, b.limit())
	if err := b.checkSize(types); err != nil {
		return nil, err
	}
	list := b.typeList(types, fmt.Sprintf("limit: not among the first %d by name", c.Limit))
	list.Warnings = slices.Concat(s.misspelt, b.zoneWarnings(false), b.narrowZoneWarnings())
	if c.managedNodeGroup() && len(types) > MaxNodeGroupTypes {
		list.Warnings = append(list.Warnings, Warning{"Too many types for a managed node group",
			fmt.Sprintf("%d types match, and EKS takes at most %d. Set limit, or narrow the filters.", len(types), MaxNodeGroupTypes)})
	}
	return &list, nil
}

// Rank answers ec2capacity_offerings.
func (s *Shortlist) Rank(r *Request, market *Market) (*Result, error) {
	if err := r.checkScopes(s.catalog); err != nil {
		return nil, err
	}
	b := s.newBoard(r, market).lay()
	outcome, err := b.decide()
	if err != nil {
		return nil, err
	}
	result := outcome.result(outcome.held)
	result.KeepStatus, result.SavingsPercent = outcome.status, outcome.savings
	result.Warnings = slices.Concat(s.misspelt, outcome.warnings, b.zoneWarnings(outcome.held), b.priceWarnings(), b.reservationWarnings(), b.quotaWarnings(result.Allocation))
	if outcome.status != Kept {
		result.Warnings = append(result.Warnings, outcome.narrowZoneWarnings()...)
	}
	return result, nil
}

// checkScopes catches what would otherwise match nothing without a word.
func (r *Request) checkScopes(catalog *capacity.Catalog) error {
	if len(r.Wanted()) == 0 {
		return argumentError("capacity_types", "The requirements on %s rule out every requested capacity type.", node.LabelCapacityType)
	}
	zones := lo.FilterMap(r.Unavailable, func(u Unavailable, _ int) (string, bool) { return u.Zone, u.Zone != "" })
	_, err := FindZones(catalog, zones, "unavailable")
	return err
}

func (b *board) typeList(types []*candidate, notChosen string) TypeList {
	fates := maps.Clone(b.funnel)
	for i, c := range b.ranked {
		fates[c.Name] = fate{step: stepNotChosen, reason: notChosen, detail: fmt.Sprintf("matches, at position %d of %d, but is left out by %s", i+1, len(b.ranked), notChosen)}
	}
	var list TypeList
	var nodes []node.Node
	for _, c := range types {
		delete(fates, c.Name)
		chosen := ChosenType{InstanceType: c.InstanceType, Weight: c.size.weight}
		chosen.ZoneIDs = lo.FilterMap(b.zones, func(z *boardZone, _ int) (string, bool) { return z.ID, b.catalog.Offers(c.Name, z.ID) })
		if modelled, ok := b.nodes[c.Name]; ok {
			chosen.Node, nodes = &modelled, append(nodes, modelled)
		}
		list.Types = append(list.Types, chosen)
	}
	if len(nodes) > 0 {
		list.Node = new(node.Group(nodes))
		list.EKSAMIType = node.EKSAMIType(b.criteria.Kubernetes.AMIFamily, lo.Map(types, func(c *candidate, _ int) *capacity.InstanceType { return c.InstanceType }))
	}
	list.Rejected, list.Explanations = fates.rows(), b.explanations(fates, types, "chosen")
	return list
}

func (b *board) explanations(fates funnel, types []*candidate, verb string) map[string]string {
	listed := candidateNames(types)
	return lo.SliceToMap(b.criteria.Explain, func(name string) (string, string) {
		if i := slices.Index(listed, name); i >= 0 {
			return name, fmt.Sprintf("%s, at position %d of %d", verb, i+1, len(listed))
		}
		return name, fates.explain(name, b.catalog)
	})
}

// result writes a choice out. With held set, whatever feeds a resource comes
// from what the arguments permit and not from what is available, so that the
// market cannot move it.
func (c choice) result(held bool) *Result {
	notChosen := fmt.Sprintf("limit: not among the best %d", c.limit())
	if keep := c.request.Keep; keep != nil && !keep.single() && c.market.Deployed != nil {
		notChosen = "keep: not among the held types"
	}
	result := &Result{TypeList: c.typeList(c.types, notChosen)}
	available := availableOptions(c.types)
	result.Offerings = lo.Map(available, func(o *option, _ int) Offer { return o.offer() })
	if c.selected != nil {
		result.Selected = new(c.selected.offer())
	}
	c.addPlaces(result, held)

	// A launch template or an instance launches one offering, and so does a target of one instance.
	if whole := !c.request.Target.Valid || (c.request.Keep != nil && c.request.Keep.single()); whole && c.selected != nil && c.selected.holdsTarget() {
		result.Allocation = []Share{{c.selected.Offering, c.selected.size.count}}
	} else if c.request.Target.Valid {
		result.Allocation = allocate(available, c.request.Target.Decimal)
	}
	if len(result.Allocation) > 0 {
		result.CostPerHour = sumPrices(result.Allocation, Share.cost)
	}
	return result
}

func (o *option) offer() Offer { return Offer{o.Offering, o.size.perUnit(o.EffectivePrice)} }

// addPlaces fills in the fleet overrides and the usable zones and subnets.
func (c choice) addPlaces(result *Result, held bool) {
	zoneUses, subnetUses := map[string]int{}, map[string]int{}
	for i, t := range c.types {
		subnets := map[string][]string{}
		for _, o := range lo.Ternary(held, t.options, t.available) {
			subnets[o.Zone.ID] = lo.Union(subnets[o.Zone.ID], lo.Ternary(held, o.subnets, o.liveSubnets))
		}
		for _, zone := range c.zones {
			if ids := subnets[zone.ID]; len(ids) > 0 {
				result.FleetOverrides = append(result.FleetOverrides, FleetOverride{result.Types[i], zone.Zone, slices.Min(ids), int64(i + 1)})
				if zoneUses[zone.ID]++; zoneUses[zone.ID] == len(c.types) {
					result.UsableZones = append(result.UsableZones, zone.Zone)
				}
			}
			for _, id := range lo.Compact(subnets[zone.ID]) {
				if subnetUses[id]++; subnetUses[id] == len(c.types) {
					result.UsableSubnetIDs = append(result.UsableSubnetIDs, id)
				}
			}
		}
	}
	slices.Sort(result.UsableSubnetIDs)
}

func joinNames(names []string) string { return strings.Join(names, ", ") }
