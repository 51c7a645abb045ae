package rank

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// Table is every type of a shortlist, judged against the market. It keeps apart
// what the arguments permit, which lasts, from what is available, which changes by the hour.
type Table struct {
	// Permitted holds the types that the arguments permit and that AWS sells, by name.
	Permitted map[string]*Candidate
	// Ranked holds those that are also available now, best first.
	Ranked []*Candidate
	// Funnel holds the rejection of every type of the region that is not in Ranked.
	Funnel filter.Funnel

	rules
	// missingOnlyIn counts the types that would be ranked if that one zone offered them.
	missingOnlyIn map[*zone]int
}

// Candidate is a type with its offerings, best first.
type Candidate struct {
	*capacity.InstanceType
	Size Size
	// Node is nil without a kubernetes block.
	Node *node.Node
	// Offerings holds all that the arguments permit, and Available those that can be had now.
	Offerings, Available []*Offering
	// cost and listPrice place it in the ranking. Under zone_match = "all" they are sums over the zones.
	cost, listPrice decimal.NullDecimal
}

// rules is all that a type is judged by: the inputs, and what the earlier stages made of them.
type rules struct {
	shortlist     *filter.Shortlist
	request       *Request
	market        *Market
	options       Options
	capacityTypes []capacity.Type
	// unpriced is for a list of types, which asks only where a type is sold.
	unpriced bool
	// eksCapacityType, if set, admits only offerings that such a node group can use.
	eksCapacityType string

	sizes        sizes
	prices       prices
	shortages    shortages
	zones        zones
	reservations reservations
}

// NewTable judges every type on a shortlist.
func NewTable(shortlist *filter.Shortlist, request *Request, market *Market, options Options) *Table {
	return newRules(shortlist, request, market, options, request.Wanted()).table()
}

func newRules(shortlist *filter.Shortlist, request *Request, market *Market, options Options, capacityTypes []capacity.Type) rules {
	known := newShortages(request.Unavailable, market)
	return rules{
		shortlist: shortlist, request: request, market: market, options: options, capacityTypes: capacityTypes,
		sizes:        newSizes(shortlist, request),
		prices:       newPrices(shortlist, request.Discounts, market),
		shortages:    known,
		zones:        surveyZones(shortlist.Zones, capacityTypes, known, request.zoneMatch(), options.Steady),
		reservations: indexReservations(shortlist, request.ReservationRules, market, options.OwnInstances),
	}
}

// ForNodeGroup returns the table of a node group with that capacity type, as EKS spells it.
func (t *Table) ForNodeGroup(eksCapacityType string) *Table {
	if eksCapacityType == "" {
		return t
	}
	narrowed := t.rules
	narrowed.eksCapacityType = eksCapacityType
	return narrowed.table()
}

func (r rules) table() *Table {
	table := &Table{Permitted: map[string]*Candidate{}, Funnel: maps.Clone(r.shortlist.Funnel), rules: r, missingOnlyIn: map[*zone]int{}}
	for _, t := range r.shortlist.Types {
		v := r.judge(t)
		if v.permitted != nil {
			table.Permitted[t.Name] = v.permitted
		}
		if v.rejection.Rejects() {
			table.Funnel[t.Name] = v.rejection
			table.missingOnlyIn[v.missingOnlyIn]++
		} else {
			table.Ranked = append(table.Ranked, v.permitted)
		}
	}
	slices.SortFunc(table.Ranked, r.compare)
	return table
}

// verdict is what becomes of one type. It can be both permitted and rejected, if the market is the cause.
type verdict struct {
	permitted     *Candidate
	rejection     filter.Rejection
	missingOnlyIn *zone
}

func (r *rules) judge(t *capacity.InstanceType) (v verdict) {
	size, rejection := r.sizes.of(t)
	if rejection.Rejects() {
		return verdict{rejection: rejection}
	}
	zones := r.zonesOf(t.Name)
	offerings, unsold, unavailable := r.offeringsOf(t, size, zones)
	if zones.match == filter.AllZones && len(unavailable) == 1 && unavailable[0].Step == stepNotOffered {
		v.missingOnlyIn = unavailable[0].zone
	}
	anchored := r.options.Anchored != nil && slices.ContainsFunc(offerings, r.options.Anchored)
	if v.rejection = zones.applyMatch(unsold, len(zones.required)); v.rejection.Rejects() && !anchored {
		return v
	}
	slices.SortFunc(offerings, compareOfferings)
	available := lo.Filter(offerings, func(o *Offering, _ int) bool { return o.Available() })
	pricedBy := zones.representatives(available)
	v.permitted = &Candidate{
		InstanceType: t, Size: size, Offerings: offerings, Available: available,
		cost:      size.Cost(r.sumOverZones(pricedBy, effectivePrice)),
		listPrice: r.sumOverZones(pricedBy, func(o *Offering) decimal.NullDecimal { return o.Price }),
	}
	if modelled, ok := r.shortlist.Nodes[t.Name]; ok {
		v.permitted.Node = &modelled
	}
	v.rejection = zones.applyMatch(unavailable, len(zones.healthy))
	return v
}

// compare is the total order of types.
func (r *rules) compare(x, y *Candidate) int {
	if r.unpriced {
		return strings.Compare(x.Name, y.Name)
	}
	return compareStanding(standing{x.cost, x.listPrice, x.Size.nodes(), x.InstanceType}, standing{y.cost, y.listPrice, y.Size.nodes(), y.InstanceType})
}

// Request returns what the table was made for.
func (t *Table) Request() *Request { return t.request }

// Catalog returns the region's catalog.
func (t *Table) Catalog() *capacity.Catalog { return t.shortlist.Catalog }

// Limit is the most types that a choice may have.
func (t *Table) Limit() int { return cmp.Or(t.request.Limit, len(t.shortlist.Types)) }

// RunningPrice is the mean effective price of so many instances of a permitted type, summed
// over the zones that count. With a count of 0, limited discounts are left out. So are reservations
// that are too small, and an unavailable offering gives the price only where no available one does.
func (t *Table) RunningPrice(c *Candidate, count int64) decimal.NullDecimal {
	roomy := lo.Filter(c.Offerings, func(o *Offering, _ int) bool { return o.HoldsTarget() && (o.Reservation == nil || o.Room >= count) })
	available, others := lo.FilterReject(roomy, func(o *Offering, _ int) bool { return o.Available() })
	best := t.zonesOf(c.Name).representatives(append(available, others...))
	return t.sumOverZones(best, func(o *Offering) decimal.NullDecimal { return t.prices.share(o, count).EffectivePrice })
}

// Names returns the names of some candidates, in their order.
func Names(candidates []*Candidate) []string {
	return lo.Map(candidates, func(c *Candidate, _ int) string { return c.Name })
}

// InstanceTypes returns the types of some candidates, in their order.
func InstanceTypes(candidates []*Candidate) []*capacity.InstanceType {
	return lo.Map(candidates, func(c *Candidate, _ int) *capacity.InstanceType { return c.InstanceType })
}
