package choose

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// ranking is the types of a table, judged by the zones that they must be in. It keeps apart
// what the arguments permit, which lasts, from what is available, which changes by the hour.
type ranking struct {
	*Input
	zones zoneRule
	// eksCapacityType, if set, admits only the offerings that such a node group can use.
	eksCapacityType string

	// permitted holds the types that the arguments permit and that AWS sells, by name.
	permitted map[string]*candidate
	// ranked holds those that are also available now, best first.
	ranked []*candidate
	// funnel holds the rejection of every type of the region that is not in ranked.
	funnel filter.Funnel
	// missingOnlyIn counts the types that would be ranked if that one zone offered them.
	missingOnlyIn map[*rank.Zone]int
}

// candidate is a type with the offerings that a choice can use, best first.
type candidate struct {
	*rank.Type
	// offerings holds all that the arguments permit, and available those that can be had now.
	offerings, available []*rank.Offering
	// Under zone_match = "all", the key's prices are sums over the zones.
	key rank.SortKey
}

func newRanking(in *Input) *ranking { return ranking{Input: in, zones: newZoneRule(in)}.ranks() }

// forNodeGroup returns the ranking for a node group with that capacity type, as EKS spells it.
func (r ranking) forNodeGroup(eksCapacityType string) *ranking {
	r.eksCapacityType = eksCapacityType
	return r.ranks()
}

// ranks judges every type on the shortlist anew.
func (r ranking) ranks() *ranking {
	r.permitted, r.ranked, r.funnel, r.missingOnlyIn = map[string]*candidate{}, nil, maps.Clone(r.Shortlist.Funnel), map[*rank.Zone]int{}
	for _, t := range r.Shortlist.Types {
		c, rejection := r.judge(r.Table.Types[t.Name])
		if c != nil {
			r.permitted[t.Name] = c
		}
		if rejection.Rejects() {
			r.funnel[t.Name] = rejection
		} else {
			r.ranked = append(r.ranked, c)
		}
	}
	slices.SortFunc(r.ranked, r.compare)
	return &r
}

// judge returns a nil candidate if the arguments do not permit the type. A type that is
// permitted but unavailable now gets both a candidate and a rejection.
func (r *ranking) judge(t *rank.Type) (*candidate, filter.Rejection) {
	if t.Unsized.Rejects() {
		return nil, t.Unsized
	}
	zones, offerings := r.zonesOf(t.Name), r.usable(t)
	unsold, unavailable := r.gaps(t, offerings, zones)
	if zones.match == query.AllZones && len(unavailable) == 1 && unavailable[0].Step == rank.StepNotOffered {
		r.missingOnlyIn[unavailable[0].zone]++
	}
	if rejection := zones.apply(unsold, len(zones.required)); rejection.Rejects() && !slices.ContainsFunc(offerings, r.runsThere) {
		return nil, rejection
	}
	c := &candidate{Type: t, offerings: offerings, available: available(offerings)}
	pricedBy := zones.representatives(c.available)
	c.key = rank.SortKey{
		Cost:      t.Size.Cost(r.sumOverZones(pricedBy, effectivePrice)),
		ListPrice: r.sumOverZones(pricedBy, func(o *rank.Offering) decimal.NullDecimal { return o.Price }),
		Nodes:     t.Size.Nodes(), InstanceType: t.InstanceType,
	}
	return c, zones.apply(unavailable, len(zones.healthy))
}

func (r *ranking) usable(t *rank.Type) []*rank.Offering {
	return lo.Filter(t.Offerings, func(o *rank.Offering, _ int) bool {
		return r.eksCapacityType == "" || o.EKSCapacityType() == r.eksCapacityType
	})
}

// gaps returns the required zones in which a type has none of the offerings, and the healthy zones in which none is available.
func (r *ranking) gaps(t *rank.Type, offerings []*rank.Offering, zones zoneRule) (unsold, unavailable []zoneRejection) {
	for _, z := range zones.all {
		rejection, sold, launchable := t.Unsold[z], false, false
		for _, o := range offerings {
			if o.Zone.ID == z.ID {
				rejection, sold, launchable = rank.Later(rejection, o.Blocked), true, launchable || o.Available()
			}
		}
		if !sold && !rejection.Rejects() {
			rejection = filter.Rejection{Step: rank.StepCapacityType, Argument: "capacity_types", Reason: "not to be had as " + r.eksCapacityType + ", the node group's capacity type,"}
		}
		if !sold && slices.Contains(zones.required, z) {
			unsold = append(unsold, zoneRejection{rejection, z})
		}
		if !launchable && slices.Contains(zones.healthy, z) {
			unavailable = append(unavailable, zoneRejection{rejection, z})
		}
	}
	return unsold, unavailable
}

// runsThere reports the offering that an instance or a template is fixed to. What other zones sell does not matter to such an object.
func (r *ranking) runsThere(o *rank.Offering) bool {
	d := r.Deployed
	return d != nil && r.kind().HoldsOneOffering() && slices.Contains(d.InstanceTypes, o.InstanceType.Name) && (r.atHome(o) || d.Purchase.Targets(o.Reservation))
}

// compare is the total order of types.
func (r *ranking) compare(a, b *candidate) int {
	if r.Market == nil {
		return strings.Compare(a.Name, b.Name)
	}
	return a.key.Compare(b.key)
}

// runningPrice is the price per instance when count instances run, summed over the zones that zone_match uses. A count of 0
// ignores limited discounts. It skips reservations that are too small, and prefers available offerings.
func (r *ranking) runningPrice(c *candidate, count int64) decimal.NullDecimal {
	roomy := lo.Filter(c.offerings, func(o *rank.Offering, _ int) bool {
		return o.HoldsTarget() && (o.Reservation == nil || o.Room >= count)
	})
	best := r.zonesOf(c.Name).representatives(append(available(roomy), roomy...))
	return r.sumOverZones(best, func(o *rank.Offering) decimal.NullDecimal { return o.PriceFor(count, rank.NewAllowance(1)) })
}

func available(offerings []*rank.Offering) []*rank.Offering {
	return lo.Filter(offerings, func(o *rank.Offering, _ int) bool { return o.Available() })
}

func hasSubnet(o *rank.Offering, id string) bool { return id != "" && slices.Contains(o.SubnetIDs, id) }

func effectivePrice(o *rank.Offering) decimal.NullDecimal { return o.EffectivePrice }

func namesOf(types []*candidate) []string { return capacity.Names(instanceTypes(types)) }

func instanceTypes(types []*candidate) []*capacity.InstanceType {
	return lo.Map(types, func(c *candidate, _ int) *capacity.InstanceType { return c.InstanceType })
}

// nodeCount is how many nodes hold the pods, whichever of the types launch. It is 0 without pods.
func nodeCount(types []*candidate) int64 { return mixOf(types).NodeCount() }

func mixOf(types []*candidate) (mix node.Mix) {
	for _, c := range types {
		mix = mix.With(lo.FromPtr(c.Size.Packing))
	}
	return mix
}
